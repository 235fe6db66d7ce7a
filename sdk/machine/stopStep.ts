// The next step in stopping a job, from how the job is doing now. `stop.ts` turns it into a decision.
import { hasEnded, isFullyRunning, type JobOverview } from "../clients/flinkTypes";
import { NO_STATE, UNKNOWN_REVISION, type Launch, type State } from "../record/launch";
import { faultOf, hasRun, ranWell } from "../record/progress";
import type { Live, Progress } from "../record/record";
import type { UpgradeMode } from "../spec/types";
import { formatDuration } from "../spec/units";
import type { Explanation } from "../status/condition";
import { rootCause } from "../status/javaErrors";
import { recentFailures } from "../status/judgeJob";
import type { FlinkView } from "../status/observation";
import { savepointsIn } from "../storage/layout";
import type { RunningJob } from "./decision";
import { hasNewerState, newestOf, stateOfEndedJob, stateOfVanishedJob } from "./newestState";
import { hasGraphInHaData, isInHaData, type LaunchStatus } from "./observed";
import { restoreLine } from "./stateFaults";
import { stateAt } from "./storedState";
import { traitsOf } from "./traits";

export interface Stopping {
  step: Progress["step"];
  live: Live;
  status: LaunchStatus;
  mode: UpgradeMode;
  /** A delete, which a broken job must not be able to block. */
  isForced?: boolean;
  /** The job is to be suspended. */
  staysDown?: boolean;
  /** A restore follows. A last savepoint is still taken if it can be, as the way back. */
  needsNoState?: boolean;
  waitedMs: number;
  /** Since the savepoint under way was first seen to have failed. */
  failedForMs: number;
  isSavepointGivenUp?: boolean;
}

export type StopStep =
  | { do: "wait"; reason: string }
  | { do: "savepoint" | "cancel"; job: RunningJob }
  /** For a session job whose JobManager was lost during the savepoint. */
  | { do: "remove-graph" | "await-job-manager" }
  /** The savepoint failed, and the job is so broken that a checkpoint must do. */
  | { do: "give-up-savepoint"; cause: string[] }
  /** The job cannot be stopped now. A delete leaves it and goes on. */
  | { do: "refuse" | "leave"; fault: Explanation }
  | { do: "stopped"; state: State };

/** How long a JobManager that is failing over is waited for. */
export const FAILOVER_MS = 45_000;
/** How long a submission that a killed run left on its way is waited for. */
const SUBMISSION_MS = 20_000;
/** For how long Flink repeats its answer about a job's exceptions, and a little more. */
const EXCEPTIONS_MS = 4000;
/** A quick savepoint needs no figures. */
const SLOW_SAVEPOINT_MS = 5000;

const wait = (reason: string): StopStep => ({ do: "wait", reason });
const stopped = (state: State): StopStep => ({ do: "stopped", state });

function savepointProgress({ status, waitedMs }: Stopping): string {
  if (waitedMs < SLOW_SAVEPOINT_MS) return "taking a savepoint";
  const time = formatDuration(Math.floor(waitedMs / SLOW_SAVEPOINT_MS) * SLOW_SAVEPOINT_MS);
  const pending = status.flink?.checkpoints?.pendingSavepoint;
  const tasks =
    pending && `, ${pending.num_acknowledged_subtasks} of ${pending.num_subtasks} tasks have written theirs`;
  return `taking a savepoint: ${time} so far${tasks ?? ""}`;
}

function afterFailedSavepoint(stopping: Stopping, flink: FlinkView, stackTrace: string): StopStep {
  const { live, status } = stopping;
  // A savepoint that a task made fail says only that it was aborted, so the job's last exception is shown too.
  const traces = [stackTrace, ...flink.exceptions.slice(0, 1).map((one) => one.stacktrace)];
  const cause = [...new Set(traces.flatMap((trace) => rootCause(trace, status.secrets)))];

  const ownExceptions = flink.exceptions.filter(({ stacktrace }) => !stacktrace.includes("StopWithSavepoint"));
  const isFailing = recentFailures({ ...flink, exceptions: ownExceptions }) > 0;
  // Without a checkpoint it has committed nothing, and the failure has itself sent it back to where it started.
  const hasNothingToLose = recentFailures(flink) > 0 && !hasNewerState(status, live.launch.origin);
  if (!hasRun(live) || isFailing || hasNothingToLose || stopping.needsNoState)
    return { do: "give-up-savepoint", cause };
  if (stopping.failedForMs < EXCEPTIONS_MS) return wait("the savepoint failed; reading why");

  const instead = stopping.isForced ? 'onDelete: "cancel"' : 'job.upgradeMode: "last-state"';
  const next = /canonical/i.test(stackTrace)
    ? 'Set savepoints: { format: "native" }, which restarts nothing, and run this again.'
    : `Correct the cause and run this again, or apply ${instead} to go on from the newest checkpoint.`;
  const summary = "The savepoint failed, so the job has been left running.";
  return { do: "refuse", fault: { summary, details: cause, next } };
}

const mayBeHealthy = (live: Live): boolean => ranWell(live) && live.step !== "finished";

/**
 * A stop's savepoint commits the job's output, but is not put in the HA data. So a JobManager that is lost just after it
 * recovers the checkpoint before, and writes that output again. An application's pods or a session job's graph have to go
 * first, and storage then says which state is newest. A delete or a suspension waits all the same, as a job that stays down
 * needs the commit of a last savepoint.
 */
function mustNotRecover({ step, live, status, isForced, staysDown }: Stopping): boolean {
  const hasLostJobManager = step === "savepointing" && status.jobManager === "starting";
  return hasLostJobManager && !traitsOf(live.launch).hasCustomResource && !isForced && !staysDown;
}

/** The next JobManager may have read the graph already, so only its answer tells that the job is gone. */
function keepFromRecovering({ status }: Stopping): StopStep {
  return { do: hasGraphInHaData(status) ? "remove-graph" : "await-job-manager" };
}

function isWorthWaitingForJobManager(stopping: Stopping): boolean {
  const { live, status, mode } = stopping;
  if (mustNotRecover(stopping)) return false;
  const isComingUp = status.jobManager === "answers" ? isInHaData(status) : status.jobManager !== "down";
  if (!status.isDeployed || !isComingUp) return false;
  if (traitsOf(live.launch).sharesCluster) return true;
  const mayRunOldVersion = live.launch.operatorUpgrade !== undefined && !faultOf(live);
  return mode !== "stateless" && (mayBeHealthy(live) || mayRunOldVersion);
}

/** The operator would submit a job again, and a launch whose record was made again may not know of high availability. */
function hasGoneWithPods(launch: Launch, { isScaledToZero }: LaunchStatus): boolean {
  const isKnownToLackHa = launch.revision !== UNKNOWN_REVISION && !launch.locations.highAvailability;
  return Boolean(traitsOf(launch).isSubmitted && isScaledToZero) && isKnownToLackHa;
}

/** Its cluster's pods are not this job's to remove, and the cluster brings the job back when it recovers. */
function mayComeBackWithCluster({ live, status }: Stopping): boolean {
  const isRecoverable = status.isDeployed && (status.jobManager !== "answers" || isInHaData(status));
  const isAtRest = live.step === "finished" || status.operator?.isSuspended || hasGoneWithPods(live.launch, status);
  return Boolean(traitsOf(live.launch).sharesCluster) && isRecoverable && !isAtRest;
}

function silenceFault({ live, status, mode }: Stopping, state: State): Explanation | undefined {
  const details = status.silence ? [status.silence] : [];
  if (mayBeHealthy(live) && mode === "savepoint") {
    const next = 'Restore the connection, or set job.upgradeMode: "last-state" to go on from the newest checkpoint.';
    return { summary: "The JobManager does not answer, so no savepoint can be taken.", details, next };
  }
  if (state.kind !== "unknown") return undefined;
  return {
    summary: "The JobManager does not answer, and no high-availability data points to the job's newest checkpoint.",
    details,
    next: `Restore the connection, or add ${restoreLine("latest")} to go on from the newest state in storage.`,
  };
}

/** A missing right does not make the job a broken one, which a delete would go on with. */
function forbiddenDeleteFault({ live, status, mode, isForced }: Stopping, state: State): Explanation | undefined {
  const wouldLoseState = mode === "savepoint" && state.kind === "unknown" && mayBeHealthy(live);
  if (!isForced || !status.isForbidden || !wouldLoseState) return undefined;
  return {
    summary:
      "This user may not ask Flink for a savepoint, and no high-availability data points to a checkpoint of the job.",
    details: status.silence ? [status.silence] : [],
    next: 'Grant that right, or apply onDelete: "cancel" to delete the job without a savepoint.',
  };
}

function whileUnseen(stopping: Stopping): StopStep {
  const { step, live, status, waitedMs, isForced } = stopping;
  if (step === "submitting" && status.flink && waitedMs < SUBMISSION_MS)
    return wait("waiting for a submission that may still arrive");
  if (mustNotRecover(stopping) && traitsOf(live.launch).sharesCluster) return keepFromRecovering(stopping);
  if (waitedMs < FAILOVER_MS && isWorthWaitingForJobManager(stopping)) return wait("waiting for the JobManager");

  if (mayComeBackWithCluster(stopping)) {
    const fault = {
      summary: `The job cannot be stopped while session cluster "${live.launch.target.cluster}" is down, and may run again when that is back.`,
      details: status.silence ? [status.silence] : [],
      next: "Repair the cluster first.",
    };
    return { do: isForced ? "leave" : "refuse", fault };
  }
  if (stopping.mode === "stateless") return stopped(NO_STATE);
  const state = stateOfVanishedJob(live, status);
  const mayRefuse = status.jobManager === "silent" && !isForced && !stopping.needsNoState;
  const fault = mayRefuse ? silenceFault(stopping, state) : forbiddenDeleteFault(stopping, state);
  return fault ? { do: "refuse", fault } : stopped(state);
}

function whileActive(stopping: Stopping, flink: FlinkView, overview: JobOverview): StopStep {
  const { step, live, status, mode } = stopping;
  const job = { jobManager: flink.jobManager, jobId: overview.jid };
  // A batch job can take no savepoint.
  if (mode === "stateless" || overview.jobType === "BATCH") return { do: "cancel", job };

  const hasCheckpoint = newestOf(flink.checkpoints) !== undefined;
  const wantsSavepoint = step === "savepointing" || mode === "savepoint" || !hasCheckpoint;
  const mayTakeSavepoint = savepointsIn(live.launch.locations) && !stopping.isSavepointGivenUp && step !== "cancelling";
  if (wantsSavepoint && mayTakeSavepoint) {
    if (isFullyRunning(overview)) return { do: "savepoint", job };
    const isRecovering = ranWell(live) && recentFailures(flink) < 2;
    if (isRecovering && stopping.waitedMs < FAILOVER_MS) return wait("waiting for the job to run, to take a savepoint");
  }
  // Cancelling clears the HA data, which until the job has restored from it is the only pointer to its state.
  if (!hasCheckpoint && status.haCheckpoint !== undefined) return whileUnseen(stopping);
  return { do: "cancel", job };
}

/**
 * The operator starts a cancelled application again, under a new id, from the newest checkpoint, which it puts in its status.
 * Cancelling that one too would never end, so it is left to go with its custom resource.
 */
function isRestartedByOperator(launch: Launch, { jobId, flink, haCheckpoint, operator }: LaunchStatus): boolean {
  const isAboutTo = operator?.isSuspended && !flink?.job;
  const hasNewId = launch.jobId !== undefined && jobId !== launch.jobId;
  if (!isAboutTo && !hasNewId) return false;
  const newest = newestOf(flink?.checkpoints);
  return newest ? newest.external_path === operator?.savepoint : haCheckpoint === undefined;
}

export function nextStopStep(stopping: Stopping): StopStep {
  const { step, live, status, mode } = stopping;
  const { flink } = status;
  const { revision } = live.launch;
  const savepoint = step === "savepointing" ? flink?.savepoint : undefined;
  if (savepoint?.status === "done") return stopped({ kind: "savepoint", path: savepoint.path, revision });
  if (savepoint?.status === "in-progress") return wait(savepointProgress(stopping));
  if (step === "cancelling" && isRestartedByOperator(live.launch, status)) {
    const path = mode === "stateless" ? undefined : status.operator?.savepoint;
    return stopped(path ? stateAt(path, revision) : NO_STATE);
  }

  if (!flink?.job) return whileUnseen(stopping);
  if (!hasEnded(flink.job)) {
    if (savepoint?.status === "failed") return afterFailedSavepoint(stopping, flink, savepoint.stackTrace);
    return whileActive(stopping, flink, flink.job);
  }
  if (mode === "stateless") return stopped(NO_STATE);
  return flink.isFinal ? stopped(stateOfEndedJob(live, status)) : wait("reading the job's newest checkpoint");
}
