// How many pods a cluster has, and how large they are.
import { configurationOf, KEYS, lookUp } from "./configuration";
import { UNKNOWN } from "./marks";
import { planMemory } from "./memory";
import type { ApplicationSpec, ClusterSpec, Configuration, Role } from "./types";
import { formatFlinkSize, MEBIBYTE, parseFlinkSize, parseMemory, parseQuantity } from "./units";
import { nearestKnownVersion } from "./versions";

/** The sizes in Flink's own configuration file. */
const DEFAULT_MEMORY = { jobManager: 1600 * MEBIBYTE, taskManager: 1728 * MEBIBYTE };

/** Each list of keys is enough for Flink to size the process. */
const SIZING_KEYS = {
  jobManager: [["process.size"], ["flink.size"], ["heap.size"]],
  taskManager: [["process.size"], ["flink.size"], ["task.heap.size", "managed.size"]],
};

export function slotsPerTaskManager(spec: ClusterSpec): number {
  return Math.max(1, Number(configurationOf(spec)[KEYS.slots]) || 1);
}

export function isReactive(spec: ClusterSpec): boolean {
  return configurationOf(spec)["scheduler-mode"]?.toLowerCase() === "reactive";
}

/** As in the operator, TaskManager replicas decide the parallelism when they are given. */
export function parallelismOf(spec: ApplicationSpec): number {
  const replicas = spec.taskManager?.replicas;
  return replicas ? replicas * slotsPerTaskManager(spec) : (spec.job.parallelism ?? 1);
}

export function taskManagerCount(spec: ClusterSpec): number {
  if (spec.kind === "sessionCluster") return spec.taskManager?.replicas ?? 1;
  return Math.ceil(parallelismOf(spec) / slotsPerTaskManager(spec));
}

export function podCountsOf(spec: ClusterSpec): Record<Role, number> {
  return { jobManager: spec.jobManager?.replicas ?? 1, taskManager: taskManagerCount(spec) };
}

/** Whether the user has said how much memory this process gets, in any of the ways Flink takes. */
export function hasMemory(spec: ClusterSpec, role: Role): boolean {
  const isSet = (key: string): boolean =>
    spec.flinkConfiguration?.[`${role.toLowerCase()}.memory.${key}`] !== undefined;
  return givenMemory(spec, role) !== undefined || SIZING_KEYS[role].some((keys) => keys.every(isSet));
}

/** The size in the role's own arguments, as Flink writes it. One that cannot be read counts as unknown. */
function givenMemory(spec: ClusterSpec, role: Role): string | undefined {
  const { resource, resources } = spec[role] ?? {};
  const size = resources?.requests?.memory ?? resources?.limits?.memory ?? resource?.memory;
  const bytes = parseMemory(size ?? "");
  return bytes ? formatFlinkSize(bytes) : size === undefined ? undefined : UNKNOWN;
}

/** The configuration that Flink divides a process's memory by. */
export function memoryConfigurationOf(spec: ClusterSpec, role: Role): Configuration {
  const size = hasMemory(spec, role) ? givenMemory(spec, role) : formatFlinkSize(DEFAULT_MEMORY[role]);
  // A native TaskManager is sized by its JobManager, to which these old keys mean the process size.
  const isRead = ([key]: [string, string]): boolean => spec.mode !== "native" || !key.startsWith("taskmanager.heap.");
  const keys = Object.fromEntries(Object.entries(configurationOf(spec)).filter(isRead));
  return { ...keys, ...(size && { [`${role.toLowerCase()}.memory.process.size`]: size }) };
}

/** The process size in bytes, given or derived from the sizes of its parts. Absent if it is unknown or invalid. */
export function processMemory(spec: ClusterSpec, role: Role): number | undefined {
  const configuration = memoryConfigurationOf(spec, role);
  const size = configuration[`${role.toLowerCase()}.memory.process.size`];
  if (size !== undefined) return parseFlinkSize(size);
  const plan = planMemory(configuration, role, nearestKnownVersion(spec.flinkVersion));
  return "total" in plan ? plan.total : undefined;
}

export function cpuOf(spec: ClusterSpec, role: Role): number {
  const { resource, resources } = spec[role] ?? {};
  const configured = lookUp(configurationOf(spec), `kubernetes.${role.toLowerCase()}.cpu.amount`);
  const given = resources?.requests?.cpu ?? resources?.limits?.cpu ?? resource?.cpu ?? configured;
  return parseQuantity(String(given)) ?? (role === "jobManager" ? 1 : slotsPerTaskManager(spec));
}

/** Cores or bytes of a request or limit. */
export function amountOf(resource: "cpu" | "memory", text = ""): number | undefined {
  return resource === "memory" ? parseMemory(text) : parseQuantity(text);
}

/** How many times its request a container's limit is. */
export function limitFactor(spec: ClusterSpec, role: Role, resource: "cpu" | "memory"): number {
  const { requests, limits } = spec[role]?.resources ?? {};
  const ratio = Number(amountOf(resource, limits?.[resource])) / Number(amountOf(resource, requests?.[resource]));
  return ratio || Number(configurationOf(spec)[`kubernetes.${role.toLowerCase()}.${resource}.limit-factor`]) || 1;
}
