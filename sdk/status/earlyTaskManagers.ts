// Flink asks for other TaskManagers when those that the library has started are slow. What then goes wrong with those,
// or with one that has waited in vain for a slow JobManager, is no fault of the version.
import type { V1Pod } from "@kubernetes/client-node";
import { unplacedTasksOf } from "../clients/flinkTypes";
import { EARLY_TASK_MANAGER } from "../spec/earlyTaskManagers";
import { MAIN_CONTAINER } from "../spec/podTemplates";
import { hasExited, isLive, ofComponent, type Observation } from "./observation";

const isEarly = ({ metadata }: V1Pod): boolean => metadata?.name?.includes(EARLY_TASK_MANAGER) ?? false;
const hasNode = (pod: V1Pod): boolean => Boolean(pod.spec?.nodeName);

/** Whether the job has its slots, or may get them from a TaskManager that is still starting, without any that Flink asks for. */
export function mayDoWithEarlyTaskManagers({ pods, flink }: Observation): boolean {
  const scheduled = ofComponent(pods, "taskmanager").filter((pod) => isLive(pod) && hasNode(pod) && !hasExited(pod));
  if (!scheduled.some(isEarly)) return false;
  const hasSlots = flink?.job?.state === "RUNNING" && unplacedTasksOf(flink.job) === 0;
  return hasSlots || (flink?.cluster?.taskmanagers ?? 0) < scheduled.length;
}

export function withoutSpareTaskManagers(observation: Observation): Observation {
  const { pods, logs } = observation;
  const needsNoMore = mayDoWithEarlyTaskManagers(observation);
  // Flink replaces such a pod as soon as it has started.
  const hasGivenUp = ({ metadata }: V1Pod): boolean =>
    logs[`${metadata?.name}/${MAIN_CONTAINER}`]?.includes("maximum registration duration") ?? false;
  const spare = ofComponent(pods, "taskmanager").filter((pod) =>
    isEarly(pod) ? hasGivenUp(pod) : needsNoMore && !hasNode(pod),
  );
  return { ...observation, pods: pods.filter((pod) => !spare.includes(pod)) };
}
