// Removes the pods and the HA data of an application or session cluster that Pulumi manages. During a warm upgrade an
// application has two clusters, and a killed run may have left one that no record knows.
import type { KubernetesObject, V1ConfigMap, V1Deployment, V1ObjectMeta, V1Pod } from "@kubernetes/client-node";
import { named, TYPES, type KubernetesApi, type ObjectName } from "../clients/kubernetes";
import { configMapNameOf } from "../render/configMap";
import { HANDOVER_ANNOTATION } from "../render/hold";
import { CLUSTER_ID_LABEL, LAUNCH_ANNOTATION } from "../render/objects";
import { ROLES, type Target } from "../spec/types";
import type { Clients } from "../status/clients";
import { hasExited, isLive, isReady, ofComponent } from "../status/observation";
import { clusterIdIn, clusterIdOf } from "../status/podsOfCluster";
import type { RefuseIfChanged } from "./driver";
import { clearHighAvailability } from "./highAvailability";
import { replicaSetAt, untilRemoved } from "./objects";

export const launchIdIn = (deployment?: V1Deployment): string | undefined =>
  deployment?.spec?.template.metadata?.annotations?.[LAUNCH_ANNOTATION];

export const isControlled = ({ metadata }: KubernetesObject): boolean =>
  metadata?.ownerReferences?.some(({ controller }) => controller) ?? false;

function isScaledToZero({ spec, status, metadata }: V1Deployment): boolean {
  return spec?.replicas === 0 && !status?.replicas && status?.observedGeneration === metadata?.generation;
}

/** Such a pod belongs to no ReplicaSet, and a new JobManager would adopt it. */
function isNativeTaskManager(pod: V1Pod): boolean {
  return isLive(pod) && !pod.metadata?.ownerReferences?.some(({ kind }) => kind === "ReplicaSet");
}

/**
 * An image's entry point ignores SIGTERM until it has started Java. Pods that are removed during that time come up all the
 * same, and run the job for the rest of their grace period. Zero would not wait for the containers to end.
 */
const GRACE_WHILE_STARTING = { gracePeriodSeconds: 1 };

function hasLongerGrace({ metadata }: V1Pod): boolean {
  return (metadata?.deletionGracePeriodSeconds ?? 0) > GRACE_WHILE_STARTING.gracePeriodSeconds;
}

/** A JobManager that holds its job does not end on SIGTERM either. */
function isUp(jobManager: V1Pod): boolean {
  const { labels, annotations } = jobManager.metadata ?? {};
  return isReady(jobManager) && (!labels?.[CLUSTER_ID_LABEL] || Boolean(annotations?.[HANDOVER_ANNOTATION]));
}

/** A handover that was killed may have left it paused, and it would then start no launch. */
export async function scaleToZero(kubernetes: KubernetesApi, { metadata, spec }: V1Deployment): Promise<void> {
  if (spec?.replicas === 0 && !spec.paused) return;
  await kubernetes.patch(named(TYPES.deployment, metadata?.namespace ?? "", metadata?.name ?? ""), {
    spec: { replicas: 0, ...(spec?.paused && { paused: false }) },
  });
}

function removePods(clients: Clients, target: Target, isMeant: (clusterId?: string) => boolean): Promise<void> {
  const { kubernetes } = clients;
  // A watch may lag behind many observations, and each would repeat the request.
  const asked = new Set<string>();
  const isNew = ({ uid, resourceVersion }: V1ObjectMeta = {}): boolean => {
    const version = `${uid} ${resourceVersion}`;
    const wasAsked = asked.has(version);
    asked.add(version);
    return !wasAsked;
  };
  const podAt = ({ name = "" }: V1ObjectMeta = {}): ObjectName => named(TYPES.pod, target.namespace, name);
  let wereUp: Set<string | undefined> | undefined;
  return untilRemoved(clients, target, false, async (seen) => {
    const pods = [...seen.pods, ...(seen.otherPods ?? [])].filter((pod) => isMeant(clusterIdOf(pod)));
    const up = (wereUp ??= new Set(ofComponent(pods, "jobmanager").filter(isUp).map(clusterIdOf)));
    const own = seen.deployments.filter((deployment) => launchIdIn(deployment) && isMeant(clusterIdIn(deployment)));
    for (const deployment of own) if (isNew(deployment.metadata)) await scaleToZero(kubernetes, deployment);
    for (const { metadata } of ofComponent(pods, "taskmanager").filter(isNativeTaskManager)) {
      if (isNew(metadata)) await kubernetes.delete(podAt(metadata));
    }
    for (const { metadata } of pods.filter((pod) => !up.has(clusterIdOf(pod)) && hasLongerGrace(pod))) {
      if (isNew(metadata)) await kubernetes.delete(podAt(metadata), GRACE_WHILE_STARTING);
    }
    return [...own.filter((deployment) => !isScaledToZero(deployment)), ...pods.filter((pod) => !hasExited(pod))];
  });
}

/** The ids of the clusters that warm upgrades have started, and that have not been removed. */
export async function warmClustersOf(
  kubernetes: KubernetesApi,
  { kind, namespace, cluster }: Target,
): Promise<string[]> {
  if (kind !== "application") return [];
  const labelSelector = `${CLUSTER_ID_LABEL},app=${cluster}`;
  const { items } = await kubernetes.list<V1ConfigMap>({ type: TYPES.configMap, namespace, labelSelector });
  return items.flatMap((configMap) => clusterIdOf(configMap) ?? []);
}

/** One that a Deployment has adopted is left to that, which would only make it again. */
async function deleteReplicaSets(kubernetes: KubernetesApi, namespace: string, clusterId: string): Promise<void> {
  for (const role of ROLES) {
    const name = replicaSetAt(namespace, clusterId, role);
    const replicaSet = await kubernetes.get(name);
    if (replicaSet && !isControlled(replicaSet)) await kubernetes.delete(name);
  }
}

export interface ClusterRemoval {
  /** A cluster id. Without this, all are meant. */
  only?: string;
  except?: string;
  /** One whose HA data may be all that is left of it. */
  alsoOf?: string;
  keepsHaData?: boolean;
  /** The job whose checkpoints stay in the HA data. */
  keepJob?: string;
  refuseIfChanged: RefuseIfChanged;
}

export async function removeClusters(clients: Clients, target: Target, removal: ClusterRemoval): Promise<void> {
  const { kubernetes } = clients;
  const { only, except, alsoOf = target.cluster, keepsHaData, keepJob, refuseIfChanged } = removal;
  const isMeant = (id = target.cluster): boolean => (only ? id === only : id !== except);
  const warm = (await warmClustersOf(kubernetes, target)).filter(isMeant);
  if (warm.length > 0) await refuseIfChanged();
  for (const id of warm) await deleteReplicaSets(kubernetes, target.namespace, id);
  await removePods(clients, target, isMeant);

  const ids = keepsHaData ? [] : [...new Set([target.cluster, alsoOf, ...warm])].filter(isMeant);
  await Promise.all(ids.map((cluster) => clearHighAvailability(kubernetes, { ...target, cluster }, keepJob)));
  // Kubernetes deletes the cluster's other objects with it.
  for (const id of warm) await kubernetes.delete(named(TYPES.configMap, target.namespace, configMapNameOf(id)));
}
