// Serves the children that are dynamic resources in TypeScript, with the same providers.
import type * as pulumi from "@pulumi/pulumi";
import * as runtime from "../providers/runtime";
import { lifecycleChildOf } from "../sdk/pulumi/lifecycleTypes";
import { typeIn } from "../sdk/pulumi/urns";
import { unwrapSecrets, wrapSecretsLike } from "../sdk/pulumi/wireSecrets";
import { withoutUndefined } from "../sdk/spec/tree";

type Properties = Record<string, unknown>;
type DynamicProvider = pulumi.dynamic.ResourceProvider<unknown, object>;

function providerOf(urn: string): DynamicProvider {
  const provider = (runtime as Record<string, unknown>)[lifecycleChildOf(typeIn(urn))?.toLowerCase() ?? ""];
  if (!provider) throw new Error(`This pulumi-flink does not know ${typeIn(urn)}. Upgrade pulumi-flink.`);
  return provider as DynamicProvider;
}

/** As Pulumi does for a dynamic provider, keeps the provider's text, and the secrecy of what was given. */
function resultFor(given: Properties, properties: unknown): object {
  return wrapSecretsLike(given, withoutUndefined({ ...(properties as object), __provider: given.__provider }));
}

/** A resource whose wait has failed is stored all the same. */
async function outputsOf<T extends { outs?: object }>(given: Properties, change: Promise<T> | undefined): Promise<T> {
  try {
    const result = await change;
    return { ...result, outs: resultFor(given, result?.outs) } as T;
  } catch (error) {
    if (error instanceof Error && "properties" in error) error.properties = resultFor(given, error.properties);
    throw error;
  }
}

type Methods = Pick<pulumi.provider.Provider, "check" | "diff" | "create" | "read" | "update" | "delete">;

export const lifecycleMethods: Required<Methods> = {
  async check(urn, olds: Properties, news: Properties) {
    const { inputs, failures } = (await providerOf(urn).check?.(unwrapSecrets(olds), unwrapSecrets(news))) ?? {};
    return { inputs: inputs ? resultFor(news, inputs) : news, failures };
  },

  diff: async (id, urn, olds, news) =>
    (await providerOf(urn).diff?.(id, unwrapSecrets(olds) as object, unwrapSecrets(news))) ?? {},

  create: (urn, inputs: Properties) => outputsOf(inputs, providerOf(urn).create(unwrapSecrets(inputs))),

  async read(id, urn, props: Properties = {}) {
    const result = await providerOf(urn).read?.(id, unwrapSecrets(props) as object);
    return { id, props: result ? resultFor(props, result.props) : props };
  },

  update: (id, urn, olds, news: Properties) =>
    outputsOf(news, providerOf(urn).update?.(id, unwrapSecrets(olds) as object, unwrapSecrets(news))),

  delete: async (id, urn, props) => providerOf(urn).delete?.(id, unwrapSecrets(props) as object),
};
