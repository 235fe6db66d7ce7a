// One cycle of create, upgrade, mistyped image and bad versions gives all the cases of an application.
import { JOB_MANAGERS } from "../test/support/kube";
import { image } from "../test/support/lab";
import { cleanUp, sandbox, type Sandbox } from "../test/support/sandbox";
import { badVersionRows, tryBadVersions, type BadVersions } from "./badVersions";
import { secondsBetween, timed, UP, type Timed } from "./command";
import { interleave, type Part, type Settings } from "./part";
import { CLUSTER, FLINK, jobAccount, jobOf, MISTYPED_IMAGE, writeBaseline } from "./programs";
import { gapAfter, hasRunSince, runAfter } from "./records";
import type { Row } from "./table";
import { upWithTimeline } from "./timeline";

const MANAGED = {
  "Pulumi, native": { managedBy: "pulumi", mode: "native" },
  "Pulumi, standalone": { managedBy: "pulumi", mode: "standalone" },
  operator: { managedBy: "operator", mode: "native" },
};
type Managed = keyof typeof MANAGED;
const BASELINES = { baseline: "native", "baseline, standalone": "standalone" };
type Baseline = keyof typeof BASELINES;
type Contender = Managed | Baseline;

const isBaseline = (contender: Contender): contender is Baseline => contender in BASELINES;

/** The baseline never notices a mistyped image, so its time is its timeout. This stands in for the default 600 s. */
const SHORT_TIMEOUT_SECONDS = 15;

function writeManaged({ stack }: Sandbox, contender: Managed, job: object, name = image(FLINK)): void {
  const args = { ...CLUSTER, ...MANAGED[contender], image: name, job };
  stack.write(`new FlinkApplication("counter", { namespace, ...${JSON.stringify(args)} });`);
}

function write(box: Sandbox, contender: Contender, version: number, name = image(FLINK)): void {
  if (!isBaseline(contender)) return writeManaged(box, contender, jobOf(version), name);
  const timeoutSeconds = name === MISTYPED_IMAGE ? SHORT_TIMEOUT_SECONDS : undefined;
  writeBaseline(box, version, { mode: BASELINES[contender], image: name, job: jobOf(version) }, { timeoutSeconds });
}

/** From when the JobManager logged the last task as running. Negative if `up` had returned before. */
async function returnDelay({ kube }: Sandbox, { ended }: Timed): Promise<number> {
  const log = await kube.kubectl("logs", "--selector", JOB_MANAGERS, "--timestamps", "--tail=-1");
  const time = [...log.matchAll(/^(\S+) .*switched from INITIALIZING to RUNNING/gm)].at(-1)?.[1];
  if (!time) throw new Error("The JobManager's log names no running task.");
  return secondsBetween(Date.parse(time), ended);
}

interface Cycle extends Partial<BadVersions> {
  firstRecord: number;
  returned: number;
  gap?: number;
  returnedFromUpgrade?: number;
  error?: number;
  survived?: boolean;
}

async function create(box: Sandbox, contender: Contender, printsTimeline: boolean): Promise<Cycle> {
  // Kubernetes may take up to 15 s to bind a new claim, which is none of a contender's time.
  await box.kube.kubectl("wait", "pvc/state", "--for=jsonpath={.status.phase}=Bound", "--timeout=60s");
  write(box, contender, 1);
  const up = await (printsTimeline ? upWithTimeline(box, `${contender}, first up`) : timed(box.stack, UP));
  const { from } = await runAfter(box, up.began);
  return { firstRecord: secondsBetween(up.began, from), returned: await returnDelay(box, up) };
}

async function upgrade(box: Sandbox, contender: Contender, printsTimeline: boolean): Promise<Partial<Cycle>> {
  write(box, contender, 2);
  const up = await (printsTimeline ? upWithTimeline(box, contender) : timed(box.stack, UP));
  return { gap: await gapAfter(box, up.began), returnedFromUpgrade: await returnDelay(box, up) };
}

async function mistype(box: Sandbox, contender: Contender): Promise<Partial<Cycle>> {
  write(box, contender, 3, MISTYPED_IMAGE);
  const { began, ended, output } = await timed(box.stack, UP, { mustFail: true });
  if (!(contender === "baseline" ? /timed out/i : /cannot be pulled/).test(output))
    throw new Error(`pulumi up failed for another reason:\n${output}`);
  return { error: secondsBetween(began, ended), survived: hasRunSince(box, began) };
}

async function measure({ rounds, timeline }: Settings, triesBadVersions: boolean): Promise<Row[]> {
  const managed = Object.keys(MANAGED) as Managed[];
  const contenders = [...(Object.keys(BASELINES) as Baseline[]), ...managed];
  const samples = await interleave<Contender, Cycle>(rounds, contenders, async (contender, round) => {
    const box = await sandbox("bench", { flink: [FLINK], operator: true });
    if (isBaseline(contender)) await box.kube.apply(...jobAccount(box.namespace));
    // Left out for time: what repeats another contender's work, or a timeout.
    const mistypes = triesBadVersions && (contender === "baseline" ? round === 0 : contender === "Pulumi, native");
    const cycle = {
      ...(await create(box, contender, timeline && round === 0)),
      ...(await upgrade(box, contender, timeline && round === 0)),
      ...(mistypes && (await mistype(box, contender))),
      ...(triesBadVersions &&
        !isBaseline(contender) &&
        (await tryBadVersions(box, (args) => writeManaged(box, contender, { ...jobOf(4), args })))),
    };
    await cleanUp();
    return cycle;
  });

  const rows = (name: string, figure: keyof Cycle, fields: (contender: Managed) => Partial<Row>): Row[] =>
    managed
      .filter((contender) => samples(contender, figure).length > 0)
      .map((contender) => ({
        name: `${name}: ${contender}`,
        unit: "s",
        samples: samples(contender, figure),
        baseline: samples(MANAGED[contender].mode === "native" ? "baseline" : "baseline, standalone", figure),
        ...fields(contender),
      }));
  const survived = (contender: Contender): boolean => samples(contender, "survived").every(Boolean);
  return [
    ...rows("Upgrade gap", "gap", (contender) => (contender === "Pulumi, native" ? { target: { ratio: 0.75 } } : {})),
    ...rows("Tasks running to first `up` returning", "returned", () => ({ target: { value: 2 } })),
    ...rows("Tasks running to an upgrade returning", "returnedFromUpgrade", () => ({ target: { value: 2 } })),
    ...rows("Mistyped image to error", "error", (contender) => ({
      baseline: undefined,
      baselineNote: `its timeout, job ${survived("baseline") ? "running" : "down"}`,
      target: { value: 15 },
      condition: { name: "job running", holds: survived(contender) },
    })),
    ...(triesBadVersions ? managed : []).flatMap((contender) =>
      badVersionRows(contender, (figure) => samples(contender, figure)),
    ),
    ...rows("First `up` to first record", "firstRecord", () => ({ target: { ratio: 1.1 } })),
  ];
}

export const applications: Part = (settings) => measure(settings, true);
/** Only the first start and the upgrade, in half the time. */
export const starts: Part = (settings) => measure(settings, false);
