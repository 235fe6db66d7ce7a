// The last of a component's children. It waits and explains; being deleted first, it also takes the final savepoint.
import type { dynamic } from "@pulumi/pulumi";
import { digest } from "../sdk/spec/digest";
import { UNKNOWN } from "../sdk/spec/marks";
import { unlessEmpty } from "../sdk/spec/tree";
import type { JobSpec, Target } from "../sdk/spec/types";
import { waitOptionsOf } from "../sdk/spec/wait";
import { judge } from "../sdk/status/judge";
import type { Observation } from "../sdk/status/observation";
import { formatFault, isDown, type Phase } from "../sdk/status/condition";
import { judgeOnce, waitUntil, type WaitResult } from "../sdk/status/wait";
import { isGivenUp } from "../sdk/ownership/clusterChange";
import type { ClusterWorld } from "../sdk/lifecycle/clusterWorld";
import { checkFailure, Failure } from "../sdk/status/failure";
import { goalOf } from "../sdk/machine/goal";
import { HaOrigin } from "../sdk/lifecycle/haOrigin";
import type { ArtifactReferences } from "../sdk/artifacts/references";
import { lacksLocations, withLocations } from "../sdk/lifecycle/locations";
import { ifReachable, operate, type CommonProps } from "./operation";
import { PartialFailure } from "../sdk/pulumi/providerErrors";
import { pathOf, type Launch, type Restore, type RolloutRecord } from "../sdk/record/record";
import { recordOrRecovered } from "../sdk/lifecycle/recovery";
import { ownRecord } from "../sdk/lifecycle/rollout";
import { keepOnly, letGo } from "../sdk/artifacts/storeCleanUp";
import { tearDown } from "../sdk/lifecycle/teardown";
import { afterWait, FORGOTTEN_BATCH, withStateNote } from "../sdk/lifecycle/waitResult";
import { isGone } from "../sdk/drivers/workload";

export interface JobInputs extends CommonProps, Pick<JobSpec, "wait" | "onDelete"> {
  place: Target;
  launchId: string;
  holding?: ArtifactReferences;
  /** For a record whose launch does not say what it runs. */
  program?: string;
  /** The program's, for a delete that finds no record to say which have acted. */
  restores?: Restore[];
  /** Whatever else is a reason to wait again: the number of pods, the Deployment's generation, a session job's cluster, any other change to the arguments. */
  surroundings: Record<string, string | number>;
  /** Always "", and made to depend on the object that runs the job. Pulumi asks with it unknown before it replaces that. */
  workload?: string;
  /** What the last refresh found. */
  trouble: string;
  /** With `retainOnDelete`. By the time this child is reached, all the others have that option too. */
  retained?: RolloutRecord["retained"];
}

/** An absent value is "", as Pulumi takes a missing output for an unknown one. */
export interface JobStatus {
  phase: Phase;
  jobId: string;
  restoredFrom: string;
  lastSavepoint: string;
}

export type JobOutputs = Omit<JobInputs, "retained" | "workload" | "program"> &
  JobStatus & { former?: ArtifactReferences[] };

function statusOf({ state, launch }: RolloutRecord, phase: Phase, observation?: Observation): JobStatus {
  const jobId = observation?.resource?.status?.jobStatus?.jobId ?? launch?.jobId;
  const restored = launch?.isResumed ? observation?.flink?.checkpoints?.restored?.external_path : pathOf(state);
  return {
    phase,
    jobId: (!launch?.isSuspended && jobId) || "",
    restoredFrom: (!launch?.isSuspended && restored) || "",
    lastSavepoint: state.kind === "savepoint" ? state.path : "",
  };
}

function waitFor(
  { kubernetes, report }: ClusterWorld,
  launch: Launch,
  inputs: JobInputs,
  origin: HaOrigin,
): Promise<WaitResult> | undefined {
  const options = waitOptionsOf(inputs);
  if (options.for === "nothing") return undefined;
  const goal = goalOf(launch, options.for);
  return waitUntil(kubernetes, {
    ...options,
    place: launch.place,
    question: { jobId: goal.jobId, mayLag: true },
    judge: (observation) => judge(observation, goal),
    onProgress: (progress) => report.progress(progress),
    onObservation: (observation) => origin.note(observation),
  });
}

async function awaitLaunch(
  world: ClusterWorld,
  id: string,
  { retained, workload, program, ...inputs }: JobInputs,
): Promise<JobOutputs> {
  const { place, owner } = inputs;
  const record = await ownRecord(world, place, owner);
  const launch = record.launch && { program, ...record.launch };
  if (launch?.id !== inputs.launchId || record.step !== "launched") {
    throw new Failure({
      summary: "The rollout of this version has not run, or another has overtaken it.",
      next: "Run pulumi up again, without --target.",
    });
  }
  const held = { ...record, holders: { ...record.holders, job: id }, retained, adoption: undefined };
  await world.writeRecord(place, held);

  if (launch.isForgotten && inputs.wait?.for !== "nothing")
    throw new PartialFailure(formatFault(FORGOTTEN_BATCH), id, { ...inputs, ...statusOf(held, "missing") });

  const origin = new HaOrigin(world.kubernetes, launch);
  const result = await waitFor(world, launch, inputs, origin);
  const locations = result && lacksLocations(launch) ? await world.locationsOf(launch, result.observation) : undefined;
  const after = afterWait(held, withLocations(launch, { locations }), result, origin.state);
  if (launch.handOver && after.state.kind === "savepoint" && pathOf(after.state) !== pathOf(held.state))
    world.report.info(`Stopped with savepoint ${after.state.path}`);
  const outs = {
    ...inputs,
    ...statusOf(
      after,
      result?.outcome.phase ?? (launch.isSuspended ? "suspended" : launch.isForgotten ? "missing" : "starting"),
      result?.observation,
    ),
  };
  if (result?.outcome.status !== "failed") {
    await world.writeRecord(place, after);
    world.report.progress(outs.phase);
    return outs;
  }
  // The fault matters more than the note of it, which an API server that is away cannot take.
  if (result.outcome.fault.code !== "api") await world.writeRecord(place, after).catch(() => undefined);
  throw new PartialFailure(formatFault(withStateNote(result.outcome.fault, after)), id, outs);
}

const isSameSlot = (a: ArtifactReferences, b?: ArtifactReferences): boolean =>
  digest([a.store, a.holder]) === digest([b?.store, b?.holder]);

/** What earlier versions hold under another name or in another store is kept until a version has passed without it. */
async function awaitAndTidy(world: ClusterWorld, id: string, news: JobInputs, olds?: JobOutputs): Promise<JobOutputs> {
  const former = holdingsOf(olds).filter((one) => !isSameSlot(one, news.holding));
  const outs = await awaitLaunch(world, id, news).catch((error: unknown) => {
    if (error instanceof PartialFailure) Object.assign(error.properties, { former: unlessEmpty(former) });
    throw error;
  });
  // The old version may still run.
  if (news.wait?.for === "nothing") return { ...outs, former: unlessEmpty(former) };
  if (news.holding) await keepOnly(world, news.holding);
  for (const holding of former) await letGo(world, holding);
  return outs;
}

function holdingsOf(outs?: JobOutputs): ArtifactReferences[] {
  return [outs?.holding ?? [], outs?.former ?? []].flat();
}

const COMPARED = [
  "place",
  "owner",
  "connection",
  "launchId",
  "holding",
  "surroundings",
  "trouble",
  "wait",
  "onDelete",
  "secrets",
] as const;

/** Nothing would take a savepoint before the object goes, and the new one would start from the state of the last rollout. */
async function refuseReplacement(world: ClusterWorld, olds: JobOutputs): Promise<void> {
  if ((await isGivenUp(world, olds)) || (await isGone(world, olds.place))) return;
  // A move that was interrupted has stopped the job already.
  if (olds.place.kind !== "sessionCluster" && (await world.readRecord(olds.place))?.step === "stopped") return;
  throw checkFailure({
    summary: `Pulumi is about to replace the object that runs "${olds.place.name}", which would end it without a savepoint.`,
    next: "To restart it with its state, set a new restartNonce instead of using --replace.",
  });
}

export const jobProvider = {
  diff: (id: string, olds: JobOutputs, news: JobInputs): Promise<dynamic.DiffResult> =>
    operate(
      news,
      async (world) => {
        if (news.workload === UNKNOWN) await refuseReplacement(world, olds);
        if (COMPARED.some((key) => digest(olds[key]) !== digest(news[key]))) return { changes: true };
        // A refresh shows as drift only what this reports.
        if (isDown(olds.phase)) return { changes: true };
        const read = await ifReachable(news, world, () => world.readRecord(news.place));
        // Only the wait can then tell whether the job is what Pulumi's state says.
        if (!read) return { changes: true };
        const { holders, launch, retained } = read.value ?? {};
        const isRetainedAnew = news.retained !== undefined && digest(news.retained) !== digest(retained);
        return { changes: holders?.job !== id || launch?.fault !== undefined || isRetainedAnew };
      },
      { isImpatient: true },
    ),

  create: (inputs: JobInputs): Promise<dynamic.CreateResult<JobOutputs>> =>
    operate(inputs, async (world) => {
      const id = world.newId();
      return { id, outs: await awaitAndTidy(world, id, inputs) };
    }),

  update: (id: string, olds: JobOutputs, news: JobInputs): Promise<dynamic.UpdateResult<JobOutputs>> =>
    operate(news, async (world) => ({ outs: await awaitAndTidy(world, id, news, olds) })),

  /** Changes nothing and never waits. A job that cannot be reached keeps its place in the state. */
  read: (id: string, props: JobOutputs): Promise<dynamic.ReadResult<JobOutputs>> =>
    operate(
      props,
      async (world) => {
        const found = await world.readRecord(props.place).then(
          (record) => record?.launch && judgeOnce(world.kubernetes, goalOf(record.launch)),
          () => undefined,
        );
        const condition = found?.condition;
        // Flink forgets a finished job.
        if (props.phase === "finished" && condition?.phase === "missing") return { id, props };
        if (condition?.status === "failing" && isDown(condition.phase))
          world.report.warn(formatFault({ ...condition.fault, next: "Run pulumi up to bring it back." }));
        return { id, props: { ...props, phase: condition?.phase ?? "unreachable" } };
      },
      { isImpatient: true },
    ),

  delete: (id: string, props: JobOutputs): Promise<void> =>
    operate(props, async (world) => {
      if (await isGivenUp(world, props)) return;
      const launch = { id: props.launchId, jobId: props.jobId || undefined };
      const record = await recordOrRecovered(world, props, { launch, restores: props.restores, holders: { job: id } });
      if (!record || (record.holders.job ?? (record.owner === props.owner && id)) !== id) return;
      await tearDown(world, record, { ...waitOptionsOf(props), onDelete: props.onDelete });
      for (const holding of holdingsOf(props)) await letGo(world, holding);
    }),
};
