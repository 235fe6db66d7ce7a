// What a rollout will do, as far as the record tells. It asks the functions that the rollout itself asks.
import { pathOf, type State } from "../record/launch";
import { faultOf, liveOf, stateOf } from "../record/progress";
import type { Live, RolloutRecord } from "../record/record";
import { isSamePath, savepointsIn } from "../storage/layout";
import type { Desired } from "./desired";
import { stateToStartFrom } from "./origin";
import type { LastRollout } from "./request";
import { restartReasonOf, type RestartReason } from "./restartReason";
import { pendingRestore, settleRestore } from "./restores";
import { asStopped } from "./transitions";

/** A preview asks no JobManager. A launch counts as down if its last wait failed, or a refresh has found it so. */
export function expectedRestart(record: RolloutRecord, desired: Desired, hasDrift: boolean): RestartReason | undefined {
  return restartReasonOf(record, desired, (live) => hasDrift || live.step === "failed");
}

/** A rollout that restarts nothing is still needed to bring the stack, or the record, up to date. */
export function isRolloutDue(record: RolloutRecord, desired: Desired, last: LastRollout, hasDrift: boolean): boolean {
  const launch = liveOf(record)?.launch;
  const isStackOutdated = hasDrift || launch?.id !== last.live.launch.id;
  const isRecordOutdated = launch?.upgradeMode !== desired.upgradeMode || launch.revision !== desired.revision;
  const isRollbackCalledOff = launch?.rollsBackTo !== undefined && !desired.rollsBack;
  // No wait has ended, so Pulumi may create the objects anew. Only a rollout finds out whether the job ran meanwhile.
  const isUnobserved = record.progress.step === "starting";
  return (
    expectedRestart(record, desired, hasDrift) !== undefined ||
    isUnobserved ||
    record.heldCluster !== undefined ||
    isStackOutdated ||
    isRecordOutdated ||
    isRollbackCalledOff
  );
}

export type ExpectedOrigin = { dropsState: boolean } & (
  | { from: "new-savepoint" | "newest-state" | "storage" | "suspension" | "no-storage" }
  /** A restore's path. If it drops state, that is because it is older than the job's own. */
  | { from: "restore"; path: string }
  /** `repeatsOutput` is for a job that ran to its end, of which Flink keeps no state. */
  | { from: "record"; state: State; repeatsOutput?: boolean }
);

/** The launch that the rollout will have to stop. */
function runningLaunch(record: RolloutRecord): Live | undefined {
  const live = liveOf(record);
  const isAtRest = record.progress.step === "stopped" || live?.launch.isSuspended || live?.step === "finished";
  return isAtRest ? undefined : live;
}

function hasState(record: RolloutRecord, running: Live | undefined): boolean {
  return running ? running.launch.upgradeMode !== "stateless" : stateOf(record).kind !== "none";
}

function originOfRestore(record: RolloutRecord, from: string): ExpectedOrigin {
  const running = runningLaunch(record);
  const isUnverified = !running && record.searchFor === "newer-state";
  if (from === "latest") return { from: running ? "new-savepoint" : "storage", dropsState: false };
  const mayHaveState = hasState(record, running) || isUnverified;
  if (from === "empty") return { from: "record", state: { kind: "none" }, dropsState: mayHaveState };
  const isNewest = !running && !isUnverified && isSamePath(pathOf(stateOf(record)), from);
  return { from: "restore", path: from, dropsState: mayHaveState && !isNewest };
}

function originAfterStop(running: Live, desired: Desired, hasDrift: boolean): ExpectedOrigin {
  if (!savepointsIn(running.launch.locations)) return { from: "no-storage", dropsState: false };
  const canTakeSavepoint = !faultOf(running) && !hasDrift && !running.launch.isBatch;
  const takesSavepoint = desired.upgradeMode === "savepoint" && canTakeSavepoint;
  return { from: takesSavepoint ? "new-savepoint" : "newest-state", dropsState: false };
}

export function expectedOrigin(record: RolloutRecord, desired: Desired, hasDrift = false): ExpectedOrigin {
  const live = liveOf(record);
  const running = runningLaunch(record);
  // A launch that never ran from its restore is stopped as if there had been none.
  const isRestoreUnused = live?.launch.restore && (live.step === "failed" || !running);
  const settled = isRestoreUnused ? settleRestore(asStopped(record)) : record;
  const restore = pendingRestore(settled, desired);
  if (restore) return originOfRestore(settled, restore.from);

  const keepsState = desired.upgradeMode !== "stateless";
  if (keepsState && running) return originAfterStop(running, desired, hasDrift);
  if (keepsState && live?.launch.isSuspended && live.launch.operatorUpgrade)
    return { from: "suspension", dropsState: false };
  if (keepsState && record.searchFor === "newer-state") return { from: "storage", dropsState: false };

  const state = stateToStartFrom(settled, desired);
  if (state.kind === "none") return { from: "record", state, dropsState: hasState(record, running) };
  const repeatsOutput = live?.step === "finished";
  return { from: "record", state, repeatsOutput, dropsState: repeatsOutput || state.kind === "unknown" };
}
