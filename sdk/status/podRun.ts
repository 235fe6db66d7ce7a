import type { V1ContainerState, V1Pod } from "@kubernetes/client-node";
import { hasStatus } from "../clients/errors";
import { named, TYPES } from "../clients/kubernetes";
import { MAIN_CONTAINER } from "../spec/podTemplates";
import { formatDuration } from "../spec/units";
import type { Clients } from "./clients";
import { failing, type Condition } from "./condition";
import { TIMEOUT } from "./gracePeriod";
import { judgeApiProblem } from "./judge";
import { isPulling, judgeCheckPod, judgePods } from "./judgePods";
import type { Observation } from "./observation";
import { waitUntil, type Wait, type WaitResult } from "./wait";

interface PodWait extends Pick<Wait, "timeoutMs"> {
  /** What the pod is for, which each progress message begins with. */
  purpose: string;
  /** Whether to report only what holds the pod up, and not each step of a healthy start. */
  isQuiet?: boolean;
  /** How long it may run once it has started. `timeoutMs` also counts the wait for a node and an image. */
  longestRunMs?: number;
  readsLog?: boolean;
}

const mainStateOf = ({ pods }: Observation): V1ContainerState | undefined =>
  pods[0]?.status?.containerStatuses?.find(({ name }) => name === MAIN_CONTAINER)?.state;

function isHeldUp(seen: Observation): boolean {
  return Boolean(seen.apiProblem ?? judgePods(seen)) || seen.pods.some((pod) => isPulling(pod, seen));
}

const overdue = (limitMs: number): Condition =>
  failing({
    code: TIMEOUT,
    summary: `The pod has not finished in ${formatDuration(limitMs)}.`,
    next: "Run pulumi up again.",
    graceMs: 0,
  });

/** Waits for a short-lived pod that has been created, and removes it. */
async function awaitPod(
  clients: Clients,
  { metadata }: V1Pod,
  { timeoutMs, longestRunMs = Infinity, purpose, isQuiet, readsLog }: PodWait,
): Promise<WaitResult & { log?: string }> {
  const { namespace = "", name = "" } = metadata ?? {};
  let isWorthSaying = false;
  let runningSince: number | undefined;
  let reported = purpose;
  try {
    const result = await waitUntil(clients, {
      timeoutMs,
      stableForMs: 0,
      question: false,
      target: { kind: "application", managedBy: "pulumi", namespace, name, cluster: name },
      judge: (seen) => {
        isWorthSaying = !isQuiet || isHeldUp(seen);
        runningSince = mainStateOf(seen)?.running ? (runningSince ?? seen.now) : undefined;
        if (seen.now - (runningSince ?? seen.now) > longestRunMs) return overdue(longestRunMs);
        return seen.apiProblem ? judgeApiProblem(seen.apiProblem) : judgeCheckPod(seen);
      },
      onProgress: (progress) => {
        const message = isWorthSaying ? `${purpose}: ${progress}` : purpose;
        // Two pods that are waited for at once would otherwise take turns in the output.
        if (message !== reported) clients.report.progress(message);
        reported = message;
      },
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
  return { ...result, message: mainStateOf(result.observation)?.terminated?.message };
}
