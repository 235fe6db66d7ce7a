import type { V1Pod } from "@kubernetes/client-node";
import { hasStatus } from "../clients/errors";
import { named, TYPES } from "../clients/kubernetes";
import { MAIN_CONTAINER } from "../spec/podTemplates";
import type { Clients } from "./clients";
import { judgeApiProblem } from "./judge";
import { judgeCheckPod } from "./judgePods";
import { waitUntil, type Wait, type WaitResult } from "./wait";

type PodWait = Pick<Wait, "timeoutMs" | "onProgress"> & { readsLog?: boolean };

/** Waits for a short-lived pod that has been created, and removes it. */
async function awaitPod(
  clients: Clients,
  { metadata }: V1Pod,
  { readsLog, ...wait }: PodWait,
): Promise<WaitResult & { log?: string }> {
  const { namespace = "", name = "" } = metadata ?? {};
  try {
    const result = await waitUntil(clients, {
      ...wait,
      stableForMs: 0,
      question: false,
      target: { kind: "application", managedBy: "pulumi", namespace, name, cluster: name },
      judge: (seen) => (seen.apiProblem ? judgeApiProblem(seen.apiProblem) : judgeCheckPod(seen)),
    });
    if (!readsLog || result.outcome.status === "failed") return result;
    return { ...result, log: await clients.kubernetes.wholeLog(namespace, name, MAIN_CONTAINER) };
  } finally {
    await clients.kubernetes
      .impatient()
      .delete(named(TYPES.pod, namespace, name), { gracePeriodSeconds: 0 })
      .catch(() => undefined);
  }
}

/** `refusal` is why Kubernetes would not create the pod. `message` is its main container's termination message. */
export type PodRun = { refusal: string } | (WaitResult & { message?: string; log?: string });

/** Creates a short-lived pod, waits for it, and removes it. */
export async function runPod(clients: Clients, pod: V1Pod, wait: PodWait): Promise<PodRun> {
  try {
    await clients.kubernetes.create(pod);
  } catch (error) {
    if (hasStatus(error, 400, 403, 422)) return { refusal: error.message };
    if (!hasStatus(error, 409)) throw error;
  }
  const result = await awaitPod(clients, pod, wait);
  const main = result.observation.pods[0]?.status?.containerStatuses?.find(({ name }) => name === MAIN_CONTAINER);
  return { ...result, message: main?.state?.terminated?.message };
}
