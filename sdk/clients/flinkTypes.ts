// The parts of Flink's REST answers that this library reads. They are the same from 1.15 to 2.3.
import type { SavepointFormat } from "../spec/stateDefaults";

export interface JobOverview {
  jid: string;
  name: string;
  state: string;
  "start-time": number;
  duration: number;
  /** When the job's state last changed. */
  "last-modification": number;
  /** Not in every version's list of jobs. The job's plan has it too. */
  jobType?: string;
  tasks: { total: number; running: number; finished: number; created?: number; scheduled?: number };
}

export interface ClusterOverview {
  taskmanagers: number;
  "slots-total": number;
  "slots-available": number;
  "flink-version": string;
}

export interface JobException {
  exceptionName: string;
  stacktrace: string;
  timestamp: number;
  taskName?: string;
}

export interface Checkpoint {
  id: number;
  external_path?: string | null;
  is_savepoint: boolean;
  checkpoint_type?: string;
  discarded?: boolean;
  latest_ack_timestamp?: number;
  end_to_end_duration?: number;
}

export interface CheckpointSettings {
  interval: number;
  min_pause?: number;
  checkpoints_after_tasks_finish?: boolean;
}

export interface Checkpoints {
  completed?: Checkpoint | null;
  savepoint?: Checkpoint | null;
  restored?: Checkpoint | null;
  pendingSavepoint?: { num_subtasks: number; num_acknowledged_subtasks: number };
  failed?: { id: number; failure_message?: string | null } | null;
}

export interface SavepointRequest {
  triggerId: string;
  directory?: string;
  /** Absent if the state backend decides. */
  format?: SavepointFormat;
}

export type SavepointProgress =
  { status: "unknown" | "in-progress" } | { status: "done"; path: string } | { status: "failed"; stackTrace: string };

export type CheckpointProgress =
  { status: "unknown" | "in-progress" | "done" } | { status: "failed"; stackTrace: string };

export interface Submission {
  jobId: string;
  entryClass?: string;
  programArgsList: string[];
  parallelism: number;
  savepointPath?: string;
  allowNonRestoredState?: boolean;
  flinkConfiguration: Record<string, string>;
}

export function hasEnded(job: JobOverview): boolean {
  return ["FINISHED", "CANCELED", "FAILED"].includes(job.state);
}

export function unplacedTasksOf({ tasks }: JobOverview): number {
  return (tasks.scheduled ?? 0) + (tasks.created ?? 0);
}

/** Flink says RUNNING as soon as it has asked for slots, so the tasks are what counts. */
export function isFullyRunning({ state, tasks }: JobOverview): boolean {
  return state === "RUNNING" && tasks.total > 0 && tasks.running + tasks.finished === tasks.total;
}

/** The time on the JobManager's clock, which its other times are to be compared with. */
export function flinkNow(job: JobOverview): number {
  return job["start-time"] + job.duration;
}
