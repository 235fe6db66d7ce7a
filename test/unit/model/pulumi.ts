// Pulumi's engine for a stack of components, each of which is: claim, rollout, Kubernetes objects, finalizer, job.
import { claimProvider } from "../../../providers/claim";
import { finalizerProvider } from "../../../providers/finalizer";
import { jobProvider } from "../../../providers/job";
import { rolloutProvider } from "../../../providers/rollout";
import { STATE_FORMAT } from "../../../providers/stateFormat";
import { restoresOf } from "../../../sdk/machine/desired";
import { PartialFailure } from "../../../sdk/pulumi/providerErrors";
import { render } from "../../../sdk/render";
import { withLaunch } from "../../../sdk/render/launch";
import type { LaunchParameters } from "../../../sdk/render/launchEdit";
import { retentionOf } from "../../../sdk/spec/retention";
import { targetOf, type Spec } from "../../../sdk/spec/types";
import type { ModelClients } from "./clients";
import { deploymentIn, type Deployment } from "./flink";
import { applyCustomResource } from "./kubernetes";
import type { Manifest } from "./operator";
import type { Components } from "./program";
import type { Run } from "./run";

interface Stored {
  id: string;
  inputs: object;
  outs: Record<string, unknown>;
  /** After a partial failure, Pulumi updates the resource whatever its diff says. */
  hasFailed?: boolean;
}

type Child = "claim" | "rollout" | "finalizer" | "job";

interface Component extends Partial<Record<Child, Stored>> {
  /** The object as it was last applied or refreshed, by name. All but the last have been replaced. */
  objects: Map<string, string>;
}

export interface Options {
  retainOnDelete?: boolean;
  adopt?: boolean;
}

const REMOVAL_TICKS = 30;

function providersOf(clients: ModelClients) {
  const operate = (_props, work) => work(clients);
  return {
    claim: claimProvider(operate),
    rollout: rolloutProvider(operate),
    finalizer: finalizerProvider(operate),
    job: jobProvider(operate),
  };
}

/** What tells two versions of an object apart. */
function textOf(live: Manifest | Deployment): string {
  if ("kind" in live) return JSON.stringify([live.metadata.annotations, live.spec]);
  return JSON.stringify([
    live.replicas,
    live.image,
    live.application,
    live.manifest?.spec?.template.metadata?.annotations,
  ]);
}

export class Stack {
  /** In the order of their dependencies. */
  private components = new Map<string, Component>();
  /** Whether the last `up` waited for the job. One that finds nothing changed does not. */
  hasWaited = false;

  constructor(readonly name: string) {}

  /** The state as a second run of this stack would load it. */
  copy(): Stack {
    const copy = new Stack(this.name);
    const entries = [...this.components].map(
      ([name, one]) => [name, { ...one, objects: new Map(one.objects) }] as const,
    );
    copy.components = new Map(entries);
    return copy;
  }

  has(name: string, child: Child): boolean {
    return this.components.get(name)?.[child] !== undefined;
  }

  launchIdOf(name: string): string | undefined {
    return (this.components.get(name)?.rollout?.outs.launch as LaunchParameters | undefined)?.id;
  }

  private async register(run: Run, provider, component: Component, child: Child, given: object) {
    const old = component[child];
    const { inputs = given, failures } = (await provider.check?.(old?.inputs ?? {}, given)) ?? {};
    if (failures) throw new Error(failures[0].reason);
    if (old && !(await provider.diff(old.id, old.outs, inputs)).changes && !old.hasFailed) return old.outs;
    try {
      await run.engineStep(undefined, () => undefined);
      const result = await (old ? provider.update(old.id, old.outs, inputs) : provider.create(inputs));
      await run.engineStep(undefined, () => (component[child] = { id: old?.id, inputs, ...result }));
      return result.outs;
    } catch (error) {
      if (error instanceof PartialFailure && !run.isKilled)
        component[child] = { id: error.id, inputs, outs: { ...error.properties }, hasFailed: true };
      throw error;
    }
  }

  /** Like Pulumi, it compares with its own state and not with the cluster. */
  private async apply(run: Run, { objects }: Component, spec: Spec, launch: LaunchParameters): Promise<void> {
    const { resource, jobManager } = withLaunch(spec, render(spec), launch);
    const object = (resource as Manifest | undefined) ?? (jobManager && deploymentIn(jobManager));
    if (!object || textOf(object) === objects.get(spec.name)) return;
    const text = textOf(object);
    await run.engineStep(`apply ${resource?.kind ?? "Deployment"} ${spec.name} of launch ${launch.id}`, () => {
      if ("kind" in object) return applyCustomResource(run.universe, object);
      const cluster = run.universe.cluster(spec.name);
      if (!cluster.deployment || textOf(cluster.deployment) !== text) cluster.deploy(object);
    });
    await run.engineStep(undefined, () => objects.set(spec.name, text));
  }

  private async deleteObjects(run: Run, { objects }: Component, keep?: string): Promise<void> {
    const { universe } = run;
    const { resources } = universe;
    for (const name of [...objects.keys()].filter((one) => one !== keep)) {
      if (universe.setup.managedBy === "operator") {
        await run.engineStep(`delete resource ${name}`, () => resources.get(name)?.delete());
        for (let tick = 0; tick < REMOVAL_TICKS && resources.has(name); tick++) universe.tick();
        if (resources.has(name)) throw new Error(`A finalizer holds ${name}.`);
      } else {
        await run.engineStep(`delete Deployment ${name}`, () => universe.cluster(name).deploy(undefined));
      }
      await run.engineStep(undefined, () => objects.delete(name));
    }
  }

  async up(clients: ModelClients, program: Components, { retainOnDelete, adopt }: Options = {}): Promise<void> {
    const { run } = clients;
    const providers = providersOf(clients);
    let cluster: string | undefined;
    this.hasWaited = false;
    for (const [name, spec] of program) {
      const component = this.components.get(name) ?? { objects: new Map() };
      this.components.set(name, component);
      run.component = name;
      const register = (child: Child, inputs: object) => this.register(run, providers[child], component, child, inputs);
      const common = { format: STATE_FORMAT, owner: `urn:pulumi:${this.name}::shop::flink::${name}`, connection: {} };
      const place = targetOf(spec);
      const candidate = adopt ? { spec, objects: render(spec) } : undefined;

      const { claimed, trouble, isResourceGone, adopted } = await register("claim", {
        ...common,
        place,
        candidate,
        isRetained: retainOnDelete,
      });
      const isAdopted = (!component.job && adopted?.keepsLaunch) || undefined;
      const { launch } = await register("rollout", { ...common, spec, claimed, trouble, isResourceGone, isAdopted });
      await this.apply(run, component, spec, launch);
      if (spec.kind !== "sessionCluster" && component.objects.size > 0)
        await register("finalizer", { ...common, place, wait: spec.wait });
      const before = component.job;
      await register("job", {
        ...common,
        place,
        launchId: launch.id,
        surroundings: { cluster },
        trouble,
        wait: spec.wait,
        restores: restoresOf(spec),
        retained: retainOnDelete ? { spec } : undefined,
        retention: retentionOf(spec),
      });
      if (name === "job") this.hasWaited = component.job !== before && spec.wait?.for !== "nothing";
      if (name === "cluster") cluster = launch.id;
    }
    for (const [name, spec] of program.toReversed())
      await this.deleteObjects(run, this.components.get(name)!, spec.name);
  }

  async refresh(clients: ModelClients): Promise<void> {
    const providers = providersOf(clients);
    const { resources, clusters } = clients.run.universe;
    for (const component of this.components.values()) {
      for (const child of ["claim", "job"] as const) {
        const stored = component[child];
        if (stored) component[child] = { ...stored, outs: (await providers[child].read(stored.id, stored.outs)).props };
      }
      for (const name of component.objects.keys()) {
        const live = resources.get(name)?.manifest ?? clusters.get(name)?.deployment;
        if (live) component.objects.set(name, textOf(live));
        else component.objects.delete(name);
      }
    }
  }

  async destroy(clients: ModelClients): Promise<void> {
    const { run } = clients;
    const providers = providersOf(clients);
    for (const component of [...this.components.values()].reverse()) {
      for (const child of ["job", "finalizer", "rollout", "claim"] as const) {
        const stored = component[child];
        if (child === "rollout") await this.deleteObjects(run, component);
        if (!stored) continue;
        await providers[child].delete?.(stored.id, stored.outs);
        await run.engineStep(undefined, () => (component[child] = undefined));
      }
    }
  }
}
