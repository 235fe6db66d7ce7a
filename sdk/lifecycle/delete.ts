// Stops a job or cluster for good, before its objects are deleted.
import { isLeftToFinalizer } from "../machine/delete";
import type { DeleteRequest, Remembered } from "../machine/request";
import { mayDelete, type Child } from "../record/ownership";
import type { Target } from "../spec/types";
import type { Clients } from "../status/clients";
import { contextOf } from "./context";
import { reconcile } from "./reconcile";
import { recordOrRecovered } from "./records";

export interface Deletion extends Omit<DeleteRequest, "for"> {
  target: Target;
  owner: string;
  /** The Pulumi resource that is being deleted. */
  child: Child;
  resourceId: string;
  remembered: Remembered;
}

/** Returns false, and does nothing, if the job is no longer this resource's. */
export async function deleteJob(clients: Clients, deletion: Deletion): Promise<boolean> {
  const { target, owner, child, resourceId, remembered, onDelete, timeoutMs } = deletion;
  const context = contextOf(clients);
  const record = await recordOrRecovered(context, { target, owner, remembered, resourceIds: { [child]: resourceId } });
  if (!record || !mayDelete(record, owner, child, resourceId)) return false;
  if (child === "finalizer" && !isLeftToFinalizer(record, target)) return false;
  await reconcile(context, { target, record }, { for: "delete", onDelete, timeoutMs });
  return true;
}
