import * as fs from "node:fs";
import * as path from "node:path";
import { runCli } from "../../../cli/command";
import * as command from "../../../cli/plan";
import { useScratchDirectory } from "../support/scratchDirectory";
import { DROP, RESTART, said } from "./previews";

const scratch = useScratchDirectory();
const preview = (...diagnostics: object[]) => JSON.stringify({ steps: [], diagnostics }, undefined, 4);

async function plan(input: string | Buffer | undefined, ...flags: string[]) {
  const file = path.join(scratch.path, input === undefined ? "absent.json" : "preview.json");
  if (input !== undefined) fs.writeFileSync(file, input);
  const printed = { stdout: "", stderr: "" };
  const spies = (["stdout", "stderr"] as const).map((name) =>
    jest.spyOn(process[name], "write").mockImplementation((text) => Boolean((printed[name] += text))),
  );
  const code = await runCli({ plan: { summary: "", load: async () => command } }, ["plan", file, ...flags]);
  for (const spy of spies) spy.mockRestore();
  return { code, ...printed };
}

const START = said("new", "will start from empty state");

test.each([
  [DROP, [], 0],
  [DROP, ["--fail-on", "state-loss"], 1],
  [DROP, ["--fail-on=restart"], 1],
  [RESTART, ["--fail-on", "state-loss"], 0],
  [RESTART, ["--fail-on", "state-loss,restart"], 1],
  [START, ["--fail-on", "restart"], 0],
  [said("orders", "It has an invalid argument.", "error"), [], 2],
])("%j with %j exits with %d, and still prints the plan", async (diagnostic, flags, code) => {
  expect(await plan(preview(diagnostic), ...flags)).toMatchObject({
    code,
    stdout: expect.stringContaining("### Flink"),
  });
});

test("--json prints the plan as data", async () => {
  const { stdout, stderr } = await plan(preview(RESTART), "--json", "--fail-on", "restart");
  expect(JSON.parse(stdout)).toMatchObject({ changes: [{ name: "orders", action: "restart" }], errors: [] });
  expect(stderr).toBe("error: --fail-on restart applies to orders.\n");
});

const TEXT = preview(said("bücher", "will start from empty state"));

test.each([
  ["a byte order mark and CRLF", `\ufeff${TEXT.replaceAll("\n", "\r\n")}\r\n`],
  ["UTF-16", Buffer.from(`\ufeff${TEXT}`, "utf16le")],
  ["big-endian UTF-16", Buffer.from(`\ufeff${TEXT}`, "utf16le").swap16()],
  ["one line", JSON.stringify(JSON.parse(TEXT))],
  ["300,000 blank lines", "\n".repeat(300_000) + TEXT],
])("a file with %s reads the same", async (_name, input) => {
  expect(await plan(input)).toEqual({ code: 0, stderr: "", stdout: expect.stringContaining("| `bücher` |") });
});

test.each([
  ["", [], "The input is empty"],
  ["Previewing update (dev):", [], "not one whole JSON document"],
  [TEXT.slice(0, -20), [], "it is cut off"],
  [`\n> shop@1.0.0 preview\n\n${TEXT}`, [], "it starts with other text"],
  [`${TEXT}\nwarning: A new version of Pulumi is available.\n`, [], "ends with other text"],
  [Buffer.from(TEXT, "utf16le"), [], "UTF-16 without a byte order mark. Save it as UTF-8."],
  [Buffer.from(TEXT, "latin1"), [], "Line 5 is not UTF-8 text."],
  [`${TEXT}\n${TEXT}`, [], "not one whole JSON document"],
  ['{"sequence":0,"preludeEvent":{}}\n{"sequence":1}', [], "a stream of events"],
  ['{"version":3,"deployment":{}}', [], "not a preview"],
  ['{"steps":[{"op":"create"}]}', [], "steps.0.urn"],
  [undefined, [], "absent.json cannot be read"],
  [TEXT, ["--fail-on", "stateloss"], "takes state-loss or restart"],
  [TEXT, ["second.json"], "Give one file"],
])("bad input %# is refused with the reason", async (input, flags, reason) => {
  expect(await plan(input, ...flags)).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(reason) });
});
