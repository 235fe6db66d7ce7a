import type { asset, Input } from "@pulumi/pulumi";
import type { FlinkArtifactStore } from "../FlinkArtifactStore";
import type { FlinkRolloutGroup } from "../FlinkRolloutGroup";
import type { BeamArgs, JobFile, PythonArgs, SqlArgs } from "./kinds";
import type { ArtifactStoreReference } from "./store";

/** What to run. */
export interface JobArgs {
  /**
   * The jar's URI. An application takes `local:///path` for a jar in the image, an http(s) URL, or an object store's
   * address such as `s3://`. A session job takes an http(s) URL, or an object store's address under the operator.
   * @default none, but a job needs `jarURI`, `jar`, `python` or `sql`
   */
  jarURI?: Input<string>;
  /**
   * A jar on the machine that runs Pulumi. The job is upgraded when the jar's content changes, but not when its path does.
   * @default none
   */
  jar?: Input<string | asset.FileAsset>;
  /**
   * More jars for the job's class path, such as connectors. For a session job, they must be local files or http(s) URLs.
   * @default none
   */
  dependencies?: Input<JobFile[]>;
  /**
   * Runs a PyFlink job.
   * @default none
   */
  python?: Input<PythonArgs>;
  /**
   * Runs a SQL script.
   * @default none
   */
  sql?: Input<SqlArgs>;
  /**
   * Runs the jar as a Beam pipeline.
   * @default none
   */
  beam?: Input<BeamArgs>;
  /**
   * The class with `main()`.
   * @default the one in the jar's manifest
   */
  entryClass?: Input<string>;
  /**
   * The arguments of `main()`. Flink logs them, so secrets go in `env`.
   * @default none
   */
  args?: Input<Input<string | number | boolean>[]>;
  /**
   * The job's default parallelism.
   * @default 1
   */
  parallelism?: Input<number>;
  /**
   * Set this to `"suspended"` to stop the job and keep its state. Set it back to `"running"` to resume the job.
   * @default "running"
   */
  state?: Input<"running" | "suspended">;
  /**
   * The state that a new version starts from. `"savepoint"` takes a new savepoint, `"last-state"` uses the newest
   * checkpoint, and `"stateless"` starts empty.
   * @default "savepoint" if the job has `storage` or another checkpoint directory that outlives its pods, otherwise "stateless"
   */
  upgradeMode?: Input<"stateless" | "savepoint" | "last-state">;
  /**
   * Whether to drop the state of operators that the new version no longer has.
   * @default false
   */
  allowNonRestoredState?: Input<boolean>;
  /**
   * The savepoint that the job starts from the first time. It is ignored once the job has state of its own.
   * @default none
   */
  initialSavepointPath?: Input<string>;
  /**
   * Change this number to start the job again from `initialSavepointPath`.
   * @default none
   */
  savepointRedeployNonce?: Input<number>;
  /**
   * Change this number to make the operator take a savepoint. Without the operator, use `FlinkSavepoint`.
   * @default none
   */
  savepointTriggerNonce?: Input<number>;
  /**
   * Change this number to make the operator take a checkpoint.
   * @default none
   */
  checkpointTriggerNonce?: Input<number>;
  /**
   * Change this number to reset the operator's autoscaler.
   * @default none
   */
  autoscalerResetNonce?: Input<number>;
}

/** Starts the job once from the state that you name. After going back to older state, the job repeats its output. */
export interface RestoreArgs {
  /** Any name. Each id acts only once, so you can leave the `restore` in the program. To restore again, change the id. */
  id: Input<string | number>;
  /** The path of a savepoint or checkpoint, `"latest"` for the newest one in the job's storage, or `"empty"` for no state. */
  from: Input<string>;
}

/** How the job's savepoints are taken, and for how long they are kept. A change restarts nothing. */
export interface SavepointsArgs {
  /**
   * A canonical savepoint can be read by another state backend. A native one is much quicker for large state.
   * @default "kubernetes.operator.savepoint.format.type" if that is set; else "native" for ForSt, and otherwise "canonical"
   */
  format?: Input<"canonical" | "native">;
  /**
   * How many of the savepoints that this library took are kept. Older ones are deleted, unless a job still needs them.
   * A `FlinkSavepoint` is never deleted and does not count.
   * @default all are kept
   */
  keep?: Input<number>;
  /**
   * The age at which such a savepoint is deleted, such as `"30 d"` or `"12 h"`. The newest stays, however old it is.
   * @default all are kept
   */
  maxAge?: Input<string>;
}

/** How a job is upgraded, and with which safeguards. Changing these settings restarts nothing. */
export interface UpgradeArgs {
  /**
   * With `"warm"`, the new version's cluster starts beside the old one and takes over at the savepoint, so the job is down
   * for only a few seconds. It is for a `FlinkApplication` that Pulumi manages.
   * @default "restart"
   */
  strategy?: Input<"restart" | "warm">;
  /**
   * Whether the new version's image, files and volumes are tried in a short-lived pod. `false` also skips the rehearsal.
   * @default true
   */
  check?: Input<boolean>;
  /**
   * Whether the new `main()` is run up to `execute()` before the old job stops, to see that it works and fits the state.
   * @default true
   */
  rehearse?: Input<boolean>;
  /**
   * Whether the last good version is brought back when the new one fails its wait. The update still fails.
   * @default true, unless the operator's own rollback is turned on
   */
  rollback?: Input<boolean>;
}

/** The arguments of `FlinkApplication` and `FlinkSessionJob`. */
export interface JobComponentArgs {
  /** What to run. */
  job: JobArgs;
  /**
   * The store to which the job's local files are uploaded. A session job needs one only under the operator.
   * @default none
   */
  artifactStore?: FlinkArtifactStore | ArtifactStoreReference;
  /**
   * Starts the job once from a savepoint, a checkpoint or empty state of your choice.
   * @default none
   */
  restore?: Input<RestoreArgs>;
  /**
   * How savepoints are taken, and for how long they are kept.
   * @default in the format that the state backend needs, and all are kept
   */
  savepoints?: Input<SavepointsArgs>;
  /**
   * Chooses a warm upgrade, or turns off the check, the rehearsal or the rollback of an upgrade.
   * @default all three are on
   */
  upgrade?: Input<UpgradeArgs>;
  /**
   * How the job is stopped when the resource is deleted. With the option `retainOnDelete`, the job is not stopped.
   * @default "savepoint" for a stateful job, otherwise "cancel"
   */
  onDelete?: Input<"savepoint" | "cancel">;
  /**
   * Puts the job in a group, which limits how many of its jobs restart at once.
   * @default none
   */
  rolloutGroup?: FlinkRolloutGroup;
}
