// The Flink configuration that a spec asks for, the same under both managers.
import { metricsDefaults } from "./metrics";
import type { ClusterSpec, Configuration, JobSpec, Spec, UpgradeMode } from "./types";
import { ALIASED_KEYS, RENAMED_KEYS, traitsOf } from "./versions";

export const KEYS = {
  checkpointDirectory: "execution.checkpointing.dir",
  savepointDirectory: "execution.checkpointing.savepoint-dir",
  checkpointInterval: "execution.checkpointing.interval",
  checkpointRetention: "execution.checkpointing.externalized-checkpoint-retention",
  haType: "high-availability.type",
  haDirectory: "high-availability.storageDir",
  haClusterId: "high-availability.cluster-id",
  slots: "taskmanager.numberOfTaskSlots",
  mergeByName: "kubernetes.operator.pod-template.merge-arrays-by-name",
} as const;

export const STORAGE_MOUNT_PATH = "/flink-data";
const DEFAULT_CHECKPOINT_INTERVAL = "1 min";
const LAST_STATE_CHECKPOINT_INTERVAL = "5 min";

export function spellingsOf(key: string): string[] {
  const older = RENAMED_KEYS[key] ?? ALIASED_KEYS[key];
  return older ? [key, older] : [key];
}

/** The value of a key under its current or its older name. */
export function lookUp<T>(configuration: Record<string, T> | undefined, key: string): T | undefined {
  return spellingsOf(key)
    .map((spelling) => configuration?.[spelling])
    .find((value) => value !== undefined);
}

/** The name to write for a key. Operators are built on older Flink versions, so they get the older names. */
export function spellFor(spec: ClusterSpec, key: string): string {
  const hasCurrentName = spec.managedBy === "pulumi" && traitsOf(spec.flinkVersion).hasRenamedKeys;
  return hasCurrentName ? key : (RENAMED_KEYS[key] ?? key);
}

const plainConfigurations = new WeakMap<object, Configuration>();

/** The user's own keys, without those whose value comes from a Secret. Every rule asks, so the answer is kept. */
export function plainConfiguration({ flinkConfiguration = {} }: Spec): Readonly<Configuration> {
  const isPlain = (entry: [string, unknown]): entry is [string, string] => typeof entry[1] === "string";
  const plain =
    plainConfigurations.get(flinkConfiguration) ??
    Object.fromEntries(Object.entries(flinkConfiguration).filter(isPlain));
  plainConfigurations.set(flinkConfiguration, plain);
  return plain;
}

/** Adds each default that the user has not set under any of its names. */
export function withDefaults(spec: ClusterSpec, configuration: Configuration, defaults: Configuration): Configuration {
  const isSet = (key: string): boolean =>
    (lookUp(configuration, key) ?? lookUp(spec.flinkConfiguration, key)) !== undefined;
  const missing = Object.entries(defaults).filter(([key]) => !isSet(key));
  return { ...Object.fromEntries(missing.map(([key, value]) => [spellFor(spec, key), value])), ...configuration };
}

function storageDefaults({ storage, namespace, name }: ClusterSpec): Configuration {
  if (!storage) return {};
  const root = `${storage.directory?.replace(/(?<![:/])\/+$/, "") ?? `file://${STORAGE_MOUNT_PATH}`}/${namespace}/${name}`;
  return {
    [KEYS.checkpointDirectory]: `${root}/checkpoints`,
    [KEYS.savepointDirectory]: `${root}/savepoints`,
    [KEYS.checkpointInterval]: storage.checkpointInterval ?? DEFAULT_CHECKPOINT_INTERVAL,
    [KEYS.checkpointRetention]: "RETAIN_ON_CANCELLATION",
    ...(storage.highAvailability !== false && { [KEYS.haType]: "kubernetes", [KEYS.haDirectory]: `${root}/ha` }),
  };
}

/** The user's keys, over those that `storage` and `metrics` imply. */
export function configurationOf(spec: Spec): Configuration {
  const own = plainConfiguration(spec);
  return spec.kind === "sessionJob"
    ? own
    : withDefaults(spec, own, { ...storageDefaults(spec), ...metricsDefaults(spec) });
}

/** What the operator gives every job, and so does this library without it. */
export function jobDefaults(spec: JobSpec): Configuration {
  return {
    "pipeline.name": spec.name,
    [KEYS.checkpointRetention]: "RETAIN_ON_CANCELLATION",
    ...(spec.job.upgradeMode === "last-state" && { [KEYS.checkpointInterval]: LAST_STATE_CHECKPOINT_INTERVAL }),
  };
}

/** Where a cluster keeps state. Stored in records. */
export interface StateLocations {
  savepoints?: string;
  checkpoints?: string;
  /** Present when high availability is on. */
  highAvailability?: string;
}

export function hasHighAvailability(configuration: Configuration): boolean {
  return (lookUp(configuration, KEYS.haType) ?? "none").toLowerCase() !== "none";
}

export function hasKubernetesHa(configuration: Configuration): boolean {
  return /kubernetes/i.test(lookUp(configuration, KEYS.haType) ?? "");
}

/**
 * A JobManager starts every job in its HA data beside its own, and only Kubernetes' can be cleared from here. So with
 * any other, such as ZooKeeper's, each launch of an application gets a cluster id that begins with this.
 */
export function haClusterIdOf(spec: Spec): string | undefined {
  if (spec.kind !== "application" || spec.managedBy !== "pulumi") return undefined;
  const configuration = configurationOf(spec);
  if (!hasHighAvailability(configuration) || hasKubernetesHa(configuration)) return undefined;
  return configuration[KEYS.haClusterId] ?? spec.name;
}

export function stateLocationsIn(configuration: Configuration): StateLocations {
  return {
    savepoints: lookUp(configuration, KEYS.savepointDirectory),
    checkpoints: lookUp(configuration, KEYS.checkpointDirectory),
    highAvailability: hasHighAvailability(configuration) ? configuration[KEYS.haDirectory] : undefined,
  };
}

/** Absent for a session job that leaves it to a cluster in another stack. */
export function upgradeModeOf(spec: JobSpec): UpgradeMode | undefined {
  const hasStorage = spec.kind === "application" ? Boolean(spec.storage) : spec.clusterHasStorage;
  return spec.job.upgradeMode ?? (hasStorage === undefined ? undefined : hasStorage ? "savepoint" : "stateless");
}
