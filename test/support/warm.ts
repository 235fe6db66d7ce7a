// What must hold after any `up` of an application with the warm strategy.
import { runsOf } from "./journal";
import type { Kube } from "./kube";
import type { Sandbox } from "./sandbox";
import { eventually } from "./shell";

export const WARM = { upgrade: { strategy: "warm" } };

/** Returns the gap between the last two runs. */
export function expectContinued(box: Sandbox): number {
  const [earlier, later] = runsOf(box).slice(-2);
  expect(later.first).toBe(earlier.last + 1);
  expect(later.from).toBeGreaterThan(earlier.to);
  if (process.env.LAB_VERBOSE) process.stderr.write(`The gap was ${later.from - earlier.to} ms.\n`);
  return later.from - earlier.to;
}

/** Of the newest warm upgrade, once its JobManager has a pod. */
export function heldClusterId(kube: Kube): Promise<string | undefined> {
  return eventually("a second cluster", async () => {
    const pods = await kube.pods("pulumi-flink/cluster-id,component!=taskmanager");
    return pods.at(-1)?.metadata?.labels?.["pulumi-flink/cluster-id"];
  });
}

/** The ids that anything in the namespace is named or labelled after. */
async function clusterIds({ kube }: Sandbox): Promise<string[]> {
  const objects = await kube.list("pods,deployments,replicasets,services,configmaps,secrets,roles,rolebindings");
  // A Deployment keeps its earlier ReplicaSets, without pods.
  const isHistory = (one) => one.kind === "ReplicaSet" && one.spec.replicas === 0;
  const ids = objects
    .filter((one) => !isHistory(one))
    .flatMap(({ kind, metadata: { name = "", labels = {} } = {} }) => {
      const isOfCluster = kind === "Pod" || name.endsWith("-config-map");
      return (
        labels["pulumi-flink/cluster-id"] ?? (isOfCluster && /^counter(-\w{6})?$/.test(labels.app) ? labels.app : [])
      );
    });
  return [...new Set(ids)];
}

/** Returns its id. Kubernetes deletes the other's objects within moments. */
export async function expectOneCluster(box: Sandbox): Promise<string> {
  await eventually("one cluster", async () => (await clusterIds(box)).length === 1, 20).catch(() => "shown below");
  const ids = await clusterIds(box);
  expect(ids).toEqual([expect.any(String)]);
  return ids[0];
}
