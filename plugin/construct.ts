// Constructs the same classes that a TypeScript program does.
import * as pulumi from "@pulumi/pulumi";
import { arrivals } from "../components/arrivals";
import { FlinkApplication } from "../components/FlinkApplication";
import { FlinkArtifactStore } from "../components/FlinkArtifactStore";
import { FlinkRolloutGroup } from "../components/FlinkRolloutGroup";
import { FlinkSavepoint } from "../components/FlinkSavepoint";
import { FlinkSessionCluster } from "../components/FlinkSessionCluster";
import { FlinkSessionJob } from "../components/FlinkSessionJob";
import { messageOf } from "../sdk/clients/errors";
import { isDefaultProviderDisabled } from "../sdk/pulumi/dynamicProvider";
import { knownValueOf, resolveInputs } from "../sdk/pulumi/inputs";
import { untilInitialized } from "../sdk/pulumi/lateChildren";
import { urnOf } from "../sdk/pulumi/registration";
import { valueAt } from "../sdk/spec/tree";
import { requireRecentCli } from "./cliVersion";
import { translateProperties } from "./pythonKeys";
import type { Schema } from "./schemaTypes";

type Component = new (name: string, args: never, options: pulumi.ComponentResourceOptions) => pulumi.ComponentResource;

export const COMPONENTS: Record<string, Component | undefined> = {
  "flink:index:FlinkApplication": FlinkApplication,
  "flink:index:FlinkArtifactStore": FlinkArtifactStore,
  "flink:index:FlinkRolloutGroup": FlinkRolloutGroup,
  "flink:index:FlinkSavepoint": FlinkSavepoint,
  "flink:index:FlinkSessionCluster": FlinkSessionCluster,
  "flink:index:FlinkSessionJob": FlinkSessionJob,
};

interface Request {
  name: string;
  type: string;
  inputs: Record<string, unknown>;
  options: pulumi.ComponentResourceOptions;
}

/** Stands for a component that another provider, and so another process, has constructed. */
class ConstructedElsewhere {
  constructor(readonly urn: string) {}
}

const components = new Map<string, pulumi.ComponentResource>();

export const componentAt = (urn: string): object => components.get(urn) ?? new ConstructedElsewhere(urn);

/** A class needs these at once, and other languages may send any argument as an Output. */
async function withPlainArguments(inputs: Request["inputs"]): Promise<Request["inputs"]> {
  const args = { ...inputs };
  for (const [key, input] of Object.entries(inputs)) {
    const value: unknown = pulumi.Output.isInstance(input) ? await knownValueOf(input) : input;
    if (value instanceof ConstructedElsewhere)
      throw new Error(`${key} is a component of another flink provider: ${value.urn}. Give both the same provider.`);
    if (pulumi.Resource.isInstance(value) || (key === "maxConcurrent" && value !== undefined)) args[key] = value;
  }
  return args;
}

/** Only a dependency on a component's children is held back when one of them fails under --continue-on-error. */
async function withLiveDependencies(options: Request["options"]): Promise<Request["options"]> {
  const given = (options.dependsOn ?? []) as pulumi.Resource[];
  const dependsOn = await Promise.all(given.map(async (one) => components.get(await urnOf(one)) ?? one));
  return { ...options, dependsOn };
}

/** Otherwise the Claim would go to the cluster of the ambient kubeconfig, which the program may never have meant. */
function refuseWithoutProvider(
  Class: Component,
  { cluster }: Request["inputs"],
  { providers }: Request["options"],
): void {
  const needsProvider = Class !== FlinkRolloutGroup && Class !== FlinkSavepoint && !pulumi.Resource.isInstance(cluster);
  const mayUseDefault = !valueAt(providers, ["flink"]) && !isDefaultProviderDisabled("kubernetes");
  if (!needsProvider || valueAt(providers, ["kubernetes"]) || mayUseDefault) return;
  throw new Error(
    "It has no Kubernetes provider. It needs one if it has a flink provider of its own, or if the stack turns the default one off. Give it one in the option providers. If you have, upgrade Pulumi's Python package to 3.260, as older ones drop it beside a flink provider.",
  );
}

async function expand(
  schema: Schema,
  { name, type, inputs, options }: Request,
): Promise<pulumi.provider.ConstructResult> {
  const [Class, described] = [COMPONENTS[type], schema.resources[type]];
  if (!Class || !described)
    throw new Error(`The installed pulumi-flink has no ${type}. Run pulumi install, which generates its SDK again.`);
  await requireRecentCli();
  await translateProperties(schema, inputs, described.inputProperties);
  const args = await withPlainArguments(inputs);
  refuseWithoutProvider(Class, args, options);
  const component = new Class(name, args as never, await withLiveDependencies(options));
  await untilInitialized(component);
  components.set(await urnOf(component), component);

  const state = Object.fromEntries(Object.keys(described.properties).map((key) => [key, valueAt(component, [key])]));
  await resolveInputs(state);
  return { urn: component.urn, state };
}

/** How long a component that waits for another takes to arrive. */
const NEXT_COMPONENT_MS = 1000;

const componentsErrors = new Set<unknown>();
/** Shared, so that all failures reach the engine before it shuts down. */
let othersAreDone: Promise<void> | undefined;

export const isComponentsError = (error: unknown): boolean =>
  pulumi.ResourceError.isInstance(error) || componentsErrors.has(error);

/**
 * The engine ends the whole run at the first component that fails. So that one waits for the others: a preview then
 * shows the faults of all, and an update leaves no other job stopped halfway.
 */
export async function construct(schema: Schema, request: Request): Promise<pulumi.provider.ConstructResult> {
  try {
    return await arrivals.track(() => expand(schema, request));
  } catch (error) {
    componentsErrors.add(error);
    const isRefusal = pulumi.ResourceError.isInstance(error);
    if (isRefusal) await pulumi.log.error(error.message, error.resource);
    await (othersAreDone ??= arrivals.untilIdle(NEXT_COMPONENT_MS));
    throw new Error(isRefusal ? "See the error under its name." : messageOf(error), { cause: error });
  }
}
