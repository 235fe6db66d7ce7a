// The Kubernetes object that runs a job or cluster.
import { named, TYPES, type Kubernetes, type ObjectName } from "../clients/kubernetes";
import type { Target } from "../spec/types";

export function customResourceAt({ kind, namespace, name }: Target): ObjectName {
  return named(kind === "sessionJob" ? TYPES.flinkSessionJob : TYPES.flinkDeployment, namespace, name);
}

/** This needs no route to Flink, so a preview can ask. For a session job without the operator, it asks after the cluster. */
export async function isGone({ kubernetes }: { kubernetes: Kubernetes }, place: Target): Promise<boolean> {
  const deployment = named(TYPES.deployment, place.namespace, place.cluster);
  return (await kubernetes.get(place.managedBy === "operator" ? customResourceAt(place) : deployment)) === undefined;
}
