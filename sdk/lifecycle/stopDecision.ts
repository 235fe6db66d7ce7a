// The next step in stopping a job: a pure function of the record and a sight, so it is right after a crash at any point.
import { hasEnded, isFullyRunning, type JobOverview } from "../clients/flinkTypes";
import type { UpgradeMode } from "../spec/types";
import { formatDuration } from "../spec/units";
import { rootCause } from "../status/javaErrors";
import { recentFailures } from "../status/judgeJob";
import type { Fault } from "../status/condition";
import { savepointsIn } from "../storage/layout";
import { hasNewerState, newestOf, stateOfEndedJob, stateOfVanishedJob } from "../machine/newestState";
import type { Launch, RolloutRecord, State } from "../record/record";
import type { Sight } from "./world";

export interface StopRequest {
  mode: UpgradeMode;
  /** A delete, which a broken job must not be able to block. */
  isForced: boolean;
  /** A restore follows. A last savepoint is still taken if it can be, as the way back. */
  needsNoState?: boolean;
}

export interface StopContext extends StopRequest {
  waitedMs: number;
  hasSavepointFailed: boolean;
  /** Since the savepoint under way was first seen to have failed. */
  failedForMs: number;
}

export type Refusal = Omit<Fault, "code" | "graceMs">;

export type StopDecision =
  | { action: "wait"; reason: string }
  | { action: "savepoint" | "cancel"; job: JobOverview }
  /** The savepoint failed, and the job is so broken that a checkpoint must do. */
  | { action: "give-up-savepoint"; cause: string[] }
  | { action: "refuse"; refusal: Refusal }
  /** The job cannot be stopped now, and its record stays as it is. */
  | { action: "leave"; refusal: Refusal }
  | { action: "stopped"; state: State };

/** How long a JobManager that is failing over is waited for. */
export const FAILOVER_MS = 45_000;

/** How long a submission that a killed run left on its way is waited for. */
const SUBMISSION_MS = 20_000;

const wait = (reason: string): StopDecision => ({ action: "wait", reason });

/** For how long Flink repeats its answer about a job's exceptions, and a little more. */
const EXCEPTIONS_MS = 4000;

function afterFailedSavepoint(
  record: RolloutRecord,
  launch: Launch,
  sight: Sight,
  context: StopContext,
  stackTrace: string,
): StopDecision {
  const { exceptions = [], checkpoints } = sight.flink ?? {};
  // A savepoint that a task made fail says only that it was aborted.
  const cause = [
    ...new Set(
      [stackTrace, ...exceptions.slice(0, 1).map((one) => one.stacktrace)].flatMap((trace) =>
        rootCause(trace, sight.secrets),
      ),
    ),
  ];
  const own = exceptions.filter(({ stacktrace }) => !stacktrace.includes("StopWithSavepoint"));
  const isFailing = sight.flink !== undefined && recentFailures({ ...sight.flink, exceptions: own }) > 0;
  // Without a checkpoint it has committed nothing, and the failure has itself sent it back to where it started.
  const hasLostNothing =
    sight.flink !== undefined && recentFailures(sight.flink) > 0 && !hasNewerState(checkpoints, record.state);
  if (!launch.hasRun || isFailing || hasLostNothing || context.needsNoState)
    return { action: "give-up-savepoint", cause };
  if (context.failedForMs < EXCEPTIONS_MS) return wait("the savepoint failed; reading why");
  const instead = context.isForced ? 'onDelete: "cancel"' : 'job.upgradeMode: "last-state"';
  const next = /canonical/i.test(stackTrace)
    ? 'Set savepoints: { format: "native" }, which restarts nothing, and run this again.'
    : `Correct the cause and run this again, or apply ${instead} to go on from the newest checkpoint.`;
  return {
    action: "refuse",
    refusal: { summary: "The savepoint failed, so the job has been left running.", details: cause, next },
  };
}

function whileActive(
  record: RolloutRecord,
  launch: Launch,
  sight: Sight,
  context: StopContext,
  job: JobOverview,
): StopDecision {
  // A batch job can take no savepoint.
  if (context.mode === "stateless" || job.jobType === "BATCH") return { action: "cancel", job };
  const hasCheckpoint = newestOf(sight.flink?.checkpoints) !== undefined;
  const wantsSavepoint = record.step === "savepointing" || context.mode === "savepoint" || !hasCheckpoint;
  if (wantsSavepoint && savepointsIn(launch.locations) && !context.hasSavepointFailed && record.step !== "cancelling") {
    if (isFullyRunning(job)) return { action: "savepoint", job };
    const isRecovering = launch.hasRun && !launch.fault && recentFailures(sight.flink ?? { exceptions: [] }) < 2;
    if (isRecovering && context.waitedMs < FAILOVER_MS) return wait("waiting for the job to run, to take a savepoint");
  }
  // Cancelling clears the HA data, which until the job has restored from it is the only pointer to its state.
  if (!hasCheckpoint && sight.haCheckpoint !== undefined) return whileUnseen(record, launch, sight, context);
  return { action: "cancel", job };
}

function whileUnseen(record: RolloutRecord, launch: Launch, sight: Sight, context: StopContext): StopDecision {
  const isSessionJob = launch.place.kind === "sessionJob";
  const mayAppear = sight.jobManager === "answers" ? sight.haCheckpoint !== undefined : sight.jobManager !== "down";
  const mayBeHealthy = launch.hasRun && !launch.fault && !launch.hasFinished;
  const isWorthWaiting =
    isSessionJob || ((mayBeHealthy || (launch.handOver && !launch.fault)) && context.mode !== "stateless");
  if (record.step === "submitting" && sight.flink && context.waitedMs < SUBMISSION_MS)
    return wait("waiting for a submission that may still arrive");
  if (sight.isDeployed && mayAppear && isWorthWaiting && context.waitedMs < FAILOVER_MS)
    return wait("waiting for the JobManager");

  const details = sight.silence ? [sight.silence] : [];
  // Its cluster's pods are not this job's to remove, and the cluster brings the job back when it recovers.
  const mayComeBack = sight.isDeployed && (sight.jobManager !== "answers" || sight.haCheckpoint !== undefined);
  if (isSessionJob && mayComeBack && !launch.hasFinished && !sight.operator?.isSuspended) {
    const summary = `The job cannot be stopped while session cluster "${launch.place.cluster}" is down, and may run again when that is back.`;
    return {
      action: context.isForced ? "leave" : "refuse",
      refusal: { summary, details, next: "Repair the cluster first." },
    };
  }
  if (context.mode === "stateless") return { action: "stopped", state: { kind: "none" } };
  const mayRefuse = !context.isForced && !context.needsNoState;
  if (sight.jobManager === "silent" && mayBeHealthy && context.mode === "savepoint" && mayRefuse) {
    const next = 'Restore the connection, or set job.upgradeMode: "last-state" to go on from the newest checkpoint.';
    return {
      action: "refuse",
      refusal: { summary: "The JobManager does not answer, so no savepoint can be taken.", details, next },
    };
  }
  const state = stateOfVanishedJob(launch, sight, record.state);
  if (state.kind === "unknown" && sight.jobManager === "silent" && mayRefuse) {
    const summary =
      "The JobManager does not answer, and no high-availability data points to the job's newest checkpoint.";
    const next =
      'Restore the connection, or add restore: { id: "<any new name>", from: "latest" } to go on from the newest state in storage.';
    return { action: "refuse", refusal: { summary, details, next } };
  }
  return { action: "stopped", state };
}

/**
 * The operator starts a cancelled application again, under a new id, from the newest checkpoint, which it puts in its status.
 * Cancelling that one too would never end, so it is left to go with its custom resource.
 */
function isJustRestarted(launch: Launch, { jobId, flink, haCheckpoint, operator }: Sight): boolean {
  const isAboutTo = operator?.isSuspended && !flink?.job;
  if (!isAboutTo && (!launch.jobId || jobId === launch.jobId)) return false;
  const newest = newestOf(flink?.checkpoints);
  return newest ? newest.external_path === operator?.savepoint : haCheckpoint === undefined;
}

/** A job that finished while it was asked to stop, and shows no savepoint or checkpoint, has not just run to its end. */
export function withoutUntoldStop({ step }: RolloutRecord, sight: Sight): Sight {
  const { flink } = sight;
  const isUntold = flink?.job?.state === "FINISHED" && flink.isFinal && !newestOf(flink.checkpoints);
  return step === "savepointing" && isUntold
    ? { ...sight, flink: { ...flink, job: undefined, savepoint: undefined } }
    : sight;
}

/** A quick savepoint needs no figures. */
const SLOW_SAVEPOINT_MS = 5000;

function savepointProgress({ flink }: Sight, { waitedMs }: StopContext): string {
  if (waitedMs < SLOW_SAVEPOINT_MS) return "taking a savepoint";
  const pending = flink?.checkpoints?.pendingSavepoint;
  const tasks = pending
    ? `, ${pending.num_acknowledged_subtasks} of ${pending.num_subtasks} tasks have written theirs`
    : "";
  return `taking a savepoint: ${formatDuration(Math.floor(waitedMs / SLOW_SAVEPOINT_MS) * SLOW_SAVEPOINT_MS)} so far${tasks}`;
}

export function decideStop(record: RolloutRecord, launch: Launch, sight: Sight, context: StopContext): StopDecision {
  const { job, savepoint, isFinal } = sight.flink ?? {};
  if (record.step === "savepointing") {
    if (savepoint?.status === "done") {
      return { action: "stopped", state: { kind: "savepoint", path: savepoint.path, revision: launch.revision } };
    }
    if (savepoint?.status === "in-progress") return wait(savepointProgress(sight, context));
    if (savepoint?.status === "failed" && job && !hasEnded(job))
      return afterFailedSavepoint(record, launch, sight, context, savepoint.stackTrace);
  }
  if (record.step === "cancelling" && isJustRestarted(launch, sight)) {
    const path = context.mode === "stateless" ? undefined : sight.operator?.savepoint;
    return {
      action: "stopped",
      state: path ? { kind: "checkpoint", path, revision: launch.revision } : { kind: "none" },
    };
  }
  if (!job) return whileUnseen(record, launch, sight, context);
  if (!hasEnded(job)) return whileActive(record, launch, sight, context, job);
  if (context.mode === "stateless") return { action: "stopped", state: { kind: "none" } };
  return isFinal
    ? { action: "stopped", state: stateOfEndedJob(launch, sight, record.state) }
    : wait("reading the job's newest checkpoint");
}
