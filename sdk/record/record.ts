// What is known about a job across runs. It is kept in a ConfigMap that is not a Pulumi resource, so that it outlives
// a killed run and a destroy. This shape is stored in users' clusters: a change needs a new format and a migration.
import type { LaunchParameters } from "../render/launch";
import type { StateLocations } from "../spec/configuration";
import type { SavepointFormat } from "../spec/stateDefaults";
import type { Target, Spec, UpgradeMode } from "../spec/types";

export const RECORD_FORMAT = 1;

/** What a job's next launch starts from. */
export type State =
  | { kind: "none" }
  /** `revision` is the version of the job that wrote it. */
  | { kind: "savepoint" | "checkpoint"; path: string; revision?: string; isInitial?: boolean; fallback?: string }
  /**
   * The JobManager was down, and only its HA data points to the newest checkpoint. `path` is where that should be.
   * Until a job's first checkpoint nothing is there, as the pointer is to what it was started from: `fallback`.
   */
  | { kind: "high-availability"; path: string; fallback?: string }
  /** The job ran and vanished. `last` is the newest state that is known, which it may have gone past. */
  | { kind: "unknown"; hint: string; last?: State; mayRunElsewhere?: boolean };

export interface Restore {
  id: string;
  /** A path, "latest" or "empty". */
  from: string;
}

/** One start of a job or cluster. */
export interface Launch extends LaunchParameters {
  revision: string;
  /** Under the operator: the revision without the fields that it changes in place. */
  restartRevision?: string;
  /** A fingerprint of what it runs that stays the same from one version to the next. */
  program?: string;
  place: Target;
  upgradeMode: UpgradeMode;
  locations: StateLocations;
  flinkVersion?: string;
  restartNonce?: number;
  /** Absent if the state backend decides. */
  savepointFormat?: SavepointFormat;
  /** Present until the job has run from what these restores name. `before` is the way back. */
  restore?: { restores: Restore[]; before: State };
  isSuspended?: boolean;
  /** Whether an earlier submission, whose outcome was never learnt, had the same job id. */
  reusesJobId?: boolean;
  /** Whether it took over an earlier launch's job id and HA data. */
  isResumed?: boolean;
  /** For an upgrade that the operator carries out: what its status said before, and which version ran well then. */
  handOver?: { error?: string; outdatedSavepoint?: string; revision?: string; jobId?: string };
  /** Whether the record's state is what the operator started this launch from, and not an earlier launch's. */
  isOriginRecorded?: boolean;
  /** Whether it may have made state of its own: it was seen running, or nobody waited to see. */
  hasRun?: boolean;
  /** Whether nobody waited to see. */
  isUnwatched?: boolean;
  /** Whether it is known to have newer state than the recorded one, even if no wait has passed. */
  hasOwnState?: boolean;
  hasFinished?: boolean;
  isBatch?: boolean;
  /** Whether it is a batch job that Flink has forgotten before anyone saw how it ended. */
  isForgotten?: boolean;
  /** Whether a delete has removed its objects, so that whatever has its name now is something else. */
  isRemoved?: boolean;
  /** The code of the fault that its last wait ended with. */
  fault?: string;
}

/** Each is written before the irreversible thing that it names. */
export type Step = "submitting" | "launched" | "savepointing" | "cancelling" | "stopped";

/** A take-over that is under way. */
export interface Adoption {
  /** The former owner and its arguments. Absent for what another tool applied. */
  from?: string;
  spec?: Spec;
  /** False if the job was gone, or left in the middle of a rollout, so that an ordinary rollout follows. */
  keepsLaunch: boolean;
}

export interface RolloutRecord {
  format: typeof RECORD_FORMAT;
  /** The URN of the component. Absent once that has been deleted. */
  owner?: string;
  /** The ids of the Pulumi resources that may act on it. Pulumi deletes a replaced resource after creating the new one. */
  holders: { claim?: string; job?: string };
  /** Whether the owner's job lives here. False for the name it is about to move to. */
  isHome?: boolean;
  step: Step;
  launch?: Launch;
  /** The savepoint that is being taken. */
  triggerId?: string;
  state: State;
  /** Whether the job stopped without Flink telling its newest state, so that storage must be asked before the next start. */
  isUnverified?: boolean;
  /** Whether the job was created suspended, so that storage has yet to be asked for state from before this record. */
  isUnsearched?: boolean;
  /** The last savepoints and checkpoints that the job has stopped at, oldest first. */
  states?: State[];
  /** The last state written by a version that ran well, for a revert that cannot use the newest. */
  earlierState?: State;
  /** Whether any launch has run, after which an initial savepoint no longer counts. */
  hasEverRun?: boolean;
  /** The ids of the restores that have acted. */
  restores: string[];
  /** What each of them restored. */
  restoredFrom?: Record<string, string>;
  /** Whether the last submission may still arrive, so that its job id must be used again. */
  isSubmissionOpen?: boolean;
  /** Pulumi's field manager on a custom resource that is being made anew. */
  fieldManager?: string;
  /** Present while the owner's stack would delete none of the objects, which is what lets another adopt them. */
  retained?: { spec?: Spec };
  /** Present until every child of the new owner is in its stack. */
  adoption?: Adoption;
}

export const EMPTY_RECORD: RolloutRecord = {
  format: RECORD_FORMAT,
  holders: {},
  step: "stopped",
  state: { kind: "none" },
  restores: [],
};

/** Applications and session jobs share their names, so that turning one into the other keeps the state. */
export function recordNameOf({ kind, name }: Pick<Target, "kind" | "name">): string {
  return `${name}-${kind === "sessionCluster" ? "cluster" : "job"}-record`;
}

export function sharesRecord(a: Target, b: Target): boolean {
  return a.namespace === b.namespace && recordNameOf(a) === recordNameOf(b);
}

export function pathOf(state: State | undefined): string | undefined {
  return state && "path" in state ? state.path : undefined;
}

const KEPT_STATES = 10;

/** No pointer to state is overwritten: each goes into the list too. */
export function withState(record: RolloutRecord, state: State): RolloutRecord {
  const pointers = [...(record.states ?? []), record.state, state].flatMap((one) =>
    one.kind === "unknown" ? (one.last ?? []) : one,
  );
  const states = pointers.filter(
    (one, index) => pathOf(one) && pointers.findIndex((other) => pathOf(other) === pathOf(one)) === index,
  );
  return { ...record, state, states: states.length > 0 ? states.slice(-KEPT_STATES) : undefined };
}

/** The revision of the job that wrote it, if that is known. */
export function writerOf(state: State | undefined): string | undefined {
  return state && "revision" in state ? state.revision : undefined;
}

const stackOf = (urn: string): string => urn.split("::").slice(0, 2).join("::");

export function isSameStack(a: string | undefined, b: string): boolean {
  return a !== undefined && stackOf(a) === stackOf(b);
}
