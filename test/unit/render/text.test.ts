// What a user writes reaches the job as it was written, through every syntax on the way.
import fc from "fast-check";
import { parse } from "yaml";
import { render } from "../../../sdk/render";
import { formatList, parseList } from "../../../sdk/spec/structuredValues";
import { configurationIn, expanded, JOB, jobManagerPod, main, parsed, rendered, type Args } from "./rendering";

const AWKWARD = [
  "two words",
  " edge ",
  "it's",
  'say "hi"',
  "a;b",
  "$(HOME)",
  "$$",
  "007",
  "1e3",
  "null",
  "a: b",
  "[a]",
  "\\n",
  "é😀",
];
const BEYOND_LEGACY = ["a#b", "", "two\nlines"];
const PIECES = [..." ';\"#$()[]{}:,\\\n\t0a-", "$(X)", ": ", "\u0085", "\u2028", "\u007f", "é"];

const text = fc.oneof(
  fc.constantFrom(...AWKWARD, ...BEYOND_LEGACY),
  fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 6 }),
);
const texts = fc.array(text, { minLength: 1, maxLength: 4 });
const RUNS = { seed: 1, numRuns: 100 };

/** Absent if a preview refuses the arguments. */
function renderedUnlessRefused(args: Args) {
  const { spec, findings } = parsed(args);
  return spec && !findings.some(({ severity }) => severity === "error") ? render(spec) : undefined;
}

/** Flink's YAML parser stops at a character that YAML does not call printable. */
const NOT_PRINTABLE = /[^\t\n\r\x20-\x7e\x85\xa0-\ufffd]/;

describe("Flink's list syntax", () => {
  test("quotes only what needs it", () => {
    expect(formatList(["a b", "c;d", "it's", " e", "007"])).toBe("a b;'c;d';'it''s';' e';007");
  });

  test("reads back what was written", () => {
    // A value in square brackets is YAML to Flink, so a list that would look so is not in this syntax.
    const isFlow = (items: string[]): boolean => /^\[.*\]$/s.test(formatList(items));
    const lists = texts.filter((items) => !isFlow(items));
    fc.assert(
      fc.property(lists, (items) => void expect(parseList(formatList(items))).toEqual(items)),
      { ...RUNS, numRuns: 1000 },
    );
  });
});

describe("job arguments", () => {
  const KEY = "$internal.application.program-args";
  const withArgs = (args: string[], rest: Args = {}): Args => ({ ...rest, job: { ...JOB, args } });
  const examples: [string[]][] = [[[...AWKWARD, ...BEYOND_LEGACY]]];

  test("reach a native job through config.yaml", () => {
    const property = fc.property(texts, (args) => {
      const list = configurationIn(rendered(withArgs(args)))[KEY] ?? "";
      expect(list).not.toMatch(NOT_PRINTABLE);
      expect(parse(list)).toEqual(args);
    });
    fc.assert(property, { ...RUNS, examples });
  });

  test("reach it through flink-conf.yaml, or are refused", () => {
    const property = fc.property(texts, (args) => {
      const objects = renderedUnlessRefused(withArgs(args, { flinkVersion: "1.18" }));
      // The legacy syntax has no lists in square brackets, which the added item rules out.
      if (objects) expect(parseList(`${configurationIn(objects)[KEY]};end`)).toEqual([...args, "end"]);
      else expect(args.some((arg) => /[#\n]|^$/.test(arg))).toBe(true);
    });
    fc.assert(property, { ...RUNS, examples: [[AWKWARD]] });
  });

  test("reach a standalone job on its command line, unexpanded", () => {
    const property = fc.property(texts, (args) => {
      const line = main(jobManagerPod(rendered(withArgs(args, { mode: "standalone" })))).args ?? [];
      expect(line.slice(line.indexOf("--") + 1).map(expanded)).toEqual(args);
    });
    fc.assert(property, { ...RUNS, examples });
  });

  test("reach the operator as they are", () => {
    expect(rendered(withArgs(AWKWARD, { managedBy: "operator" })).resource?.spec.job).toHaveProperty("args", AWKWARD);
  });
});

describe("configuration values and variables", () => {
  const withValue = (value: string): Args => ({ flinkConfiguration: { "my.key": value }, env: { MINE: value } });
  const examples = [...AWKWARD, ...BEYOND_LEGACY].map((value): [string] => [value]);

  test("stay as they are in config.yaml and the environment", () => {
    const property = fc.property(text, (value) => {
      const objects = rendered(withValue(value));
      const variable = main(jobManagerPod(objects)).env?.find(({ name }) => name === "MINE");
      expect(objects.configMap?.data?.["config.yaml"]).not.toMatch(NOT_PRINTABLE);
      expect(configurationIn(objects)["my.key"]).toBe(value);
      expect(expanded(variable?.value ?? "")).toBe(value);
    });
    fc.assert(property, { ...RUNS, examples });
  });

  test("lose only their outer spaces in flink-conf.yaml, or are refused", () => {
    const property = fc.property(text, (value) => {
      const objects = renderedUnlessRefused({ ...withValue(value), flinkVersion: "1.18" });
      if (objects) expect(configurationIn(objects)["my.key"] ?? "").toBe(value.trim());
      else expect(value).toMatch(/[#\n]/);
    });
    fc.assert(property, { ...RUNS, examples });
  });
});
