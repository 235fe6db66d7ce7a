// What is known about a job across runs. It is kept in a ConfigMap that is not a Pulumi resource, so that it outlives
// a killed run and a destroy. This shape is stored in users' clusters: a change needs a new format and a migration.
import { z } from "zod";
import { isPlainObject } from "../spec/tree";
import type { Spec } from "../spec/types";
import { HISTORY_ENTRY, OWN_FILES, RETENTION } from "./history";
import { LAUNCH, STATE } from "./launch";

export const RECORD_FORMAT = 2;

export const SPEC = z.custom<Spec>(isPlainObject);

const OWNER = z.object({
  /** Of the component. */
  urn: z.string(),
  /** The Pulumi resources that may act on the record. Pulumi deletes a replaced resource after it has created the new one. */
  resourceIds: z.object({ claim: z.string().optional(), finalizer: z.string().optional(), job: z.string().optional() }),
  /** Present while the owner's stack would delete none of the objects, which is what lets another adopt them. */
  retained: z.object({ spec: SPEC.optional() }).optional(),
});

export const ADOPTION = z.object({
  /** The former owner and its arguments. Absent for what another tool applied. */
  from: z.string().optional(),
  spec: SPEC.optional(),
  /** False if the job was gone, or left in the middle of a rollout, so that an ordinary rollout follows. */
  keepsLaunch: z.boolean(),
});

const OWNERSHIP = z.discriminatedUnion("status", [
  z.object({ status: z.literal("released") }),
  z.object({
    /** A name is reserved until the owner's job has been launched under it, or has moved there. */
    status: z.enum(["reserved", "active"]),
    owner: OWNER,
    /** Present until every child of the new owner is in its stack. A name may turn active meanwhile. */
    adoption: ADOPTION.optional(),
  }),
]);

const LIVE = z.discriminatedUnion("step", [
  z.object({
    /**
     * - submitting: the job's submission may be on its way.
     * - starting: its objects may have been applied, and no wait has ended.
     * - unwatched: the program did not wait, so it may have run.
     * - ready: it was seen to run, or to be suspended.
     * - finished: it ran to its end.
     * - forgotten: it is a batch job that Flink forgot before anyone saw how it ended.
     */
    step: z.enum(["submitting", "starting", "unwatched", "ready", "finished", "forgotten"]),
    launch: LAUNCH,
  }),
  z.object({
    step: z.literal("failed"),
    launch: LAUNCH,
    /** The code of the fault that its last wait ended with. */
    fault: z.string(),
    /** How far it had got before. */
    after: z.enum(["starting", "unwatched", "ready"]),
  }),
]);

const STOPPED = z.object({
  step: z.literal("stopped"),
  /** Absent if nothing has been launched under this name. */
  was: LIVE.optional(),
  /** The job's newest state, as far as it is known. */
  state: STATE,
  /** Whether the last submission may still arrive, so that its job id must be used again. */
  isSubmissionOpen: z.boolean().optional(),
  /** Whether a delete has removed its objects, so that whatever has their names now is something else. */
  wasDeleted: z.boolean().optional(),
});

/** Each step is written before the irreversible thing that it names. */
const PROGRESS = z.discriminatedUnion("step", [
  LIVE,
  z.object({ step: z.literal("savepointing"), was: LIVE, triggerId: z.string() }),
  z.object({ step: z.literal("cancelling"), was: LIVE }),
  STOPPED,
]);

export const RECORD = z.object({
  format: z.literal(RECORD_FORMAT),
  ownership: OWNERSHIP,
  progress: PROGRESS,
  /**
   * What storage must be asked before the next start. It is "newer-state" after a stop that Flink did not report, and
   * "any-state" for a job that was created suspended, which may have state from before this record.
   */
  searchFor: z.enum(["newer-state", "any-state"]).optional(),
  /**
   * The id of a warm upgrade's cluster, from before it is started until it has been removed or the Deployments have taken it
   * over. Once the launch has this id, it is to get the job.
   */
  heldCluster: z.string().optional(),
  /** The last savepoints and checkpoints that the job has stopped at, oldest first. */
  states: z.array(STATE),
  /** The last version that ran well and the last state that it wrote, for a revert that cannot use the newest. */
  stable: z.object({ revision: z.string(), state: STATE }).optional(),
  /** The restores that have acted. Format 1 did not say what each one restored. */
  restores: z.array(z.object({ id: z.string(), from: z.string().optional() })),
  /** The ids of the restores that the program had when it was first refused for lack of a record. They may have acted before. */
  doubtedRestores: z.array(z.string()).optional(),
  /** Present on a record that was made again, until storage has been asked about a restore that it does not list. */
  mayLackRestores: z.boolean().optional(),
  /** The file that has been written to storage under this record, to say that the job has been started there. */
  startFile: z.string().optional(),
  /** Whether any launch has run, after which an initial savepoint no longer counts. */
  hasEverRun: z.boolean(),

  /** The last rollouts, oldest first. */
  history: z.array(HISTORY_ENTRY).optional(),
  /** When a running job was asked to stop. Present until the next launch, whose gap begins there. */
  stopAskedAt: z.number().optional(),
  ownFiles: OWN_FILES.optional(),
  /** The program's, so that the command line can apply it too. */
  retention: RETENTION.optional(),
});

export type RolloutRecord = z.infer<typeof RECORD>;
export type Ownership = z.infer<typeof OWNERSHIP>;
export type Owner = z.infer<typeof OWNER>;
export type Adoption = z.infer<typeof ADOPTION>;
export type Progress = z.infer<typeof PROGRESS>;
export type Live = z.infer<typeof LIVE>;

export const EMPTY_RECORD: RolloutRecord = {
  format: RECORD_FORMAT,
  ownership: { status: "released" },
  progress: { step: "stopped", state: { kind: "none" } },
  states: [],
  restores: [],
  hasEverRun: false,
};
