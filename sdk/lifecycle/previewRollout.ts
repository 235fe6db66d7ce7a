// Says what a rollout will do, and whether one is needed. It changes nothing.
import { isDeepStrictEqual } from "node:util";
import { storeVolumeOf } from "../artifacts/storeServer";
import { desiredFor, desiredOf, inheritedUpgradeMode, type Desired } from "../machine/desired";
import { isRolloutDue } from "../machine/plan";
import { lostRecord, recoveredRecord } from "../machine/recover";
import { downgradeOf, olderClusterRefusal, refusalOf, reusedRestoreRefusal } from "../machine/refusals";
import type { LastRollout } from "../machine/request";
import { withRestartRevision } from "../machine/rollout";
import { ADOPTION, previewChange, previewStart, type PreviewMessage } from "../preview/preview";
import { mayNotFitState } from "../preview/sqlChange";
import type { Launch } from "../record/launch";
import { adoptionOf, isActive, isOwnedBy } from "../record/ownership";
import { launchOf, stateOf } from "../record/progress";
import type { RolloutRecord } from "../record/record";
import { objectsOf, type Rendered } from "../render";
import { digest } from "../spec/digest";
import { withOnlyRevisionFields } from "../spec/fieldEffects";
import { holdsUnknown, UNKNOWN } from "../spec/marks";
import { effectiveUpgradeMode, savepointFormatOf } from "../spec/stateDefaults";
import { isJob, isSameTarget, targetOf, type Spec } from "../spec/types";
import type { Clients } from "../status/clients";
import { Failure } from "../status/failure";
import { contextOf, type Context } from "./context";
import { ifReachable } from "./ifReachable";
import { lastRolloutOf, unlessRetained, type RolledOut, type Rollout } from "./rollout";
import { withRevisionThatRuns, type TransformedByPulumi } from "./transformedPods";

export interface PreviewedRollout extends TransformedByPulumi, Pick<Rollout, "owner" | "retainsConfigMap"> {
  /** False while it is not known which Kubernetes cluster is meant. */
  isClusterKnown: boolean;
  /** Whether the claim adopts what runs, which the record does not say yet. */
  isAdopted?: boolean;
  /** Whether a refresh has found the job ended or gone since the last rollout. */
  hasDrift?: boolean;
}

function desiredFromKnownParts({ spec, transformed }: PreviewedRollout): Desired {
  if (!holdsUnknown([spec, transformed])) return desiredFor(spec, objectsOf({ spec, transformed }));
  const shaping = withOnlyRevisionFields(spec);
  // A transform may copy any argument into the pods.
  if (transformed || holdsUnknown(shaping)) return desiredOf(spec, UNKNOWN);
  const { revision, restartRevision } = desiredFor(shaping, objectsOf({ spec: shaping }));
  return { ...desiredOf(spec, revision), restartRevision };
}

/** A session job's cluster is not asked, so it is taken to have the storage that it had. */
function desiredInPreview(rollout: PreviewedRollout, old: Launch | undefined): Desired {
  const { spec } = rollout;
  const desired = desiredFromKnownParts(rollout);
  if (!isJob(spec) || effectiveUpgradeMode(spec)) return desired;
  return { ...desired, upgradeMode: old ? inheritedUpgradeMode(old.locations) : "savepoint" };
}

function refuseEarly(record: RolloutRecord, desired: Desired, spec: Spec, last?: LastRollout): void {
  if (holdsUnknown(desired.restores)) return;
  // Storage that is not known yet is not missing.
  const fault = holdsUnknown(spec) ? reusedRestoreRefusal(record, desired, last) : refusalOf(record, desired, last);
  if (fault) throw new Failure(fault);
}

/** Under a new name the old cluster runs on, and each job is checked before it moves. */
async function refuseOlderCluster(clients: Clients, record: RolloutRecord, desired: Desired): Promise<void> {
  const [{ target }, old] = [desired, launchOf(record)];
  const isSameCluster = target.kind === "sessionCluster" && old && isSameTarget(target, old.target);
  if (!isSameCluster || holdsUnknown(desired.flinkVersion) || !downgradeOf(record, desired)) return;
  const jobs = await contextOf(clients).records.list(target.namespace, target.name);
  const fault = olderClusterRefusal(record, desired, jobs);
  if (fault) throw new Failure(fault);
}

function announce({ report }: Clients, preview: PreviewMessage | undefined): void {
  if (preview) report[preview.dropsState ? "warn" : "info"](preview.message);
  if (preview?.note) report.info(preview.note);
}

export async function previewFirstRollout(clients: Clients, rollout: PreviewedRollout): Promise<void> {
  if (rollout.isAdopted) return announce(clients, ADOPTION);
  const { spec } = rollout;
  const target = targetOf(spec);
  const mayRead = rollout.isClusterKnown && !holdsUnknown(target);
  const record = mayRead
    ? await contextOf(clients)
        .records.read(target)
        .catch(() => undefined)
    : undefined;
  const desired = desiredInPreview(rollout, launchOf(record));
  if (record) refuseEarly(record, desired, spec);
  announce(clients, previewStart(spec, desired, record));
}

interface Recorded {
  record: RolloutRecord;
  /** Whether the record is gone, so that this is the one that a rollout would make again. */
  isMissing?: boolean;
  isLost?: boolean;
}

/** A run that was killed after a move has left the job's record under a name that the stack does not know. */
async function followMoves(
  context: Context,
  record: RolloutRecord | undefined,
  owner: string,
): Promise<RolloutRecord | undefined> {
  const state = record && !isActive(record) ? stateOf(record) : undefined;
  const moved = state?.kind === "unknown" && state.movedTo ? await context.records.read(state.movedTo) : undefined;
  return isActive(moved) && isOwnedBy(moved, owner) ? moved : record;
}

function assumedRecord(owner: string, { live, restores }: LastRollout): RolloutRecord {
  return recoveredRecord({ urn: owner, resourceIds: {} }, live, restores);
}

async function readRecorded(context: Context, owner: string, last: LastRollout): Promise<Recorded> {
  const { target } = last.live.launch;
  const record = await followMoves(context, await context.records.read(target), owner);
  if (record && (launchOf(record) || isActive(record))) return { record };
  const exists = await ifReachable(context.clients, true, () => context.drivers.of(target).exists(target));
  const isLost = exists?.value === false;
  const assumed = assumedRecord(owner, last);
  return { record: isLost ? lostRecord(assumed) : assumed, isMissing: true, isLost };
}

/** These restart nothing, but the next stop or start goes by them. */
function differsInPlace(before: Spec, after: Spec): boolean {
  const allowsNonRestored = (spec: Spec): boolean => isJob(spec) && Boolean(spec.job.allowNonRestoredState);
  return (
    savepointFormatOf(before) !== savepointFormatOf(after) || allowsNonRestored(before) !== allowsNonRestored(after)
  );
}

/** A rollback goes back to the arguments of the last rollout, so those must have the present number of pods. */
function isRescaled(before: Rendered, after: Rendered): boolean {
  const replicas = (version: Rendered): string => {
    const { jobManager, taskManager } = objectsOf(version);
    return digest([jobManager?.spec?.replicas, taskManager?.spec?.replicas]);
  };
  const [old, next] = [before, after].map(({ spec, transformed }) => [spec, transformed]);
  if (after.spec.kind !== "application" || isDeepStrictEqual(old, next) || holdsUnknown(next)) return false;
  return replicas(before) !== replicas(after);
}

/** Returns whether a rollout is needed. It reads the record, as after a killed run the cluster is not what the stack says. */
export async function previewRollout(clients: Clients, rollout: PreviewedRollout, before: RolledOut): Promise<boolean> {
  const { owner, spec, hasDrift = false } = rollout;
  const last = lastRolloutOf(before);
  const wanted = unlessRetained(desiredInPreview(rollout, last.live.launch), rollout);
  const read = await ifReachable(clients, rollout.isClusterKnown, () => readRecorded(contextOf(clients), owner, last));
  const recorded: Recorded = read?.value ?? { record: assumedRecord(owner, last) };
  const record = withRestartRevision(recorded.record, last);
  const desired = read ? await withRevisionThatRuns(clients.kubernetes, wanted, rollout, launchOf(record)) : wanted;
  refuseEarly(record, desired, spec, last);
  if (read) await refuseOlderCluster(clients, record, desired);

  const change = { before: before.spec, after: spec, desired, record, hasDrift, isLost: recorded.isLost };
  // A refresh passes the inputs of the run that adopted it.
  const isAdopting =
    rollout.isAdopted && (adoptionOf(record) !== undefined || !isOwnedBy(record, owner) || recorded.isMissing);
  announce(clients, isAdopting ? ADOPTION : previewChange(change));
  const warning = mayNotFitState(change);
  if (warning) clients.report.warn(warning);

  // An older library did not store what the transforms changed, and a rollback needs that.
  const lacksTransforms = rollout.transformed !== undefined && before.transformed === undefined;
  const isDue =
    isRolloutDue(record, desired, last, hasDrift) ||
    recorded.isMissing ||
    differsInPlace(before.spec, spec) ||
    isRescaled(before, rollout) ||
    lacksTransforms;
  if (isDue) return true;
  // The job's files have to be sent again to a store that has a new volume.
  const storeVolume = read && (await storeVolumeOf(clients, spec));
  return storeVolume !== undefined && storeVolume !== before.storeVolume;
}
