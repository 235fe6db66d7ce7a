// Merges pod templates as the operator does.
import type { V1Container, V1PodTemplateSpec } from "@kubernetes/client-node";
import { configurationOf, KEYS, lookUp } from "./configuration";
import { isPlainObject, listAt, valueAt, type Path } from "./tree";
import { ROLES, type ClusterSpec, type Role } from "./types";

export const MAIN_CONTAINER = "flink-main-container";

const nameOf = (item: unknown): unknown => valueAt(item, ["name"]);

function mergeLists(base: unknown[], over: unknown[], byName: boolean): unknown[] {
  if (byName && [...base, ...over].every((item) => nameOf(item) !== undefined)) {
    const merged = new Map(base.map((item) => [nameOf(item), item]));
    for (const item of over) merged.set(nameOf(item), mergeTemplates(merged.get(nameOf(item)), item, byName));
    return [...merged.values()];
  }
  // By position, only objects merge: a string or number that the base list has at that position stays.
  const merged = base.map((item, index) =>
    isPlainObject(item) ? mergeTemplates(item, over[index] ?? {}, byName) : item,
  );
  return [...merged, ...over.slice(base.length)];
}

export function mergeTemplates(base: unknown, over: unknown, byName: boolean): unknown {
  if (Array.isArray(base) && Array.isArray(over)) return mergeLists(base, over, byName);
  if (!isPlainObject(base) || !isPlainObject(over)) return over;
  const merged = Object.entries(over).map(([key, value]) => [key, mergeTemplates(base[key], value, byName)]);
  return { ...base, ...Object.fromEntries(merged) };
}

/** Lists of named items merge by name. */
export function mergeByName<T>(base: T, over: unknown): T {
  return mergeTemplates(base, over, true) as T;
}

/** The user's common template with the role's own merged over it. */
export function podTemplateOf(spec: ClusterSpec, role: Role): V1PodTemplateSpec {
  const byName = configurationOf(spec)[KEYS.mergeByName]?.toLowerCase() === "true";
  return mergeTemplates(spec.podTemplate ?? {}, spec[role]?.podTemplate ?? {}, byName) as V1PodTemplateSpec;
}

export function mainContainerOf(template: V1PodTemplateSpec | undefined): V1Container | undefined {
  return template?.spec?.containers?.find((container) => container.name === MAIN_CONTAINER);
}

export function imageOf(spec: ClusterSpec, role: Role): string {
  return (
    spec.image ??
    lookUp(configurationOf(spec), "kubernetes.container.image.ref") ??
    mainContainerOf(podTemplateOf(spec, role))?.image ??
    `flink:${spec.flinkVersion}`
  );
}

/** Each place that gives Flink's container a variable of this name. */
export function variablePaths(spec: ClusterSpec, name: string): Path[] {
  const inTemplates = [["podTemplate"], ...ROLES.map((role) => [role, "podTemplate"])].flatMap((path) => {
    const main = mainContainerOf(valueAt(spec, path) as ClusterSpec["podTemplate"]);
    const container = listAt(spec, [...path, "spec", "containers"]).indexOf(main);
    const index = listAt(main, ["env"]).findIndex((variable) => nameOf(variable) === name);
    return index < 0 ? [] : [[...path, "spec", "containers", container, "env", index, "value"]];
  });
  return [...(spec.env?.[name] === undefined ? [] : [["env", name]]), ...inTemplates];
}
