// The gap of a warm upgrade, for the counter and for the Kafka pipeline.
import { image, type Flink } from "../test/support/lab";
import { Orders } from "../test/support/orders";
import { cleanUp, sandbox, type Sandbox } from "../test/support/sandbox";
import { timed, UP } from "./command";
import { say, type Part, type Settings } from "./part";
import { CLUSTER, jobAccount, jobOf, writeBaseline } from "./programs";
import { gapAfter, runAfter } from "./records";
import type { Row } from "./table";
import { upWithTimeline } from "./timeline";

type Job = "counter" | "pipeline";

interface Contender {
  job: Job;
  mode: string;
  flinkVersion: "1.18" | "2.2";
  isBaseline?: boolean;
}

const PIPELINE = { jarURI: "local:///opt/flink/examples/pipeline.jar", entryClass: "Pipeline" };
const ROCKS_DB = { "state.backend.type": "rocksdb" };
const TARGETS = { counter: 0.15, pipeline: 0.3 };

const flinkOf = ({ job, flinkVersion }: Contender): Flink =>
  job === "counter" ? flinkVersion : flinkVersion === "2.2" ? "pipeline" : "pipeline-1.18";

function write(box: Sandbox, contender: Contender, version: number, orders?: Orders): void {
  const { mode, flinkVersion, isBaseline } = contender;
  const job = orders ? { ...PIPELINE, args: orders.args({ version }) } : jobOf(version);
  const own = { mode, image: image(flinkOf(contender)), job };
  const configuration = orders ? ROCKS_DB : {};
  if (isBaseline) return writeBaseline(box, version, own, { configuration });
  const flinkConfiguration = { ...CLUSTER.flinkConfiguration, ...configuration };
  const args = { ...CLUSTER, ...own, flinkVersion, flinkConfiguration, upgrade: { strategy: "warm" } };
  box.stack.write(`new FlinkApplication("counter", { namespace, ...${JSON.stringify(args)} });`);
}

async function gapsOf(contender: Contender, { rounds, timeline }: Settings): Promise<number[]> {
  const { job, isBaseline } = contender;
  const box = await sandbox("bench", { flink: [flinkOf(contender)], operator: isBaseline, kafka: job === "pipeline" });
  if (isBaseline) await box.kube.apply(...jobAccount(box.namespace));
  const orders = job === "pipeline" ? await Orders.start(box) : undefined;
  write(box, contender, 1, orders);
  await runAfter(box, (await timed(box.stack, UP)).began);
  const gaps: number[] = [];
  for (let round = 0; round < rounds; round++) {
    write(box, contender, round + 2, orders);
    const up = await (timeline && round === 0 ? upWithTimeline(box, JSON.stringify(contender)) : timed(box.stack, UP));
    gaps.push(await gapAfter(box, up.began));
  }
  say(`  ${JSON.stringify(contender)}: ${gaps.join(", ")}`);
  await cleanUp();
  return gaps;
}

const partFor =
  (job: Job): Part =>
  async (settings) => {
    const rows: Row[] = [];
    for (const mode of ["standalone", "native"]) {
      const baseline = await gapsOf({ job, mode, flinkVersion: "1.18", isBaseline: true }, settings);
      for (const flinkVersion of ["1.18", "2.2"] as const) {
        const samples = await gapsOf({ job, mode, flinkVersion }, settings);
        const name = `Warm upgrade gap, ${job}: ${mode}, Flink ${flinkVersion}`;
        rows.push({ name, unit: "s", samples, baseline, target: { ratio: TARGETS[job] } });
      }
    }
    return rows;
  };

export const [warm, warmPipeline] = [partFor("counter"), partFor("pipeline")];
