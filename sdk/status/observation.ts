// All that is known about one job or cluster at one moment. Plain data, so that judging it needs no cluster.
import type { CoreV1Event, V1ContainerStatus, V1Deployment, V1ObjectMeta, V1Pod } from "@kubernetes/client-node";
import type { Checkpoints, ClusterOverview, JobException, JobOverview, SavepointProgress } from "../clients/flinkTypes";
import type { PodPort } from "../clients/tunnel";
import type { Secrets } from "./quote";

/** A FlinkDeployment or FlinkSessionJob. */
export interface OperatorResource {
  kind?: string;
  metadata?: V1ObjectMeta;
  spec?: {
    deploymentName?: string;
    job?: { state?: string; autoscalerResetNonce?: number };
    flinkConfiguration?: Record<string, unknown>;
  };
  status?: {
    error?: string;
    observedGeneration?: number;
    lifecycleState?: string;
    jobManagerDeploymentStatus?: string;
    reconciliationStatus?: { state?: string; lastReconciledSpec?: string; reconciliationTimestamp?: number };
    jobStatus?: {
      jobId?: string;
      state?: string;
      upgradeSavepointPath?: string;
      savepointInfo?: { lastSavepoint?: { location?: string } };
    };
  };
}

export interface Problem {
  /** An HTTP status, or 0 for no answer. */
  status: number;
  message: string;
}

export interface JobDetails {
  exceptions: JobException[];
  checkpoints?: Checkpoints;
  /** Whether the job has ended, and long enough ago for Flink's cache to have caught up. */
  isFinal: boolean;
}

export interface FlinkView extends JobDetails {
  /** Why a session job that the operator submitted failed at once. Its status keeps only the outer exceptions. */
  refusal?: string;
  jobManager: PodPort;
  jobs: JobOverview[];
  cluster?: ClusterOverview;
  job?: JobOverview;
  savepoint?: SavepointProgress;
}

export interface Observation {
  now: number;
  /** Set when the Kubernetes objects below may be out of date. */
  apiProblem?: Problem;
  deployments: V1Deployment[];
  pods: V1Pod[];
  /** Those of an application's other cluster, during a warm upgrade. */
  otherPods?: V1Pod[];
  events: CoreV1Event[];
  /** The ends of the logs that may explain something, by `<pod>/<container>`. */
  logs: Record<string, string>;
  resource?: OperatorResource;
  /** The FlinkDeployment of an operator's session job. */
  clusterResource?: OperatorResource;
  flink?: FlinkView;
  /** Why a JobManager that Kubernetes calls ready did not answer. */
  flinkProblem?: Problem;
  /** The texts above are as they came. None may be shown or stored but through `quote`, with this. */
  secrets?: Secrets;
}

export function hasExited({ status }: V1Pod): boolean {
  return status?.phase === "Failed" || status?.phase === "Succeeded";
}

/**
 * Such a pod can stay for days after it has been replaced. A pod has a reason of its own only when its node has evicted
 * it, refused it or shut down, or when it has outlived its deadline.
 */
export function wasEndedByNode(pod: V1Pod): boolean {
  const { reason, conditions = [] } = pod.status ?? {};
  const isDisrupted = conditions.some(({ type, status }) => type === "DisruptionTarget" && status === "True");
  return hasExited(pod) && (isDisrupted || (Boolean(reason) && reason !== "DeadlineExceeded"));
}

export function isLive(pod: V1Pod): boolean {
  return !pod.metadata?.deletionTimestamp && !wasEndedByNode(pod);
}

export function containersOf({ status }: V1Pod): V1ContainerStatus[] {
  return [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
}

export function isReady(pod: V1Pod): boolean {
  return (
    isLive(pod) && (pod.status?.conditions ?? []).some(({ type, status }) => type === "Ready" && status === "True")
  );
}

export function ofComponent<T extends { metadata?: V1ObjectMeta }>(
  objects: T[],
  component: "jobmanager" | "taskmanager",
): T[] {
  return objects.filter(({ metadata }) => metadata?.labels?.component === component);
}

/** A time in a Kubernetes object. The client's types say Date, but these objects are JSON. */
export function timeOf(time: Date | string | null | undefined): number {
  return time ? new Date(time).getTime() : 0;
}

/** The events about an object, oldest first. */
export function eventsAbout(events: CoreV1Event[], { metadata }: { metadata?: V1ObjectMeta }): CoreV1Event[] {
  return events
    .filter(({ involvedObject }) => involvedObject.uid === metadata?.uid)
    .sort((a, b) => eventTime(a) - eventTime(b));
}

export function eventTime(event: CoreV1Event): number {
  return timeOf(event.series?.lastObservedTime ?? event.lastTimestamp ?? event.eventTime);
}
