// The FlinkStateSnapshots that the operator makes for a job. They have a finalizer and no owner, so they would outlive
// the job, and block the deletion of its namespace once the operator is gone.
import type { KubernetesObject } from "@kubernetes/client-node";
import { hasStatus } from "../clients/errors";
import { named, TYPES, type KubernetesApi } from "../clients/kubernetes";
import type { Target } from "../spec/types";
import { customResourceAt } from "./objects";

interface Snapshot extends KubernetesObject {
  spec?: { jobReference?: { kind?: string; name?: string }; savepoint?: { disposeOnDelete?: boolean } };
}

/** A user's own have the type MANUAL, or none. */
const labelSelector = "snapshot.trigger-type in (UPGRADE,PERIODIC)";

/** The savepoints that they point to stay in storage. */
export async function removeSnapshots(kubernetes: KubernetesApi, target: Target): Promise<void> {
  const { namespace } = target;
  const { kind } = customResourceAt(target);
  try {
    const { items } = await kubernetes.list<Snapshot>({ type: TYPES.flinkStateSnapshot, namespace, labelSelector });
    for (const { metadata, spec } of items) {
      if (spec?.jobReference?.kind !== kind || spec.jobReference.name !== target.name) continue;
      const name = named(TYPES.flinkStateSnapshot, namespace, metadata?.name ?? "");
      // The operator disposes of a savepoint through the running job, and would hold the snapshot until there is one.
      if (spec.savepoint?.disposeOnDelete)
        await kubernetes.patch(name, { spec: { savepoint: { disposeOnDelete: false } } });
      await kubernetes.delete(name);
    }
  } catch (error) {
    // An operator before 1.10 has no such kind, and the right to delete them is optional.
    if (!hasStatus(error, 404) && !hasStatus(error, 403)) throw error;
  }
}
