// What `pulumi.dynamic.Resource` registers, but with the provider's text given instead of serialized from a closure.
import * as pulumi from "@pulumi/pulumi";
import { cheaply } from "./cheaply";
import { dynamicProviderFor } from "./dynamicProvider";

export interface DynamicKind {
  module: string;
  type: string;
  /** JavaScript whose `exports.handler()` returns the provider. */
  provider: string;
}

class DynamicResource extends pulumi.CustomResource {}

export function dynamicResource(
  { module, type, provider }: DynamicKind,
  name: string,
  props: pulumi.Inputs,
  options: pulumi.CustomResourceOptions,
): pulumi.CustomResource {
  const token = `pulumi-nodejs:dynamic/${module}:${type}`;
  const withProvider = { provider: dynamicProviderFor(options.parent), ...options };
  return cheaply(() => new DynamicResource(token, name, { ...props, __provider: provider }, withProvider));
}
