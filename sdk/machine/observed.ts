// What one run has learnt about a record's job. Unlike the record, this is lost when the run is killed.
import type { Launch, WarmLaunch } from "../record/launch";
import type { Live, RolloutRecord } from "../record/record";
import type { Search } from "../render/searchPod";
import type { StateLocations } from "../spec/configuration";
import type { Target } from "../spec/types";
import type { Fault } from "../status/condition";
import type { FlinkView } from "../status/observation";
import type { Secrets } from "../status/quote";
import type { WaitResult } from "../status/wait";
import type { SearchResult } from "../storage/search";

/** The operator's status, as plain facts. */
export interface OperatorStatus {
  /** Whether it is about the present spec. */
  isCurrent: boolean;
  isSuspended: boolean;
  /** Whether the job ran when it last looked. */
  seesJobRun?: boolean;
  /** Whether it has seen this spec's job finish. */
  hasFinished?: boolean;
  /** Whether it takes the JobManager to be down or still starting. */
  missesJobManager?: boolean;
  /** Whether it has found a JobManager without the job. */
  missesJob?: boolean;
  savepoint?: string;
  /** What to know its present error by. */
  error?: string;
  /** Pulumi's, on the custom resource. */
  fieldManager?: string;
  autoscaler?: Launch["autoscaler"];
}

/** How a launch is doing at one moment. A read that fails gives none of these, but an error. */
export interface LaunchStatus {
  /** Whether the cluster of this launch exists. */
  isDeployed: boolean;
  /** Whether there is no custom resource or Deployment at all, not even one of an earlier launch. */
  isAbsent?: boolean;
  /** "silent" is a JobManager that Kubernetes calls ready, and that does not answer. */
  jobManager: "answers" | "silent" | "starting" | "down";
  /** Whether its Deployment has been scaled to zero, and its last pod has ended. */
  isScaledToZero?: boolean;
  /** Why it does not answer. */
  silence?: string;
  /** Whether that is only because this user may not ask it. */
  isForbidden?: boolean;
  flink?: FlinkView;
  /** For quoting Flink's texts, which are as they came. */
  secrets?: Secrets;
  jobId?: string;
  /** Where Flink says that the job keeps its state. It is asked only if the launch does not say. */
  locations?: StateLocations;
  /** The number of the newest checkpoint in the job's HA data. It is looked up only when Flink does not tell. */
  haCheckpoint?: number;
  /** The ids of the jobs in a session cluster's HA data. They too are looked up only when Flink does not tell. */
  haJobs?: string[];
  operator?: OperatorStatus;
}

export const hasGraphInHaData = ({ haJobs, jobId = "" }: LaunchStatus): boolean => haJobs?.includes(jobId) ?? true;

/** Whether a JobManager would recover the job from a checkpoint. The pointers to those can outlast the job's graph. */
export const isInHaData = (status: LaunchStatus): boolean =>
  status.haCheckpoint !== undefined && hasGraphInHaData(status);

export interface EndOfWait {
  outcome: WaitResult["outcome"];
  status: LaunchStatus;
  /** Since when all its tasks have been running. Absent if that began long before the wait. */
  runningAt?: number;
  /** The checkpoint that the HA data pointed to while the operator started the new version. */
  haOrigin?: { jobId: string; checkpoint: number };
}

/** "unanswered" is a submission that may have arrived, or may still. */
export type SubmitResult = { status: "accepted" | "duplicate" | "unanswered" } | { status: "refused"; fault: Fault };

/** A stop that this run has begun. */
export interface StopAttempt {
  startedAt: number;
  deadline: number;
  /** The savepoint that a killed run had asked for. */
  inheritedTriggerId?: string;
  /** When the savepoint under way was first seen to have failed. */
  failedAt?: number;
  isSavepointGivenUp?: boolean;
  /** Whether Flink itself has said that the job has ended. */
  wasSeenToEnd?: boolean;
  /** "found-stopped" means that the record said so already. A job is "left" by a delete that cannot reach it. */
  outcome?: "stopped" | "found-stopped" | "left";
}

export interface TargetRecord {
  target: Target;
  record: RolloutRecord;
}

export interface Observed {
  now: number;
  /** 32 random hexadecimal digits, new for each decision. */
  newId: string;

  // What actions have found.
  status?: LaunchStatus;
  /** The records of a session cluster's jobs, with the ids that this stack's jobs have now. */
  jobs?: { record: RolloutRecord; jobId?: string; hasCustomResource?: boolean }[];
  /** The owner's active records under the names that the job is moving from. */
  previous: TargetRecord[];
  /** What runs without a record, once that has been looked for. */
  unrecorded?: { live?: Live };
  /** Whether the stable version could be kept for a rollback, once that has been tried. */
  stable?: { isKept: boolean };
  /** The cluster that this run has started for a warm upgrade, and what keeps that from running, if anything does. */
  hold?: { launch: WarmLaunch; obstacle?: string };
  /** Since when the tasks of the job that it has handed over have all been running. */
  runningAt?: number;
  searches: { search: Search; result: SearchResult }[];
  /** Flink's refusal of the last requests to stop the job. */
  refusal?: { cause: string[]; firstAt: number; lastAt: number };
  submissions: SubmitResult[];
  endOfWait?: EndOfWait;

  // What this run has done, and need not do again.
  isChecked?: boolean;
  hasMarkFailed?: boolean;
  stop?: StopAttempt;
  isRemoved?: boolean;
  /** The id of the held cluster that it has handed the job, or removed. */
  settledCluster?: string;
  haDataClearedAt: Target[];
  isCreatedSuspended?: boolean;
  arePreviousReady?: boolean;
  areJobsReady?: boolean;
  isStateReported?: boolean;
  /** The launch that this run has written into the record. */
  launchId?: string;
  /** Since when it has waited for a session cluster's JobManager, or for the operator. */
  waitingSince?: number;
}
