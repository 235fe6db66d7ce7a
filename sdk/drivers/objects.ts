// The Kubernetes objects that run a job or cluster, and how they are removed.
import { named, TYPES, type KubernetesApi, type ObjectName } from "../clients/kubernetes";
import { traitsOf } from "../machine/traits";
import { replicaSetNameOf } from "../render/heldCluster";
import type { Role, Target } from "../spec/types";
import { formatDuration } from "../spec/units";
import type { Clients } from "../status/clients";
import { Failure } from "../status/failure";
import type { Question } from "../status/flinkProbe";
import type { Observation } from "../status/observation";
import { observeReliably } from "../status/wait";

const REMOVAL_TIMEOUT_MS = 300_000;

export function customResourceAt({ kind, namespace, name }: Target): ObjectName {
  return named(kind === "sessionJob" ? TYPES.flinkSessionJob : TYPES.flinkDeployment, namespace, name);
}

/** The JobManager's. For a session job it is that of its cluster. */
export function deploymentAt({ namespace, cluster }: Target): ObjectName {
  return named(TYPES.deployment, namespace, cluster);
}

/** Of the cluster that a warm upgrade has started. */
export function replicaSetAt(namespace: string, clusterId: string, role: Role): ObjectName {
  return named(TYPES.replicaSet, namespace, replicaSetNameOf(clusterId, role));
}

export function patchMetadata(kubernetes: KubernetesApi, name: ObjectName, metadata: object): Promise<void> {
  return kubernetes.patch(name, { metadata: { ...name.metadata, ...metadata } });
}

/** The object without which the target cannot run. Reading it needs no route to Flink, so a preview can ask. */
export function objectThatRuns(target: Target): ObjectName {
  return traitsOf({ target }).hasCustomResource ? customResourceAt(target) : deploymentAt(target);
}

/** `remove` returns what is left. It is called with each observation, until that is nothing. */
export async function untilRemoved(
  clients: Clients,
  target: Target,
  question: Question | false,
  remove: (observation: Observation) => Promise<{ metadata?: { name?: string } }[]>,
): Promise<void> {
  const startedAt = clients.now();
  for (;;) {
    const left = await remove(await observeReliably(clients, target, question));
    if (left.length === 0) return;
    if (clients.now() - startedAt < REMOVAL_TIMEOUT_MS) continue;
    throw new Failure({
      summary: `After ${formatDuration(REMOVAL_TIMEOUT_MS)} these old objects are still there, and a second copy of the job must not start beside them:`,
      details: left.map(({ metadata }) => metadata?.name ?? ""),
      next: "Find out what keeps them from being deleted, such as a lost node or a finalizer, and run this again.",
    });
  }
}
