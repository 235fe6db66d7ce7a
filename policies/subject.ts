// Which resources the rules are about, read into specs.
import { LAUNCH_ANNOTATION } from "../sdk/render/objects";
import { MASK, SecretValue, UNKNOWN } from "../sdk/spec/marks";
import { DECIDES_CHILDREN, readArguments } from "../sdk/spec/parse";
import type { RuleContext } from "../sdk/spec/rules/rule";
import { mapLeaves, valueAt, type Path } from "../sdk/spec/tree";
import { CLASS_NAMES, type ClusterSpec, type Kind, type Spec } from "../sdk/spec/types";
import { readManifest, type ManifestKind } from "./manifest";

/** A resource as a policy is shown it, with its inputs as plain data. */
export interface Resource {
  type: string;
  urn: string;
  name: string;
  props: unknown;
  /** The URN of its Kubernetes provider. Components have none. */
  provider?: string;
}

export interface Subject {
  resource: Resource;
  spec: Spec;
  context: RuleContext;
}

const MANIFEST_TYPE = /^kubernetes:flink\.apache\.org\/\w+:(FlinkDeployment|FlinkSessionJob)$/;

function componentKind(type: string): Kind | undefined {
  return (Object.keys(CLASS_NAMES) as Kind[]).find((kind) => type === `flink:index:${CLASS_NAMES[kind]}`);
}

export const isComponent = (type: string): boolean => componentKind(type) !== undefined;
export const isManifest = (type: string): boolean => MANIFEST_TYPE.test(type);

/** A component's own custom resource is checked as the component. The annotation alone could be a copy of one. */
export function isRendered({ urn, props }: Resource): boolean {
  const hasLaunch = valueAt(props, ["metadata", "annotations", LAUNCH_ANNOTATION]) !== undefined;
  return hasLaunch && /flink:index:\w+\$kubernetes:flink\.apache\.org\//.test(urn);
}

function read(kind: Kind, args: Record<string, unknown>, name: string, cluster?: Subject): Omit<Subject, "resource"> {
  // Whether these may be unknown is for the component to say, which can see inside an Output that is partly known.
  const unknown = DECIDES_CHILDREN.filter((field) => args[field] === UNKNOWN);
  const known = { ...args, ...Object.fromEntries(unknown.map((field) => [field, field === "job" ? {} : undefined])) };
  const { spec, context } = readArguments(kind, known, {
    name,
    namespace: "default",
    cluster: cluster?.spec as ClusterSpec | undefined,
    clusterOmitted: cluster?.context.omitted,
    operatorConfiguration: cluster?.context.operatorConfiguration,
  });
  return { spec, context: { ...context, omitted: [...context.omitted, ...unknown.map((field): Path => [field])] } };
}

/** `cluster` is the one that a session job names, where that is known. */
export function subjectOf(resource: Resource, cluster?: Subject): Subject {
  const { type, name, props } = resource;
  const kind = componentKind(type);
  if (kind) {
    const args = mapLeaves(props, (leaf) => (leaf === MASK ? new SecretValue(UNKNOWN) : leaf));
    return { resource, ...read(kind, args as Record<string, unknown>, name, cluster) };
  }
  const manifest = readManifest(MANIFEST_TYPE.exec(type)?.[1] as ManifestKind, props);
  const { spec, context } = read(manifest.kind, manifest.args, name, cluster);
  // To the operator, a job is stateless unless it says otherwise, whatever its cluster has.
  if (spec.kind === "sessionJob") Object.assign(spec, { managedBy: "operator", clusterHasStorage: false });
  return { resource, spec, context: manifest.complete(context) };
}
