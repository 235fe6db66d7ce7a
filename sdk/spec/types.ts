// A spec is a component's arguments once parsed: plain data with no secret in it. Specs are stored in Pulumi's state.
import type { z } from "zod";
import type { SCHEMAS } from "./schema";

export type Kind = keyof typeof SCHEMAS;
export type Manager = "pulumi" | "operator";
export type Mode = "native" | "standalone";
export type Role = "jobManager" | "taskManager";
export type UpgradeMode = "stateless" | "savepoint" | "last-state";

export type Parsed<K extends Kind> = z.output<(typeof SCHEMAS)[K]>;

interface Identity<K extends Kind> {
  kind: K;
  name: string;
  namespace: string;
  managedBy: Manager;
  /** Changes when a secret argument does. */
  secrets?: string;
  /** What `operatorConfiguration` says about state. */
  operatorKeys?: Configuration;
}

interface ClusterDefaults {
  mode: Mode;
  flinkVersion: string;
}

/** `operatorConfiguration` only describes the operator, so changing it changes nothing that runs. */
type Kept<K extends Kind> = Omit<Parsed<K>, "operatorConfiguration">;

export type ApplicationSpec = Kept<"application"> & Identity<"application"> & ClusterDefaults;
export type SessionClusterSpec = Kept<"sessionCluster"> & Identity<"sessionCluster"> & ClusterDefaults;
export type SessionJobSpec = Omit<Kept<"sessionJob">, "cluster" | "deploymentName"> &
  Identity<"sessionJob"> & {
    cluster: string;
    /** Absent if the cluster must be asked: it is in another stack, or has its directories from elsewhere than `storage`. */
    clusterHasStorage?: boolean;
  };

export type ClusterSpec = ApplicationSpec | SessionClusterSpec;
export type JobSpec = ApplicationSpec | SessionJobSpec;
export type Spec = ClusterSpec | SessionJobSpec;

export type Setting = NonNullable<Spec["flinkConfiguration"]>[string];
export type Configuration = Record<string, string>;

export const ROLES: readonly Role[] = ["jobManager", "taskManager"];

export const CLASS_NAMES = {
  application: "FlinkApplication",
  sessionCluster: "FlinkSessionCluster",
  sessionJob: "FlinkSessionJob",
} as const;

export function isCluster(spec: Spec): spec is ClusterSpec {
  return spec.kind !== "sessionJob";
}

export function isJob(spec: Spec): spec is JobSpec {
  return spec.kind !== "sessionCluster";
}

export const isWarm = (spec: Spec): boolean => spec.kind === "application" && spec.upgrade?.strategy === "warm";

/** Which job or cluster is meant, and how it is run. */
export interface Target {
  kind: Kind;
  managedBy: Manager;
  namespace: string;
  name: string;
  /** The name of the cluster it runs on: its own, unless it is a session job. */
  cluster: string;
}

/** For the time of a warm upgrade, when an application has two clusters. Without an id, its Deployments' cluster is meant. */
export interface ClusterTarget extends Target {
  clusterId?: string;
}

export function targetOf(spec: Spec): Target {
  const { kind, managedBy, namespace, name } = spec;
  return { kind, managedBy, namespace, name, cluster: isCluster(spec) ? name : spec.cluster };
}

export function keyOf({ kind, managedBy, namespace, name, cluster }: Target): string {
  return `${kind} ${managedBy} ${namespace} ${name} ${cluster}`;
}

export const isSameTarget = (a: Target, b: Target): boolean => keyOf(a) === keyOf(b);

export const modeOf = (spec: Spec): string | undefined => ("mode" in spec ? spec.mode : undefined);

/** Whether both are the same component, under the same manager. */
export const isSameKind = (a: Target, b: Target): boolean => a.kind === b.kind && a.managedBy === b.managedBy;
