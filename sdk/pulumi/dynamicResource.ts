// What `pulumi.dynamic.Resource` registers, but with the provider's text given instead of serialized from a closure.
// Pulumi looks for a dynamic provider's library in the program's folder, so the plugin serves these resources itself.
import * as pulumi from "@pulumi/pulumi";
import { cheaply } from "./cheaply";
import { dynamicProviderFor } from "./dynamicProvider";
import { dynamicTypeOf, pluginTypeOf } from "./lifecycleTypes";
import { isInPlugin } from "./plugin";

export interface DynamicKind {
  type: string;
  /** JavaScript whose `exports.handler()` returns the provider. The plugin stores it too, for a move to TypeScript. */
  provider: string;
}

export type DynamicOptions = Omit<pulumi.CustomResourceOptions, "aliases"> & { aliases?: pulumi.Alias[] };

class DynamicResource extends pulumi.CustomResource {}

export function dynamicResource(
  { type, provider }: DynamicKind,
  name: string,
  props: pulumi.Inputs,
  { aliases = [], ...options }: DynamicOptions,
): pulumi.CustomResource {
  const [token, other] = isInPlugin() ? [pluginTypeOf, dynamicTypeOf] : [dynamicTypeOf, pluginTypeOf];
  const own = {
    provider: isInPlugin() ? undefined : dynamicProviderFor(options.parent),
    ...options,
    // With these a stack can change its language.
    aliases: [...aliases, ...[{}, ...aliases].map((alias) => ({ ...alias, type: other(type) }))],
  };
  return cheaply(own, () => new DynamicResource(token(type), name, { ...props, __provider: provider }, own));
}
