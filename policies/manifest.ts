// A hand-written custom resource as a component's arguments, and the way back for paths.
import type { Finding } from "../sdk/spec/findings";
import { UNKNOWN } from "../sdk/spec/marks";
import { OPERATOR_DEFAULTS, type RuleContext } from "../sdk/spec/rules/rule";
import { SCHEMAS } from "../sdk/spec/schema";
import { nearestName, NO_SUCH_FIELD } from "../sdk/spec/shapeFindings";
import { isPlainObject, listAt, valueAt, type Path } from "../sdk/spec/tree";
import { ROLES, type Kind } from "../sdk/spec/types";

const METADATA = ["name", "namespace", "labels", "annotations"];
const OF_BOTH = ["job", "flinkConfiguration", "restartNonce"];
const FIELDS = {
  FlinkSessionJob: [...OF_BOTH, "deploymentName"],
  FlinkDeployment: [...OF_BOTH, ...ROLES]
    .concat("image", "imagePullPolicy", "serviceAccount", "flinkVersion")
    .concat("logConfiguration", "podTemplate", "mode", "ingress"),
};

export type ManifestKind = keyof typeof FIELDS;

export interface Manifest {
  kind: Kind;
  args: Record<string, unknown>;
  /** Completes what was read from `args` with what only a manifest can get wrong, or leave open. */
  complete(context: RuleContext): RuleContext;
}

export function pathInManifest(path: Path): Path {
  return [METADATA.includes(String(path[0])) ? "metadata" : "spec", ...path];
}

function shapeFault(path: Path, problem: string, fix: string, value?: unknown): Finding {
  return { rule: "shape", severity: "error", path, value, problem, fix };
}

/** Components convert these, and the API server does not. */
function typeFaults(spec: unknown): Finding[] {
  const cpus = ROLES.map((role) => [role, "resource", "cpu"]).flatMap((path) => {
    const value = valueAt(spec, path);
    const isText = typeof value === "string" && value !== UNKNOWN;
    return isText ? [shapeFault(path, "It must be a number.", "Write it in cores, such as 0.5.", value)] : [];
  });
  const args = listAt(spec, ["job", "args"]).flatMap((value, index) =>
    typeof value === "number" || typeof value === "boolean"
      ? [shapeFault(["job", "args", index], "It must be a string.", "Write it in quotes.", value)]
      : [],
  );
  return [...cpus, ...args];
}

export function readManifest(manifestKind: ManifestKind, props: unknown): Manifest {
  const fields = FIELDS[manifestKind];
  const [metadata, givenSpec] = [valueAt(props, ["metadata"]), valueAt(props, ["spec"])];
  const spec = isPlainObject(givenSpec) ? givenSpec : {};
  const pick = (from: unknown, keys: string[]): [string, unknown][] =>
    keys.map((key) => [key, from === UNKNOWN ? UNKNOWN : valueAt(from, [key])]);
  const args = Object.fromEntries([...pick(metadata, METADATA), ...pick(givenSpec, fields)]);
  const isSessionJob = manifestKind === "FlinkSessionJob";
  const kind = isSessionJob ? "sessionJob" : args.job ? "application" : "sessionCluster";

  const foreign = Object.keys(spec)
    .filter((key) => !fields.includes(key) && spec[key] !== null)
    .map((key) => ({ key, intended: nearestName(key, fields), isOurs: Object.hasOwn(SCHEMAS.application.shape, key) }));
  const foreignFaults = foreign.flatMap(({ key, intended, isOurs }) => {
    const fix = intended ? `Did you mean "${intended}"?` : "Only pulumi-flink's components have it. Remove it.";
    return (intended ?? isOurs) ? [shapeFault([key], NO_SUCH_FIELD, fix)] : [];
  });

  const complete = (context: RuleContext): RuleContext => {
    // A field that is like none of the operator's is a vendor's, whose operator has defaults of its own.
    const unread = context.unread.filter(({ problem, fix }) => problem !== NO_SUCH_FIELD || fix.startsWith("Did you"));
    const isVendors = unread.length < context.unread.length || foreignFaults.length < foreign.length;
    return {
      ...context,
      isManifest: true,
      unread: [...unread, ...foreignFaults, ...typeFaults(spec)],
      omitted: [
        ...context.omitted,
        ...foreign.flatMap(({ intended }) => (intended ? [[intended]] : [])),
        ...(isVendors ? [[OPERATOR_DEFAULTS]] : []),
      ],
    };
  };
  return { kind, args: isSessionJob ? args : { ...args, managedBy: "operator" }, complete };
}
