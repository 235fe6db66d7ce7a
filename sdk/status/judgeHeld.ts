// Whether the cluster of a warm upgrade is ready to be handed the job, and whether a fault is only for want of room. Pure.
import { hasEnded } from "../clients/flinkTypes";
import { failing, GRACE_MS, waiting, type Condition, type Fault, type Goal } from "./condition";
import { judgeApiProblem } from "./judge";
import { judgeJob, taskManagerFault } from "./judgeJob";
import { judgePods, progressOf } from "./judgePods";
import { isLive, ofComponent, type Observation } from "./observation";

const ATTACHED_ELSEWHERE = "attached-elsewhere";

/** The old cluster keeps such a volume for as long as it runs. */
function withAttachFault(condition: Condition | undefined): Condition | undefined {
  const text = condition?.status === "waiting" ? condition.reason : "";
  const isOfAttach = condition?.status === "failing" && condition.fault.details?.[0]?.includes("Multi-Attach");
  if (isOfAttach) return failing({ ...condition.fault, code: ATTACHED_ELSEWHERE });
  if (!text.includes("Multi-Attach")) return condition;
  return failing({ code: ATTACHED_ELSEWHERE, summary: text, next: "", graceMs: GRACE_MS.brief });
}

/** It is "ready" once Flink lists the job and these many TaskManagers. Only a thread dump tells whether it is held yet. */
export function judgeHeld(observation: Observation, goal: Goal, taskManagers: number): Condition {
  const { apiProblem, flink, pods } = observation;
  if (apiProblem) return judgeApiProblem(apiProblem);
  if (flink?.job && hasEnded(flink.job)) return judgeJob(flink, observation, goal);
  const registered = flink?.cluster?.taskmanagers ?? 0;
  if (flink?.job && registered >= taskManagers) return { status: "ready", phase: "starting" };

  const fault = taskManagerFault(observation);
  const ofPods = withAttachFault(judgePods(observation)) ?? (fault && failing(fault));
  if (ofPods) return ofPods;
  if (!flink) return waiting(progressOf(ofComponent(pods, "jobmanager").find(isLive), "the JobManager", observation));
  return waiting(
    flink.job
      ? `${registered} of ${taskManagers} TaskManagers have registered`
      : "waiting for main() to submit the job",
  );
}

/** Such a version may well run once the old cluster is gone. */
export function isForWantOfRoom({ code, details = [] }: Pick<Fault, "code" | "details">): boolean {
  return (
    code === "unschedulable" || code === ATTACHED_ELSEWHERE || details.some((line) => line.includes("exceeded quota"))
  );
}
