// How many pods a cluster has, and how large they are.
import { configurationOf, KEYS, lookUp } from "./configuration";
import type { ApplicationSpec, ClusterSpec, Role } from "./types";
import { MEBIBYTE, parseFlinkSize, parseMemory, parseQuantity } from "./units";

/** The sizes in Flink's own configuration file. */
const DEFAULT_MEMORY = { jobManager: 1600 * MEBIBYTE, taskManager: 1728 * MEBIBYTE };

const SIZING_KEYS = {
  jobManager: ["process.size", "flink.size", "heap.size"],
  taskManager: ["process.size", "flink.size", "task.heap.size"],
};

export function slotsPerTaskManager(spec: ClusterSpec): number {
  return Number(configurationOf(spec)[KEYS.slots]) || 1;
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

/** Whether the user has said how much memory this process gets, in any of the ways Flink takes. */
export function hasMemory(spec: ClusterSpec, role: Role): boolean {
  const keys = SIZING_KEYS[role].map((key) => `${role.toLowerCase()}.memory.${key}`);
  return givenMemory(spec, role) !== undefined || keys.some((key) => spec.flinkConfiguration?.[key] !== undefined);
}

function givenMemory(spec: ClusterSpec, role: Role): number | undefined {
  const { resource, resources } = spec[role] ?? {};
  const quantity = resources?.requests?.memory ?? resources?.limits?.memory;
  return quantity ? parseQuantity(quantity) : parseMemory(resource?.memory ?? "");
}

/** The process size in bytes. Absent when Flink derives it from the sizes of its parts. */
export function processMemory(spec: ClusterSpec, role: Role): number | undefined {
  if (!hasMemory(spec, role)) return DEFAULT_MEMORY[role];
  const configured = configurationOf(spec)[`${role.toLowerCase()}.memory.process.size`];
  return givenMemory(spec, role) ?? parseFlinkSize(configured ?? "");
}

export function cpuOf(spec: ClusterSpec, role: Role): number {
  const { resource, resources } = spec[role] ?? {};
  const configured = lookUp(configurationOf(spec), `kubernetes.${role.toLowerCase()}.cpu.amount`);
  const given = resources?.requests?.cpu ?? resources?.limits?.cpu ?? resource?.cpu ?? configured;
  return parseQuantity(String(given)) ?? (role === "jobManager" ? 1 : slotsPerTaskManager(spec));
}

/** How many times its request a container's limit is. */
export function limitFactor(spec: ClusterSpec, role: Role, resource: "cpu" | "memory"): number {
  const { requests, limits } = spec[role]?.resources ?? {};
  const ratio = Number(parseQuantity(limits?.[resource] ?? "")) / Number(parseQuantity(requests?.[resource] ?? ""));
  return ratio || Number(configurationOf(spec)[`kubernetes.${role.toLowerCase()}.${resource}.limit-factor`]) || 1;
}
