// The line in a preview that says what will happen to a job: what, because of which fields, from what state. Pure.
import { restartingFields, changedFields } from "../spec/changes";
import { holdsUnknown } from "../spec/marks";
import { isJob, targetOf, type Spec } from "../spec/types";
import { isSamePath, savepointsIn } from "../storage/layout";
import { recoversJobs } from "../lifecycle/clusterRollout";
import { formatPreviewLine, type PreviewLine } from "./previewLine";
import { EMPTY_RECORD, pathOf, sharesRecord, type RolloutRecord } from "../record/record";
import { pendingRestore, settleRestore } from "../machine/restores";
import { describeState, isSameVersion, stateToStartFrom } from "../lifecycle/rolloutDecision";
import { isUnrecorded } from "../machine/storedState";
import type { Desired } from "../machine/desired";

export interface PreviewMessage {
  message: string;
  dropsState: boolean;
  note?: string;
}

interface Origin {
  from: string;
  dropsState: boolean;
}

const keeping = (from: string): Origin => ({ from, dropsState: false });

function restoredOrigin(from: string, record: RolloutRecord, isLive: boolean): Origin {
  if (from === "latest") return keeping(isLive ? "a new savepoint" : "the newest state in its storage");
  const hasState = isLive
    ? record.launch?.upgradeMode !== "stateless"
    : record.state.kind !== "none" || Boolean(record.isUnverified);
  if (from === "empty") return { from: "empty state", dropsState: hasState };
  const isNewest = !isLive && !record.isUnverified && isSamePath(pathOf(record.state), from);
  const goesBack = hasState && !isNewest;
  return {
    from: `savepoint ${from}${goesBack ? ", and may write again what it has written since that" : ""}`,
    dropsState: goesBack,
  };
}

function origin(spec: Spec, desired: Desired, record: RolloutRecord): Origin {
  const { launch, step } = record;
  const isLive = launch !== undefined && step !== "stopped" && !launch.isSuspended && !launch.hasFinished;
  if (isJob(spec) && holdsUnknown([spec.restore, spec.job.upgradeMode])) return keeping("state that is not known yet");
  // A launch that never ran from its restore is stopped as if there had been none.
  const settled = launch?.restore && (launch.fault || !isLive) ? settleRestore({ ...record, step: "stopped" }) : record;
  const restore = pendingRestore(settled, desired);
  if (restore) return restoredOrigin(restore.from, settled, isLive && settled === record);
  const keepsState = desired.upgradeMode !== "stateless";
  if (isLive && keepsState) {
    if (!savepointsIn(launch.locations)) return keeping("empty state, as it had no storage so far");
    return keeping(desired.upgradeMode === "savepoint" && !launch.fault ? "a new savepoint" : "its newest state");
  }
  if (launch?.isSuspended && launch.handOver) return keeping("the state it was suspended with");
  if (keepsState && record.isUnverified) return keeping("the newest state in its storage");
  const state = stateToStartFrom(settled, desired);
  if (state.kind === "unknown")
    return { from: "state that only its storage still knows, which up refuses without a restore", dropsState: true };
  if (launch?.hasFinished && state.kind !== "none")
    return {
      from: `${describeState(state)}, and will write again what the version that ran to its end wrote`,
      dropsState: true,
    };
  const hasState = isLive ? launch.upgradeMode !== "stateless" : record.state.kind !== "none";
  return { from: describeState(state), dropsState: hasState && state.kind === "none" };
}

const allowsNonRestored = (spec: Spec): boolean => isJob(spec) && spec.job.allowNonRestoredState === true;

/** Changes that leave a job's operators as they are. */
const KEEPS_OPERATORS = /^(restart(Nonce|On)|job\.(parallelism|state)|(job|task)Manager)\b/;

function withNonRestored({ from, dropsState }: Origin, before: Spec, after: Spec, desired: Desired): Origin {
  const mayDrop =
    !allowsNonRestored(before) || restartingFields(before, after).some((field) => !KEEPS_OPERATORS.test(field));
  return allowsNonRestored(after) && mayDrop && desired.upgradeMode !== "stateless" && !from.startsWith("empty state")
    ? { from: `${from}, without the state of any operator that is gone`, dropsState: true }
    : { from, dropsState };
}

function forecast(line: Omit<PreviewLine, "dropsState">, dropsState = false): PreviewMessage {
  return { message: formatPreviewLine({ ...line, dropsState }), dropsState };
}

const STORAGE_COMES_FIRST =
  "Only pulumi up can look in its storage. A final savepoint there is used instead, and any other state of this job stops the update.";

export function previewStart(spec: Spec, desired: Desired, record = EMPTY_RECORD): PreviewMessage | undefined {
  if (!isJob(spec)) return undefined;
  if (desired.isSuspended) return forecast({ action: "create-suspended" });
  const { from, dropsState } = origin(spec, desired, record);
  const searches = desired.upgradeMode !== "stateless" && isUnrecorded(record) && record.state.kind === "none";
  return {
    ...forecast({ action: "start", state: from }, dropsState),
    note: searches ? STORAGE_COMES_FIRST : undefined,
  };
}

export const ADOPTION = forecast({ action: "adopt" });

function changed(fields: string[], after: Spec): string {
  return `${fields.join(", ")} ${holdsUnknown(after) ? "may change" : "changed"}`;
}

function isMove(before: Spec, after: Spec): boolean {
  const [old, next] = [targetOf(before), targetOf(after)];
  return !sharesRecord(old, next) || old.cluster !== next.cluster;
}

function reasonFor(
  before: Spec,
  after: Spec,
  desired: Desired,
  record: RolloutRecord,
  isTroubled: boolean,
): string | undefined {
  const restore = pendingRestore(record, desired);
  const fields = [
    ...restartingFields(before, after),
    ...(restore ? [restore.id.startsWith("nonce") ? "job.savepointRedeployNonce" : "restore"] : []),
  ];
  const isRevised = holdsUnknown(after) || !isSameVersion(record.launch, desired);
  const isForced = restore || fields.includes("restartNonce") || isMove(before, after);
  if (fields.length > 0 && (isRevised || isForced)) return changed(fields, after);
  if (record.isHome === false) return "it is gone, and so is its record";
  if (record.step !== "launched") return "its last rollout did not finish";
  if (record.launch?.isForgotten) return undefined;
  if (isTroubled)
    return `it has ended or is gone${record.launch?.isBatch ? " (unless how it ended is not known)" : ""}`;
  if (record.launch?.fault) return "its last wait failed (unless it has recovered since)";
  return isRevised ? "its Kubernetes objects changed" : undefined;
}

export function previewChange(
  before: Spec,
  after: Spec,
  desired: Desired,
  record: RolloutRecord,
  isTroubled: boolean,
): PreviewMessage | undefined {
  const because = reasonFor(before, after, desired, record, isTroubled);
  if (!because) {
    // The restart that drops the state will be that of a stateless job, so this is the only time to warn.
    if (desired.upgradeMode === "stateless" && (record.launch?.upgradeMode ?? "stateless") !== "stateless")
      return forecast({ action: "turn-stateless", because: "job.upgradeMode changed" }, true);
    if (allowsNonRestored(after) && !allowsNonRestored(before) && desired.upgradeMode !== "stateless")
      return forecast({ action: "allow-non-restored", because: "job.allowNonRestoredState changed" }, true);
    const sizes = changedFields(before, after).filter((field) =>
      /^(taskManager\.replicas|job\.parallelism)$/.test(field),
    );
    return sizes.length > 0 ? forecast({ action: "rescale", because: changed(sizes, after) }) : undefined;
  }
  const isMoved = isMove(before, after);
  if (!isJob(after)) {
    const comeBack = !isMoved && record.launch && recoversJobs(record.launch, desired);
    const state = comeBack
      ? "its jobs come back from their newest checkpoints"
      : "this stack's jobs on it are stopped and started again, and others' jobs make it refuse";
    return forecast({ action: "restart-cluster", state, because });
  }
  const { from: state, dropsState } = withNonRestored(origin(after, desired, record), before, after, desired);
  const wasSuspended = record.launch?.isSuspended;
  if (desired.isSuspended) {
    return forecast(
      wasSuspended ? { action: "stay-suspended", because } : { action: "suspend", state, because },
      dropsState,
    );
  }
  return forecast({ action: isMoved ? "move" : wasSuspended ? "resume" : "restart", state, because }, dropsState);
}
