// Gives up a component's names, after all its objects have gone.
import { trialSecretAt } from "../check/trialSecret";
import { hasStatus } from "../clients/errors";
import { customResourceAt } from "../drivers/objects";
import { contextOf } from "../lifecycle/context";
import { reconcile } from "../lifecycle/reconcile";
import { recordOrRecovered } from "../lifecycle/records";
import { stableVersionAt } from "../lifecycle/stableVersion";
import type { TargetRecord } from "../machine/observed";
import { traitsOf } from "../machine/traits";
import { recordNameOf } from "../record/names";
import { adoptionOf, isActive, mayDelete } from "../record/ownership";
import type { Target } from "../spec/types";
import { waitOptionsOf } from "../spec/wait";
import type { Clients } from "../status/clients";

/** Whether a run was killed before Pulumi imported another tool's custom resource, which can then be left as it was. */
async function isStillOthers({ kubernetes }: Clients, { target, record }: TargetRecord): Promise<boolean> {
  const adoption = adoptionOf(record);
  if (!adoption?.keepsLaunch || adoption.from) return false;
  return (await kubernetes.get(customResourceAt(target))) !== undefined;
}

/** A killed run or a failed upgrade leaves these. A user who may not delete Secrets has made none. */
async function removeOwnSecrets({ kubernetes }: Clients, target: Target): Promise<void> {
  const isJob = !traitsOf({ target }).hostsJobs;
  for (const name of [trialSecretAt(target), ...(isJob ? [stableVersionAt(target)] : [])]) {
    await kubernetes.delete(name).catch((error: unknown) => {
      if (!hasStatus(error, 403)) throw error;
    });
  }
}

export async function releaseNames(
  clients: Clients,
  claimed: Target[],
  owner: string,
  resourceId: string,
): Promise<void> {
  const context = contextOf(clients);
  const { timeoutMs } = waitOptionsOf({});
  // By the record's name, as a session job may be claimed on two clusters.
  const held = new Map<string, TargetRecord>();
  const keyOf = (target: Target): string => `${target.namespace}/${recordNameOf(target)}`;
  for (const target of claimed) {
    const record = await recordOrRecovered(context, { target, owner, remembered: {} });
    if (!record || !mayDelete(record, owner, "claim", resourceId)) continue;
    if (await isStillOthers(clients, { target, record })) {
      await reconcile(context, { target, record }, { for: "release", isLeftToOthers: true });
    } else if (isActive(record)) {
      // The job has been stopped already, unless the run that would have waited for it was killed.
      const stopped = await reconcile(context, { target, record }, { for: "delete", timeoutMs });
      held.set(keyOf(target), { target, record: stopped.record });
    } else {
      held.set(keyOf(target), { target, record });
    }
  }
  for (const { target } of held.values()) {
    await removeOwnSecrets(clients, target);
    await context.drivers.of(target).forget?.(target);
  }
  const active = [...held.values()].find(({ record }) => isActive(record))?.record;
  for (const one of held.values())
    await reconcile(context, one, { for: "release", movingFrom: isActive(one.record) ? undefined : active });
}
