// The first half of a rollout, which comes before any of the job's objects change.
import { shipFiles } from "../artifacts/shipping";
import { storeVolumeOf } from "../artifacts/storeServer";
import type { SecretData } from "../check/trialSecret";
import type { Version } from "../drivers/driver";
import { inheritedConfiguration } from "../drivers/sessionCluster";
import { desiredFor, restoresOf, type Desired } from "../machine/desired";
import type { TargetRecord } from "../machine/observed";
import { mayRunUnrecorded } from "../machine/recover";
import type { LastRollout } from "../machine/request";
import { traitsOf } from "../machine/traits";
import type { Launch } from "../record/launch";
import { sharesRecord } from "../record/names";
import { adoptionOf, isActive, isOwnedBy } from "../record/ownership";
import { isRejectedByOperator, launchOf, liveOf } from "../record/progress";
import type { Live } from "../record/record";
import { objectsOf, render, restartRevisionOf, revisionOf, type Rendered } from "../render";
import { restartingFields } from "../spec/changes";
import { isCluster, isSameTarget, targetOf, type Target } from "../spec/types";
import type { Clients } from "../status/clients";
import { closeContext, contextOf, withVersion, type Context } from "./context";
import { failRollout } from "./failRollout";
import { overwriteWhatPodsNeed, removeOutdated } from "./overwrite";
import { reconcile } from "./reconcile";
import { ownRecord, recordOrRecovered } from "./records";
import { withRevisionThatRuns, type TransformedByPulumi } from "./transformedPods";

/** What a rollout returns, and is given again the next time. */
export interface RolledOut extends Rendered {
  live: Live;
  /** The volume that its files were sent to. */
  storeVolume?: string;
}

export interface Rollout extends TransformedByPulumi {
  owner: string;
  /** What its Secret is to hold. */
  secret?: SecretData;
  /** Every name that the owner has claimed and not yet given up. */
  claimed: Target[];
  /** Whether Pulumi, told to retain them, will not delete the ConfigMap and the Secret when it replaces them. */
  retainsConfigMap?: boolean;
  /** Whether a refresh since the last rollout has found its custom resource gone. */
  isResourceGone?: boolean;
  before?: RolledOut;
}

export function lastRolloutOf({ spec, live }: RolledOut): LastRollout {
  const last = { live, restores: restoresOf(spec) };
  if (live.launch.restartRevision || !traitsOf(live.launch).hasCustomResource) return last;
  const objects = render(spec);
  return {
    ...last,
    revisions: { revision: revisionOf(spec, objects), restartRevision: restartRevisionOf(spec, objects) },
  };
}

/** Gives whatever runs without a record one again. */
async function recover(
  context: Context,
  { owner, spec, claimed }: Rollout,
  last: LastRollout | undefined,
): Promise<void> {
  const target = targetOf(spec);
  const own = await ownRecord(context, target, owner);
  if (adoptionOf(own)) return;
  if (isActive(own)) {
    if (mayRunUnrecorded(own, target, owner)) await recordOrRecovered(context, { owner, target, remembered: {} });
    return;
  }
  const launch = last?.live.launch;
  // A killed run may have got further than the stack remembers, so the names that were claimed since come first.
  const claimedSince = [target, ...claimed.filter((one) => !isSameTarget(one, target))].filter(
    (one) => !launch || !isSameTarget(launch.target, one),
  );
  for (const one of claimedSince) {
    const found = await recordOrRecovered(context, { owner, target: one, remembered: { restores: last?.restores } });
    if (isActive(found) && isOwnedBy(found, owner)) return;
  }
  if (!launch) return;
  const remembered = { ...last, launchId: launch.id, jobId: launch.jobId };
  await recordOrRecovered(context, { owner, target: launch.target, remembered });
}

async function previousRecords(
  { records }: Context,
  { owner, spec, claimed, before }: Rollout,
): Promise<TargetRecord[]> {
  const seen = [targetOf(spec)];
  const previous: TargetRecord[] = [];
  for (const target of before ? [...claimed, before.live.launch.target] : claimed) {
    if (seen.some((one) => sharesRecord(one, target))) continue;
    seen.push(target);
    const record = await records.read(target);
    if (record && isOwnedBy(record, owner) && isActive(record)) previous.push({ target, record });
  }
  return previous;
}

/** After a rollback it cannot be told whether Pulumi will replace a retained object, which has to be deleted for it first. */
export function unlessRetained(
  desired: Desired,
  { spec, retainsConfigMap }: Pick<Rollout, "spec" | "retainsConfigMap">,
): Desired {
  const hasReplacedObjects = isCluster(spec) && (spec.secrets !== undefined || !traitsOf(desired).hasCustomResource);
  return retainsConfigMap && hasReplacedObjects ? { ...desired, rollsBack: false } : desired;
}

interface Launches {
  /** In Pulumi's state. */
  remembered: Launch;
  /** In the record, when the rollout began. */
  found?: Live;
  next: Launch;
}

async function makeWayForApply(
  clients: Clients,
  { retainsConfigMap }: Rollout,
  version: Version,
  { remembered, found, next }: Launches,
): Promise<void> {
  if (retainsConfigMap) {
    if (next.id !== remembered.id) await removeOutdated(clients.kubernetes, version);
    return;
  }
  // Pulumi applies only what differs from its own state, which knows nothing of a rollback.
  const mayDifferFromStack =
    found?.launch.id !== remembered.id || found.launch.rollback !== undefined || isRejectedByOperator(found);
  if (mayDifferFromStack) await overwriteWhatPodsNeed(clients.kubernetes, version);
}

/** Checks the new version and stops the old. Returns the launch whose objects are to be applied. */
export async function rollOut(clients: Clients, rollout: Rollout): Promise<RolledOut> {
  const { owner, spec, transformed, secret, claimed, isResourceGone, before } = rollout;
  const objects = objectsOf(rollout);
  const inherited = await inheritedConfiguration(clients, spec);
  const wanted = unlessRetained(desiredFor(spec, objects, inherited), rollout);
  const version = { spec, objects, inherited, secret, running: before };
  const context = withVersion(contextOf(clients), version);
  const last = before && lastRolloutOf(before);
  await recover(context, rollout, last);

  const storeVolume = await storeVolumeOf(clients, spec);
  await shipFiles(clients, spec);

  const own = { target: wanted.target, record: await ownRecord(context, wanted.target, owner) };
  const desired = await withRevisionThatRuns(clients.kubernetes, wanted, rollout, launchOf(own.record));
  const previous = await previousRecords(context, rollout);
  const isLost = last !== undefined && !isActive(own.record) && previous.length === 0;
  const changed = before && restartingFields(before.spec, spec);
  const request = { for: "rollout", owner, desired, last, isLost, claimed, isResourceGone, changed } as const;
  const { record } = await reconcile(context, own, request, previous)
    .finally(() => closeContext(context))
    .catch((failure: unknown) => failRollout(context, own, previous, request, failure));
  const live = liveOf(record);
  if (!live) throw new TypeError("The rollout has ended without a launch.");
  for (const { target } of previous) await context.drivers.of(target).forget?.(target);

  if (before) {
    const launches = { remembered: before.live.launch, found: liveOf(own.record), next: live.launch };
    await makeWayForApply(clients, rollout, version, launches);
  }
  return { spec, transformed, live, storeVolume };
}
