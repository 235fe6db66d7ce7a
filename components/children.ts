// The order of a component's children: Claim, then account and Secret, Rollout, the other objects, and Job.
import * as pulumi from "@pulumi/pulumi";
import { holdingOf } from "../sdk/lifecycle/holding";
import { programKeyOf } from "../sdk/lifecycle/renames";
import { STATE_FORMAT } from "../sdk/lifecycle/stateFormat";
import { restoresOf } from "../sdk/lifecycle/wish";
import { revisionOf } from "../sdk/render";
import type { LaunchParameters } from "../sdk/render/launch";
import { partsOf, PREREQUISITES, type Objects, type Part } from "../sdk/render/objects";
import { digest } from "../sdk/spec/digest";
import { holdsUnknown, UNKNOWN } from "../sdk/spec/marks";
import { taskManagerCount } from "../sdk/spec/sizing";
import { unlessEmpty, withValueAt } from "../sdk/spec/tree";
import { isCluster, isJob, placeOf, type Spec } from "../sdk/spec/types";
import { inheritanceOf, withInheritance, type Inheritance } from "./adoption";
import { childAliases } from "./aliases";
import type { Blueprint } from "./blueprint";
import { declaredJobs } from "./declared";
import { registerDynamic, type DynamicChild } from "./dynamicChildren";
import { internalsOf, outputOf } from "./inputs";
import { generationIn, objectInputs, registerObjects, workloadsIn } from "./kubernetesChildren";
import { isStayingInPlace } from "./moves";
import { launchWithoutRollout } from "./renderOnly";
import { engineQueue, type RolloutQueue } from "./rolloutQueue";

export interface Children {
  launchId: pulumi.Output<string>;
  /** Absent when the provider only writes files. */
  job?: DynamicChild<"Job">;
}

export interface Parent {
  component: pulumi.Resource;
  name: string;
  formerUrns: string[];
  retainOnDelete?: boolean;
  /** A session job's cluster, if it is in the same program. */
  cluster?: Children & Pick<Blueprint, "secrets">;
  queue?: RolloutQueue;
}

/** Registers the objects in stages, each after the last. Returns the resources of the last stage. */
function registerStages(
  {
    component,
    name,
    formerUrns,
    retainOnDelete,
    inheritance = {},
    staysInPlace,
  }: Parent & { inheritance?: Inheritance; staysInPlace?: boolean },
  blueprint: Blueprint,
  objects: Objects,
  stages: ((part: Part) => boolean)[],
  after: pulumi.Resource[],
): pulumi.Resource[] {
  const [all, { imports }] = [partsOf(withInheritance(objects, inheritance)), inheritance];
  return stages.reduce((dependsOn, isInStage) => {
    const parts = all.filter(([part]) => isInStage(part));
    return parts.length > 0
      ? registerObjects({ name, formerUrns, imports, staysInPlace }, parts, blueprint, {
          parent: component,
          retainOnDelete,
          dependsOn,
        })
      : dependsOn;
  }, after);
}

const isPrerequisite = (part: Part): boolean => PREREQUISITES.includes(part);
// The old job keeps its rights until it has stopped. A binding is refused unless its role exists.
const NEEDED_BY_PODS: readonly (readonly Part[])[] = [["role", "configMap", "service"], ["roleBinding"]];
const AFTER_ROLLOUT = [
  ...NEEDED_BY_PODS.map((stage) => (part: Part) => stage.includes(part)),
  (part: Part): boolean => !isPrerequisite(part) && !NEEDED_BY_PODS.flat().includes(part),
];

function staticLaunch({ spec, objects }: Blueprint): LaunchParameters {
  return launchWithoutRollout(spec, holdsUnknown(objects) ? UNKNOWN : revisionOf(spec, objects));
}

function podCounts(spec: Spec): Record<string, number> {
  return isCluster(spec) ? { jobManagers: spec.jobManager?.replicas ?? 1, taskManagers: taskManagerCount(spec) } : {};
}

/** Waits until the rollout could start, and then for its turn. */
async function enterQueues(queues: RolloutQueue[], after: pulumi.Resource[]): Promise<void> {
  await Promise.all(after.map(({ urn }) => internalsOf(urn).promise(true)));
  for (const queue of queues) await queue.enter();
}

export async function registerChildren(parent: Parent, blueprint: Blueprint): Promise<Children> {
  const { component, name, retainOnDelete, cluster, queue } = parent;
  const { settings, resources, transformed } = blueprint;
  if (settings.rendersYaml) {
    const launch = pulumi.output(staticLaunch(blueprint));
    registerStages(parent, blueprint, objectInputs(blueprint, launch), [() => true], resources);
    return { launchId: launch.id };
  }

  const spec = blueprint.unknown.reduce((all, path) => withValueAt(all, path.slice(0, 2), UNKNOWN), blueprint.spec);
  const place = placeOf(spec);
  const common = {
    format: STATE_FORMAT,
    // As text: a child that depended on its parent's URN would wait for itself.
    owner: (await internalsOf(component.urn).promise(true)) as string,
    connection: settings.connection,
    // A session job's main() sees its cluster's secrets, and may put one in an error.
    secrets: unlessEmpty([...blueprint.secrets, ...(cluster?.secrets ?? [])]),
  };
  const after = (...dependsOn: (pulumi.Resource | undefined)[]): pulumi.CustomResourceOptions => ({
    parent: component,
    aliases: childAliases(parent.formerUrns),
    retainOnDelete,
    dependsOn: dependsOn.flatMap((resource) => resource ?? []),
  });

  const candidate = spec.adopt ? { spec, objects: { ...blueprint.objects, secret: undefined } } : undefined;
  const [restores, program] = [restoresOf(spec), programKeyOf(spec)];
  const newJob = isJob(spec)
    ? { program, declared: await declaredJobs(), restores: restores.map(({ id }) => id) }
    : undefined;
  const claim = registerDynamic(
    "Claim",
    name,
    { ...common, place, candidate, newJob, isRetained: retainOnDelete || undefined },
    after(...resources, settings.provider, cluster?.job),
  );
  const [inheritance, staysInPlace] = await Promise.all([
    inheritanceOf(claim, place, settings.connection),
    isStayingInPlace(claim, settings.connection),
  ]);
  const heir = { ...parent, inheritance, staysInPlace };
  const prerequisites = registerStages(heir, blueprint, objectInputs(blueprint), [isPrerequisite], [claim]);

  const queues = pulumi.runtime.isDryRun() ? [] : [queue ?? [], engineQueue].flat();
  await enterQueues(queues, prerequisites);
  const { secret, ...changed } = transformed.changed;
  const { claimed, trouble } = claim;
  const retainsConfigMap = (retainOnDelete && settings.replacesConfigMaps) || undefined;
  const isAdopted = heir.inheritance.keepsLaunch || undefined;
  const rolloutInputs = {
    ...common,
    spec,
    transformed: unlessEmpty(changed),
    claimed,
    trouble,
    retainsConfigMap,
    isAdopted,
  };
  const rollout = registerDynamic("Rollout", name, rolloutInputs, after(...prerequisites, ...(queue?.failed ?? [])));
  // Under Pulumi's mocks no provider runs.
  const launch = rollout.launch.apply((found): LaunchParameters => found ?? staticLaunch(blueprint));
  const objects = registerStages(heir, blueprint, objectInputs(blueprint, launch), AFTER_ROLLOUT, [rollout]);

  const generation = generationIn(objects);
  const surroundings = pulumi.output({
    ...podCounts(blueprint.spec),
    arguments: holdsUnknown(spec) ? UNKNOWN : digest([spec, changed]),
    ...(generation && { generation }),
    ...(cluster && { cluster: cluster.launchId }),
  });
  const onDelete = isJob(spec) ? spec.onDelete : undefined;
  const jobInputs = { ...common, place, launchId: launch.id, surroundings, trouble, wait: spec.wait, onDelete };
  const workload = outputOf("", workloadsIn(objects));
  const kept = {
    workload,
    program,
    restores: unlessEmpty(restores),
    holding: holdingOf(blueprint.spec),
    retained: retainOnDelete ? { spec } : undefined,
  };
  const job = registerDynamic("Job", name, { ...jobInputs, ...kept }, after(...objects));
  for (const one of queues) void one.leaveAfter(job);
  return { launchId: launch.id, job };
}
