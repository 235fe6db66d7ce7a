// The ConfigMaps in which Flink's Kubernetes HA keeps its leader, job graphs and checkpoint pointers.
import type { V1ConfigMap, V1Pod } from "@kubernetes/client-node";
import { named, TYPES, type KubernetesApi } from "../clients/kubernetes";
import { POD_TYPES } from "../render/objects";
import type { Target } from "../spec/types";

const nameOf = ({ cluster }: Target, part: string): string => `${cluster}-${part}-config-map`;

export async function newestHaCheckpoint(
  kubernetes: KubernetesApi,
  target: Target,
  jobId: string,
): Promise<number | undefined> {
  const configMap = await kubernetes.get<V1ConfigMap>(named(TYPES.configMap, target.namespace, nameOf(target, jobId)));
  const ids = Object.keys(configMap?.data ?? {}).flatMap((key) => /^checkpointID-(\d+)$/.exec(key)?.[1] ?? []);
  return ids.length > 0 ? Math.max(...ids.map(Number)) : undefined;
}

/** Flink 1 stores a job's graph under the first, and Flink 2 under the second. */
const GRAPH_KEYS = ["jobGraph", "executionPlan"];
const GRAPH_KEY = new RegExp(`^(?:${GRAPH_KEYS.join("|")})-(.*)`);

/** Absent if the cluster has no HA data in Kubernetes, as with ZooKeeper. */
export async function storedGraphsOf(kubernetes: KubernetesApi, target: Target): Promise<string[] | undefined> {
  const name = named(TYPES.configMap, target.namespace, nameOf(target, "cluster"));
  const configMap = await kubernetes.get<V1ConfigMap>(name);
  return configMap && Object.keys(configMap.data ?? {}).flatMap((key) => GRAPH_KEY.exec(key)?.[1] ?? []);
}

/** The ids of the jobs that the cluster's next JobManager would start. */
export async function jobsInHaData(kubernetes: KubernetesApi, target: Target): Promise<string[]> {
  return (await storedGraphsOf(kubernetes, target)) ?? [];
}

/** Keeps the cluster's next JobManager from starting this job. */
export async function removeJobFromHaData(kubernetes: KubernetesApi, target: Target, jobId: string): Promise<void> {
  const data = Object.fromEntries(GRAPH_KEYS.map((key) => [`${key}-${jobId}`, null]));
  await kubernetes.patch(named(TYPES.configMap, target.namespace, nameOf(target, "cluster")), { data });
}

/** Flink deletes this when a job ends, but not for one that it never recovered. */
export async function removeCheckpointPointers(
  kubernetes: KubernetesApi,
  target: Target,
  jobId: string,
): Promise<void> {
  if ((await newestHaCheckpoint(kubernetes, target, jobId)) === undefined) return;
  await kubernetes.delete(named(TYPES.configMap, target.namespace, nameOf(target, jobId)));
}

/** Absent without Kubernetes HA, or while there is no leader. */
export async function leaderAmong(
  kubernetes: KubernetesApi,
  target: Target,
  pods: V1Pod[],
): Promise<V1Pod | undefined> {
  if (pods.length < 2) return undefined;
  const configMap = await kubernetes.get<V1ConfigMap>(
    named(TYPES.configMap, target.namespace, nameOf(target, "cluster")),
  );
  const address = configMap?.data?.["org.apache.flink.k8s.leader.dispatcher"] ?? "";
  const host = /@\[?(.*?)]?:\d+\//.exec(address)?.[1];
  return pods.find(({ status }) => host !== undefined && status?.podIP === host);
}

/** Without the cluster's own ConfigMap, the next JobManager finds no stored graph and no leader to wait out. */
export async function clearHighAvailability(
  kubernetes: KubernetesApi,
  target: Target,
  keepJob?: string,
): Promise<void> {
  // Flink gives them the native label in standalone mode too.
  const labelSelector = `app=${target.cluster},type=${POD_TYPES.native}`;
  const { items } = await kubernetes.list<V1ConfigMap>({
    type: TYPES.configMap,
    namespace: target.namespace,
    labelSelector,
  });
  const names = items.map(({ metadata }) => metadata?.name ?? "");
  const cleared = names.filter((name) => name.endsWith("-config-map") && name !== (keepJob && nameOf(target, keepJob)));
  await Promise.all(cleared.map((name) => kubernetes.delete(named(TYPES.configMap, target.namespace, name))));
}
