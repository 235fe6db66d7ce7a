// One name has one owner. This is checked before any Kubernetes object of that name is touched.
import type { KubernetesObject, V1Deployment } from "@kubernetes/client-node";
import { hasStatus } from "../clients/errors";
import { named, TYPES, type Kubernetes, type ObjectName } from "../clients/kubernetes";
import { LAUNCH_ANNOTATION } from "../render/objects";
import type { Place } from "../spec/types";
import { NO_OPERATOR } from "../status/judge";
import { customResourceAt } from "./clusterWorld";
import { Failure } from "./failure";
import { isSameStack, type RolloutRecord } from "./record";

/** `owners` are the component's URN, and the one it had before an alias. */
export function refuseOtherOwner(record: RolloutRecord | undefined, place: Place, owners: [string, ...string[]]): void {
  if (!record?.owner || owners.includes(record.owner)) return;
  const next = isSameStack(record.owner, owners[0])
    ? `If this resource was renamed or moved, give it the option aliases: [${JSON.stringify(record.owner)}]. Otherwise choose another name.`
    : "Choose another name, or remove it from that stack first: its state is kept for this one.";
  throw new Failure({
    summary: `"${place.name}" in namespace ${place.namespace} belongs to another resource:`,
    details: [record.owner],
    next,
  });
}

/** Refuses a name that something runs under which this library did not start. */
export async function refuseNameInUse(
  kubernetes: Kubernetes,
  place: Place,
  record: RolloutRecord | undefined,
): Promise<void> {
  if (record?.launch && record.owner) return;
  const getIfAllowed = (name: ObjectName): Promise<KubernetesObject | undefined> =>
    kubernetes.get(name).catch((error: unknown) => {
      if (hasStatus(error, 403)) return undefined;
      throw error;
    });
  const ownName = customResourceAt(place);
  const resource = await (place.managedBy === "pulumi" ? getIfAllowed(ownName) : kubernetes.get(ownName));
  const deployment =
    place.kind === "sessionJob"
      ? undefined
      : await kubernetes.get<V1Deployment>(named(TYPES.deployment, place.namespace, place.name));
  const found = resource ?? deployment ?? (await getIfAllowed(named(TYPES.flinkCluster, place.namespace, place.name)));
  if (!found) return;
  const isOurs =
    resource?.metadata?.annotations?.[LAUNCH_ANNOTATION] ??
    deployment?.spec?.template.metadata?.annotations?.[LAUNCH_ANNOTATION];
  // A failed or killed run left it, so Pulumi did not delete it with the rest.
  if (isOurs && (record?.launch || (!resource && deployment?.spec?.replicas === 0))) return;
  throw new Failure({
    summary: `There is already a ${found.kind} "${place.name}" in namespace ${place.namespace}${isOurs ? ", from another pulumi-flink resource" : ""}.`,
    next: "Choose another name, or stop that with a savepoint, delete it, and name the savepoint in restore. Nothing has been touched.",
  });
}

export async function refuseMissingOperator(kubernetes: Kubernetes, place: Place): Promise<void> {
  if (place.managedBy !== "operator") return;
  const scope = { type: customResourceAt(place), namespace: place.namespace, labelSelector: LAUNCH_ANNOTATION };
  await kubernetes.list(scope).catch((error: unknown) => {
    throw hasStatus(error, 404) ? new Failure(NO_OPERATOR) : error;
  });
}
