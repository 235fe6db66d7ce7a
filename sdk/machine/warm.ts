// A warm upgrade: starts the new version's cluster beside the old one with its job held, and later hands it the state.
import { isActive } from "../record/ownership";
import { isLaunched, launchOf } from "../record/progress";
import type { RolloutRecord } from "../record/record";
import { isSameTarget } from "../spec/types";
import { warmClusterIdOf } from "../spec/warm";
import { jobIdFor } from "../storage/layout";
import { CONTINUE, warn, type Decision } from "./decision";
import { newLaunch, type Desired } from "./desired";
import type { LaunchStatus, Observed } from "./observed";
import { runsWell } from "./restartReason";

/** Only a job that runs well has a gap to shorten, and after a failure nothing may hold back a revert. A preview has no status. */
export function isUpgradedWarm(record: RolloutRecord, desired: Desired, status?: LaunchStatus): boolean {
  const { progress: live } = record;
  if (!desired.isWarm || desired.isSuspended || !isActive(record) || !isLaunched(live)) return false;
  return runsWell(live, status) && !live.launch.isBatch && isSameTarget(live.launch.target, desired.target);
}

/** Comes just before the stop. Absent once this run has tried it. */
export function hold(record: RolloutRecord, desired: Desired, observed: Observed): Decision | undefined {
  const { newId: id, status, previous } = observed;
  if (observed.hold || observed.stop || previous.length > 0 || !isUpgradedWarm(record, desired, status))
    return undefined;
  const clusterId = warmClusterIdOf(desired.target.name, id);
  const launch = { ...newLaunch(desired, id, { jobId: jobIdFor(desired.target, id) }), clusterId };
  return { record: { ...record, heldCluster: clusterId }, action: { do: "hold", launch } };
}

/** Comes before all else. Completes a handover that has begun, and removes a held cluster that this run will not use. */
export function settleHeldCluster(record: RolloutRecord, observed: Observed): Decision | undefined {
  const { heldCluster: clusterId, ...settled } = record;
  const launch = launchOf(record);
  if (!clusterId || !launch) return undefined;
  const isLaunchedThere = launch.clusterId === clusterId;
  const isOfThisRun = observed.hold?.launch.clusterId === clusterId;
  if (observed.settledCluster === clusterId)
    return { record: settled, action: isLaunchedThere && isOfThisRun ? { do: "awaitApply" } : CONTINUE };

  const noted = { settledCluster: clusterId };
  if (isLaunchedThere) return { record, action: { do: "handOver", launch: { ...launch, clusterId } }, noted };
  const obstacle = isOfThisRun ? observed.hold?.obstacle : undefined;
  if (isOfThisRun && !obstacle) return undefined;
  const messages = obstacle
    ? [warn(`A second cluster cannot run beside the first, so the job is restarted instead. ${obstacle}`)]
    : [];
  return { record, action: { do: "removeHeld", target: launch.target, clusterId }, messages, noted };
}
