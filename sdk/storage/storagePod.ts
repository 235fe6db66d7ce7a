// Only a pod has the volumes, plugins and credentials that reach a job's storage, so a pod does the work there.
import type { V1Deployment, V1Pod, V1PodTemplateSpec } from "@kubernetes/client-node";
import { named, TYPES, type KubernetesApi } from "../clients/kubernetes";
import { renderStoragePod, STORAGE_POD_SECONDS, type StorageProgram } from "../render/searchPod";
import { withoutWarmEdits } from "../render/warmLaunch";
import { MAIN_CONTAINER } from "../spec/podTemplates";
import type { Target } from "../spec/types";
import { knownCause } from "../status/causes";
import type { Clients } from "../status/clients";
import { causeInLog } from "../status/javaErrors";
import { runPod } from "../status/podRun";
import type { Secrets } from "../status/quote";

const LONGEST_RUN_MS = 180_000;

/** Many claims can be attached to one node only. */
export async function nodeWithClaims(
  kubernetes: KubernetesApi,
  namespace: string,
  template: V1PodTemplateSpec,
): Promise<string | undefined> {
  const claimsOf = ({ spec }: V1PodTemplateSpec): string[] =>
    (spec?.volumes ?? []).flatMap((volume) => volume.persistentVolumeClaim?.claimName ?? []);
  const claims = claimsOf(template);
  if (claims.length === 0) return undefined;
  const { items } = await kubernetes.list<V1Pod>({ type: TYPES.pod, namespace });
  const mounts = (pod: V1Pod): boolean =>
    pod.status?.phase === "Running" && claimsOf(pod).some((name) => claims.includes(name));
  return items.find(mounts)?.spec?.nodeName;
}

/** Absent if the cluster has no Deployment. */
export async function jobManagerTemplateOf(
  kubernetes: KubernetesApi,
  { namespace, cluster }: Pick<Target, "namespace" | "cluster">,
): Promise<V1PodTemplateSpec | undefined> {
  const template = (await kubernetes.get<V1Deployment>(named(TYPES.deployment, namespace, cluster)))?.spec?.template;
  return template && withoutWarmEdits(cluster, template);
}

/** `message` is the pod's termination message. */
export async function runInStoragePod(
  clients: Clients,
  identity: { namespace: string; name: string },
  template: V1PodTemplateSpec,
  program: StorageProgram,
  { readsLog = false } = {},
): Promise<{ message: string; log?: string; secrets?: Secrets } | { failure: string[] }> {
  const node = await nodeWithClaims(clients.kubernetes, identity.namespace, template);
  const pod = renderStoragePod({ ...identity, node }, template, program);
  const limits = { timeoutMs: STORAGE_POD_SECONDS * 1000, longestRunMs: LONGEST_RUN_MS };
  const wait = { ...limits, purpose: "working in the job's storage", isQuiet: true, readsLog };
  const ran = await runPod(clients, pod, wait);
  if ("refusal" in ran) return { failure: [ran.refusal] };
  const { outcome, observation, message } = ran;
  if (outcome.status !== "failed") return { message: message ?? "", log: ran.log, secrets: observation.secrets };
  if (!message) return { failure: [outcome.fault.summary, ...(outcome.fault.details ?? [])] };
  if (message.includes("org.codehaus.janino.SimpleCompiler") && message.includes("main class"))
    return { failure: ["The image has no flink-table-runtime jar in lib/, which the search needs."] };
  const log = observation.logs[`${identity.name}/${MAIN_CONTAINER}`] || message;
  return { failure: [knownCause(log)?.summary ?? [], causeInLog(log, observation.secrets)].flat() };
}
