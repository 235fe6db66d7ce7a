// Pulumi's engine for a stack of components, each of which is: claim, rollout, Kubernetes objects, job.
import { enter } from "./seams";
import type { V1Deployment } from "@kubernetes/client-node";
import type { dynamic } from "@pulumi/pulumi";
import { claimProvider } from "../../../providers/claim";
import { jobProvider } from "../../../providers/job";
import { PartialFailure, STATE_FORMAT } from "../../../providers/operation";
import type { Launch } from "../../../sdk/record/record";
import { rolloutProvider } from "../../../providers/rollout";
import { restoresOf } from "../../../sdk/machine/desired";
import { render } from "../../../sdk/render";
import { withLaunch } from "../../../sdk/render/launch";
import { LAUNCH_ANNOTATION } from "../../../sdk/render/objects";
import { targetOf, type Spec } from "../../../sdk/spec/types";
import type { Deployment } from "./flink";
import type { Manifest } from "./operator";
import type { Version } from "./storage";
import type { ModelWorld } from "./world";

interface Stored {
  id: string;
  outs: Record<string, unknown>;
  /** After a partial failure, Pulumi updates the resource whatever its diff says. */
  hasFailed?: boolean;
}

interface Component {
  claim?: Stored;
  rollout?: Stored;
  job?: Stored;
  /** The object as it was last applied or refreshed, by name. All but the last have been replaced. */
  objects: Map<string, string>;
}

const PROVIDERS = { claim: claimProvider, rollout: rolloutProvider, job: jobProvider } as unknown as Record<
  "claim" | "rollout" | "job",
  dynamic.ResourceProvider<object, Record<string, unknown>>
>;

/** Reads a rendered Deployment as Flink would. */
function deploymentOf({ spec }: V1Deployment): Deployment {
  const { image = "", args = [] } = spec?.template.spec?.containers[0] ?? {};
  const property = (key: string) => args.find((arg) => arg.startsWith(`${key}=`))?.slice(key.length + 1);
  const jobId = property("$internal.pipeline.job-id");
  const version = image.split(":")[1] as Version;
  const keepsResults = property("job-result-store.delete-on-commit") === "false";
  return {
    launchId: spec?.template.metadata?.annotations?.[LAUNCH_ANNOTATION],
    replicas: spec?.replicas ?? 1,
    image,
    application: jobId ? { jobId, version, restoreFrom: property("execution.savepoint.path") } : undefined,
    resultStore: keepsResults ? property("job-result-store.storage-path") : undefined,
  };
}

export class Stack {
  /** In the order of their dependencies. */
  private readonly components = new Map<string, Component>();
  /** Whether the last `up` waited for the job. One that finds nothing changed does not. */
  hasWaited = false;

  private async register(world: ModelWorld, component: Component, part: keyof typeof PROVIDERS, inputs: object) {
    const [provider, old] = [PROVIDERS[part], component[part]];
    if (old && !(await provider.diff?.(old.id, old.outs, inputs))?.changes && !old.hasFailed) return old.outs;
    try {
      const result = await (old ? provider.update?.(old.id, old.outs, inputs) : provider.create(inputs));
      const stored = { id: old?.id, ...result } as Stored;
      await world.step(undefined, () => (component[part] = stored));
      return stored.outs;
    } catch (error) {
      if (error instanceof PartialFailure && !world.isKilled)
        component[part] = { id: error.id, outs: { ...error.properties }, hasFailed: true };
      throw error;
    }
  }

  /** Like Pulumi, it compares with its own state and not with the cluster. */
  private async apply(world: ModelWorld, { objects }: Component, spec: Spec, launch: Launch): Promise<void> {
    const { resource, jobManager } = withLaunch(spec, render(spec), launch);
    const deployment = jobManager && deploymentOf(jobManager);
    const json = JSON.stringify(resource ?? deployment);
    if (json === objects.get(spec.name)) return;
    if (resource) await world.applyCustomResource(resource as Manifest);
    else await world.applyDeployment(spec.name, deployment);
    await world.step(undefined, () => objects.set(spec.name, json));
  }

  private async deleteObjects(world: ModelWorld, { objects }: Component, keep?: string): Promise<void> {
    const { universe } = world;
    for (const name of [...objects.keys()].filter((one) => one !== keep)) {
      if (universe.setup.managedBy === "operator") await world.deleteCustomResource({ name });
      else await world.step(`delete Deployment ${name}`, () => universe.cluster(name).deploy(undefined));
      await world.step(undefined, () => objects.delete(name));
    }
  }

  /** False after a run that was killed before its first wait had ended. */
  get knowsEveryJob(): boolean {
    return [...this.components.values()].every(({ job }) => job);
  }

  private componentOf({ kind }: Spec): Component {
    const component = this.components.get(kind) ?? { objects: new Map() };
    this.components.set(kind, component);
    return component;
  }

  async up(world: ModelWorld, specs: Spec[]): Promise<void> {
    enter(world);
    let surroundings = {};
    for (const spec of specs) {
      const component = this.componentOf(spec);
      const common = { format: STATE_FORMAT, owner: `urn:pulumi:dev::shop::${spec.kind}`, connection: {} };
      const place = targetOf(spec);
      const { claimed, trouble } = await this.register(world, component, "claim", { ...common, place });
      const rollout = await this.register(world, component, "rollout", { ...common, spec, claimed, trouble });
      const launch = rollout.launch as Launch;
      await this.apply(world, component, spec, launch);
      const before = component.job;
      const inputs = {
        ...common,
        place,
        launchId: launch.id,
        surroundings,
        trouble,
        wait: spec.wait,
        restores: restoresOf(spec),
      };
      await this.register(world, component, "job", inputs);
      this.hasWaited = component.job !== before;
      surroundings = { cluster: launch.id };
    }
    for (const spec of specs.toReversed()) await this.deleteObjects(world, this.componentOf(spec), spec.name);
  }

  async refresh(world: ModelWorld): Promise<void> {
    enter(world);
    const { resources, clusters } = world.universe;
    for (const component of this.components.values()) {
      for (const part of ["claim", "job"] as const) {
        const stored = component[part];
        if (stored) stored.outs = (await PROVIDERS[part].read?.(stored.id, stored.outs))?.props ?? stored.outs;
      }
      for (const name of component.objects.keys()) {
        const live = resources.get(name)?.manifest ?? clusters.get(name)?.deployment;
        if (live) component.objects.set(name, JSON.stringify(live));
        else component.objects.delete(name);
      }
    }
  }

  async destroy(world: ModelWorld): Promise<void> {
    enter(world);
    for (const component of [...this.components.values()].reverse()) {
      for (const part of ["job", "rollout", "claim"] as const) {
        const stored = component[part];
        if (part === "rollout") await this.deleteObjects(world, component);
        if (stored) await PROVIDERS[part].delete?.(stored.id, stored.outs);
        await world.step(undefined, () => (component[part] = undefined));
      }
    }
  }
}
