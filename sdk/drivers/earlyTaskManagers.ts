// Starts a native launch's TaskManagers while its JobManager starts. Flink starts those that are missing, and explains
// why it cannot, so a request that fails here only costs time.
import type { V1ConfigMap, V1Deployment, V1PodTemplateSpec } from "@kubernetes/client-node";
import { ApiError } from "../clients/errors";
import { named, TYPES, type KubernetesApi } from "../clients/kubernetes";
import type { Launch } from "../record/launch";
import { configMapNameOf } from "../render/configMap";
import { renderEarlyTaskManagers } from "../render/earlyTaskManagers";
import { RECOVERY_TIMEOUT } from "../spec/earlyTaskManagers";
import { launchIdIn } from "./removeClusters";

function unlessRefused(error: unknown): undefined {
  if (error instanceof ApiError) return undefined;
  throw error;
}

/** Flink looks for TaskManagers once, just after it has opened its port, and sends away those that come later. */
function startingJobManagerOf(deployment: V1Deployment, { id }: Launch): V1PodTemplateSpec | undefined {
  const isStarting = launchIdIn(deployment) === id && deployment.spec?.replicas && !deployment.status?.readyReplicas;
  return isStarting ? deployment.spec?.template : undefined;
}

/** `held` is the JobManager of a warm upgrade, which its Deployment does not run. Returns why Kubernetes has refused pods. */
export async function startTaskManagers(
  patient: KubernetesApi,
  launch: Launch,
  held?: V1PodTemplateSpec,
): Promise<string[]> {
  if (!launch.configuration?.[RECOVERY_TIMEOUT] || launch.isSuspended) return [];
  const kubernetes = patient.impatient();
  const { target, clusterId = target.cluster } = launch;
  const [owner, configMap] = await Promise.all([
    kubernetes.get<V1Deployment>(named(TYPES.deployment, target.namespace, clusterId)).catch(unlessRefused),
    kubernetes
      .get<V1ConfigMap>(named(TYPES.configMap, target.namespace, configMapNameOf(clusterId)))
      .catch(unlessRefused),
  ]);
  const jobManager = held ?? (owner && startingJobManagerOf(owner, launch));
  if (!owner || !configMap || !jobManager) return [];
  const pods = renderEarlyTaskManagers({ owner, configMap, jobManager });
  const refusals: string[] = [];
  const noteRefusal = (error: Error): unknown => unlessRefused(error) ?? refusals.push(error.message);
  await Promise.all(pods.map((pod) => kubernetes.create(pod).catch(noteRefusal)));
  return refusals;
}
