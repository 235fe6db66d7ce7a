import type { RolloutRecord } from "../record/record";
import { RecordStore } from "../record/recordStore";
import type { Clients } from "../status/clients";

/** The namespace's records as they were when this run first asked. Every new job of a run asks. */
export function recordsAtFirst(
  clients: Pick<Clients, "kubernetes" | "shared">,
  namespace: string,
): Promise<RolloutRecord[]> {
  const lists = clients.shared("first lists of records", () => new Map<string, Promise<RolloutRecord[]>>());
  const list = lists.get(namespace) ?? new RecordStore(clients.kubernetes).list(namespace);
  lists.set(namespace, list);
  list.catch(() => lists.delete(namespace));
  return list;
}
