// The pods that the templates merge into, against what Kubernetes accepts and what Flink adds.
import { addedVolumesOf, mayBeAdded } from "../addedVolumes";
import { KEYS } from "../configuration";
import { holdsUnknown, UNKNOWN } from "../marks";
import { MAIN_CONTAINER, mergeTemplates } from "../podTemplates";
import { formatPath, isPlainObject, listAt, valueAt, type Path } from "../tree";
import { isCluster, ROLES, type ClusterSpec, type Role } from "../types";
import {
  effectiveConfiguration,
  isTrue,
  OPERATOR_DEFAULTS,
  POD_TEMPLATES,
  when,
  type Fault,
  type Rule,
  type RuleContext,
} from "./rule";

/** Where an item of a list was written. It merges like any field, so the role's template wins. */
const ORIGIN = "$origin";
type Item = Record<string, unknown> & { [ORIGIN]: string };

function withOrigins(tree: unknown, path: Path): unknown {
  if (Array.isArray(tree)) return tree.map((item, index) => withOrigins(item, [...path, index]));
  if (!isPlainObject(tree)) return tree;
  const fields = Object.entries(tree).map(([key, value]) => [key, withOrigins(value, [...path, key])]);
  return { ...Object.fromEntries(fields), ...(typeof path.at(-1) === "number" && { [ORIGIN]: JSON.stringify(path) }) };
}

const itemsAt = (tree: unknown, ...path: Path): Item[] => listAt(tree, path).filter(isPlainObject) as Item[];
const pathOf = (item: Item, ...fields: Path): Path => [...(JSON.parse(item[ORIGIN]) as Path), ...fields];
const at = (item: Item, field: string): Pick<Fault, "path" | "value"> => ({
  path: pathOf(item, field),
  value: item[field],
});

interface Templates {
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
function repeated(items: Item[], field: string): Item[] {
  const seen = new Set<unknown>();
  return items.filter((item) => item[field] !== undefined && seen.size === seen.add(item[field]).size);
}

const isLabel = (name: string): boolean => /^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/.test(name);
const isPortName = (name: string): boolean =>
  /^(?=.*[a-z])(?!.*--)/.test(name.slice(0, 15)) && name.length <= 15 && isLabel(name);

function nameFaults(items: Item[], what: string, isValid: (name: string) => boolean, longest: number): Fault[] {
  return [
    ...items.flatMap((item) =>
      when(typeof item.name === "string" && !item.name.includes("$") && !isValid(item.name), {
        ...at(item, "name"),
        problem: `Kubernetes does not take this as the name of a ${what}.`,
        fix: `Use at most ${longest} lowercase letters, digits and "-".`,
      }),
    ),
    ...repeated(items, "name").map((item) => ({
      ...at(item, "name"),
      problem: `Another ${what} has this name too.`,
      fix: "Rename or remove one of the two.",
    })),
  ];
}

const MERGE_BY_NAME = `set "${KEYS.mergeByName}" to true in flinkConfiguration`;
const OR_MERGE_BY_NAME = `Remove one. If they come from two templates, whose lists merge by position, ${MERGE_BY_NAME}.`;

function exclusiveFaults(item: Item, fields: string[]): Fault[] {
  return when(fields.length > 1, {
    path: pathOf(item),
    problem: `${JSON.stringify(item.name)} has both ${fields.slice(0, 2).join(" and ")}, which Kubernetes refuses.`,
    fix: OR_MERGE_BY_NAME,
  });
}

function mountFaults(container: Item, spec: ClusterSpec, role: Role, isVolume: (name: string) => boolean): Fault[] {
  const mounts = itemsAt(container, "volumeMounts");
  const added = container.name === MAIN_CONTAINER ? addedVolumesOf(spec, role) : [];
  return [
    ...repeated(mounts, "mountPath").map((mount) => ({
      ...at(mount, "mountPath"),
      problem: "This container has another mount at this path.",
      fix: "Move or remove one of the two.",
    })),
    ...mounts.flatMap((mount): Fault[] => {
      const { name, mountPath, subPath } = mount;
      const taken = added.find((one) => one.mountPath === String(mountPath).replace(/\/$/, ""));
      const isConfiguration = taken?.name === "flink-config-volume";
      return [
        ...when(typeof name === "string" && !isVolume(name), {
          ...at(mount, "name"),
          problem: `The pod has no volume ${JSON.stringify(name)}.`,
          fix: "Add it to the template's volumes, or remove the mount.",
        }),
        ...when(taken, {
          ...at(mount, "mountPath"),
          problem: `${taken?.holds} is mounted at ${taken?.mountPath} too.`,
          fix: `Mount it elsewhere.${isConfiguration ? " For Flink's own files, use flinkConfiguration and logConfiguration." : ""}`,
          // Kubernetes compares the text, and one of the two mounts then hides the other.
          severity: taken?.mountPath === mountPath ? undefined : "warning",
        }),
        ...when(typeof subPath === "string" && /^\/|(^|\/)\.\.(\/|$)/.test(subPath), {
          ...at(mount, "subPath"),
          problem: "Kubernetes needs a path inside the volume.",
          fix: 'Write it without a leading "/" and without "..".',
        }),
      ];
    }),
  ];
}

/** This library replaces a template's port of such a name, where it makes the pod itself. */
function flinkPortNames({ managedBy, mode }: ClusterSpec, role: Role): string[] {
  if (role === "taskManager") return managedBy === "operator" || mode === "native" ? ["taskmanager-rpc"] : [];
  return managedBy === "operator" ? ["rest", "jobmanager-rpc", "blobserver"] : [];
}

function podFaults(spec: ClusterSpec, role: Role, pod: unknown): Fault[] {
  const volumes = itemsAt(pod, "volumes");
  const containers = [...itemsAt(pod, "initContainers"), ...itemsAt(pod, "containers")];
  const added = new Set(addedVolumesOf(spec, role).map(({ name }) => name));
  const names = new Set([...added, ...volumes.map(({ name }) => name)]);
  const isVolume = (name: string): boolean => names.has(name) || mayBeAdded(name, spec);
  const areVolumesKnown = !holdsUnknown([[...names], spec.flinkConfiguration]);
  const ownPorts = spec.flinkConfiguration?.["kubernetes.hostnetwork.enabled"] ? [] : flinkPortNames(spec, role);
  const isGiven = (value: unknown): boolean => value !== undefined && value !== "" && value !== UNKNOWN;
  return [
    ...nameFaults(volumes, "volume", isLabel, 63),
    ...nameFaults(containers, "container", isLabel, 63),
    ...volumes.flatMap((volume) => [
      ...exclusiveFaults(
        volume,
        Object.keys(volume).filter((field) => field !== "name" && field !== ORIGIN && isGiven(volume[field])),
      ),
      ...when(added.has(String(volume.name)), {
        ...at(volume, "name"),
        problem: "The pod gets a volume of this name already.",
        fix: "Rename it.",
      }),
    ]),
    ...containers.flatMap((container) => [
      ...mountFaults(container, spec, role, (name) => !areVolumesKnown || isVolume(name)),
      ...nameFaults(itemsAt(container, "ports"), "port", isPortName, 15),
      ...itemsAt(container, "ports").flatMap((port) =>
        when(container.name === MAIN_CONTAINER && ownPorts.includes(String(port.name)), {
          ...at(port, "name"),
          problem: "Flink adds a port of this name itself.",
          fix: "Remove it.",
        }),
      ),
      ...itemsAt(container, "env").flatMap((variable) =>
        // The env argument replaces a variable of the same name.
        container.name === MAIN_CONTAINER && spec.env?.[String(variable.name)] !== undefined
          ? []
          : exclusiveFaults(
              variable,
              ["value", "valueFrom"].filter((field) => isGiven(variable[field])),
            ),
      ),
    ]),
  ];
}

/** What tells one item of a list from another. */
function identityOf(item: unknown): string | undefined {
  const paths = [["name"], ["key"], ["configMapRef", "name"], ["secretRef", "name"], ["ip"]];
  return paths.map((path) => valueAt(item, path)).find((value) => typeof value === "string");
}

const byIdentity = (list: unknown[]): Map<string | undefined, unknown> =>
  new Map(list.map((item) => [identityOf(item), item]));

/** What a role's template takes from the common one or loses to it, which the merge does without a word. */
function lossFaults(role: Role, { common, own, merged, byName }: Templates): Fault[] {
  const walk = (base: unknown, over: unknown, result: unknown, path: Path): Fault[] => {
    if (isPlainObject(base) && isPlainObject(over))
      return Object.keys(over).flatMap((key) => walk(base[key], over[key], valueAt(result, [key]), [...path, key]));
    if (!Array.isArray(base) || !Array.isArray(over) || !Array.isArray(result)) return [];
    if (over.some((item, index) => !isPlainObject(item) && index < base.length && item !== base[index])) {
      const problem = `Lists merge by position, so the ${role} pods keep the first ${base.length} of the common podTemplate's items.`;
      return [{ path, problem, fix: "Give this list in only one of the two templates." }];
    }
    const isByName = byName && [...itemsAt(base), ...itemsAt(over)].every(({ name }) => name !== undefined);
    const [bases, results] = [byIdentity(base), byIdentity(result)];
    const lost = isByName
      ? [base, over].flatMap((list) => repeated(itemsAt(list), "name").map(({ name }) => String(name)))
      : base.flatMap((item) => (results.has(identityOf(item)) ? [] : (identityOf(item) ?? [])));
    const names = [...new Set(lost)].map((name) => JSON.stringify(name)).join(", ");
    return [
      ...when(lost.length > 0, {
        path,
        ...(isByName
          ? {
              problem: `Lists merge by name, so the ${role} pods keep only one of the items called ${names}.`,
              fix: "Give this list in only one of the two templates.",
            }
          : {
              problem: `Lists merge by position, so the ${role} pods lose ${names} of the common podTemplate.`,
              fix: `Repeat the common items first${over.every((item) => valueAt(item, ["name"])) ? `, or ${MERGE_BY_NAME}` : ""}.`,
            }),
      }),
      ...over.flatMap((item, index) => {
        const before: unknown = isByName ? bases.get(identityOf(item)) : base[index];
        const after: unknown = isByName ? results.get(identityOf(item)) : result[index];
        return identityOf(before) === identityOf(item) ? walk(before, item, after, [...path, index]) : [];
      }),
    ];
  };
  return walk(common, own, merged, [role, "podTemplate"]);
}

/** A fault in the common template is found for both roles. */
function ofBothRoles(find: (spec: ClusterSpec, role: Role, templates: Templates) => Fault[]): Rule["check"] {
  return (spec, context) => {
    if (!isCluster(spec)) return [];
    const faults = ROLES.flatMap((role) => find(spec, role, templatesOf(spec, role, context)));
    const distinct = new Map(faults.map((fault) => [formatPath(fault.path) + fault.problem, fault]));
    return [...distinct.values()].map((fault) => (context.isTransformed ? { ...fault, severity: "warning" } : fault));
  };
}

const READS = [...POD_TEMPLATES, "flinkConfiguration", "managedBy", "mode", OPERATOR_DEFAULTS];

export const podRules: Rule[] = [
  {
    id: "valid-pods",
    severity: "error",
    reason: "Kubernetes rejects a pod with a mount that has no volume, or with a name or a mount's path twice.",
    fix: "Correct the pod template as the message says.",
    reads: [...READS, "storage", "plugins", "env"],
    check: ofBothRoles((spec, role, { merged }) => podFaults(spec, role, valueAt(merged, ["spec"]))),
  },
  {
    id: "templates-merge-whole",
    severity: "warning",
    reason:
      "A process's pod template is merged over the common one by position, which replaces the common one's items.",
    fix: `Repeat the common items, or ${MERGE_BY_NAME}.`,
    reads: READS,
    check: ofBothRoles((_spec, role, templates) => lossFaults(role, templates)),
  },
];
