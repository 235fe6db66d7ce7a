/** Everything that differs between the Flink versions this library knows. */
export interface VersionTraits {
  /** The configuration file. The legacy one has no quoting, and `#` always starts a comment in it. */
  readonly configFile: "flink-conf.yaml" | "config.yaml";
  /** Where the options go that open the JDK's modules to Flink. Absent if this version cannot run on Java 17. */
  readonly javaOptionsKey?: "env.java.opts.all" | "env.java.default-opts.all";
  /** Whether an application's JobManager can fetch its jar, and `standalone-job` takes `--jars`. */
  readonly fetchesJars: boolean;
  /** Whether a native cluster can be told to start TaskManagers before a job asks for them. */
  readonly hasMinimumSlots: boolean;
  /** Whether the current names in RENAMED_KEYS are understood. The older names work in every version. */
  readonly hasRenamedKeys: boolean;
  /** The stores that keep an ended job from running again when its JobManager restarts. */
  readonly resultStores: readonly string[];
  /** The state backends that have a short name. */
  readonly stateBackends: readonly string[];
  /** Whether a duration may be written like "PT5M". */
  readonly readsIsoDurations: boolean;
  /** Whether a native application may have its main class on the class path instead of in a jar. */
  readonly runsWithoutJar: boolean;
  /** Whether a standalone JobManager takes `--host`, which operators through 1.15 pass it with high availability. */
  readonly takesHostArgument: boolean;
  /** The format of a savepoint's or checkpoint's metadata that it writes, which is also the newest that it reads. */
  readonly metadataVersion: number;
  /** Flink hides the value of a key that holds one of these, in its log and web UI. */
  readonly maskedWords: readonly string[];
}

const v1_17: VersionTraits = {
  configFile: "flink-conf.yaml",
  fetchesJars: false,
  hasMinimumSlots: false,
  hasRenamedKeys: false,
  resultStores: ["job-result-store"],
  stateBackends: ["hashmap", "rocksdb", "filesystem", "jobmanager"],
  readsIsoDurations: false,
  runsWithoutJar: false,
  takesHostArgument: true,
  metadataVersion: 4,
  maskedWords: ["password", "secret", "fs.azure.account.key", "apikey", "auth-params", "service-key", "token"].concat(
    "basic-auth",
    "jaas.config",
  ),
};
const v1_18: VersionTraits = { ...v1_17, javaOptionsKey: "env.java.opts.all" };
const v1_19: VersionTraits = {
  ...v1_18,
  configFile: "config.yaml",
  javaOptionsKey: "env.java.default-opts.all",
  fetchesJars: true,
  hasMinimumSlots: true,
  maskedWords: [...v1_18.maskedWords, "http-headers"],
};
const v1_20: VersionTraits = { ...v1_19, hasRenamedKeys: true };
const v2_0: VersionTraits = {
  ...v1_20,
  stateBackends: ["hashmap", "rocksdb", "forst"],
  readsIsoDurations: true,
  runsWithoutJar: true,
  takesHostArgument: false,
  metadataVersion: 5,
};
const v2_1: VersionTraits = { ...v2_0, metadataVersion: 6, maskedWords: [...v2_0.maskedWords, "api-key"] };
const v2_3: VersionTraits = { ...v2_1, resultStores: ["job-result-store", "application-result-store"] };

const TRAITS: Readonly<Record<string, VersionTraits>> = {
  "1.17": v1_17,
  "1.18": v1_18,
  "1.19": v1_19,
  "1.20": v1_20,
  "2.0": v2_0,
  "2.1": v2_1,
  "2.2": v2_1,
  "2.3": v2_3,
};

export const KNOWN_VERSIONS = Object.keys(TRAITS);
export const OLDEST_VERSION = "1.17";
export const NEWEST_VERSION = "2.3";
/** The long-term release, and the two newest. */
export const MAINTAINED_VERSIONS: readonly string[] = ["1.20", "2.2", "2.3"];

/** Current key to older key. */
export const RENAMED_KEYS: Readonly<Record<string, string>> = {
  "execution.checkpointing.dir": "state.checkpoints.dir",
  "execution.checkpointing.savepoint-dir": "state.savepoints.dir",
  "execution.checkpointing.num-retained": "state.checkpoints.num-retained",
  "execution.checkpointing.storage": "state.checkpoint-storage",
  "execution.checkpointing.incremental": "state.backend.incremental",
  "execution.state-recovery.path": "execution.savepoint.path",
  "execution.state-recovery.ignore-unclaimed-state": "execution.savepoint.ignore-unclaimed-state",
  "execution.state-recovery.claim-mode": "execution.savepoint-restore-mode",
};

/** Current key to an older spelling, where every known version takes both. */
export const ALIASED_KEYS: Readonly<Record<string, string>> = {
  "high-availability.type": "high-availability",
  "state.backend.type": "state.backend",
  "restart-strategy.type": "restart-strategy",
  "env.java.opts.all": "env.java.opts",
  "kubernetes.container.image.ref": "kubernetes.container.image",
  "kubernetes.jobmanager.cpu.amount": "kubernetes.jobmanager.cpu",
  "kubernetes.taskmanager.cpu.amount": "kubernetes.taskmanager.cpu",
};

/** "1.20" from "1.20", "1.20.5" or "v1_20". */
export function parseVersion(text: string): string | undefined {
  const match = /^v(\d+)_(\d+)$/.exec(text) ?? /^(\d+)\.(\d+)(?:\.\d+)?$/.exec(text);
  return match ? `${Number(match[1])}.${Number(match[2])}` : undefined;
}

/** The version in the tag of an image named `flink`. Other images' tags are their owners' own versions. */
export function versionOfImage(image: string): string | undefined {
  return /(?:^|\/)flink:(\d+\.\d+)(?:$|[.@-])/.exec(image)?.[1];
}

export function compareVersions(a: string, b: string): number {
  const [majorA = 0, minorA = 0] = a.split(".").map(Number);
  const [majorB = 0, minorB = 0] = b.split(".").map(Number);
  return majorA - majorB || minorA - minorB;
}

/** A version that is not in the table is treated as the nearest one before it. */
export function nearestKnownVersion(version: string): string {
  return KNOWN_VERSIONS.findLast((known) => compareVersions(known, version) <= 0) ?? OLDEST_VERSION;
}

export function traitsOf(version: string): VersionTraits {
  // Rendering asks for every key of the configuration, and the search took a fifth of its time.
  return TRAITS[version] ?? TRAITS[nearestKnownVersion(version)] ?? v1_17;
}

export function isMaskedByFlink(key: string, version: string): boolean {
  return traitsOf(version).maskedWords.some((word) => key.toLowerCase().includes(word));
}

export function operatorVersionName(version: string): string {
  return `v${version.replace(".", "_")}`;
}
