// Between Pulumi's Outputs and plain data. `apply` would not do: it skips everything when one value is unknown.
import * as pulumi from "@pulumi/pulumi";
import { holdsUnknown, MASK, SecretValue, UNKNOWN } from "../spec/marks";
import { isPlainObject, mapLeaves, valueAt, type Path } from "../spec/tree";
import { internalsOf, type OutputInternals } from "./outputInternals";

export async function knownValueOf<T>(output: pulumi.Output<T>): Promise<T | undefined> {
  const value = await internalsOf(output).promise(true);
  return pulumi.isUnknown(value) ? undefined : (value as T);
}

export interface Resolved {
  /** Plain data, with UNKNOWN and SecretValue in place of what is unknown or secret. */
  value: unknown;
  /** The resources that it came from. */
  resources: pulumi.Resource[];
}

function markSecret(value: unknown): unknown {
  return mapLeaves(value, (leaf) =>
    leaf instanceof SecretValue || leaf === undefined || leaf === null ? leaf : new SecretValue(leaf),
  );
}

export async function resolveInputs(inputs: unknown): Promise<Resolved> {
  const resources = new Set<pulumi.Resource>();
  const resolveOutput = async (output: OutputInternals): Promise<unknown> => {
    const [value, isKnown] = [await output.promise(true), await output.isKnown];
    for (const resource of await output.allResources()) resources.add(resource);
    const resolved = isKnown || pulumi.containsUnknowns(value) ? await resolve(value) : UNKNOWN;
    return (await output.isSecret) ? markSecret(resolved) : resolved;
  };
  const resolve = async (input: unknown): Promise<unknown> => {
    if (pulumi.Output.isInstance(input)) return resolveOutput(internalsOf(input));
    if (input instanceof Promise) return resolve(await input);
    if (pulumi.isUnknown(input)) return UNKNOWN;
    if (pulumi.Resource.isInstance(input)) return resolve(input.urn);
    if (Array.isArray(input)) return Promise.all(input.map(resolve));
    if (!isPlainObject(input) && !pulumi.asset.Asset.isInstance(input)) return input;
    const entries = Object.entries(input).map(async ([key, item]) => [key, await resolve(item)] as const);
    return Object.fromEntries(await Promise.all(entries));
  };
  return { value: await resolve(inputs), resources: [...resources] };
}

/** Whether the value at this path, or one around it, is an Output of a resource. */
export async function comesFromResource(inputs: unknown, [key, ...rest]: Path): Promise<boolean> {
  const isOpaque = pulumi.Output.isInstance(inputs) || inputs instanceof Promise;
  if (isOpaque || key === undefined) return (await resolveInputs(inputs)).resources.length > 0;
  return comesFromResource(valueAt(inputs, [key]), rest);
}

export function reveal(value: unknown): unknown {
  return mapLeaves(value, (leaf) => (leaf instanceof SecretValue ? leaf.reveal() : leaf));
}

/** Policies get secrets unmarked: they could not tell one from plain text, and might print it. So they get a mask. */
export function maskSecrets(inputs: object): pulumi.Inputs {
  const mask = async (input: unknown): Promise<unknown> => {
    const { value, resources } = await resolveInputs(input);
    let hasSecret = false;
    const masked = mapLeaves(value, (leaf) => {
      hasSecret ||= leaf instanceof SecretValue;
      return leaf instanceof SecretValue && leaf.reveal() !== UNKNOWN ? MASK : reveal(leaf);
    });
    return hasSecret ? outputOf(masked, resources) : input;
  };
  const mayBeSecret = (leaf: unknown): boolean => pulumi.Output.isInstance(leaf) || leaf instanceof Promise;
  return mapLeaves(inputs, (leaf) => (mayBeSecret(leaf) ? mask(leaf) : leaf)) as pulumi.Inputs;
}

/** Whatever was built from an unknown value becomes unknown as a whole, which is the only way the engine knows. */
export function spreadUnknowns(tree: unknown): unknown {
  if (typeof tree === "string") return holdsUnknown(tree) ? UNKNOWN : tree;
  if (Array.isArray(tree)) return tree.map(spreadUnknowns);
  if (!isPlainObject(tree)) return tree;
  if (holdsUnknown(Object.keys(tree))) return UNKNOWN;
  return Object.fromEntries(Object.entries(tree).map(([key, item]) => [key, spreadUnknowns(item)]));
}

/** An Output of the value, which orders its users after these resources. */
export function outputOf<T>(value: T, resources: pulumi.Resource[]): pulumi.Output<T> {
  const Output = pulumi.Output as unknown as new (...parts: unknown[]) => pulumi.Output<T>;
  const parts = [value, !holdsUnknown(value), false, resources].map((part) => Promise.resolve(part));
  return new Output(resources, ...parts);
}
