// One name has one owner. This is checked before any Kubernetes object of that name is touched.
import type { KubernetesObject, V1Deployment } from "@kubernetes/client-node";
import { hasStatus } from "../clients/errors";
import { named, TYPES, type Kubernetes, type ObjectName } from "../clients/kubernetes";
import { LAUNCH_ANNOTATION } from "../render/objects";
import { CLASS_NAMES, type Target } from "../spec/types";
import { NO_OPERATOR } from "../status/judge";
import { Failure } from "../status/failure";
import { RELEASED_ANNOTATION } from "../clients/fieldOwners";
import { isSameStack, recordNameOf, type RolloutRecord } from "../record/record";
import { RecordStore } from "../record/recordStore";
import { customResourceAt } from "../drivers/workload";

/** A stack that has not retained its objects would delete them, and so end the job, whoever owns it by then. */
function howToTakeOver({ retained, holders }: RolloutRecord, place: Target): string {
  if (retained) return "To take it over as it runs, add it as a new resource with adopt: true.";
  const release = `kubectl annotate --overwrite -n ${place.namespace} configmap ${recordNameOf(place)} ${RELEASED_ANNOTATION}=${holders.claim}`;
  return `To take it over as it runs, apply the option retainOnDelete there, and then set adopt: true here.\n  If that stack no longer has it, say so instead: ${release}`;
}

function nextForOtherOwner(record: RolloutRecord, place: Target, owner: string, hasLostIt: boolean): string {
  if (hasLostIt)
    return "If that has adopted it, remove it from this program, which stops nothing. Otherwise choose another name.";
  const others = isSameStack(record.owner, owner)
    ? `If this resource was renamed or moved, give it the option aliases: [${JSON.stringify(record.owner)}]. Otherwise choose another name.`
    : "Choose another name, or remove it from that stack first: its state is kept for this one.";
  return isSameStack(record.owner, owner) && !record.retained ? others : `${others}\n  ${howToTakeOver(record, place)}`;
}

/** `owners` are the component's URN, and the one it had before an alias. */
export function refuseOtherOwner(
  record: RolloutRecord | undefined,
  place: Target,
  owners: [string, ...string[]],
  wasOurs = false,
): void {
  if (!record?.owner || owners.includes(record.owner)) return;
  throw new Failure({
    summary: `"${place.name}" in namespace ${place.namespace} belongs to another resource:`,
    details: [record.owner],
    next: nextForOtherOwner(record, place, owners[0], wasOurs),
  });
}

export function refuseUnfinishedAdoption(record: RolloutRecord | undefined, place: Target): void {
  if (!record?.adoption) return;
  throw new Failure({
    summary: `The adoption of "${place.name}" in namespace ${place.namespace} did not finish.`,
    next: "Run pulumi up once more with adopt: true, and the same name.",
  });
}

/** An application and a session cluster have records of their own, but their objects have the same names. */
async function refuseOtherKind(kubernetes: Kubernetes, place: Target): Promise<void> {
  if (place.kind === "sessionJob") return;
  const kind = place.kind === "application" ? "sessionCluster" : "application";
  const other = await new RecordStore(kubernetes).read({ ...place, kind });
  if (!other?.owner || other.launch?.place.kind !== kind) return;
  throw new Failure({
    summary: `"${place.name}" in namespace ${place.namespace} is the name of a ${CLASS_NAMES[kind]}:`,
    details: [other.owner],
    next: "Choose another name, or remove that first. Nothing has been touched.",
  });
}

/** Kubernetes refuses to say that there is no such object even where there is no such kind, so that is asked apart. */
async function getIfServed(kubernetes: Kubernetes, name: ObjectName): Promise<KubernetesObject | undefined> {
  try {
    return await kubernetes.get(name);
  } catch (error) {
    if (!hasStatus(error, 403)) throw error;
    if (!(await kubernetes.serves(name.apiVersion))) return undefined;
    throw new Failure({
      summary: `Whether a ${name.kind} already runs under the name "${name.metadata.name}" cannot be seen.`,
      details: [error.message],
      next: "Grant the verb that this names, and run it again. Nothing has been touched.",
    });
  }
}

/** Refuses a name that something runs under which this library did not start. */
export async function refuseNameInUse(
  kubernetes: Kubernetes,
  place: Target,
  record: RolloutRecord | undefined,
): Promise<void> {
  if (record?.launch?.place.kind === place.kind && record.owner && !record.launch.isRemoved) return;
  const [resource, deployment, flinkCluster] = await Promise.all([
    getIfServed(kubernetes, customResourceAt(place)),
    place.kind === "sessionJob"
      ? undefined
      : kubernetes.get<V1Deployment>(named(TYPES.deployment, place.namespace, place.name)),
    getIfServed(kubernetes, named(TYPES.flinkCluster, place.namespace, place.name)),
    refuseOtherKind(kubernetes, place),
  ]);
  const found = resource ?? deployment ?? flinkCluster;
  if (!found) return;
  const isOurs =
    resource?.metadata?.annotations?.[LAUNCH_ANNOTATION] ??
    deployment?.spec?.template.metadata?.annotations?.[LAUNCH_ANNOTATION];
  // A failed or killed run left it, so Pulumi did not delete it with the rest.
  if (isOurs && (isOurs === record?.launch?.id || (!resource && deployment?.spec?.replicas === 0))) return;
  if (isOurs && resource && record?.fieldManager) return;
  const asOperators = place.managedBy === "pulumi" ? 'managedBy: "operator" and ' : "";
  const adopt = `To take it over as it runs, add it as a new resource with ${asOperators}adopt: true. Or choose`;
  throw new Failure({
    summary: `There is already a ${found.kind} "${place.name}" in namespace ${place.namespace}${isOurs ? ", from another pulumi-flink resource" : ""}.`,
    next: `${resource ? adopt : "Choose"} another name, or stop that with a savepoint, delete it, and name the savepoint in restore. Nothing has been touched.`,
  });
}

export async function refuseMissingOperator(kubernetes: Kubernetes, place: Target): Promise<void> {
  if (place.managedBy !== "operator") return;
  const scope = { type: customResourceAt(place), namespace: place.namespace, labelSelector: LAUNCH_ANNOTATION };
  await kubernetes.list(scope).catch((error: unknown) => {
    throw hasStatus(error, 404) ? new Failure(NO_OPERATOR) : error;
  });
}
