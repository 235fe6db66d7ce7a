// Whether the program describes what runs, so that adopting restarts nothing. Pure.
import type { KubernetesObject } from "@kubernetes/client-node";
import type { Objects } from "../render/objects";
import { restartingFields } from "../spec/changes";
import { digest } from "../spec/digest";
import {
  effectOf,
  isAutoscalerSwitch,
  isJobFieldInPlace,
  isKeyIgnoredByOperator,
  isRestartingNonce,
} from "../spec/fieldEffects";
import { flattenConfiguration } from "../spec/structuredValues";
import { formatPath, isPlainObject, unlessEmpty, valueAt, withoutNulls, type Path } from "../spec/tree";
import type { Spec } from "../spec/types";
import { parseQuantity } from "../spec/units";
import { isApplied } from "../clients/fieldOwners";

export interface Difference {
  path: Path;
  live: unknown;
  wanted: unknown;
  /** Where making the argument equal to the live value is not the way. */
  fix?: string;
}

export interface Comparison {
  restarting: Difference[];
  /** What the operator takes up without a restart. */
  inPlace: Difference[];
  /** The live spec's fields that Pulumi is to remove. Any other that the program lacks stays as it is. */
  dropped: Path[];
}

/** What the operator takes an absent field for. It also writes these into the resources that it manages. */
const DEFAULTS: Record<string, unknown> = { "job.state": "running", "jobManager.replicas": 1 };
const POD_TYPE = /(^|\.)podTemplate\.(apiVersion|kind)$/;
/** These mean nothing more than their absence, but removing one would count as a change. */
const LEFT_AS_IT_IS: Record<string, unknown> = { mode: "native", "job.parallelism": 0 };

const keysOf = (...objects: unknown[]): string[] => [...new Set(objects.flatMap((one) => Object.keys(one ?? {})))];
const isEmptyList = (value: unknown): boolean => Array.isArray(value) && value.length === 0;
const isScalar = (value: unknown): value is string | number | boolean =>
  !["object", "undefined"].includes(typeof value);

function isSameValue(live: unknown, wanted: unknown, path: Path): boolean {
  if (!isScalar(live) || !isScalar(wanted)) return digest(live) === digest(wanted);
  const isQuantity = path.at(-1) === "sizeLimit" || ["limits", "requests"].includes(String(path.at(-2)));
  const [a, b] = [live, wanted].map((value) => (isQuantity && parseQuantity(String(value))) || String(value));
  return a === b;
}

/** The pairs of children to compare, or nothing where the two are compared whole. */
function childrenOf(live: unknown, wanted: unknown): (string | number)[] | undefined {
  if (isPlainObject(live) && isPlainObject(wanted)) return keysOf(live, wanted);
  const arePaired = Array.isArray(live) && Array.isArray(wanted) && live.length === wanted.length;
  return arePaired && live.some(isPlainObject) ? [...live.keys()] : undefined;
}

function specDifferences(resource: KubernetesObject, live: unknown, wanted: unknown, path: Path): Difference[] {
  const name = path.join(".");
  if (name === "flinkConfiguration" || effectOf(path) === "firstStart" || POD_TYPE.test(name)) return [];
  const isNothing = (value: unknown): boolean => value === undefined || isEmptyList(value) || value === DEFAULTS[name];
  if (isNothing(live) && isNothing(wanted)) return [];
  // A list is applied whole, so nothing in it can be left as it is.
  const canStay = wanted === undefined && name !== "job" && path.every((key) => typeof key === "string");
  if (canStay && (live === LEFT_AS_IT_IS[name] || isRestartingNonce(path) || !isApplied(resource, path))) return [];
  const children = childrenOf(live, canStay ? {} : wanted);
  if (!children) return isSameValue(live, wanted, path) ? [] : [{ path, live, wanted }];
  return children.flatMap((key) =>
    specDifferences(resource, valueAt(live, [key]), valueAt(wanted, [key]), [...path, key]),
  );
}

/** The live configuration's keys, flattened, each with the path that it has in the resource. */
function liveSettings(configuration: unknown): Map<string, { value: unknown; path: Path }> {
  const settings = Object.entries(isPlainObject(configuration) ? configuration : {}).flatMap(([outer, nested]) =>
    Object.entries(flattenConfiguration({ [outer]: nested })).map(
      ([key, value]) => [key, { value, path: ["flinkConfiguration", outer] }] as const,
    ),
  );
  return new Map(settings);
}

function isInPlace({ path }: Difference): boolean {
  const key = String(path[1]);
  if (path[0] === "flinkConfiguration") return isKeyIgnoredByOperator(key) && !isAutoscalerSwitch(key);
  return path[0] === "job" && isJobFieldInPlace(key);
}

function withFix(difference: Difference): Difference {
  const { path, live, wanted } = difference;
  const name = path.join(".");
  if (name === "job")
    return { ...difference, fix: `Declare it as a ${live ? "FlinkApplication" : "FlinkSessionCluster"}.` };
  if (name === "deploymentName") return { ...difference, fix: "Name its present cluster in cluster." };
  const isAdded = live === undefined && wanted !== undefined;
  return isAdded && /^(job\.parallelism|serviceAccount|\w+Manager(\.resource(\.memory)?)?)$/.test(name)
    ? { ...difference, fix: "Leave it out. If it is the component's default, delete it in transform.customResource." }
    : difference;
}

/** Follows the operator's own comparison of two specs. */
export function compareResource(resource: KubernetesObject, wantedSpec: Record<string, unknown>): Comparison {
  const liveSpec = withoutNulls(valueAt(resource, ["spec"]) ?? {});
  const settings = liveSettings(valueAt(liveSpec, ["flinkConfiguration"]));
  const given = (wantedSpec.flinkConfiguration ?? {}) as Record<string, unknown>;
  const configuration = flattenConfiguration(given);
  const ofConfiguration = [...new Set([...settings.keys(), ...Object.keys(configuration)])].flatMap((key) => {
    const [path, live, wanted] = [["flinkConfiguration", key], settings.get(key), configuration[key]];
    const stays = live && wanted === undefined && !isApplied(resource, live.path);
    return stays || isSameValue(live?.value, wanted, path) ? [] : [{ path, live: live?.value, wanted }];
  });
  const all = [...specDifferences(resource, liveSpec, wantedSpec, []), ...ofConfiguration].filter(
    ({ path, live, wanted }) => path[1] !== "upgradeMode" || (live ?? "stateless") !== (wanted ?? "stateless"),
  );
  const inPlace = all.filter(isInPlace);
  const dropped = [
    ...inPlace.filter(({ path, wanted }) => path[0] === "job" && wanted === undefined),
    ...[...settings.values()].filter(({ path }) => given[path[1] ?? ""] === undefined && isApplied(resource, path)),
  ];
  return {
    restarting: all.filter((one) => !isInPlace(one)).map(withFix),
    inPlace,
    dropped: dropped.map(({ path }) => path),
  };
}

/** Where a live object lacks what is wanted. What Kubernetes has added does not count. */
function shortfalls(live: unknown, wanted: unknown, path: Path): Difference[] {
  // Kubernetes leaves out what is empty, false or zero.
  const isZero = !wanted || (typeof wanted === "object" && !unlessEmpty(wanted));
  if (wanted === undefined || (live === undefined && isZero)) return [];
  const children = childrenOf(live, wanted);
  if (!children) return isSameValue(live, wanted, path) ? [] : [{ path, live, wanted }];
  return children.flatMap((key) => shortfalls(valueAt(live, [key]), valueAt(wanted, [key]), [...path, key]));
}

function fileDifferences(file: string, live = "", wanted = ""): Difference[] {
  const only = (text: string, other: string): string | undefined =>
    text.split("\n").find((line) => !other.split("\n").includes(line));
  return live === wanted ? [] : [{ path: [file], live: only(live, wanted), wanted: only(wanted, live) }];
}

/** For a cluster without the operator: the fields of its objects whose change would replace pods. */
export function compareObjects(live: Objects, wanted: Objects): Difference[] {
  const ofPods = (["jobManager", "taskManager"] as const).flatMap((part) =>
    (["replicas", "template"] as const).flatMap((key) =>
      shortfalls(live[part]?.spec?.[key], wanted[part]?.spec?.[key], [part, "spec", key]),
    ),
  );
  const [liveFiles, files] = [live.configMap?.data, wanted.configMap?.data];
  const ofFiles = liveFiles
    ? keysOf(liveFiles, files).flatMap((file) => fileDifferences(file, liveFiles[file], files?.[file]))
    : [];
  const fix = "Give the arguments and transform that the former stack gave, and undo any change made by hand.";
  return [...ofPods, ...ofFiles].map((difference) => ({ ...difference, fix }));
}

/** The arguments that differ from those of the former stack, and restart the job. */
export function compareArguments(former: Spec, spec: Spec): Difference[] {
  const fields = restartingFields(former, spec);
  const paths = keysOf(former, spec).flatMap((key): Path[] => [
    [key],
    ...keysOf(valueAt(former, [key]), valueAt(spec, [key])).map((inner) => [key, inner]),
  ]);
  return paths
    .filter((path) => fields.includes(formatPath(path)))
    .map((path) => {
      const fix = ["secrets", "restartOn"].includes(String(path[0]))
        ? "These are hashes of the values, which are not shown. Give the values that the former stack gave."
        : undefined;
      return { path, live: valueAt(former, path), wanted: valueAt(spec, path), fix };
    });
}
