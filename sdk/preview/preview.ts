// The line in a preview that says what will happen to a job: what, because of which fields, from what state.
import type { Desired } from "../machine/desired";
import { readsHaDataOf } from "../machine/origin";
import { expectedOrigin, expectedRestart, type ExpectedOrigin } from "../machine/plan";
import { rehearsalOf } from "../machine/rehearsal";
import type { RestartReason } from "../machine/restartReason";
import { isRestoreArgument, pendingRestore } from "../machine/restores";
import { stableRevisionOf } from "../machine/rollback";
import { isUnrecorded } from "../machine/storedState";
import { isUpgradedWarm } from "../machine/warm";
import { describeState } from "../record/launch";
import { sharesRecord } from "../record/names";
import { isLaunched, launchOf, stateOf } from "../record/progress";
import { EMPTY_RECORD, type RolloutRecord } from "../record/record";
import { isRehearsed } from "../render/rehearsal";
import { changedFields, restartingFields } from "../spec/changes";
import { effectOf, keepsOperators } from "../spec/fieldEffects";
import { holdsUnknown } from "../spec/marks";
import { isJob, targetOf, modeOf, type Spec } from "../spec/types";
import { formatPreviewLine, type PreviewLine } from "./previewLine";
import { secondClusterNote } from "./secondCluster";

export interface PreviewMessage {
  message: string;
  dropsState: boolean;
  note?: string;
}

/** A change of the program, and what is known of the job. */
export interface Change {
  before: Spec;
  after: Spec;
  desired: Desired;
  record: RolloutRecord;
  /** Whether a refresh has found the job ended or gone. */
  hasDrift?: boolean;
  /** Whether the record is gone, and so is the job. */
  isLost?: boolean;
}

type Origin = Required<Pick<PreviewLine, "state" | "dropsState">>;

const ORIGINS = {
  "new-savepoint": "a new savepoint",
  "newest-state": "its newest state",
  storage: "the newest state in its storage",
  suspension: "the state it was suspended with",
  "no-storage": "empty state, as it had no storage so far",
};

function describeOrigin(origin: ExpectedOrigin): string {
  if (origin.from === "restore")
    return `savepoint ${origin.path}${origin.dropsState ? ", and may write again the output that it has written since then" : ""}`;
  if (origin.from !== "record") return ORIGINS[origin.from];
  if (origin.state.kind === "unknown")
    return "state in storage that it has no record of, which up refuses without a restore";
  const repeated = origin.repeatsOutput ? ", and will repeat the output of the version that ran to its end" : "";
  return describeState(origin.state) + repeated;
}

function originOf(spec: Spec, desired: Desired, record: RolloutRecord, hasDrift?: boolean): Origin {
  if (isJob(spec) && holdsUnknown([spec.restore, spec.job.upgradeMode]))
    return { state: "state that is not known yet", dropsState: false };
  const origin = expectedOrigin(record, desired, hasDrift);
  return { state: describeOrigin(origin), dropsState: origin.dropsState };
}

const allowsNonRestored = (spec: Spec): boolean => isJob(spec) && spec.job.allowNonRestoredState === true;

function withNonRestored(origin: Origin, { before, after, desired }: Change): Origin {
  const restoresState = desired.upgradeMode !== "stateless" && !origin.state.startsWith("empty state");
  if (!restoresState || !allowsNonRestored(after)) return origin;
  const mayLoseOperators = restartingFields(before, after).some((field) => !keepsOperators(field));
  if (allowsNonRestored(before) && !mayLoseOperators) return origin;
  return { state: `${origin.state}, without the state of any operator that is gone`, dropsState: true };
}

function messageOf(line: Omit<PreviewLine, "dropsState"> & Partial<PreviewLine>): PreviewMessage {
  const { dropsState = false } = line;
  return { message: formatPreviewLine({ ...line, dropsState }), dropsState };
}

export const ADOPTION = messageOf({ action: "adopt" });

const STORAGE_COMES_FIRST =
  "Only pulumi up can look in its storage. If it finds the final savepoint of an earlier destroy, the job uses that instead. If it finds any other state of this job, the update stops and asks what to start from.";

export function previewStart(spec: Spec, desired: Desired, record = EMPTY_RECORD): PreviewMessage | undefined {
  if (!isJob(spec)) return undefined;
  if (desired.isSuspended) return messageOf({ action: "create-suspended" });
  const mayFindState = desired.upgradeMode !== "stateless" && isUnrecorded(record) && stateOf(record).kind === "none";
  const note = mayFindState ? STORAGE_COMES_FIRST : undefined;
  return { ...messageOf({ action: "start", ...originOf(spec, desired, record) }), note };
}

function changed(fields: string[], after: Spec): string {
  return `${fields.join(", ")} ${holdsUnknown(after) ? "may change" : "changed"}`;
}

function explain(reason: RestartReason, { before, after, desired, record, hasDrift, isLost }: Change): string {
  const restore = pendingRestore(record, desired);
  const ofRestore = restore ? [isRestoreArgument(restore) ? "restore" : "job.savepointRedeployNonce"] : [];
  const fields = [...restartingFields(before, after), ...ofRestore];
  const isProgramChanged = reason !== "unfinished" && reason !== "down";
  if (isProgramChanged && fields.length > 0) return changed(fields, after);
  if (isProgramChanged && launchOf(record)?.rollback) return "its last upgrade was rolled back";
  if (isLost) return "it is gone, and so is its record";
  if (!isLaunched(record.progress)) return "its last rollout did not finish";
  if (hasDrift)
    return `it has ended or is gone${launchOf(record)?.isBatch ? " (unless how it ended is not known)" : ""}`;
  if (reason === "down") return "its last wait failed (unless it has recovered since)";
  // The arguments are as Pulumi's state has them, so either a transform differs, or a failed run applied others.
  return record.progress.step === "failed" ? "its last wait failed" : "its Kubernetes objects changed";
}

function previewInPlace({ before, after, desired, record }: Change): PreviewMessage | undefined {
  const keepsState = desired.upgradeMode !== "stateless";
  const hasKeptState = (launchOf(record)?.upgradeMode ?? "stateless") !== "stateless";
  // The restart that drops the state will be that of a stateless job, so this is the only time to warn.
  if (hasKeptState && !keepsState)
    return messageOf({ action: "turn-stateless", because: "job.upgradeMode changed", dropsState: true });
  if (keepsState && allowsNonRestored(after) && !allowsNonRestored(before))
    return messageOf({ action: "allow-non-restored", because: "job.allowNonRestoredState changed", dropsState: true });
  const sizes = changedFields(before, after).filter((field) => effectOf(field.split(".")) === "rescale");
  return sizes.length > 0 ? messageOf({ action: "rescale", because: changed(sizes, after) }) : undefined;
}

function isMove({ before, after }: Change): boolean {
  const [old, next] = [targetOf(before), targetOf(after)];
  return !sharesRecord(old, next) || old.cluster !== next.cluster;
}

function previewClusterRestart(change: Change, because: string): PreviewMessage {
  const old = launchOf(change.record);
  const bringsJobsBack = !isMove(change) && old && readsHaDataOf(old, change.desired);
  const state = bringsJobsBack
    ? "its jobs come back from their newest checkpoints"
    : "this stack's jobs on it are stopped and started again, and the update is refused if it runs anyone else's jobs";
  return messageOf({ action: "restart-cluster", state, because });
}

const REHEARSAL =
  "The new version is rehearsed first. If its main() fails or its state does not fit, the update fails and the job runs on.";

const ROLLBACK = "If it fails after the job has stopped, the previous version is brought back.";

export function previewChange(change: Change): PreviewMessage | undefined {
  const { after, desired, record } = change;
  const reason = expectedRestart(record, desired, Boolean(change.hasDrift));
  // After a rollback, the version that the stack remembers is not the one that runs.
  if (!reason) return previewInPlace(launchOf(record)?.rollback ? { ...change, before: after } : change);
  const because = explain(reason, change);
  if (!isJob(after)) return previewClusterRestart(change, because);

  const origin = withNonRestored(originOf(after, desired, record, change.hasDrift), change);
  const wasSuspended = launchOf(record)?.isSuspended;
  if (desired.isSuspended && wasSuspended)
    return messageOf({ action: "stay-suspended", because, dropsState: origin.dropsState });
  if (desired.isSuspended) return messageOf({ action: "suspend", because, ...origin });
  const action = isMove(change) ? "move" : wasSuspended ? "resume" : "restart";
  const willRehearse = !change.hasDrift && isRehearsed(after) && rehearsalOf(record, desired) !== undefined;
  const stable = stableRevisionOf(record, desired);
  const changesMode = modeOf(change.before) !== modeOf(after);
  const willRollBack = stable !== undefined && !changesMode && (stable !== desired.revision || reason === "restore");
  const isWarm = after.kind === "application" && !change.hasDrift && !changesMode && isUpgradedWarm(record, desired);
  const notes = [willRehearse && REHEARSAL, isWarm && secondClusterNote(after), willRollBack && ROLLBACK].filter(
    Boolean,
  );
  return { ...messageOf({ action, because, ...origin }), note: notes.join(" ") || undefined };
}
