import { Drivers } from "../drivers";
import type { Version } from "../drivers/driver";
import { RecordStore } from "../record/recordStore";
import type { Clients } from "../status/clients";

/** What one operation works with. A record is written through the store that has read it. */
export interface Context {
  clients: Clients;
  records: RecordStore;
  drivers: Drivers;
  /** Present in a rollout, which alone checks, searches and starts. */
  version?: Version;
}

export function contextOf(clients: Clients): Context {
  return { clients, records: new RecordStore(clients.kubernetes), drivers: new Drivers(clients) };
}
