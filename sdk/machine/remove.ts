// Removes what is left of a job that has stopped, so that nothing can bring it back.
import { pathOf } from "../record/launch";
import type { RolloutRecord } from "../record/record";
import { digest } from "../spec/digest";
import { CONTINUE, observe, type Decision } from "./decision";
import type { Desired } from "./desired";
import { stateInHaData } from "./newestState";
import type { Observed } from "./observed";
import { pendingRestore, restoredCheckpointOf } from "./restores";
import { stop } from "./stop";
import { traitsOf } from "./traits";
import { withLaunchFields, withLive, withState } from "./transitions";

/** Absent once it is gone. */
export function remove(record: RolloutRecord, { isRemoved, status, stop: attempt }: Observed): Decision | undefined {
  const { progress, heldCluster, searchFor } = record;
  if (progress.step !== "stopped" || !progress.was || progress.wasDeleted) return undefined;
  const { launch } = progress.was;
  const keepsCheckpoints = traitsOf(launch).resumesFromHaData && progress.state.kind === "high-availability";
  if (!isRemoved) {
    // A cluster whose job has ended shares nothing with the held one, so the handover need not wait for its pods.
    if (heldCluster && attempt?.wasSeenToEnd && !searchFor && !keepsCheckpoints)
      return { record, action: { do: "preventRestart", launch } };
    const haData = keepsCheckpoints ? "keep-checkpoints" : "clear";
    return { record, action: { do: "remove", launch, haData, heldCluster } };
  }
  if (!keepsCheckpoints) return undefined;

  // A job that could not be reached may have run on until its pods went, and each checkpoint deletes the one before.
  if (!status) return observe(record, launch);
  const newest = stateInHaData(launch, status);
  if (!newest || pathOf(newest) === pathOf(progress.state)) return undefined;
  return { record: withState(record, newest), action: CONTINUE };
}

/** The old custom resource would refuse new state, so a new one is made, with the field manager and the parallelism that this one has. */
function noteCustomResource(record: RolloutRecord, { isRemoved, status }: Observed): Decision | undefined {
  const { progress } = record;
  if (progress.step !== "stopped" || !progress.was || progress.wasDeleted || isRemoved) return undefined;
  const { launch } = progress.was;
  if (!traitsOf(launch).hasCustomResource) return undefined;
  if (!status) return observe(record, launch);
  const { fieldManager = launch.fieldManager, autoscaler = launch.autoscaler } = status.operator ?? {};
  if (fieldManager === launch.fieldManager && digest(autoscaler) === digest(launch.autoscaler)) return undefined;
  return { record: withLive(record, withLaunchFields(progress.was, { fieldManager, autoscaler })), action: CONTINUE };
}

/** Makes way for the desired version. Absent once the record's job has stopped and is gone. */
export function stopAndRemove(record: RolloutRecord, desired: Desired, observed: Observed): Decision | undefined {
  // Flink retains a job's checkpoints when it is cancelled, but not when it stops with a savepoint.
  const needsCheckpoint = restoredCheckpointOf(observed.status?.flink?.job?.jid, record, desired) !== undefined;
  const takesNoSavepoint = desired.rollback !== undefined || needsCheckpoint;
  const options = {
    mode: takesNoSavepoint && desired.upgradeMode === "savepoint" ? "last-state" : desired.upgradeMode,
    takesNoSavepoint,
    staysDown: desired.isSuspended,
    needsNoState: pendingRestore(record, desired) !== undefined,
    timeoutMs: desired.timeoutMs,
    format: desired.savepointFormat,
  };
  return stop(record, options, observed) ?? noteCustomResource(record, observed) ?? remove(record, observed);
}
