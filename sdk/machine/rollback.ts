// A rollback is no step. It is a rollout whose desired version is the stable one, which is the last that passed its wait.
import { describeState, pathOf, type Launch, type State } from "../record/launch";
import { isActive } from "../record/ownership";
import { faultOf, liveOf, stateOf, wasSeenRunning } from "../record/progress";
import type { Live, RolloutRecord } from "../record/record";
import { isSameTarget } from "../spec/types";
import { STATE_DOES_NOT_FIT } from "../status/causes";
import { formatFault, type Explanation } from "../status/condition";
import { TIMEOUT } from "../status/gracePeriod";
import { POD_CANNOT_START } from "../status/judgePods";
import { isSamePath } from "../storage/layout";
import type { Decision } from "./decision";
import type { Desired } from "./desired";
import type { LaunchStatus, Observed } from "./observed";
import { restoreLine } from "./stateFaults";

/** The faults that the version is to blame for. A timeout, or a cluster that cannot be reached, is not among them. */
const FAULTS_OF_VERSION = [
  ...POD_CANNOT_START,
  "bad-configuration",
  "bad-sql",
  "crash",
  "jar-not-found",
  "job-failure",
  "job-not-found",
  "main-throws",
  "no-entry-class",
  "no-file-system",
  "no-job",
  "no-task-managers",
  "out-of-memory",
  STATE_DOES_NOT_FIT,
  "state-not-found",
  "storage",
  "too-few-slots",
];

/** A later wait that only timed out says nothing against a version that has run. */
function isStable(live: Live): boolean {
  const { step, launch } = live;
  const hasTimedOutSince = faultOf(live) === TIMEOUT && wasSeenRunning(live) && !launch.rollsBackTo;
  return (step === "ready" || hasTimedOutSince) && !launch.isSuspended && !launch.isBatch;
}

const differsFromOrigin = (state: State, { origin }: Launch): boolean => !isSamePath(pathOf(state), pathOf(origin));

/** The next version would carry on from a checkpoint that lacks state of the stable one, and so would its rollback. */
function mayHaveLostStableState(record: RolloutRecord, { launch }: Live): boolean {
  const hasWrittenNothing = record.progress.step === "stopped" && !differsFromOrigin(stateOf(record), launch);
  return Boolean(launch.mayDropState) && !launch.rollback && !hasWrittenNothing;
}

/** The revision that the desired version would be rolled back to. */
export function stableRevisionOf(record: RolloutRecord, desired: Desired): string | undefined {
  const live = liveOf(record);
  if (!live || !isActive(record) || !desired.rollsBack || desired.isSuspended) return undefined;
  const { target, upgradeMode, revision, rollsBackTo } = live.launch;
  // Pulumi owns the objects under a previous name, and a job that turns stateless is stopped without a savepoint.
  const dropsState = upgradeMode !== "stateless" && desired.upgradeMode === "stateless";
  if (!isSameTarget(target, desired.target) || dropsState) return undefined;
  if (isStable(live)) return revision;
  return !desired.rollback && mayHaveLostStableState(record, live) ? undefined : rollsBackTo;
}

/** Before a stop, while the stable version's Secret is still there. Absent once that version is kept, or if there is none. */
export function keepStableVersion(record: RolloutRecord, desired: Desired, observed: Observed): Decision | undefined {
  const live = liveOf(record);
  if (!live || !isStable(live) || observed.stable || !stableRevisionOf(record, desired)) return undefined;
  return { record, action: { do: "keepStable", launch: live.launch } };
}

/** For the next launch. */
export function rollsBackTo(record: RolloutRecord, desired: Desired, { stable }: Observed): string | undefined {
  const live = liveOf(record);
  return live && isStable(live) && !stable?.isKept ? undefined : stableRevisionOf(record, desired);
}

/** The revision to go back to, now that the record's launch has failed. `status` is what its wait has ended with. */
export function dueRollback(record: RolloutRecord, status?: LaunchStatus): string | undefined {
  const live = liveOf(record);
  if (!live || !FAULTS_OF_VERSION.includes(faultOf(live) ?? "")) return undefined;
  const { revision, restore, operatorUpgrade } = live.launch;
  const mayOldJobRun = operatorUpgrade && !status?.operator?.isCurrent && !status?.operator?.isSuspended;
  const wouldChangeNothing = live.launch.rollsBackTo === revision && !restore;
  return mayOldJobRun || wouldChangeNothing ? undefined : live.launch.rollsBackTo;
}

/** A completed checkpoint has committed output, so only the user may go back past it. */
function choices(newest: State | undefined, stable: RolloutRecord["stable"]): string {
  const earlier = pathOf(stable?.state);
  const forward = `Correct the new version. It carries on from ${newest ? describeState(newest) : "its newest checkpoint"}, and nothing is lost or written twice.`;
  if (!earlier) return forward;
  const back = `Revert it, and add ${restoreLine(earlier)}. The output that the new version has committed is then written again.`;
  return `There are two ways onward.\n    ${forward}\n    ${back}`;
}

export const isOfNewVersion = (state: State, { stable }: RolloutRecord): boolean =>
  pathOf(state) !== undefined && !isSamePath(pathOf(state), pathOf(stable?.state));

/**
 * Flink would start the stable version's operators empty, without a word, if the new one has dropped their state.
 * `state` is what the new version has stopped at, and absent while it still runs.
 */
export function rollbackRefusal(record: RolloutRecord, desired: Desired, state?: State): Explanation | undefined {
  const failed = liveOf(record)?.launch;
  if (!desired.rollback || !failed?.mayDropState || failed.revision === desired.revision) return undefined;
  const hasCheckpoint = state ? isOfNewVersion(state, record) && differsFromOrigin(state, failed) : failed.hasOwnState;
  if (!hasCheckpoint) return undefined;
  const outcome = state ? "It has been stopped." : "It has been left as it is.";
  return {
    summary: `With job.allowNonRestoredState, the new version's checkpoint may lack state that the previous one needs. ${outcome}`,
    next: choices(state, record.stable),
  };
}

export function rolledBack(fault: Explanation, { origin }: Launch): Explanation {
  const outcome = `The job has been rolled back: the previous version runs again, from ${describeState(origin)}.`;
  const next =
    "If you run pulumi up again unchanged, it tries the new version again. If you revert the change, nothing restarts.";
  return { ...fault, next: `${fault.next}\n  ${outcome}\n  ${next}` };
}

/** `why` is a whole message. */
export function notRolledBack(fault: Explanation, why: string): Explanation {
  return { ...fault, next: `${fault.next}\n  The job could not be rolled back. ${why}` };
}

/** `own` is what the stable version has failed with. */
export function failedToo(fault: Explanation, own: Explanation, record: RolloutRecord): Explanation {
  const state = stateOf(record);
  // No version can carry on from a checkpoint that is not there.
  const hasChoices = isOfNewVersion(state, record) && faultOf(liveOf(record)) !== "state-not-found";
  const next = hasChoices ? choices(state, record.stable) : own.next;
  return notRolledBack(fault, `The previous version failed too. ${formatFault({ ...own, next })}`);
}
