import type { Target } from "../spec/types";
import type { Clients } from "../status/clients";
import { contextOf } from "./context";
import { reconcile } from "./reconcile";
import { ownRecord } from "./records";

/** From now on only this Finalizer may stop the job, and not one that it replaces. */
export async function noteFinalizer(
  clients: Clients,
  target: Target,
  owner: string,
  resourceId: string,
): Promise<void> {
  const context = contextOf(clients);
  await reconcile(
    context,
    { target, record: await ownRecord(context, target, owner) },
    { for: "finalizer", resourceId },
  );
}
