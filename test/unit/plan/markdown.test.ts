import fc from "fast-check";
import { marked } from "marked";
import { planOf } from "../../../cli/planChanges";
import { formatPlan } from "../../../cli/planMarkdown";
import { DROP, RESTART, said } from "./previews";

const markdown = (...diagnostics: ReturnType<typeof said>[]) => formatPlan(planOf({ diagnostics }));

test("dropping state heads the comment", () => {
  expect(markdown(RESTART, DROP)).toBe(`### Flink jobs

> [!CAUTION]
> **One job loses its state.**

| Name | Kind | What happens | State | Because |
| --- | --- | --- | --- | --- |
| \`reset\` | FlinkApplication | **restarts and DROPS ITS STATE** | empty state | \`restore\` changed |
| \`orders\` | FlinkApplication | restarts | a new savepoint | \`image, job.args\` changed |
`);
});

test("only a preview that succeeded says that nothing changes", () => {
  expect(markdown()).toContain("No job starts, restarts or stops.");
  expect(markdown(said("orders", "It has 2 faults:\n  - one\n  - two", "error"))).toMatch(
    /^(?!.*No job).*The preview failed.*- `orders: It has 2 faults:`\n {2}- `one`\n {2}- `two`\n$/s,
  );
});

test("users' text adds no markup, link, mention, cell or row", () => {
  const pieces = [
    "`",
    "``",
    "|",
    "\\",
    "\n",
    "\r",
    " ",
    "**a**",
    "<img src=x>",
    "[a](b)",
    "@team",
    "#1",
    "www.a.com",
    "&lt;",
    "\u202e",
    "a",
  ];
  const text = fc.string({ unit: fc.constantFrom(...pieces), minLength: 1 }).filter((one) => one.trim() !== "");
  const property = fc.property(text, text, text, (name, path, field) => {
    const line = said(name, `will restart from savepoint ${path}, because ${field} changed`);
    const html = marked.parse(markdown(line, said(name, field, "warning")), { async: false });
    const outsideCode = html.replace(/<code>.*?<\/code>/g, "");
    expect(html.match(/<td>/g)).toHaveLength(5);
    expect(outsideCode.replace(/<\/?(h3|table|thead|tbody|tr|th|td|p|ul|li)>/g, "")).toMatch(/^[A-Za-z:\s]*$/);
    expect(html).not.toContain("\u202e");
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("text reads as it was written", () => {
  const html = marked.parse(markdown(said("a|b `c` *d*", "will start from empty state")), { async: false });
  expect(html).toContain("<code>a|b `c` *d*</code>");
});

test("a huge plan fits in a comment, with its state loss", () => {
  const many = Array.from({ length: 2000 }, (_, index) => `job-${index}`).flatMap((name) => [
    said(name, `will restart from a new savepoint, because ${"image, ".repeat(200)}job changed`),
    said(name, "No such key.", "warning"),
    said(name, "No such field.", "error"),
  ]);
  const comment = markdown(...many, DROP);
  expect(comment.length).toBeLessThan(65_536);
  expect(comment).toMatch(/DROPS ITS STATE.*… and \d+ more\./s);
});
