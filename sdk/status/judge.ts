// The one judgement of a job or cluster, for every component and both managers: ready, waiting and why, or failing and why.
import type { V1Pod } from "@kubernetes/client-node";
import { LAUNCH_ANNOTATION } from "../render/objects";
import { withoutSpareTaskManagers } from "./earlyTaskManagers";
import { judgeJob } from "./judgeJob";
import { judgeByStatus, judgeOperator, noCluster, notApplied } from "./judgeOperator";
import { judgePods, progressOf } from "./judgePods";
import { hasExited, isLive, ofComponent, timeOf, type FlinkView, type Observation, type Problem } from "./observation";
import { quote } from "./quote";
import { failing, GRACE_MS, waiting, type Goal, type Condition } from "./condition";

export const NO_OPERATOR = {
  summary:
    "The Flink Kubernetes Operator is not installed: this cluster does not have its custom resource definitions.",
  next: 'Install it (in the same stack, add it to dependsOn), or use managedBy: "pulumi", which needs nothing installed.',
};

export function judgeApiProblem({ status, message }: Problem): Condition {
  if (status === 404) return failing({ code: "no-operator", ...NO_OPERATOR, graceMs: 0 }, "missing");
  const fault =
    status === 403
      ? {
          summary: "This user lacks a right that it needs.",
          next: "Grant the verb that the message names.",
          graceMs: 0,
        }
      : {
          summary: "The Kubernetes API cannot be reached.",
          next: "Check the connection and the credentials.",
          graceMs: GRACE_MS.recovery * 2,
        };
  return failing({ code: "api", details: [message], ...fault }, "unreachable");
}

/** Absent once the cluster's Deployments are those of this launch. */
function judgeDeployments({ deployments, pods }: Observation, goal: Goal): Condition | undefined {
  const isSuspended = goal.until === "suspended";
  const isDeployed = ofComponent(deployments, "jobmanager").length > 0;
  if (goal.target.kind === "sessionJob") {
    if (isSuspended) return { status: "ready", phase: "suspended" };
    return isDeployed ? undefined : noCluster(goal);
  }
  if (!isDeployed) {
    const next = "Run pulumi up --refresh, which creates it again.";
    const atFirst = "looking for the JobManager's Deployment";
    return failing(
      { code: "missing", summary: "The JobManager's Deployment is gone.", next, graceMs: GRACE_MS.brief, atFirst },
      "missing",
    );
  }
  const launches = deployments.map(({ spec }) => spec?.template.metadata?.annotations?.[LAUNCH_ANNOTATION]);
  if (goal.launchId && launches.some((id) => id !== goal.launchId)) return notApplied("Deployment");
  if (isSuspended)
    return pods.every(hasExited) ? { status: "ready", phase: "suspended" } : waiting("waiting for the pods to go");
  if (deployments.every(({ spec }) => spec?.replicas !== 0)) return undefined;
  const next = 'Run pulumi up --refresh to bring it back. To stop a job, set job.state: "suspended".';
  return failing(
    { code: "missing", summary: "A Deployment has been scaled to zero.", next, graceMs: GRACE_MS.brief },
    "missing",
  );
}

/** A cluster is whole when the TaskManagers that Kubernetes runs for it have registered. */
function judgeCluster({ cluster, jobManager }: FlinkView, { deployments }: Observation): Condition {
  const wanted = ofComponent(deployments, "taskmanager")[0]?.spec?.replicas ?? 0;
  const registered = cluster?.taskmanagers ?? 0;
  if (registered < wanted) return waiting(`${registered} of ${wanted} TaskManagers have registered`);
  return { status: "ready", phase: "running", streak: jobManager.pod };
}

function judgeAnswer(flink: FlinkView, observation: Observation, goal: Goal): Condition {
  if (goal.target.kind === "sessionCluster") return judgeCluster(flink, observation);
  const condition = judgeJob(flink, observation, goal);
  // A reactive job runs on whatever it has, which is not yet what was asked for.
  const needsWholeCluster =
    goal.target.kind === "application" && condition.status === "ready" && condition.phase === "running";
  const cluster = needsWholeCluster ? judgeCluster(flink, observation) : condition;
  return cluster.status === "ready" ? condition : cluster;
}

function judgeSilence(observation: Observation, goal: Goal): Condition {
  const { flinkProblem, pods } = observation;
  const byStatus = judgeByStatus(observation, goal);
  const isForbidden = flinkProblem?.status === 403;
  const [jobManager] = ofComponent(pods, "jobmanager").filter(isLive);
  // The status is up to a pass old, so it is not believed against a JobManager that is visibly down.
  const isContradicted = byStatus?.phase === "running" && jobManager !== undefined && !flinkProblem;
  if (byStatus && !isContradicted) return byStatus;
  if (!flinkProblem)
    return waiting(progressOf(jobManager, "the JobManager", observation), goal.hasRun ? "unreachable" : "starting");
  if (isForbidden && observation.resource && goal.until !== "checkpoint")
    return waiting("waiting for the operator to report the job");
  if (flinkProblem.message.includes("leader election")) {
    const next = "Check the JobManager's log, and that its account may write ConfigMaps.";
    const fault = {
      code: "rest",
      summary: "The JobManager is not the leader yet.",
      next,
      atFirst: "electing the leading JobManager",
    };
    return failing({ ...fault, graceMs: GRACE_MS.recovery * 2 }, goal.hasRun ? "unreachable" : "starting");
  }
  const fault = isForbidden
    ? {
        summary: "This user may not see whether the job runs.",
        next: "Grant that right, and run pulumi up again.",
        graceMs: 0,
      }
    : {
        summary: "The JobManager does not answer.",
        next: "Check its log, and that no network policy blocks connections from the Kubernetes API server.",
        graceMs: GRACE_MS.recovery * 2,
        atFirst: "waiting for the JobManager to answer",
      };
  return failing({ code: "rest", details: quote(flinkProblem.message, observation.secrets), ...fault }, "unreachable");
}

function graceOf(condition: Condition): number {
  return condition.status === "failing" ? condition.fault.graceMs : Infinity;
}

/** After a change of mode, Pulumi deletes the former mode's TaskManager Deployment only when the wait has passed. */
function withoutFormerMode(observation: Observation): Observation {
  const [jobManager] = ofComponent(observation.deployments, "jobmanager");
  const type = jobManager?.metadata?.labels?.type;
  const deployments = observation.deployments.filter(({ metadata }) => !type || metadata?.labels?.type === type);
  return { ...observation, deployments };
}

/** A TaskManager of a session cluster that crashed before the job's wait began is none of its doing. */
function withoutEarlierCrashes(observation: Observation, { target, since }: Goal): Observation {
  if (target.kind !== "sessionJob" || since === undefined) return observation;
  const hasCrashedEarlier = (pod: V1Pod): boolean =>
    (pod.status?.containerStatuses ?? []).some(({ state, lastState }) => {
      const ended = state?.terminated ?? lastState?.terminated;
      return ended !== undefined && timeOf(ended.finishedAt) < since;
    });
  const earlier = ofComponent(observation.pods, "taskmanager").filter(hasCrashedEarlier);
  return { ...observation, pods: observation.pods.filter((pod) => !earlier.includes(pod)) };
}

export function judge(seen: Observation, goal: Goal): Condition {
  const observation = withoutFormerMode(seen);
  if (goal.hasFinished) return { status: "ready", phase: "finished" };
  if (observation.apiProblem) return judgeApiProblem(observation.apiProblem);
  const applied =
    goal.target.managedBy === "operator" ? judgeOperator(observation, goal) : judgeDeployments(observation, goal);
  if (applied) return applied;

  const { flink } = observation;
  const condition = flink ? judgeAnswer(flink, observation, goal) : judgeSilence(observation, goal);
  if (condition.phase === "running" || condition.phase === "finished") return condition;
  // Pods explain more than their effects do, unless Flink's own answer is the more urgent.
  const ofPods = judgePods(withoutSpareTaskManagers(withoutEarlierCrashes(observation, goal)));
  const isUrgent = flink !== undefined && graceOf(condition) === 0;
  return ofPods && !isUrgent && graceOf(ofPods) <= graceOf(condition) ? ofPods : condition;
}
