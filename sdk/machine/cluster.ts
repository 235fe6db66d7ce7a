// Restarts, moves and deletes a session cluster without losing the jobs on it.
import { pathOf } from "../record/launch";
import { hasRun, isLaunched, isOver, isStopping, launchOf, liveOf, mayRun, stateOf } from "../record/progress";
import type { Live, RolloutRecord } from "../record/record";
import { activeJobs, deleteFault, heldClusterFault, isOfStack, lossFault } from "./clusterJobs";
import { done, fail, info, observe, progressLine, type Decision } from "./decision";
import { inPlaceFields, newLaunch, type Desired } from "./desired";
import { moveOutOfPrevious } from "./move";
import { withEndNoted } from "./newestState";
import type { LaunchStatus, Observed } from "./observed";
import { readsHaDataOf } from "./origin";
import { olderClusterRefusal } from "./refusals";
import type { ClusterRestartRequest, MoveOutRequest, RolloutRequest } from "./request";
import { isClusterDown, restartReasonOf } from "./restartReason";
import { prepare } from "./rollout";
import { stop } from "./stop";
import { FAILOVER_MS } from "./stopStep";
import { traitsOf } from "./traits";
import { activated, asStopped, withLaunchFields, withLive } from "./transitions";

/** A JobManager that is only starting will soon say which jobs it has. Absent once there is a status to go by. */
function awaitJobManager(record: RolloutRecord, cluster: Live, observed: Observed): Decision | undefined {
  const { status, now, waitingSince = now } = observed;
  if (!status) return observe(record, cluster.launch);
  const mayAnswerSoon =
    (status.jobManager === "starting" || status.jobManager === "silent") && cluster.step !== "failed";
  if (!mayAnswerSoon || now - waitingSince >= FAILOVER_MS) return undefined;
  return {
    ...observe(record, cluster.launch),
    messages: [progressLine("waiting for the JobManager")],
    noted: { waitingSince },
  };
}

function observeJobs(record: RolloutRecord, { launch }: Live, owner?: string): Decision {
  return { record, action: { do: "observeJobs", cluster: launch.target, owner } };
}

/** Under a new name, the old cluster runs on until Pulumi deletes it, and this stack's jobs move by themselves. */
function leavePrevious(record: RolloutRecord, { desired }: RolloutRequest, { previous }: Observed): Decision {
  if (previous.length === 0) return { record, action: { do: "awaitApply" } };
  const others = previous.map((one) => ({ ...one, request: { for: "moved", to: desired.target } as const }));
  return { record, action: { do: "changeOthers", others }, noted: { launchId: launchOf(record)?.id } };
}

function checkVersion(record: RolloutRecord, { desired }: RolloutRequest, observed: Observed): Decision | undefined {
  return observed.isChecked
    ? undefined
    : { record, action: { do: "check", launch: newLaunch(desired, observed.newId) } };
}

/** The operator replaces the pods itself. HA data is cleared only if the cluster has told which jobs it has. */
function removePods(
  record: RolloutRecord,
  { launch }: Live,
  desired: Desired,
  hasAnswered: boolean,
): Decision | undefined {
  if (traitsOf(desired).hasCustomResource) return undefined;
  const haData = hasAnswered && !readsHaDataOf(launch, desired) ? "clear" : "keep";
  return { record: asStopped(record), action: { do: "remove", launch, haData } };
}

/** Once the jobs have been made ready, some may be stopped. So the pods go at once, and the cluster is not observed again. */
function removePodsAfterJobs(
  record: RolloutRecord,
  { desired }: RolloutRequest,
  observed: Observed,
): Decision | undefined {
  const old = liveOf(record);
  return old && observed.areJobsReady ? removePods(record, old, desired, true) : undefined;
}

/** Absent once the jobs are ready for the restart, and the pods that Pulumi manages are gone. */
function restart(
  record: RolloutRecord,
  old: Live,
  status: LaunchStatus,
  request: RolloutRequest,
  observed: Observed,
): Decision | undefined {
  const { owner, desired } = request;
  const { jobs } = observed;
  if (observed.areJobsReady) return undefined;
  if (!jobs) return observeJobs(record, old, owner);
  const losesJobs = !readsHaDataOf(old.launch, desired);
  // A launch that never came up must not hold back its own revert.
  const mayHaveJobs = status.flink !== undefined || hasRun(old);
  const activeIds = activeJobs(status).map(({ jid }) => jid);
  const records = jobs.map((job) => job.record);
  const loss = losesJobs && mayHaveJobs ? lossFault(old, status, jobs, owner) : undefined;
  const fault = loss ?? olderClusterRefusal(record, desired, records, activeIds);
  if (fault) return fail(record, fault);
  const checking = checkVersion(record, request, observed);
  if (checking) return checking;

  const others = jobs.flatMap(({ record: ofJob, jobId = "" }) => {
    const mayBeThere = activeIds.includes(jobId) || mayRun(ofJob);
    const target = launchOf(ofJob)?.target;
    if (!target || !isOfStack(ofJob, owner) || !mayBeThere) return [];
    return {
      target,
      record: ofJob,
      request: { for: "cluster-restart", mustStop: losesJobs, timeoutMs: desired.timeoutMs } as const,
    };
  });
  if (status.flink && others.length > 0)
    return { record, action: { do: "changeOthers", others }, noted: { areJobsReady: true } };

  return removePods(record, old, desired, status.flink !== undefined);
}

function launchCluster(record: RolloutRecord, request: RolloutRequest, observed: Observed): Decision {
  const { desired } = request;
  const operatorUpgrade = traitsOf(desired).hasCustomResource && { error: observed.status?.operator?.error };
  const launch = { ...newLaunch(desired, observed.newId), operatorUpgrade };
  return leavePrevious(activated({ ...record, progress: { step: "starting", launch } }), request, observed);
}

export function decideClusterRollout(record: RolloutRecord, request: RolloutRequest, observed: Observed): Decision {
  const old = liveOf(record);
  const { status } = observed;
  if (old && old.launch.id === observed.launchId) return { record, action: { do: "awaitApply" } };
  if (observed.isRemoved) return launchCluster(record, request, observed);
  const unfinished =
    removePodsAfterJobs(record, request, observed) ??
    prepare(record, request, observed) ??
    (old && awaitJobManager(record, old, observed));
  if (unfinished) return unfinished;

  if (old && status && !restartReasonOf(record, request.desired, (live) => isClusterDown(live, status))) {
    const kept = withLaunchFields(old, inPlaceFields(request.desired));
    return leavePrevious(activated(withLive(record, kept)), request, observed);
  }
  return (
    moveOutOfPrevious(record, request, observed) ??
    (old && status ? restart(record, old, status, request, observed) : checkVersion(record, request, observed)) ??
    launchCluster(record, request, observed)
  );
}

/** Changes nothing. It fails if the cluster has jobs that would not move with it. */
export function decideClusterMoveOut(record: RolloutRecord, { owner }: MoveOutRequest, observed: Observed): Decision {
  const cluster = liveOf(record);
  if (!cluster) return done(record);
  const { status, jobs } = observed;
  const waiting = awaitJobManager(record, cluster, observed);
  if (waiting || !status || !jobs) return waiting ?? observeJobs(record, cluster, owner);
  const fault = lossFault(cluster, status, jobs, owner) ?? heldClusterFault(jobs, owner);
  return fault ? fail(record, fault) : done(record);
}

export function decideClusterDelete(record: RolloutRecord, observed: Observed): Decision {
  const cluster = liveOf(record);
  if (!cluster || record.progress.step === "stopped") return done(record);
  const { status, jobs } = observed;
  const waiting = awaitJobManager(record, cluster, observed);
  if (waiting || !status || !jobs) return waiting ?? observeJobs(record, cluster);
  const fault = deleteFault(cluster, status, jobs);
  if (fault) return fail(record, fault);
  // If the cluster is down, its HA data may be the only pointer to its jobs' checkpoints.
  const keepsJobs = !status.flink && jobs.some((job) => mayRun(job.record));
  return {
    record: asStopped(record),
    action: { do: "remove", launch: cluster.launch, haData: keepsJobs ? "keep" : "clear" },
  };
}

/**
 * For a session job's record. A cluster that restarts forgets the jobs that have finished, and the savepoints of those
 * that a killed run stopped. A job that is stopped here is started again by its own rollout, which follows the cluster's.
 */
export function decideClusterRestart(
  record: RolloutRecord,
  request: ClusterRestartRequest,
  observed: Observed,
): Decision {
  const live = liveOf(record);
  if (!live) return done(record);
  const { launch } = live;
  if (!observed.stop && !request.mustStop && !isStopping(record.progress)) {
    if (!isLaunched(record.progress)) return done(record);
    return observed.status ? done(withLive(record, withEndNoted(live, observed.status))) : observe(record, launch);
  }
  const mode = launch.upgradeMode === "stateless" ? "stateless" : "savepoint";
  const stopping = stop(record, { mode, timeoutMs: request.timeoutMs }, observed);
  const was = stopping?.record.progress.step === "stopped" ? liveOf(stopping.record) : undefined;
  // One that has finished meanwhile is never recorded as stopped, which would start it again.
  if (stopping && was && isOver(was)) return done({ ...stopping.record, progress: was });
  if (stopping) return stopping;

  const path = pathOf(stateOf(record));
  const messages = [info(`Stopped session job "${launch.target.name}"${path ? ` at ${path}` : ""}`)];
  return { ...done(record), messages };
}
