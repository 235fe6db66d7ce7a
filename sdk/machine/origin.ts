// What a job's next launch starts from.
import { lastKnown, NO_STATE, type Launch, type State } from "../record/launch";
import { launchOf, stateOf } from "../record/progress";
import type { RolloutRecord } from "../record/record";
import { isSameTarget } from "../spec/types";
import type { Desired } from "./desired";
import { pendingRestore } from "./restores";
import { traitsOf } from "./traits";

function stateNamedBy(from: string, newest: State): State {
  if (from === "latest") return lastKnown(newest) ?? newest;
  return from === "empty" ? NO_STATE : { kind: "savepoint", path: from };
}

/** For a job that has stopped. */
export function stateToStartFrom(record: RolloutRecord, desired: Desired): State {
  const newest = stateOf(record);
  const restore = pendingRestore(record, desired);
  if (restore) return stateNamedBy(restore.from, newest);

  const path = desired.initialSavepointPath;
  const initial: State = path ? { kind: "savepoint", path, isInitial: true } : NO_STATE;
  // An initial savepoint is not state of the job's own, so until there is some, it can be corrected or taken back.
  if (newest.kind === "savepoint" && newest.isInitial && !record.hasEverRun) return initial;
  if (newest.kind === "none" || desired.upgradeMode === "stateless") {
    const isFirstStart = record.restores.length === 0 && !record.hasEverRun;
    return isFirstStart ? initial : NO_STATE;
  }
  return newest;
}

/** HA data is not read across Flink versions. */
export function readsHaDataOf(old: Launch, desired: Desired): boolean {
  const store = old.locations.highAvailability;
  return (
    store !== undefined && store === desired.locations.highAvailability && old.flinkVersion === desired.flinkVersion
  );
}

/** Whether the new launch can take over the old one's HA data, and so start from whatever that points to. */
export function canResume(record: RolloutRecord, desired: Desired): boolean {
  const old = launchOf(record);
  if (!old) return false;
  const hasSameClusterId = isSameTarget(old.target, desired.target) && !old.clusterId && !record.heldCluster;
  return Boolean(traitsOf(old).resumesFromHaData) && hasSameClusterId && readsHaDataOf(old, desired);
}
