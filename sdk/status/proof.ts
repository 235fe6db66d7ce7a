// Tasks that run prove little: a source reads its first record seconds later, and a sink fails only at a checkpoint.
// So a new version must process records, or idle for a while, and then complete a checkpoint. Pure.
import type { CheckpointProgress } from "../clients/flinkTypes";
import { failing, waiting, type Condition } from "./condition";
import { faultFromTrace } from "./judgeJob";
import type { Observation } from "./observation";

/** How long a job gets to read its first records. */
const IDLE_MS = 10_000;
/** How long its first checkpoint is waited for. */
const SLOW_CHECKPOINT_MS = 60_000;
/** For how long Flink repeats its answer about a job's exceptions, and a little more. */
const EXCEPTIONS_MS = 4000;

/** Flink aborts a checkpoint for many other reasons, such as a rescaling, which say nothing about the version. */
const CHECKPOINT_FAILED =
  /Asynchronous task checkpoint failed|Checkpoint was declined\.|IO-problem|IOException|Failure to finalize/;
export const TASK_MANAGER_LOST =
  /TaskManager with id \S+ (is no longer reachable|timed out)|Heartbeat of TaskManager|RemoteTransportException|The TaskExecutor is shutting down/;

export interface ProofCheckpoint {
  /** Absent if this Flink takes no checkpoint on request, so that its next periodic one has to do. */
  triggerId?: string;
  askedAt: number;
  /** The job's newest checkpoint and exception before that. */
  lastId: number;
  lastExceptionAt: number;
  progress: CheckpointProgress;
  failedAt?: number;
}

/** How far a job has got since its tasks last started. */
export interface Proof {
  streak: string;
  jobId: string;
  since: number;
  /** Whether every part of it has been seen to process records. */
  hasRecords?: boolean;
  /** When the first checkpoint was asked for. */
  firstAskedAt?: number;
  /** "none" is for a job that takes no checkpoints. */
  checkpoint?: ProofCheckpoint | "none";
}

export const NOTHING_READ =
  "The job runs, but it has read no records so far. If its input has some, run pulumi-flink status, which checks its sources.";

export const needsRecords = ({ firstAskedAt, since }: Proof, now: number): boolean =>
  firstAskedAt === undefined && now - since < IDLE_MS;

/** "void" is a checkpoint that has come to nothing through no fault of the version. */
type CheckpointOutcome = { is: "pending" | "done" | "unexplained" | "void" } | { is: "failed"; stackTrace: string };

/** A checkpoint that a task made fail says only that it was aborted, so the job's exception comes first. */
export function checkpointOutcomeOf(
  { progress, lastExceptionAt, failedAt }: ProofCheckpoint,
  { flink, now }: Observation,
): CheckpointOutcome {
  if (progress.status === "unknown") return { is: "void" };
  if (progress.status !== "failed") return { is: progress.status === "done" ? "done" : "pending" };
  const thrown = flink?.exceptions.find(({ timestamp }) => timestamp > lastExceptionAt)?.stacktrace;
  if (thrown) return TASK_MANAGER_LOST.test(thrown) ? { is: "void" } : { is: "failed", stackTrace: thrown };
  if (now - (failedAt ?? now) < EXCEPTIONS_MS) return { is: "unexplained" };
  return CHECKPOINT_FAILED.test(progress.stackTrace)
    ? { is: "failed", stackTrace: progress.stackTrace }
    : { is: "void" };
}

function isOverdue({ firstAskedAt }: Proof, now: number, deadline: number): boolean {
  return now >= Math.min((firstAskedAt ?? now) + SLOW_CHECKPOINT_MS, deadline);
}

/** A task that has failed declines checkpoints, and counts as running until it has closed, which can take half a minute. */
export function mayAskAgain(proof: Proof, { askedAt }: ProofCheckpoint, now: number, deadline: number): boolean {
  return now - askedAt >= EXCEPTIONS_MS && !isOverdue(proof, now, deadline);
}

export interface JudgedProof {
  condition: Condition;
  /** To be shown if the wait passes with this. */
  warning?: string;
}

/** `condition` is the job's without the proof. At `deadline` a checkpoint that is still under way is left at that. */
export function judgeProof(
  proof: Proof,
  condition: Condition,
  observation: Observation,
  deadline: number,
): JudgedProof {
  const { checkpoint } = proof;
  const { now, secrets } = observation;
  const outcome =
    typeof checkpoint === "object" && condition.phase !== "finished"
      ? checkpointOutcomeOf(checkpoint, observation)
      : undefined;
  if (outcome?.is === "failed")
    return {
      condition: failing(
        faultFromTrace(outcome.stackTrace, secrets, "The job's first checkpoint failed."),
        "restarting",
      ),
    };
  if (outcome?.is === "unexplained")
    return { condition: waiting("the first checkpoint was aborted; reading why", "restarting") };

  if (condition.status !== "ready" || condition.streak !== proof.streak) return { condition };
  if (!checkpoint && now < deadline) return { condition: waiting("running; waiting for its first records", "running") };
  if (!checkpoint)
    return { condition, warning: "The job runs, but wait.timeout has left no time to see it process records." };
  if (checkpoint === "none" || outcome?.is === "done") return { condition };

  if (!isOverdue(proof, now, deadline))
    return { condition: waiting("running; waiting for a first checkpoint", "running") };
  return { condition, warning: "The job runs, but it has completed no checkpoint so far, so one may still fail." };
}
