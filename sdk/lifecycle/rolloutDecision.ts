// Whether a job must be launched anew, and from what. Pure.
import { hasEnded, isFullyRunning } from "../clients/flinkTypes";
import { digest } from "../spec/digest";
import { STATE_DOES_NOT_FIT } from "../status/causes";
import { recentFailures, wasStopped } from "../status/judgeJob";
import { TIMEOUT } from "../status/gracePeriod";
import { pathOf, writerOf, type Launch, type RolloutRecord, type State } from "../record/record";
import { pendingRestore } from "../machine/restores";
import type { Desired } from "../machine/desired";
import type { Sight } from "./world";

export function isSameVersion(launch: Launch | undefined, { revision, restartRevision }: Desired): boolean {
  return (
    launch?.revision === revision || (restartRevision !== undefined && launch?.restartRevision === restartRevision)
  );
}

/** Whether the recorded launch is of the wished version. */
export function isAsWished(record: RolloutRecord, desired: Desired): boolean {
  const { launch } = record;
  const isRestarted = desired.restartNonce !== undefined && desired.restartNonce !== launch?.restartNonce;
  const isSame = isSameVersion(launch, desired) && digest(launch?.place) === digest(desired.place);
  return isSame && !isRestarted && !pendingRestore(record, desired);
}

/** Flink forgets a job that has ended, and a batch job must not run twice because of that. One seen to fail may. */
export function isForgottenBatch(launch: Launch, { flink, isDeployed }: Sight): boolean {
  if (launch.isForgotten) return true;
  const hasFailed = hasFault(launch) && launch.fault !== "missing";
  return Boolean(launch.isBatch && !hasFailed && isDeployed && flink && !flink.job);
}

/** Whether a launch that is as wished will not get to run by itself. */
export function needsRevival(launch: Launch, sight: Sight): boolean {
  if (launch.hasFinished || launch.isSuspended || launch.isForgotten) return false;
  const { flink } = sight;
  if (launch.place.kind === "sessionCluster") return !flink && (sight.jobManager === "down" || hasFault(launch));
  if (flink?.job && isFullyRunning(flink.job)) return false;
  if (flink?.job && hasEnded(flink.job)) return flink.job.state !== "FINISHED" || wasStopped(flink);
  if (isForgottenBatch(launch, sight)) return false;
  const isGone = !sight.isDeployed || sight.jobManager === "down" || (flink !== undefined && !flink.job);
  // It may have ended before any wait saw it, and its JobManager will not submit it a second time.
  if (launch.fault === TIMEOUT && flink && !flink.job) return true;
  const wasThere = Boolean(launch.hasRun) || sight.operator?.error === "Job Not Found";
  return hasFault(launch) || (wasThere && isGone);
}

function hasFault({ fault }: Launch): boolean {
  return fault !== undefined && fault !== TIMEOUT;
}

/** The old job has nowhere to write its state, or would lose its right to its HA data before the operator stops it. */
function isStrandedByHandOver({ locations }: Launch, desired: Desired): boolean {
  const gainsStorage = desired.upgradeMode !== "stateless" && desired.locations.savepoints && !locations.savepoints;
  return Boolean(gainsStorage || (locations.highAvailability && !desired.locations.highAvailability));
}

/** Whether the operator can be trusted with this upgrade. It may never take up a change to a job that has ended. */
export function canHandOver(record: RolloutRecord, desired: Desired, sight: Sight): boolean {
  const { launch, step } = record;
  if (step !== "launched" || desired.place.managedBy !== "operator" || digest(launch?.place) !== digest(desired.place))
    return false;
  if (pendingRestore(record, desired) || launch?.restore || !sight.isDeployed) return false;
  if (record.isUnverified || record.isUnsearched) return false;
  const job = sight.flink?.job;
  if (sight.operator?.isSuspended) return true;
  if (launch && isStrandedByHandOver(launch, desired)) return false;
  // It would go on asking for a savepoint, which neither a batch job nor one that keeps failing can take.
  if (job?.jobType === "BATCH" || (sight.flink && recentFailures(sight.flink) > 0)) return false;
  // A fault in a spec that the operator never took up says nothing about the job that runs.
  const isAboutJob = launch && hasFault(launch) && launch.fault !== "operator-rejects" && sight.operator?.isCurrent;
  if (job) return isFullyRunning(job) && !isAboutJob;
  // Without the right to ask Flink, or with a JobManager that is down while its HA data is whole.
  const canReadHaData = desired.place.kind === "application" && launch?.flinkVersion === desired.flinkVersion;
  // One that keeps crashing is silent too, between its crashes.
  const isUnseen = sight.jobManager === "silent" && (sight.isForbidden || !isAboutJob);
  return isUnseen || (sight.haCheckpoint !== undefined && canReadHaData);
}

/** An operator that has yet to see a job run upgrades it from its newest checkpoint, whatever `upgradeMode` says. */
export function wouldSkipSavepoint({ upgradeMode }: Desired, { flink, operator }: Sight): boolean {
  const isRunning = flink?.job !== undefined && isFullyRunning(flink.job);
  return upgradeMode === "savepoint" && isRunning && Boolean(operator?.missesJobManager);
}

/** What the next launch starts from, once the last has stopped. */
export function stateToStartFrom(record: RolloutRecord, desired: Desired): State {
  const restore = pendingRestore(record, desired);
  const { state, earlierState: earlier, launch } = record;
  if (restore?.from === "latest") return state.kind === "unknown" ? (state.last ?? state) : state;
  if (restore) return restore.from === "empty" ? { kind: "none" } : { kind: "savepoint", path: restore.from };
  const initial: State | undefined = desired.initialSavepointPath
    ? { kind: "savepoint", path: desired.initialSavepointPath, isInitial: true }
    : undefined;
  // An initial savepoint is not state of the job's own, so until there is some, it can be corrected or taken back.
  if (state.kind === "savepoint" && state.isInitial && !record.hasEverRun) return initial ?? { kind: "none" };
  if (state.kind === "none" || desired.upgradeMode === "stateless") {
    const isFirstStart = record.restores.length === 0 && !record.hasEverRun;
    return (isFirstStart && initial) || { kind: "none" };
  }
  const isRevertedTo = earlier && writerOf(earlier) === desired.revision;
  return launch?.fault === STATE_DOES_NOT_FIT && launch.revision === desired.revision && isRevertedTo ? earlier : state;
}

/** Whether the new launch can take over the old one's HA data, and so start from whatever that points to. */
export function canResume({ launch, state }: RolloutRecord, desired: Desired): boolean {
  if (
    state.kind !== "high-availability" ||
    !launch ||
    desired.place.managedBy !== "pulumi" ||
    desired.place.kind !== "application"
  )
    return false;
  const isSameStore = launch.locations.highAvailability === desired.locations.highAvailability;
  return digest(launch.place) === digest(desired.place) && isSameStore && launch.flinkVersion === desired.flinkVersion;
}

export function newLaunch(desired: Desired, id: string, start: Pick<Launch, "jobId" | "restoreFrom">): Launch {
  const { place, revision, upgradeMode, locations, flinkVersion, restartNonce, allowNonRestoredState } = desired;
  const { restartRevision, program, configuration, savepointFormat } = desired;
  return {
    ...{
      id: id.slice(0, 12),
      place,
      revision,
      restartRevision,
      program,
      configuration,
      savepointFormat,
      upgradeMode,
      locations,
      flinkVersion,
      restartNonce,
      allowNonRestoredState,
    },
    isSuspended: desired.isSuspended || undefined,
    jobId: place.managedBy === "pulumi" && place.kind !== "sessionCluster" ? start.jobId : undefined,
    restoreFrom: start.restoreFrom,
  };
}

export function describeState(state: State): string {
  if (state.kind === "high-availability") return "the newest checkpoint in its HA data";
  return pathOf(state) ? `${state.kind} ${pathOf(state)}` : "empty state";
}

/** A launch that goes on, with what can change about it without a restart. */
export function keptAs(launch: Launch, { revision, restartRevision, upgradeMode, savepointFormat }: Desired): Launch {
  return { ...launch, revision, restartRevision, upgradeMode, savepointFormat };
}
