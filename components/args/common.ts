import type { Input } from "@pulumi/pulumi";
import type { Transforms } from "./transforms";

/** A key of a Kubernetes Secret in the same namespace. */
export interface SecretKeyRef {
  /** The Secret's name. */
  name: Input<string>;
  /** The key in the Secret. */
  key: Input<string>;
  /**
   * Whether the pod may start if the Secret or the key is missing.
   * @default false
   */
  optional?: Input<boolean>;
}

/** A value that the pods read from an existing Kubernetes Secret. */
export interface SecretReference {
  /** The Secret and its key. */
  secretKeyRef: Input<SecretKeyRef>;
}

/** A value, a Pulumi secret (which is delivered through a Kubernetes Secret), or a key of an existing Secret. */
export type Setting = Input<string | number | boolean | SecretReference>;

/** Flink's configuration. Keys may be dotted or nested, and a list is written in Flink's list syntax. */
export interface FlinkConfiguration {
  [key: string]: Setting | Input<Input<string | number | boolean>[]> | Input<FlinkConfiguration> | undefined;
}

export type TextMap = Input<Record<string, Input<string>>>;

/** What `pulumi up` waits for. Durations are written as in Flink: `"90 s"`, `"5min"`. */
export interface WaitArgs {
  /**
   * - `"running"` waits until the job works or has finished. For a suspended job, it waits until the job is suspended.
   * - `"checkpoint"` also requires a completed checkpoint, even if that is slow.
   * - `"finished"` waits until the job has run to its end.
   * - `"nothing"` does not wait, and so rolls nothing back. An upgrade still has its check and its savepoint.
   * @default "running"
   */
  for?: Input<"running" | "checkpoint" | "finished" | "nothing">;
  /**
   * The time limit, which applies separately to the check, the stop and the wait. A recognised fault fails sooner.
   * @default "10 min"
   */
  timeout?: Input<string>;
  /**
   * How long the job must run without a restart. If you set this, a new version no longer has to process records or
   * complete a checkpoint.
   * @default a new version must process records, or idle for 10 s, complete a checkpoint, and run for another 1.5 s
   */
  stableFor?: Input<string>;
}

/** The arguments of every Flink component. */
export interface CommonArgs {
  /**
   * The name in Kubernetes. It never gets a random suffix. Changing it moves a job with its state.
   * @default the resource's name
   */
  name?: Input<string>;
  /**
   * An existing namespace. Changing it moves a job with its state.
   * @default the namespace of a session job's cluster, or else that of the provider or its kubeconfig context, or else "default"
   */
  namespace?: Input<string>;
  /**
   * Labels for the component's Kubernetes objects. Put labels for pods in `podTemplate`.
   * @default none
   */
  labels?: TextMap;
  /**
   * Annotations for the component's Kubernetes objects. Put annotations for pods in `podTemplate`.
   * @default none
   */
  annotations?: TextMap;
  /**
   * Flink's configuration. Its keys override those that `storage` sets. A session job's configuration cannot hold secrets.
   * @default none
   */
  flinkConfiguration?: Input<FlinkConfiguration>;
  /**
   * Change this number to restart the job or cluster.
   * @default none
   */
  restartNonce?: Input<number>;
  /**
   * The job or cluster restarts whenever this value changes. It can be any value, such as the version of a Secret. Only a
   * fingerprint of the value is stored in Kubernetes.
   * @default none
   */
  restartOn?: unknown;
  /**
   * Takes over the job or cluster that already runs under this name, without a restart. That can be a custom resource
   * from kubectl, Helm or Argo CD, or a component that another stack has given `retainOnDelete`. The preview fails if the
   * arguments differ from what runs. The setting has no effect if nothing runs under the name, or after the adoption.
   * @default false, which refuses a name that is in use
   */
  adopt?: Input<boolean>;
  /**
   * What `pulumi up` waits for.
   * @default up to 10 min for the job to run, process records and complete a checkpoint
   */
  wait?: Input<WaitArgs>;
  /**
   * Fields to merge into the custom resource's `spec`, for a vendor's operator. Needs `managedBy: "operator"`.
   * @default none
   */
  extraSpec?: Input<Record<string, unknown>>;
  /**
   * Tells the library what the operator's own configuration sets, such as default directories or the allowed schemes for
   * jars. Nothing is sent to the operator. The library uses it for validation, and to decide whether a job is stateful. A
   * session job inherits this setting from its cluster.
   * @default none
   */
  operatorConfiguration?: Input<Record<string, Input<string | number | boolean>>>;
  /**
   * Callbacks that change the Kubernetes objects before they are applied. There is one callback for each kind of object.
   * @default none
   */
  transform?: Transforms;
}
