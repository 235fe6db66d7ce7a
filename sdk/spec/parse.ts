// From a component's resolved arguments to a spec, with every fault that can be found without a cluster.
import { fileArgumentsOf, isUri } from "./files";
import type { Finding } from "./findings";
import { holdsUnknown, SecretValue, UNKNOWN } from "./marks";
import { checkRule, RULES } from "./rules";
import { OPERATOR_DEFAULTS, type RuleContext } from "./rules/rule";
import { SCHEMAS } from "./schema";
import { fingerprint, separateSecrets } from "./secrets";
import { NO_SUCH_FIELD, shapeFindings } from "./shapeFindings";
import { hasLastingCheckpoints, operatorStateKeys } from "./stateDefaults";
import { flattenConfiguration } from "./structuredValues";
import { withoutNulls, isPlainObject, overlapsAny, valueAt, withEdits, withValueAt, type Path } from "./tree";
import type { ClusterSpec, Kind, Parsed, Spec } from "./types";
import { NEWEST_VERSION, parseVersion, versionOfImage } from "./versions";

export interface ParseContext {
  /** The Pulumi resource's name. */
  name: string;
  /** The namespace of a resource that names none. */
  namespace: string;
  /** A session job's cluster, if it is in the same program. */
  cluster?: ClusterSpec;
  /** What was left out of that cluster's spec. */
  clusterOmitted?: readonly Path[];
  /** That cluster's `operatorConfiguration`. */
  operatorConfiguration?: Record<string, string>;
  /** Whether the resource or its cluster has a `transform`. */
  isTransformed?: boolean;
}

export interface ParseResult {
  /** Not fit to run if there is an error. */
  spec: Spec;
  secrets: Record<string, string>;
  findings: Finding[];
  /** Arguments that were left out of the spec, being unknown or of the wrong shape. */
  omitted: Path[];
  /** What the rules ran with. */
  context: RuleContext;
}

/** Arguments that hold code or resources, which components take out before parsing. */
export const HANDLED_BY_COMPONENTS = ["transform", "rolloutGroup"] as const;

/** Which children exist depends on these, so a preview needs them. */
export const DECIDES_CHILDREN = ["managedBy", "mode", "job", "cluster", "ingress", "storage", "metrics"];

function normalize(given: Record<string, unknown>, name: string): Record<string, unknown> {
  const args = withoutNulls(given) as Record<string, unknown>;
  for (const field of ["flinkConfiguration", "operatorConfiguration"]) {
    if (isPlainObject(args[field])) args[field] = flattenConfiguration(args[field]);
  }
  if ("restartOn" in args) args.restartOn = fingerprint(args.restartOn, name);
  return fileArgumentsOf(args).reduce((all, { path, value }) => {
    // A policy is shown a FileAsset with Pulumi's own marks.
    const name = valueAt(value, ["sha256"]) === undefined ? (valueAt(value, ["path"]) ?? value) : undefined;
    const isPath = typeof name === "string" && (!isUri(name) || path.at(-1) === "jar");
    return isPath ? withValueAt(all, path, { path: name }) : all;
  }, args);
}

/** Parses what can be parsed, leaving out what cannot, so that the rules still see the rest. */
function parseShape(kind: Kind, given: unknown): { parsed: Parsed<Kind>; findings: Finding[]; omitted: Path[] } {
  let findings: Finding[] = [];
  let omitted: Path[] = [];
  for (let args = given; ;) {
    const result = SCHEMAS[kind].safeParse(args);
    if (result.success) return { parsed: result.data, findings, omitted };

    const faults = shapeFindings(SCHEMAS[kind], args, result.error.issues, HANDLED_BY_COMPONENTS);
    const isOmitted = overlapsAny(omitted);
    findings = findings.concat(faults.filter(({ path }) => !isOmitted(path)).flatMap(unlessUnknown));
    const removals = faults.toReversed().map(({ path, value }) => {
      // A required field cannot be left out, so the object that needs it goes instead.
      const removed = value === undefined && path.length > 1 ? path.slice(0, -1) : path;
      return { path: removed, value: kind !== "sessionCluster" && String(removed) === "job" ? {} : undefined };
    });
    omitted = omitted.concat(removals.map(({ path }) => path));
    args = withEdits(args, removals);
  }
}

function unlessUnknown(fault: Finding): Finding[] {
  if (fault.value !== UNKNOWN) return [fault];
  if (fault.problem === NO_SUCH_FIELD) return [{ ...fault, value: undefined }];
  if (fault.path.length > 1 || !DECIDES_CHILDREN.includes(String(fault.path[0]))) return [];
  const problem = "It decides which resources exist, so it cannot be an Output that is unknown in preview.";
  return [
    { ...fault, value: undefined, problem, fix: "Write it as a plain value. The fields of an object may be Outputs." },
  ];
}

const hasStorage = (cluster: ClusterSpec): boolean | undefined =>
  !cluster.storage && hasLastingCheckpoints(cluster) ? undefined : Boolean(cluster.storage);

function withDefaults(kind: Kind, { operatorConfiguration, ...parsed }: Parsed<Kind>, context: ParseContext): Spec {
  const name = parsed.name ?? context.name;
  if (kind === "sessionJob") {
    const { cluster, deploymentName, ...job } = parsed as Parsed<"sessionJob">;
    return {
      ...job,
      kind,
      name,
      namespace: job.namespace ?? cluster?.namespace ?? context.namespace,
      managedBy: cluster?.managedBy ?? (deploymentName && !cluster ? "operator" : "pulumi"),
      cluster: cluster?.name ?? deploymentName ?? "",
      clusterHasStorage: context.cluster && hasStorage(context.cluster),
    };
  }
  const cluster = parsed as Parsed<"application">;
  const version = cluster.flinkVersion ? parseVersion(cluster.flinkVersion) : versionOfImage(cluster.image ?? "");
  return {
    ...cluster,
    kind,
    name,
    namespace: cluster.namespace ?? context.namespace,
    managedBy: cluster.managedBy ?? "pulumi",
    mode: cluster.mode ?? "native",
    flinkVersion: version ?? NEWEST_VERSION,
  };
}

/** Reads the arguments without running any rule. `given` may hold UNKNOWN and SecretValue anywhere. */
export function readArguments(
  kind: Kind,
  given: Record<string, unknown>,
  from: ParseContext,
): Omit<ParseResult, "findings"> {
  const name = typeof given.name === "string" ? given.name : from.name;
  const { args, values: secrets, refused } = separateSecrets(kind, name, normalize(given, name));
  const { parsed, findings, omitted } = parseShape(kind, args);
  const spec = withDefaults(kind, parsed, from);
  if (Object.keys(secrets).length > 0) spec.secrets = fingerprint(new SecretValue(secrets), name);

  const { flinkVersion, image = "" } = parsed as Parsed<"application">;
  if (kind !== "sessionJob" && holdsUnknown(flinkVersion ?? image)) omitted.push(["flinkVersion"]);
  const hasVersion = kind === "sessionJob" || (flinkVersion ? parseVersion(flinkVersion) : versionOfImage(image));
  const operatorConfiguration = { ...from.operatorConfiguration, ...parsed.operatorConfiguration };
  const operatorKeys = spec.managedBy === "operator" && operatorStateKeys(operatorConfiguration);
  if (operatorKeys) spec.operatorKeys = operatorKeys;
  const context: RuleContext = {
    given: parsed,
    cluster: from.cluster,
    isTransformed: from.isTransformed,
    unread: [...refused, ...findings],
    operatorConfiguration: spec.managedBy === "operator" ? operatorConfiguration : {},
    omitted: [
      ...omitted,
      ...(from.clusterOmitted ?? []),
      ...(hasVersion ? [] : [["flinkVersion"]]),
      // Fields that only a vendor's operator knows come with defaults that only it knows.
      ...(given.extraSpec || from.cluster?.extraSpec ? [[OPERATOR_DEFAULTS]] : []),
    ],
  };
  return { spec, secrets, omitted, context };
}

/** `given` may hold UNKNOWN and SecretValue anywhere. */
export function parseArguments(kind: Kind, given: Record<string, unknown>, from: ParseContext): ParseResult {
  const reading = readArguments(kind, given, from);
  return { ...reading, findings: RULES.flatMap((rule) => checkRule(rule, reading.spec, reading.context)) };
}
