// The ways to run the counter as an application: with this library, and by hand under the operator.
import { JOB_MANAGERS } from "../test/support/kube";
import { image } from "../test/support/lab";
import { sandbox, type Sandbox } from "../test/support/sandbox";
import { secondsBetween, type Timed } from "./command";
import { CLUSTER, FLINK, jobAccount, jobOf, MISTYPED_IMAGE, writeBaseline } from "./programs";

const MANAGED = {
  "Pulumi, native": { managedBy: "pulumi", mode: "native" },
  "Pulumi, standalone": { managedBy: "pulumi", mode: "standalone" },
  operator: { managedBy: "operator", mode: "native" },
};
export type Managed = keyof typeof MANAGED;
const BASELINES = { baseline: "native", "baseline, standalone": "standalone" };
type Baseline = keyof typeof BASELINES;
export type Contender = Managed | Baseline;

export const ALL_MANAGED = Object.keys(MANAGED) as Managed[];
export const CONTENDERS = [...(Object.keys(BASELINES) as Baseline[]), ...ALL_MANAGED];

export const isBaseline = (contender: Contender): contender is Baseline => contender in BASELINES;

/** The baseline never notices a mistyped image, so its time is its timeout. This stands in for the default 600 s. */
const SHORT_TIMEOUT_SECONDS = 15;

export function writeManaged({ stack }: Sandbox, contender: Managed, job: object, name = image(FLINK)): void {
  const args = { ...CLUSTER, ...MANAGED[contender], image: name, job };
  stack.write(`new FlinkApplication("counter", { namespace, ...${JSON.stringify(args)} });`);
}

export function write(box: Sandbox, contender: Contender, version: number, name = image(FLINK)): void {
  if (!isBaseline(contender)) return writeManaged(box, contender, jobOf(version), name);
  const timeoutSeconds = name === MISTYPED_IMAGE ? SHORT_TIMEOUT_SECONDS : undefined;
  writeBaseline(box, version, { mode: BASELINES[contender], image: name, job: jobOf(version) }, { timeoutSeconds });
}

/** From when the JobManager logged the last task as running. Negative if `up` had returned before. */
export async function returnDelay({ kube }: Sandbox, { ended }: Timed): Promise<number> {
  const log = await kube.kubectl("logs", "--selector", JOB_MANAGERS, "--timestamps", "--tail=-1");
  const time = [...log.matchAll(/^(\S+) .*switched from INITIALIZING to RUNNING/gm)].at(-1)?.[1];
  if (!time) throw new Error("The JobManager's log names no running task.");
  return secondsBetween(Date.parse(time), ended);
}

export const baselineOf = (contender: Managed): Baseline =>
  MANAGED[contender].mode === "native" ? "baseline" : "baseline, standalone";

export async function sandboxFor(contender: Contender): Promise<Sandbox> {
  const box = await sandbox("bench", { flink: [FLINK], operator: true });
  if (isBaseline(contender)) await box.kube.apply(...jobAccount(box.namespace));
  // Kubernetes may take up to 15 s to bind a new claim, which is none of a contender's time.
  await box.kube.kubectl("wait", "pvc/state", "--for=jsonpath={.status.phase}=Bound", "--timeout=60s");
  return box;
}
