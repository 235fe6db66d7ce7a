// What a delete does to a job: the final savepoint, and a line that says how to get the state back.
import type { Launch } from "../record/launch";
import { faultOf, launchOf, liveOf, stateOf } from "../record/progress";
import type { RolloutRecord } from "../record/record";
import { digest } from "../spec/digest";
import { isSameKind, type Target, type UpgradeMode } from "../spec/types";
import { finalFolderOf } from "../storage/layout";
import { CONTINUE, done, info, type Decision } from "./decision";
import type { Observed } from "./observed";
import { remove } from "./remove";
import type { DeleteRequest } from "./request";
import { LEFT_BEHIND, stop } from "./stop";

/** Cancelling a stateful job still keeps its newest checkpoint. */
function stopModeOfDelete(upgradeMode: UpgradeMode, onDelete: DeleteRequest["onDelete"]): UpgradeMode {
  if (onDelete === "savepoint") return "savepoint";
  if (upgradeMode === "stateless") return "stateless";
  return onDelete === "cancel" ? "last-state" : "savepoint";
}

function whatRemains(record: RolloutRecord): string | undefined {
  const state = stateOf(record);
  if (record.searchFor === "newer-state" || state.kind === "unknown")
    return "The job was already gone, so no savepoint was taken. A job of this name in this namespace looks for its newest state in storage.";
  if (state.kind === "none") return undefined;
  const restore = `restore: { id: "after-delete-${digest(state.path).slice(0, 6)}", from: ${JSON.stringify(state.path)} }`;
  const kept =
    state.kind === "high-availability"
      ? "The JobManager was down, so no savepoint was taken. The newest checkpoint is kept"
      : `Final ${state.kind}`;
  return `${kept}: ${state.path}\nA job of this name in this namespace starts from it by itself. Anywhere else, add\n  ${restore}`;
}

function reportState(record: RolloutRecord, observed: Observed): Decision | undefined {
  if (observed.stop?.outcome !== "stopped" || observed.isStateReported) return undefined;
  const text = whatRemains(record);
  return { record, action: CONTINUE, messages: text ? [info(text)] : [], noted: { isStateReported: true } };
}

function finalFolder(record: RolloutRecord, { target, restore }: Launch): string {
  const restores = [...record.restores, ...(restore?.restores ?? [])];
  return finalFolderOf(
    target,
    restores.map(({ id }) => id),
  );
}

/** In an ordinary destroy, the Job child has stopped the job before, or has given that up. */
export function isLeftToFinalizer(record: RolloutRecord, target: Target): boolean {
  const live = liveOf(record);
  // A job that has become one of another kind may have no Finalizer, so Pulumi deletes the old one while the job goes on.
  if (!live || !isSameKind(live.launch.target, target)) return false;
  return record.progress.step !== "stopped" && faultOf(live) !== LEFT_BEHIND;
}

/** Does nothing more if it has been done before. */
export function decideDelete(
  record: RolloutRecord,
  { onDelete, timeoutMs }: DeleteRequest,
  observed: Observed,
): Decision {
  const launch = launchOf(record);
  if (!launch) return done(record);
  const mode = stopModeOfDelete(launch.upgradeMode, onDelete);
  const options = { mode, isForced: true, timeoutMs, finalFolder: finalFolder(record, launch) };
  // The path is printed before the removal, which may fail. Only one in the HA data can still change until then.
  const isStateFinal = stateOf(record).kind !== "high-availability";
  return (
    stop(record, options, observed) ??
    (isStateFinal ? reportState(record, observed) : undefined) ??
    remove(record, observed) ??
    reportState(record, observed) ??
    done(record)
  );
}
