// Removes the files that no job's running or previous version uses. A failure here only leaves files behind.
import { messageOf } from "../clients/errors";
import type { StoreClient } from "../clients/store";
import type { ClusterWorld } from "../lifecycle/clusterWorld";
import type { ArtifactReferences } from "./references";
import { openStore } from "./storeServer";
import { formatUse, isUsedBy, parseUse, settleUses, unprovenJobs, type JobName, type Use } from "./storeUses";

const PATIENCE_MS = 10_000;

type Store = Pick<StoreClient, "list" | "touch" | "move" | "remove">;

const usesIn = async (store: Store): Promise<Use[]> => (await store.list("uses")).map(parseUse);

async function forget(store: Store, uses: Use[]): Promise<void> {
  for (const use of uses) await store.remove(`uses/${formatUse(use)}`);
}

/**
 * Another job may claim a file while this runs, and find it still there. So an unused file first goes to the trash, from
 * which pods are served too, and is removed only if it is unused after that.
 */
export async function sweep(store: Store): Promise<void> {
  const used = async (): Promise<Set<string>> => new Set((await usesIn(store)).map(({ sha256 }) => sha256));
  const [files, before] = [await store.list("files"), await used()];
  for (const name of files.filter((one) => !before.has(one))) await store.move(`files/${name}`, `trash/${name}`);
  const [trash, after] = [await store.list("trash"), await used()];
  for (const name of trash)
    await (after.has(name) ? store.move(`trash/${name}`, `files/${name}`) : store.remove(`trash/${name}`));
}

async function isGone(world: ClusterWorld, { namespace, name }: JobName): Promise<boolean> {
  const place = { kind: "application", managedBy: "pulumi", namespace, name, cluster: name } as const;
  return world.readRecord(place).then(
    (record) => !record?.owner,
    () => false,
  );
}

async function tidy(
  world: ClusterWorld,
  holding: ArtifactReferences,
  change: (uses: Use[]) => { add: Use[]; remove: Use[] },
): Promise<void> {
  try {
    const store = await openStore(world, holding.store, { timeoutMs: PATIENCE_MS });
    const uses = await usesIn(store);
    const { add, remove } = change(uses);
    for (const use of add) await store.touch(`uses/${formatUse(use)}`);
    await forget(store, remove);
    const kept = [...add, ...uses.filter((use) => !remove.includes(use))];
    if (remove.every(({ sha256 }) => kept.some((use) => use.sha256 === sha256))) return;
    for (const holder of unprovenJobs(kept)) {
      if (await isGone(world, holder))
        await forget(
          store,
          kept.filter((use) => isUsedBy(use, holder)),
        );
    }
    await sweep(store);
  } catch (error) {
    const [reason] = messageOf(error).split("\n");
    world.report.warn(`Unused files stay in the artifact store "${holding.store.name}". ${reason}`);
  }
}

/** For a version that has passed its wait. */
export function keepOnly(world: ClusterWorld, holding: ArtifactReferences): Promise<void> {
  return tidy(world, holding, (uses) => settleUses(uses, holding.holder, holding.files));
}

/** For a job that is gone, or has left this store or name. */
export function letGo(world: ClusterWorld, holding: ArtifactReferences): Promise<void> {
  return tidy(world, holding, (uses) => ({ add: [], remove: uses.filter((use) => isUsedBy(use, holding.holder)) }));
}
