// What is refused from the record and the program alone, in a preview as in a rollout.
import { launchOf } from "../record/progress";
import type { RolloutRecord } from "../record/record";
import type { UpgradeMode } from "../spec/types";
import type { Explanation } from "../status/condition";
import { beforeTheStop } from "../status/failure";
import type { Desired } from "./desired";
import type { LastRollout } from "./request";
import { pendingRestore, reusedIdRefusal } from "./restores";

const STATELESS_UNASKED = {
  summary: "The job has kept its state so far, and would lose it where it is now to run, as there is no storage.",
  next: 'Add storage to its cluster, or set job.upgradeMode: "stateless" if that is meant. Nothing has been stopped.',
};

/** What a comparison of two programs cannot see: a cluster in another stack, or the job from before a destroy. */
export function turnsStatelessUnasked(record: RolloutRecord, desired: Desired, lastMode: UpgradeMode): boolean {
  const turnsStateless = desired.upgradeMode === "stateless" && lastMode !== "stateless";
  const isAsked = !desired.isModeImplied || pendingRestore(record, desired)?.from === "empty";
  return turnsStateless && !isAsked;
}

export function reusedRestoreRefusal(
  record: RolloutRecord,
  desired: Desired,
  last?: LastRollout,
): Explanation | undefined {
  const fault = reusedIdRefusal(record, desired, last?.restores);
  return fault && beforeTheStop(fault);
}

export function refusalOf(record: RolloutRecord, desired: Desired, last?: LastRollout): Explanation | undefined {
  const lastMode = (launchOf(record) ?? last?.live.launch)?.upgradeMode ?? "stateless";
  const losesState = turnsStatelessUnasked(record, desired, lastMode);
  return reusedRestoreRefusal(record, desired, last) ?? (losesState ? STATELESS_UNASKED : undefined);
}
