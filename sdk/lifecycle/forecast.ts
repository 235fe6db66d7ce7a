// The line in a preview that says what will happen to a job: what, because of which fields, from what state. Pure.
import { restartingFields, changedFields } from "../spec/changes";
import { holdsUnknown } from "../spec/marks";
import { isJob, placeOf, type Spec } from "../spec/types";
import { recoversJobs } from "./clusterRollout";
import { EMPTY_RECORD, sharesRecord, type RolloutRecord } from "./record";
import { describeState, pendingRestore, stateToStartFrom } from "./rolloutDecision";
import type { Wish } from "./wish";

export interface Forecast {
  message: string;
  dropsState: boolean;
}

function origin(spec: Spec, wish: Wish, record: RolloutRecord): { from: string; dropsState: boolean } {
  const { launch, step } = record;
  const isLive = launch !== undefined && step !== "stopped" && !launch.isSuspended && !launch.hasFinished;
  const hasState = isLive ? launch.upgradeMode !== "stateless" : record.state.kind !== "none";
  if (isJob(spec) && holdsUnknown([spec.restore, spec.job.upgradeMode]))
    return { from: "state that is not known yet", dropsState: false };
  if (isLive && wish.upgradeMode !== "stateless" && !pendingRestore(record, wish)) {
    if (!launch.locations.savepoints && !launch.locations.checkpoints)
      return { from: "empty state, as it had no storage so far", dropsState: false };
    const takesSavepoint = wish.upgradeMode === "savepoint" && !launch.fault;
    return { from: takesSavepoint ? "a new savepoint" : "its newest state", dropsState: false };
  }
  if (launch?.isSuspended && launch.handOver && !pendingRestore(record, wish))
    return { from: "the state it was suspended with", dropsState: false };
  const state = stateToStartFrom(record, wish);
  if (state.kind === "unknown")
    return { from: "state that is lost, which up refuses without a restore", dropsState: false };
  return { from: describeState(state), dropsState: hasState && state.kind === "none" };
}

function withWarning(message: string, dropsState: boolean): Forecast {
  return { message: dropsState ? `STATE WILL BE DROPPED: ${message}` : message, dropsState };
}

export function forecastStart(spec: Spec, wish: Wish, record = EMPTY_RECORD): Forecast | undefined {
  if (!isJob(spec)) return undefined;
  if (wish.isSuspended) return withWarning("will be created suspended", false);
  const { from, dropsState } = origin(spec, wish, record);
  return withWarning(`will start from ${from}`, dropsState);
}

function reasonFor(
  before: Spec,
  after: Spec,
  wish: Wish,
  record: RolloutRecord,
  isTroubled: boolean,
): string | undefined {
  const restore = pendingRestore(record, wish);
  const fields = [
    ...restartingFields(before, after),
    ...(restore ? [restore.id.startsWith("nonce") ? "job.savepointRedeployNonce" : "restore"] : []),
  ];
  const isRevised = holdsUnknown(after) || record.launch?.revision !== wish.revision;
  if (fields.length > 0 && (isRevised || restore || fields.includes("restartNonce")))
    return `${fields.join(", ")} ${holdsUnknown(after) ? "may change" : "changed"}`;
  if (record.step !== "launched") return "its last rollout did not finish";
  if (isTroubled) return "it has ended or is gone";
  if (record.launch?.fault) return "its last wait failed (unless it has recovered since)";
  const isOperators = after.managedBy === "operator" && changedFields(before, after).length > 0;
  return isRevised && !isOperators ? "its Kubernetes objects changed" : undefined;
}

export function forecastChange(
  before: Spec,
  after: Spec,
  wish: Wish,
  record: RolloutRecord,
  isTroubled: boolean,
): Forecast | undefined {
  const reason = reasonFor(before, after, wish, record, isTroubled);
  if (!reason) {
    const rescales = changedFields(before, after).some(
      (field) => field === "taskManager.replicas" || field === "job.parallelism",
    );
    return rescales ? withWarning("will rescale in place", false) : undefined;
  }
  const [old, next] = [placeOf(before), placeOf(after)];
  const isMoved = !sharesRecord(old, next) || old.cluster !== next.cluster;
  if (!isJob(after)) {
    const comeBack = !isMoved && record.launch && recoversJobs(record.launch, wish);
    const jobs = comeBack
      ? "its jobs come back from their newest checkpoints"
      : "this stack's jobs on it are stopped and started again, and others' jobs make it refuse";
    return withWarning(`will restart because ${reason}; ${jobs}`, false);
  }
  const { from, dropsState } = origin(after, wish, record);
  if (wish.isSuspended)
    return withWarning(
      record.launch?.isSuspended ? "will stay suspended" : `will be suspended, keeping ${from}`,
      dropsState,
    );
  const verb = isMoved ? "move" : record.launch?.isSuspended ? "resume" : "restart";
  return withWarning(`will ${verb} from ${from}, because ${reason}`, dropsState);
}
