import * as os from "node:os";
import { parseArgs } from "node:util";
import { stopOperator } from "../test/support/lab";
import { cleanUp } from "../test/support/sandbox";
import { applications } from "./applications";
import { languages } from "./languages";
import { say, type Part, type Settings } from "./part";
import { previews, scale } from "./previews";
import { requests } from "./requests";
import { sessionJobs } from "./sessionJobs";
import { starts } from "./starts";
import { formatTable, type Row } from "./table";
import { warm, warmPipeline } from "./warm";

// Those that leave many objects for Kubernetes to remove come last.
const PARTS: Record<string, Part> = {
  applications,
  starts,
  warm,
  "warm-pipeline": warmPipeline,
  session: sessionJobs,
  previews,
  languages,
  scale,
  requests,
};
const BY_DEFAULT = Object.keys(PARTS).filter((name) => name !== "scale");
const USAGE = `usage: npm run bench -- [--rounds N] [--timeline] [${Object.keys(PARTS).join(" | ")}]...`;

function parse(): Settings & { parts: string[] } {
  const options = { rounds: { type: "string", default: "5" }, timeline: { type: "boolean", default: false } } as const;
  try {
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    const unknown = positionals.find((name) => !Object.hasOwn(PARTS, name));
    if (unknown) throw new Error(`There is no part "${unknown}".`);
    if (!/^[1-9]\d*$/.test(values.rounds)) throw new Error(`--rounds is "${values.rounds}"; give 1 or more.`);
    const parts = positionals.length > 0 ? positionals : BY_DEFAULT;
    return { rounds: Number(values.rounds), timeline: values.timeline, parts };
  } catch (error) {
    say(`${(error as Error).message}\n${USAGE}`);
    return process.exit(2);
  }
}

/** A missed target is no failure. A part that cannot be measured is one, and the other parts still run. */
async function main(): Promise<void> {
  const { parts, ...settings } = parse();
  process.once("SIGINT", () => void cleanUp().finally(() => process.exit(130)));
  const rows: Row[] = [];
  for (const [name, part] of Object.entries(PARTS).filter(([one]) => parts.includes(one))) {
    say(`${name}, from ${Math.round(process.uptime())} s`);
    try {
      rows.push(...(await part(settings)));
    } catch (error) {
      console.error(`${name} could not be measured:`, error);
      process.exitCode = 1;
    }
    await cleanUp();
  }
  await stopOperator();
  const machine = `${os.availableParallelism()} cores (${os.cpus()[0]?.model}), ${Math.round(os.totalmem() / 2 ** 30)} GiB`;
  const minutes = (process.uptime() / 60).toFixed(0);
  console.log(`\n${formatTable(rows)}\n`);
  console.log(`Rounds: ${settings.rounds}, in ${minutes} min, on ${machine}, Node ${process.versions.node}.`);
}

void main();
