// The first half of a rollout, which comes before any of the job's objects change.
import type { V1ConfigMap } from "@kubernetes/client-node";
import { shipFiles } from "../artifacts/shipping";
import { storeVolumeOf } from "../artifacts/storeServer";
import { named, TYPES } from "../clients/kubernetes";
import { inheritedConfiguration } from "../drivers/sessionCluster";
import { desiredFor, restoresOf } from "../machine/desired";
import type { TargetRecord } from "../machine/observed";
import { mayRunUnrecorded } from "../machine/recover";
import type { LastRollout } from "../machine/request";
import { traitsOf } from "../machine/traits";
import { sharesRecord } from "../record/names";
import { adoptionOf, isActive, isOwnedBy } from "../record/ownership";
import { liveOf } from "../record/progress";
import type { Live } from "../record/record";
import { render, restartRevisionOf, revisionOf } from "../render";
import type { Objects } from "../render/objects";
import { digest } from "../spec/digest";
import { isSameTarget, targetOf, type Spec, type Target } from "../spec/types";
import type { Clients } from "../status/clients";
import { contextOf, type Context } from "./context";
import { reconcile } from "./reconcile";
import { ownRecord, recordOrRecovered } from "./records";

/** What a rollout returns, and is given again the next time. */
export interface RolledOut {
  spec: Spec;
  live: Live;
  /** The volume that its files were sent to. */
  storeVolume?: string;
}

export interface Rollout {
  owner: string;
  spec: Spec;
  /** The objects that a `transform` has changed. The others are rendered from the spec. */
  transformed?: Objects;
  /** Every name that the owner has claimed and not yet given up. */
  claimed: Target[];
  /** Whether Pulumi, told to retain the ConfigMap, will not delete it when it replaces it. */
  retainsConfigMap?: boolean;
  before?: RolledOut;
}

export function objectsOf({ spec, transformed }: Pick<Rollout, "spec" | "transformed">): Objects {
  return transformed ? { ...render(spec), ...transformed } : render(spec);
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

/** From version 4.29, Pulumi's Kubernetes provider does not create an object whose predecessor is still there. */
async function removeIfOutdated({ kubernetes }: Clients, { metadata, data }: V1ConfigMap): Promise<void> {
  const name = named(TYPES.configMap, metadata?.namespace ?? "", metadata?.name ?? "");
  const live = await kubernetes.get<V1ConfigMap>(name);
  if (live && digest(live.data) !== digest(data)) await kubernetes.delete(name);
}

/** Checks the new version and stops the old. Returns the launch whose objects are to be applied. */
export async function rollOut(clients: Clients, rollout: Rollout): Promise<RolledOut> {
  const { owner, spec, before } = rollout;
  const objects = objectsOf(rollout);
  const inherited = await inheritedConfiguration(clients, spec);
  const desired = desiredFor(spec, objects, inherited);
  const context = { ...contextOf(clients), version: { spec, objects, inherited, running: before?.spec } };
  const last = before && lastRolloutOf(before);
  await recover(context, rollout, last);

  const storeVolume = await storeVolumeOf(clients, spec);
  await shipFiles(clients, spec);

  const own = { target: desired.target, record: await ownRecord(context, desired.target, owner) };
  const previous = await previousRecords(context, rollout);
  const isLost = last !== undefined && !isActive(own.record) && previous.length === 0;
  const reconciling = reconcile(context, own, { for: "rollout", owner, desired, last, isLost }, previous);
  const live = liveOf((await reconciling.finally(() => context.drivers.close())).record);
  if (!live) throw new TypeError("The rollout has ended without a launch.");

  const isRelaunched = before !== undefined && live.launch.id !== before.live.launch.id;
  if (rollout.retainsConfigMap && objects.configMap && isRelaunched) await removeIfOutdated(clients, objects.configMap);
  return { spec, live, storeVolume };
}
