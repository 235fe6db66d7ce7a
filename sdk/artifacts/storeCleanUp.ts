// Removes the files that no job's running or previous version uses. A failure here only leaves files behind.
import { messageOf } from "../clients/errors";
import type { StoreApi } from "../clients/store";
import { ownerOf } from "../record/ownership";
import { RecordStore } from "../record/recordStore";
import type { Clients } from "../status/clients";
import type { ArtifactReferences } from "./references";
import { openStore } from "./storeServer";
import { formatUse, isUsedBy, parseUse, settleUses, unprovenJobs, type JobName, type Use } from "./storeUses";

const TIMEOUT_MS = 10_000;

type Store = Pick<StoreApi, "list" | "touch" | "move" | "remove">;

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

async function isGone(clients: Clients, { namespace, name }: JobName): Promise<boolean> {
  const target = { kind: "application", managedBy: "pulumi", namespace, name, cluster: name } as const;
  return new RecordStore(clients.kubernetes).read(target).then(
    (record) => !ownerOf(record),
    () => false,
  );
}

async function tidy(
  clients: Clients,
  references: ArtifactReferences,
  change: (uses: Use[]) => { add: Use[]; remove: Use[] },
): Promise<void> {
  try {
    const store = await openStore(clients, references.store, { timeoutMs: TIMEOUT_MS });
    const uses = await usesIn(store);
    const { add, remove } = change(uses);
    for (const use of add) await store.touch(`uses/${formatUse(use)}`);
    await forget(store, remove);
    const kept = [...add, ...uses.filter((use) => !remove.includes(use))];
    if (remove.every(({ sha256 }) => kept.some((use) => use.sha256 === sha256))) return;
    for (const job of unprovenJobs(kept)) {
      if (await isGone(clients, job))
        await forget(
          store,
          kept.filter((use) => isUsedBy(use, job)),
        );
    }
    await sweep(store);
  } catch (error) {
    const [reason] = messageOf(error).split("\n");
    clients.report.warn(`Unused files stay in the artifact store "${references.store.name}". ${reason}`);
  }
}

/** For a version that has passed its wait. */
export function keepOnly(clients: Clients, references: ArtifactReferences): Promise<void> {
  return tidy(clients, references, (uses) => settleUses(uses, references.job, references.files));
}

/** For a job that is gone, or has left this store or name. */
export function letGo(clients: Clients, references: ArtifactReferences): Promise<void> {
  return tidy(clients, references, (uses) => ({
    add: [],
    remove: uses.filter((use) => isUsedBy(use, references.job)),
  }));
}
