// All that a rollout can see and do. The rollout itself has no other way out, so a model can stand in for a cluster.
import type { JobOverview, SavepointRequest } from "../clients/flinkTypes";
import type { Search } from "../render/searchPod";
import type { StateLocations } from "../spec/configuration";
import type { Target } from "../spec/types";
import type { FlinkView } from "../status/observation";
import type { Secrets } from "../status/quote";
import type { Fault } from "../status/condition";
import type { SearchResult } from "../storage/search";
import type { Launch, RolloutRecord } from "../record/record";

/** An observation, cut down to what decides a rollout's next step. */
export interface Sight {
  /** Whether the cluster of this launch exists. */
  isDeployed: boolean;
  /** "silent" is a JobManager that Kubernetes calls ready, and that does not answer. */
  jobManager: "answers" | "silent" | "starting" | "down";
  /** Why it does not answer. */
  silence?: string;
  /** Whether that is only because this user may not ask it. */
  isForbidden?: boolean;
  flink?: Pick<FlinkView, "job" | "jobs" | "checkpoints" | "savepoint" | "exceptions" | "isFinal">;
  /** For quoting Flink's and the operator's texts, which are as they came. */
  secrets?: Secrets;
  jobId?: string;
  /** Where Flink says that the job keeps its state. Asked only if the launch does not say. */
  locations?: StateLocations;
  /** The number of the newest checkpoint in the job's HA data. Looked up only when Flink does not tell. */
  haCheckpoint?: number;
  operator?: {
    isCurrent: boolean;
    isSuspended: boolean;
    /** Whether it has seen this spec's job finish. */
    hasFinished?: boolean;
    /** Whether it takes the JobManager to be down or still starting. */
    missesJobManager?: boolean;
    savepoint?: string;
    error?: string;
  };
}

export interface Reporter {
  /** Replaces the last such line. */
  progress(message: string): void;
  info(message: string): void;
  warn(message: string): void;
}

export type SubmitResult = { status: "accepted" | "duplicate" | "no-reply" } | { status: "refused"; fault: Fault };

export interface World {
  report: Reporter;
  now(): number;
  /** 32 random hexadecimal digits. */
  newId(): string;

  readRecord(place: Target): Promise<RolloutRecord | undefined>;
  /** Fails if the record has changed since it was read. */
  writeRecord(place: Target, record: RolloutRecord): Promise<void>;
  /** The records of the session jobs of a cluster. */
  readJobRecords(cluster: Target): Promise<RolloutRecord[]>;

  /** Paces the loop that calls it. */
  look(launch: Launch, triggerId?: string): Promise<Sight>;
  /** These two only ask, and return Flink's words if it refuses. What came of it is for the next look to tell. */
  stopWithSavepoint(launch: Launch, job: JobOverview, request: SavepointRequest): Promise<string | void>;
  cancel(launch: Launch, job: JobOverview): Promise<string | void>;

  /** Returns when the cluster has no pod left. */
  removePods(place: Target): Promise<void>;
  /** With `keepJob`, removes only that job's stored graph, so that a new version starts from its checkpoints. */
  clearHighAvailability(place: Target, keepJob?: string): Promise<void>;
  /** Returns Pulumi's field manager on the custom resource, if that exists. */
  fieldManagerOf(place: Target): Promise<string | undefined>;
  deleteCustomResource(place: Target): Promise<void>;
}

/** The version that is being rolled out. */
export interface NewVersion {
  /** Throws if it cannot run. Touches nothing that does. */
  check(launch: Launch): Promise<void>;
  /** Looks in storage with this version's image and credentials. */
  search(search: Search): Promise<SearchResult>;
  /** For a session job without the operator. */
  submit(launch: Launch): Promise<SubmitResult>;
  /** Creates the custom resource as suspended, for Pulumi to update. */
  createSuspended(launch: Launch, fieldManager: string): Promise<void>;
}
