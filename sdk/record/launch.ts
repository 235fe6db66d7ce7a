// A launch, which is one start of a job or cluster, and the state that it starts from. Both are part of the record.
import { z } from "zod";

const text = z.string().optional();
const flag = z.boolean().optional();

export const TARGET = z.object({
  kind: z.enum(["application", "sessionCluster", "sessionJob"]),
  managedBy: z.enum(["pulumi", "operator"]),
  namespace: z.string(),
  name: z.string(),
  cluster: z.string(),
});

const KNOWN_STATE = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("none") }),
  z.object({
    kind: z.enum(["savepoint", "checkpoint"]),
    path: z.string(),
    /** The version of the job that wrote it. */
    revision: text,
    /** Whether it is `job.initialSavepointPath`, and so not the job's own. */
    isInitial: flag,
    fallback: text,
  }),
  z.object({
    /** The JobManager was down, and only its HA data points to the newest checkpoint. */
    kind: z.literal("high-availability"),
    /** Where that checkpoint should be. */
    path: z.string(),
    /** What the job was started from. Until its first checkpoint the HA data points there, and nothing is at `path`. */
    fallback: text,
  }),
]);

export const STATE = z.discriminatedUnion("kind", [
  KNOWN_STATE,
  z.object({
    /** The job ran and vanished, so nothing is started without being told from what. */
    kind: z.literal("unknown"),
    /** Where the user can look. */
    hint: z.string(),
    /** The newest state that is known, which the job may have gone past. */
    last: KNOWN_STATE.optional(),
    mayRunElsewhere: flag,
    /** The name whose record took over from this one. */
    movedTo: TARGET.optional(),
  }),
]);

const RESTORE = z.object({
  id: z.string(),
  /** A path, "latest" or "empty". */
  from: z.string(),
});

export const LAUNCH = z.object({
  id: z.string(),
  target: TARGET,
  /** Of the version. It is empty if what runs could not be told. */
  revision: z.string(),
  /** Under the operator: the revision without the fields that it changes in place. */
  restartRevision: text,
  restartNonce: z.number().optional(),
  /** A fingerprint of what it runs that stays the same from one version to the next. */
  program: text,
  flinkVersion: text,
  isSuspended: flag,
  upgradeMode: z.enum(["stateless", "savepoint", "last-state"]),
  locations: z.object({ checkpoints: text, savepoints: text, highAvailability: text }),
  /** What it adds to Flink's configuration. */
  configuration: z.record(z.string(), z.string()).optional(),
  /** Whether its JobManager gets the library's liveness probe, unless it has one of its own. */
  hasLivenessProbe: flag,
  /** Present if a warm upgrade has started it beside the cluster before it, under this cluster id. */
  clusterId: text,
  /** Whether its pods have a label with the application's name, which `app` is not for the next cluster's TaskManagers. */
  hasAppLabel: flag,
  /** Absent if the state backend decides. */
  savepointFormat: z.enum(["canonical", "native"]).optional(),

  /** What it started from. After the operator's upgrade it is an earlier launch's, until a wait has learnt better. */
  origin: STATE,
  /** The path in its objects. They must not change while it runs, so it is kept apart from `origin`. */
  restoreFrom: text,
  allowNonRestoredState: flag,
  /** Whether Flink lets it drop the state of operators that it lacks, by that argument or by its configuration. */
  mayDropState: flag,
  redeployNonce: z.number().optional(),
  /** Present until the job has run from what these restores name. `before` is the way back. */
  restore: z.object({ restores: z.array(RESTORE), before: STATE, lacksFile: flag }).optional(),
  /** The restores that it was stopped without having run from. They have acted if it turns out to have come back. */
  unusedRestores: z.array(RESTORE).optional(),
  /** Whether it is known to have newer state than its origin, even if no wait has passed. */
  hasOwnState: flag,
  /** Whether its record was made again, so that it counts as having run although no wait is known to have passed. */
  isUnproven: flag,

  /** The revision of the stable version, which is kept in a Secret. Present until a wait has passed. */
  rollsBackTo: text,
  /** Present if it is the stable version, brought back, until a program asks for it. `cause` is the new one's fault. */
  rollback: z.object({ cause: z.string() }).optional(),

  jobId: text,
  /** Whether an earlier submission, whose outcome was never learnt, had the same job id. */
  reusesJobId: flag,
  /** Whether all of those were of this version and state, so that it does not matter which has arrived. */
  isSameSubmission: flag,
  /** Whether it took over an earlier launch's job id and HA data. */
  isResumed: flag,
  isBatch: flag,

  /** Present if the operator stops the old job and starts this one. It holds what the operator's status said before. */
  operatorUpgrade: z
    .object({
      error: text,
      outdatedSavepoint: text,
      jobId: text,
      /** Of the old job, if that ran well. */
      revision: text,
      /** Whether `origin` has been read from the HA data. */
      isOriginKnown: flag,
    })
    .optional(),
  /** Pulumi's field manager on its custom resource. It is noted before that is removed, to make the next one under. */
  fieldManager: text,
  /** What the operator's autoscaler has chosen for it. That too is noted before its custom resource is removed. */
  autoscaler: z.object({ choices: z.record(z.string(), z.string()), resetNonce: z.number().optional() }).optional(),
});

export type Launch = z.infer<typeof LAUNCH>;
export type WarmLaunch = Launch & { clusterId: string };
export type State = z.infer<typeof STATE>;
export type KnownState = z.infer<typeof KNOWN_STATE>;
export type Restore = z.infer<typeof RESTORE>;

export const NO_STATE: KnownState = { kind: "none" };

export function pathOf(state: State | undefined): string | undefined {
  return state && "path" in state ? state.path : undefined;
}

/** The revision of the job that wrote it, if that is known. */
export function writerOf(state: State | undefined): string | undefined {
  return state && "revision" in state ? state.revision : undefined;
}

/** The state itself, or the last that is known of a job that has vanished. */
export function lastKnown(state: State): KnownState | undefined {
  return state.kind === "unknown" ? state.last : state;
}

/** The state as a path, for a launch that cannot take over the HA data. */
export function withoutHaData(state: State): State {
  return state.kind === "high-availability" ? { ...state, kind: "checkpoint" } : state;
}

/** Present if the state's path was only worked out from HA data, so that nothing may be there. */
export const fallbackOf = (state: State): string | undefined => ("fallback" in state ? state.fallback : undefined);

export function describeState(state: State): string {
  if (state.kind === "high-availability") return "the newest checkpoint in its HA data";
  return pathOf(state) ? `${state.kind} ${pathOf(state)}` : "empty state";
}

/** For a launch whose version is not known. No version has this revision, so the next rollout launches anew. */
export const UNKNOWN_REVISION = "";
