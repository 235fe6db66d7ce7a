import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { parseArgs } from "node:util";
import { messageOf } from "../sdk/clients/errors";
import { decodeText, NotText } from "../sdk/clients/text";
import { EXIT_ERROR, UsageError } from "./command";
import { planOf, type Change } from "./planChanges";
import { readPreview } from "../sdk/pulumi/previewJson";
import { formatPlan } from "./planMarkdown";
import { printable, printableJson } from "./terminal";

export const usage = `Usage: pulumi preview --json | pulumi-flink plan [options]
       pulumi-flink plan [options] FILE

Says what a preview does to each Flink job, as Markdown for a pull request.

      --json           Print JSON instead
      --fail-on WHAT   state-loss: a job drops its state
                       restart: that, or a job is interrupted

Exit code: 0 if all is well, 1 if --fail-on applies, 2 if the preview failed or cannot be read.`;

const OPTIONS = { json: { type: "boolean" }, "fail-on": { type: "string", multiple: true } } as const;

const GATES: Record<string, (change: Change) => boolean> = {
  "state-loss": ({ dropsState }) => dropsState,
  restart: ({ dropsState, interrupts }) => dropsState || interrupts,
};

async function readInput(file = "-"): Promise<string> {
  if (file === "-" && process.stdin.isTTY) throw new UsageError("Give a file, or pipe in pulumi preview --json.");
  return (file === "-" ? buffer(process.stdin) : readFile(file)).then(decodeText).catch((error: unknown) => {
    const fix = error instanceof NotText ? ` ${error.fix}` : "";
    throw new Error(`${file === "-" ? "The input" : file} cannot be read: ${messageOf(error)}${fix}`);
  });
}

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  if (positionals.length > 1) throw new UsageError("Give one file.");
  const gates = (values["fail-on"] ?? []).flatMap((list) => list.split(","));
  const unknown = gates.find((gate) => !Object.hasOwn(GATES, gate));
  if (unknown !== undefined) throw new UsageError(`--fail-on takes state-loss or restart, not "${unknown}".`);

  const plan = planOf(readPreview(await readInput(positionals[0])));
  process.stdout.write(values.json ? `${printableJson(plan, 2)}\n` : formatPlan(plan));
  if (plan.errors.length > 0) {
    process.stderr.write("error: The preview failed, so the plan may be incomplete.\n");
    return EXIT_ERROR;
  }
  const failing = plan.changes.filter((change) => gates.some((gate) => GATES[gate]?.(change)));
  if (failing.length === 0) return 0;
  const names = printable(failing.map(({ name }) => name).join(", "));
  process.stderr.write(`error: --fail-on ${gates.join(",")} applies to ${names}.\n`);
  return 1;
}
