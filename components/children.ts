// The order of a component's children: Claim, then the account, Rollout, what runs the job, Finalizer, what exposes it, and Job.
import * as pulumi from "@pulumi/pulumi";
import { artifactReferencesOf } from "../sdk/artifacts/references";
import { dataOf } from "../sdk/check/trialSecret";
import { programKeyOf } from "../sdk/machine/programKey";
import { STATE_FORMAT, storedReferences } from "../providers/stateFormat";
import { restoresOf } from "../sdk/machine/desired";
import { revisionOf } from "../sdk/render";
import type { LaunchParameters } from "../sdk/render/launchEdit";
import { partsOf, PREREQUISITES, type Objects, type Part } from "../sdk/render/objects";
import { digest } from "../sdk/spec/digest";
import { holdsUnknown, UNKNOWN } from "../sdk/spec/marks";
import { taskManagerCount } from "../sdk/spec/sizing";
import { retentionOf } from "../sdk/spec/retention";
import { unlessEmpty, withValueAt } from "../sdk/spec/tree";
import { isCluster, isJob, targetOf, type Spec } from "../sdk/spec/types";
import { importsOf, withImports, type Imports } from "./imports";
import { childAliases } from "../sdk/pulumi/aliases";
import type { ResolvedArguments } from "./resolvedArguments";
import { declaredJobs } from "./declared";
import { registerDynamic } from "./dynamicChildren";
import type { DynamicOptions } from "../sdk/pulumi/dynamicResource";
import { knownValueOf, outputOf } from "../sdk/pulumi/inputs";
import { storedProviderOf } from "../sdk/pulumi/providerSettings";
import { untilRegistered, urnOf } from "../sdk/pulumi/registration";
import type { Children } from "./expansion";
import { generationIn, objectInputs, registerObjects, workloadsIn } from "./kubernetesChildren";
import { isStayingInPlace } from "./moves";
import { objectsChangedByPulumi } from "./pulumiTransforms";
import { launchWithoutRollout } from "./renderOnly";
import { engineQueue, type RolloutQueue } from "./rolloutQueue";

export interface Parent {
  component: pulumi.Resource;
  name: string;
  formerUrns: string[];
  retainOnDelete?: boolean;
  /** A session job's cluster, if it is in the same program. */
  cluster?: Children & Pick<ResolvedArguments, "secrets">;
  queue?: RolloutQueue;
}

/** Registers the objects in stages, each after the last. Returns the resources of the last stage. */
function registerStages(
  {
    component,
    name,
    formerUrns,
    retainOnDelete,
    imported = {},
    staysInPlace,
  }: Parent & { imported?: Imports; staysInPlace?: boolean },
  resolved: ResolvedArguments,
  objects: Objects,
  stages: ((part: Part) => boolean)[],
  after: pulumi.Resource[],
): pulumi.Resource[] {
  const [all, { imports }] = [partsOf(withImports(objects, imported)), imported];
  return stages.reduce((dependsOn, isInStage) => {
    const parts = all.filter(([part]) => isInStage(part));
    return parts.length > 0
      ? registerObjects({ name, formerUrns, imports, staysInPlace }, parts, resolved, {
          parent: component,
          retainOnDelete,
          dependsOn,
        })
      : dependsOn;
  }, after);
}

const isPrerequisite = (part: Part): boolean => PREREQUISITES.includes(part);
// The old job keeps its rights and its secrets until it has stopped. A binding is refused unless its role exists.
const NEEDED_BY_PODS: readonly (readonly Part[])[] = [["role", "configMap", "secret", "service"], ["roleBinding"]];
const UP_TO_PODS: typeof NEEDED_BY_PODS = [...NEEDED_BY_PODS, ["jobManager", "taskManager", "resource"]];
const AFTER_ROLLOUT = UP_TO_PODS.map((stage) => (part: Part) => stage.includes(part));
// If one of these failed before the Finalizer was created, a destroy would take no savepoint of the job that runs.
const isAfterFinalizer = (part: Part): boolean => !isPrerequisite(part) && !UP_TO_PODS.flat().includes(part);

function staticLaunch({ spec, objects }: ResolvedArguments): LaunchParameters {
  return launchWithoutRollout(spec, holdsUnknown(objects) ? UNKNOWN : revisionOf(spec, objects));
}

function podCounts(spec: Spec): Record<string, number> {
  return isCluster(spec) ? { jobManagers: spec.jobManager?.replicas ?? 1, taskManagers: taskManagerCount(spec) } : {};
}

/** Waits until the rollout could start, and then for its turn. */
async function enterQueues(queues: RolloutQueue[], after: pulumi.Resource[]): Promise<void> {
  await Promise.all(after.map(untilRegistered));
  for (const queue of queues) await queue.enter();
}

export async function registerChildren(parent: Parent, resolved: ResolvedArguments): Promise<Children> {
  const { component, name, retainOnDelete, cluster, queue } = parent;
  const { settings, resources, transformed } = resolved;
  if (settings.rendersYaml) {
    const launch = pulumi.output(staticLaunch(resolved));
    registerStages(parent, resolved, objectInputs(resolved, launch), [() => true], resources);
    return { launch };
  }

  const spec = resolved.unknown.reduce((all, path) => withValueAt(all, path.slice(0, 2), UNKNOWN), resolved.spec);
  const target = targetOf(spec);
  const common = {
    format: STATE_FORMAT,
    // As text: a child that depended on its parent's URN would wait for itself.
    owner: await urnOf(component),
    connection: settings.connection,
    // A session job's main() sees its cluster's secrets, and may put one in an error.
    secrets: unlessEmpty([...resolved.secrets, ...(cluster?.secrets ?? [])]),
  };
  const byPulumi = await objectsChangedByPulumi(parent, resolved);
  const after = (...dependsOn: (pulumi.Resource | undefined)[]): DynamicOptions => ({
    parent: component,
    aliases: childAliases(parent.formerUrns),
    retainOnDelete,
    dependsOn: dependsOn.flatMap((resource) => resource ?? []),
  });

  const candidate = spec.adopt ? { spec, objects: { ...resolved.objects, ...byPulumi, secret: undefined } } : undefined;
  const [restores, program] = [restoresOf(spec), programKeyOf(spec)];
  const identity = { program, restores: restores.map(({ id }) => id) };
  const newJob = isJob(spec)
    ? {
        ...identity,
        declared: await declaredJobs({ ...identity, owner: common.owner }, spec.namespace, settings.connection),
      }
    : undefined;
  const provider = await storedProviderOf(settings);
  const claim = registerDynamic(
    "Claim",
    name,
    { ...common, ...provider, place: target, candidate, newJob, isRetained: retainOnDelete || undefined },
    after(...resources, settings.provider, cluster?.job),
  );
  const [imported, staysInPlace] = await Promise.all([
    importsOf(claim, target, settings.connection),
    isStayingInPlace(claim, settings.connection),
  ]);
  const importing = { ...parent, imported, staysInPlace };
  const prerequisites = registerStages(importing, resolved, objectInputs(resolved), [isPrerequisite], [claim]);

  const queues = pulumi.runtime.isDryRun() ? [] : [queue ?? [], engineQueue()].flat();
  await enterQueues(queues, prerequisites);
  const { secret, ...byTransform } = transformed.changed;
  const changed = { ...byTransform, ...byPulumi };
  const { claimed, trouble } = claim;
  const retainsConfigMap = (retainOnDelete && settings.replacesConfigMaps) || undefined;
  const isAdopted = imported.keepsLaunch || undefined;
  const rolloutInputs = {
    ...common,
    spec,
    transformed: unlessEmpty(changed),
    beforePulumiTransforms: unlessEmpty(byPulumi) && byTransform,
    secret: resolved.objects.secret && dataOf(resolved.objects.secret),
    claimed,
    trouble,
    isResourceGone: await knownValueOf(claim.isResourceGone),
    retainsConfigMap,
    isAdopted,
  };
  const rollout = registerDynamic("Rollout", name, rolloutInputs, after(...prerequisites, ...(queue?.failed ?? [])));
  // Under Pulumi's mocks no provider runs.
  const launch = rollout.launch.apply((found): LaunchParameters => found ?? staticLaunch(resolved));
  const launched = objectInputs(resolved, launch);
  const objects = registerStages(importing, resolved, launched, AFTER_ROLLOUT, [rollout]);

  const generation = generationIn(objects);
  const waitInputs = pulumi.output({
    ...podCounts(resolved.spec),
    // Taking `adopt` out once it has acted changes nothing.
    arguments: holdsUnknown(spec) ? UNKNOWN : digest([{ ...spec, adopt: undefined }, changed]),
    ...(generation && { generation }),
    ...(cluster && { cluster: cluster.launch.id }),
  });
  const onDelete = isJob(spec) ? spec.onDelete : undefined;
  const jobInputs = {
    ...common,
    place: target,
    launchId: launch.id,
    surroundings: waitInputs,
    trouble,
    wait: spec.wait,
    onDelete,
  };
  const workloads = workloadsIn(objects);
  const needsFinalizer = isJob(spec) && workloads.length > 0 && (await knownValueOf(claim.hasFinalizer));
  const finalizerInputs = { ...common, place: target, wait: spec.wait, onDelete };
  const finalizer = needsFinalizer ? registerDynamic("Finalizer", name, finalizerInputs, after(...objects)) : undefined;
  const exposing = registerStages(importing, resolved, launched, [isAfterFinalizer], finalizer ? [finalizer] : objects);
  const workload = outputOf("", workloads);
  const kept = {
    workload,
    program,
    restores: unlessEmpty(restores),
    holding: storedReferences(artifactReferencesOf(resolved.spec)),
    retained: retainOnDelete ? { spec } : undefined,
    retention: isJob(spec) && !holdsUnknown(spec.savepoints) ? retentionOf(spec) : undefined,
  };
  const job = registerDynamic("Job", name, { ...jobInputs, ...kept }, after(...new Set([...objects, ...exposing])));
  for (const one of queues) void one.leaveAfter(job);
  return { launch, job };
}
