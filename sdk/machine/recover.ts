// A missing record never means that there is nothing to do. A job that runs without one gets one again from what runs.
import { NO_STATE, UNKNOWN_REVISION, type Launch, type Restore, type State } from "../record/launch";
import { isActive, isOwnedBy, ownerOf } from "../record/ownership";
import { isOver, launchOf, stateOf } from "../record/progress";
import { EMPTY_RECORD, type Live, type Owner, type RolloutRecord } from "../record/record";
import type { Target } from "../spec/types";
import { done, warn, type Decision } from "./decision";
import type { Observed } from "./observed";
import type { RecoverRequest } from "./request";
import { withUsed } from "./restores";
import { traitsOf } from "./traits";
import { asStopped, failed, withLaunchFields, withState } from "./transitions";

/** The launch counts as having run, so that its state is asked of Flink and never assumed. */
function asHavingRun(live: Live): Live {
  if (isOver(live)) return live;
  const ready: Live = { step: "ready", launch: live.launch };
  return live.step === "failed" ? failed(ready, live.fault) : ready;
}

export function recoveredRecord(owner: Owner, live: Live, restores: Restore[]): RolloutRecord {
  const { restoreFrom, isSuspended } = live.launch;
  const withoutPath = live.launch.origin.kind === "unknown" ? live.launch.origin : NO_STATE;
  const origin: State = restoreFrom ? { kind: "savepoint", path: restoreFrom } : withoutPath;
  const recovered: RolloutRecord = {
    ...EMPTY_RECORD,
    ownership: { status: "active", owner },
    progress: asHavingRun(withLaunchFields(live, { origin, restore: undefined, isUnproven: true })),
    searchFor: isSuspended ? "newer-state" : undefined,
    hasEverRun: true,
    mayLackRestores: true,
  };
  return withUsed(recovered, restores);
}

/** A delete that has made the record again knows less than the stack's last rollout: not what the launch started from. */
export function withRememberedOrigin(record: RolloutRecord, remembered: Launch | undefined): RolloutRecord {
  const launch = launchOf(record);
  const path =
    launch?.revision === UNKNOWN_REVISION && launch.id === remembered?.id ? remembered.restoreFrom : undefined;
  const lacksState = record.progress.step === "stopped" && stateOf(record).kind === "none";
  return path && lacksState ? withState(record, { kind: "savepoint", path }) : record;
}

/** What a preview goes by when the job is gone too. `recovered` is the record as it would be made again. */
export function lostRecord(recovered: RolloutRecord): RolloutRecord {
  const isStateful = launchOf(recovered)?.upgradeMode !== "stateless";
  const state: State = isStateful ? { kind: "unknown", hint: "", mayRunElsewhere: true } : NO_STATE;
  return { ...withState(asStopped(recovered), state), ownership: { status: "released" } };
}

/** Whether the record is gone, or is one that a Claim has made since it went. */
export function mayBeLost(record: RolloutRecord | undefined, owner: string): boolean {
  return !record || (isOwnedBy(record, owner) && !isActive(record) && !launchOf(record));
}

/** No object shows a submitted job, so a record that was made again from an earlier launch may not know of it. */
export function mayRunUnrecorded(record: RolloutRecord | undefined, target: Target, owner: string): boolean {
  const isStopped = isOwnedBy(record, owner) && record?.progress.step === "stopped";
  return mayBeLost(record, owner) || (isStopped && Boolean(traitsOf({ target }).isSubmitted));
}

export function decideRecover(record: RolloutRecord, request: RecoverRequest, { unrecorded }: Observed): Decision {
  const { owner, target, remembered } = request;
  if (!unrecorded) return { record, action: { do: "findLaunch", target, remembered } };
  const { live } = unrecorded;
  const recorded = launchOf(record);
  if (!live || (recorded && recorded.jobId === live.launch.jobId)) return done(record);

  const resourceIds = { ...ownerOf(record)?.resourceIds, ...request.resourceIds };
  const recovered = recoveredRecord({ urn: owner, resourceIds }, live, remembered.restores ?? []);
  const restores = [
    ...record.restores.filter(({ id }) => !recovered.restores.some((one) => one.id === id)),
    ...recovered.restores,
  ];
  return {
    ...done({ ...recovered, states: record.states, restores }),
    messages: [warn(`The record of "${target.name}" was gone, and has been made again from what runs in the cluster.`)],
  };
}
