// A role's pod template as it is merged, with each item knowing where it was written.
import { KEYS } from "../configuration";
import { mergeTemplates } from "../podTemplates";
import { formatPath, isPlainObject, listAt, type Path } from "../tree";
import { isCluster, ROLES, type ClusterSpec, type Role } from "../types";
import {
  effectiveConfiguration,
  isTrue,
  OPERATOR_DEFAULTS,
  POD_TEMPLATES,
  type Fault,
  type Rule,
  type RuleContext,
} from "./rule";

/** Where an item of a list was written. It merges like any field, so the role's template wins. */
export const ORIGIN = "$origin";
export type Item = Record<string, unknown> & { [ORIGIN]: string };

function withOrigins(tree: unknown, path: Path): unknown {
  if (Array.isArray(tree)) return tree.map((item, index) => withOrigins(item, [...path, index]));
  if (!isPlainObject(tree)) return tree;
  const fields = Object.entries(tree).map(([key, value]) => [key, withOrigins(value, [...path, key])]);
  return { ...Object.fromEntries(fields), ...(typeof path.at(-1) === "number" && { [ORIGIN]: JSON.stringify(path) }) };
}

export const itemsAt = (tree: unknown, ...path: Path): Item[] => listAt(tree, path).filter(isPlainObject) as Item[];
export const pathOf = (item: Item, ...fields: Path): Path => [...(JSON.parse(item[ORIGIN]) as Path), ...fields];
export const at = (item: Item, field: string): Pick<Fault, "path" | "value"> => ({
  path: pathOf(item, field),
  value: item[field],
});

export interface Templates {
  common: unknown;
  own: unknown;
  merged: unknown;
  byName: boolean;
}

function templatesOf(spec: ClusterSpec, role: Role, context: RuleContext): Templates {
  // Where the arguments add to the pods, this library merges the templates, and the operator's setting does not count.
  const isMergedHere = [spec.env, spec.storage, spec.plugins, spec.metrics].some(Boolean);
  const configuration = effectiveConfiguration(
    spec,
    isMergedHere ? { ...context, operatorConfiguration: {} } : context,
  );
  const byName = isTrue(configuration[KEYS.mergeByName]);
  const common = withOrigins(spec.podTemplate ?? {}, ["podTemplate"]);
  const own = withOrigins(spec[role]?.podTemplate ?? {}, [role, "podTemplate"]);
  return { common, own, merged: mergeTemplates(common, own, byName), byName };
}

/** The items whose value of a field an earlier one has too. */
export function repeated(items: Item[], field: string): Item[] {
  const seen = new Set<unknown>();
  return items.filter((item) => item[field] !== undefined && seen.size === seen.add(item[field]).size);
}

export const MERGE_BY_NAME = `set "${KEYS.mergeByName}" to true in flinkConfiguration`;

/** A fault in the common template is found for both roles. */
export function ofBothRoles(find: (spec: ClusterSpec, role: Role, templates: Templates) => Fault[]): Rule["check"] {
  return (spec, context) => {
    if (!isCluster(spec)) return [];
    const faults = ROLES.flatMap((role) => find(spec, role, templatesOf(spec, role, context)));
    const distinct = new Map(faults.map((fault) => [formatPath(fault.path) + fault.problem, fault]));
    return [...distinct.values()].map((fault) => (context.isTransformed ? { ...fault, severity: "warning" } : fault));
  };
}

export const READS = [...POD_TEMPLATES, "flinkConfiguration", "managedBy", "mode", OPERATOR_DEFAULTS];
