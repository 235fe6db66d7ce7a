// Whether a new version is rehearsed before the stop, and with which state its operators are compared.
import { pathOf, type Launch } from "../record/launch";
import { isLaunched } from "../record/progress";
import type { RolloutRecord } from "../record/record";
import type { Desired } from "./desired";
import type { LaunchStatus } from "./observed";
import { runsWell } from "./restartReason";
import { pendingRestore } from "./restores";

export interface Rehearsal {
  /** Savepoints, checkpoints or folders of checkpoints. The first that has state counts. */
  states: string[];
  /** The same for the version that runs. They differ in a restore. */
  ownStates: string[];
}

/** A job replaces its checkpoint at any moment, so its folder is named. Only Flink knows one that the job's code has chosen. */
function statesOf(launch: Launch, status: LaunchStatus | undefined): string[] {
  const { locations, jobId, origin, allowNonRestoredState, operatorUpgrade } = launch;
  const ofFlink = /^(.*)\/chk-\d+$/.exec(status?.flink?.checkpoints?.completed?.external_path ?? "")?.[1];
  const id = status?.jobId ?? jobId;
  const folder = ofFlink ?? (locations.checkpoints && id && `${locations.checkpoints}/${id}`);
  // Otherwise its origin may hold operators that the job has dropped since.
  const hasAllOfOrigin = !allowNonRestoredState && !operatorUpgrade;
  return [folder, hasAllOfOrigin && pathOf(origin)].flatMap((path) => path || []);
}

/**
 * Absent unless a job runs well, which a refusal would protect. After a failure, nothing may hold back a revert.
 * A preview has no status, and neither has a job under a previous name.
 */
export function rehearsalOf(record: RolloutRecord, desired: Desired, status?: LaunchStatus): Rehearsal | undefined {
  const { progress: live } = record;
  if (!isLaunched(live) || !runsWell(live, status)) return undefined;

  const from = pendingRestore(record, desired)?.from;
  const keepsState = desired.upgradeMode !== "stateless" && !live.launch.isBatch;
  const ownStates = keepsState ? statesOf(live.launch, status) : [];
  if (from && from !== "latest") return { states: from === "empty" ? [] : [from], ownStates };
  return live.launch.revision === desired.revision ? undefined : { states: ownStates, ownStates };
}
