// Registers rendered objects as Pulumi resources. Their names are contract: a new name would replace users' objects.
import * as pulumi from "@pulumi/pulumi";
import {
  ConfigMap,
  CustomResource,
  Deployment,
  Ingress,
  Role,
  RoleBinding,
  Secret,
  Service,
  ServiceAccount,
} from "../sdk/pulumi/kubernetesClasses";
import { ASKS_BEFORE_REPLACING } from "../sdk/pulumi/replacement";
import { launchEdits } from "../sdk/render/launch";
import type { LaunchEdit, LaunchParameters } from "../sdk/render/launchEdit";
import { partsOf, type Objects, type Part } from "../sdk/render/objects";
import { shapesNoObject } from "../sdk/spec/fieldEffects";
import { UNKNOWN } from "../sdk/spec/marks";
import { valueAt, withValueAt, type Path } from "../sdk/spec/tree";
import { isWarm, type Spec } from "../sdk/spec/types";
import { childAliases } from "../sdk/pulumi/aliases";
import type { ResolvedArguments } from "./resolvedArguments";
import { cheaply } from "../sdk/pulumi/cheaply";
import { knownValueOf, spreadUnknowns } from "../sdk/pulumi/inputs";

type ResourceClass = new (name: string, args: never, options: pulumi.CustomResourceOptions) => pulumi.CustomResource;

const CHILDREN: Record<Part, [ResourceClass, suffix: string]> = {
  serviceAccount: [ServiceAccount, ""],
  role: [Role, ""],
  roleBinding: [RoleBinding, ""],
  secret: [Secret, ""],
  configMap: [ConfigMap, ""],
  service: [Service, "-rpc"],
  restService: [Service, "-rest"],
  jobManager: [Deployment, "-jobmanager"],
  taskManager: [Deployment, "-taskmanager"],
  ingress: [Ingress, ""],
  podMonitor: [CustomResource, ""],
  resource: [CustomResource, ""],
};

export const classOf = (part: Part): ResourceClass => CHILDREN[part][0];
export const childNameOf = (component: string, part: Part): string => component + CHILDREN[part][1];

/** With the component's `protect`, no change to these could be applied. The other children still block a delete. */
const REPLACED_ON_CHANGE: readonly Part[] = ["configMap", "secret"];

/** Deleting one of these ends the job. */
const WORKLOADS: readonly Part[] = ["jobManager", "resource"];
const workloads = new WeakSet<pulumi.Resource>();

export const workloadsIn = (resources: pulumi.Resource[]): pulumi.Resource[] =>
  resources.filter((one) => workloads.has(one));

/** The fields that were rendered without an argument that a preview does not know. */
function unknownFields({ unknown, objects }: ResolvedArguments): Path[] {
  const ofMetadata = (key: string): Path[] => partsOf(objects).map(([part]) => [part, "metadata", key]);
  const ofPods = ["jobManager", "taskManager"].flatMap((part) =>
    ["template", "replicas"].map((key) => [part, "spec", key]),
  );
  return unknown.flatMap(([argument]): Path[] => {
    if (argument === "labels" || argument === "annotations") return ofMetadata(argument);
    return shapesNoObject([String(argument)]) ? [] : [["configMap", "data"], ["resource", "spec"], ...ofPods];
  });
}

function valueOf({ value, isOnlyForWarm }: LaunchEdit, spec: Spec, launch: pulumi.Output<LaunchParameters>): unknown {
  if (!isOnlyForWarm || isWarm(spec)) return launch.apply((known) => spreadUnknowns(value(known)));
  // A launch from when the strategy was warm may run on. One that a preview does not know yet is an ordinary one.
  return knownValueOf(launch).then((known) => spreadUnknowns(value(known ?? { id: UNKNOWN })));
}

/** The objects as inputs. The launch fills single fields, so that a preview shows all the others. */
export function objectInputs(resolved: ResolvedArguments, launch?: pulumi.Output<LaunchParameters>): Objects {
  const { spec, objects } = resolved;
  const edits = launch
    ? launchEdits(spec, objects).map((edit): [Path, unknown] => [
        [edit.part, ...edit.path],
        valueOf(edit, spec, launch),
      ])
    : [];
  const unknowns = unknownFields(resolved).map((path): [Path, unknown] => [path, UNKNOWN]);
  const edited = [...edits, ...unknowns]
    .filter(([path]) => valueAt(objects, path.slice(0, 1)))
    .reduce((all, [path, value]) => withValueAt(all, path, value), objects);
  return spreadUnknowns(edited) as Objects;
}

/**
 * A preview has the API server try each object. Unless the user may bind any role, it refuses a binding whose Role is not
 * there yet. A new Role's id is unknown in a preview, and the provider does not try an object with an unknown field.
 */
function untriedUntilRoleExists(binding: unknown, { dependsOn }: pulumi.CustomResourceOptions): unknown {
  const role = [dependsOn].flat().find((one) => Role.isInstance(one));
  if (!role || !pulumi.runtime.isDryRun()) return binding;
  return withValueAt(
    binding,
    ["subjects"],
    role.id.apply(() => valueAt(binding, ["subjects"])),
  );
}

export function registerObjects(
  {
    name,
    formerUrns,
    imports,
    staysInPlace,
  }: { name: string; formerUrns: string[]; imports?: Part[]; staysInPlace?: boolean },
  objects: [Part, unknown][],
  { transformed, objects: rendered }: ResolvedArguments,
  options: pulumi.CustomResourceOptions,
): pulumi.Resource[] {
  return objects.map(([part, object]) => {
    const [Class, suffix] = CHILDREN[part];
    const protect = REPLACED_ON_CHANGE.includes(part) ? false : undefined;
    const metadata = imports?.includes(part) ? rendered[part]?.metadata : undefined;
    const id = metadata && `${metadata.namespace}/${metadata.name}`;
    // The operator copies a job's exceptions into the status, which Pulumi stores.
    const secrecy = part === "resource" && { additionalSecretOutputs: ["status"] };
    const guard = staysInPlace && WORKLOADS.includes(part) && ASKS_BEFORE_REPLACING;
    const own = {
      ...options,
      ...secrecy,
      ...guard,
      protect,
      import: id,
      aliases: childAliases(formerUrns, suffix),
    };
    const inputs = part === "roleBinding" ? untriedUntilRoleExists(object, options) : object;
    const merged = pulumi.mergeOptions(own, transformed.options[part]);
    const child = cheaply(merged, () => new Class(childNameOf(name, part), inputs as never, merged));
    if (WORKLOADS.includes(part)) workloads.add(child);
    return child;
  });
}

/** Of the JobManager's Deployment, which is the first. It moves when Pulumi repairs drift, of which no rollout knows. */
export function generationIn(resources: pulumi.Resource[]): pulumi.Output<number> | undefined {
  return resources.find((one) => Deployment.isInstance(one))?.metadata.apply((found) => found?.generation ?? 0);
}
