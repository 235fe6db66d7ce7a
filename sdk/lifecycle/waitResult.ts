// What the end of a wait adds to the record. Pure.
import { STATE_DOES_NOT_FIT } from "../status/causes";
import type { Observation } from "../status/observation";
import { isDeployedAsApplied, recordedSavepoint } from "../status/operatorStatus";
import type { Fault } from "../status/condition";
import type { WaitResult } from "../status/wait";
import { hasNewerState } from "../machine/newestState";
import { pathOf, withState, writerOf, type Launch, type RolloutRecord, type State } from "../record/record";
import { settleRestore } from "../machine/restores";

/** The state that the operator started the job from, or suspended it with. Only its status and Flink know. */
function operatorsState(launch: Launch, { flink, resource }: Observation): State | undefined {
  const restored = flink?.checkpoints?.restored;
  const savepoint = resource && recordedSavepoint(resource);
  if (!launch.handOver) return undefined;
  if (launch.upgradeMode === "stateless") return { kind: "none" };
  if (restored?.external_path && !launch.isSuspended)
    return { kind: restored.is_savepoint ? "savepoint" : "checkpoint", path: restored.external_path };
  return savepoint && savepoint !== launch.handOver.outdatedSavepoint
    ? { kind: "savepoint", path: savepoint }
    : undefined;
}

/** Until the operator has deployed the new spec, what Flink says is about the old job. */
function withoutOldJob({ handOver }: Launch, observation: Observation): Observation {
  return handOver && !isDeployedAsApplied(observation.resource) ? { ...observation, flink: undefined } : observation;
}

/** `result` is absent when the program does not wait. `fromHaData` is what a last-state upgrade was to go on from. */
export function afterWait(
  record: RolloutRecord,
  launch: Launch,
  result: WaitResult | undefined,
  fromHaData?: State,
): RolloutRecord {
  const outcome = result?.outcome;
  const hasRun =
    launch.hasRun ||
    (!launch.isSuspended && (outcome?.status !== "failed" || outcome.phase === "running")) ||
    undefined;
  const observation = result && withoutOldJob(launch, result.observation);
  const handedOver = observation && !launch.hasRun ? operatorsState(launch, observation) : undefined;
  const origin = hasRun ? undefined : fromHaData;
  const state = handedOver ?? origin ?? record.state;
  const revision = launch.handOver?.revision;
  return settleRestore({
    ...withState(record, state),
    hasEverRun: record.hasEverRun || hasRun,
    // Not a checkpoint, which the new version's own may have deleted.
    earlierState: revision && handedOver?.kind === "savepoint" ? { ...handedOver, revision } : record.earlierState,
    launch: {
      ...launch,
      jobId: observation?.resource?.status?.jobStatus?.jobId ?? launch.jobId,
      hasRun,
      isUnwatched:
        (hasRun && (launch.hasRun ? launch.isUnwatched && outcome?.status !== "passed" : !result)) || undefined,
      isOriginRecorded: launch.isOriginRecorded || origin !== undefined || undefined,
      hasOwnState: launch.hasOwnState || hasNewerState(observation?.flink?.checkpoints, state) || undefined,
      hasFinished: (outcome?.status === "passed" && outcome.phase === "finished") || undefined,
      isBatch: launch.isBatch || result?.observation.flink?.job?.jobType === "BATCH" || undefined,
      fault: outcome?.status === "failed" ? outcome.fault.code : undefined,
    },
  });
}

export const FORGOTTEN_BATCH = {
  summary: "Flink no longer lists this batch job, so whether it succeeded is not known.",
  next: 'Check its output. To leave it at that, set wait.for: "nothing". To run it again, set a new restartNonce.',
};

/** Adds to a fault where the job's state is, which is the first thing its reader will ask. */
export function withStateNote(fault: Fault, { state, earlierState: earlier, launch }: RolloutRecord): Fault {
  const before = pathOf(launch?.restore?.before);
  if (before)
    return {
      ...fault,
      next: `${fault.next}\n  Removing the restore goes back to the job's own state, which is safe in ${before}`,
    };
  const isRevert = launch && writerOf(earlier) === launch.revision && pathOf(earlier) !== pathOf(state);
  if (fault.code === STATE_DOES_NOT_FIT && isRevert) {
    return {
      ...fault,
      next: `Run pulumi up again to start from ${pathOf(earlier)}, the last state that this version wrote itself.`,
    };
  }
  if (fault.code === "state-not-found" && "fallback" in state && state.fallback) {
    const restore = `restore: { id: "<any new name>", from: ${JSON.stringify(state.fallback)} }`;
    return { ...fault, next: `${fault.next}\n  If the last job never took a checkpoint, add ${restore}` };
  }
  if (fault.code === "missing" && launch?.isBatch) return { ...fault, ...FORGOTTEN_BATCH };
  const isKept =
    pathOf(state) &&
    !launch?.hasRun &&
    (!launch?.handOver || launch.isOriginRecorded) &&
    !["state-not-found", "operator-rejects"].includes(fault.code);
  return isKept ? { ...fault, next: `${fault.next}\n  The job's state is safe in ${pathOf(state)}` } : fault;
}
