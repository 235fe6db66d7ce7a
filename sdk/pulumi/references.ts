// A plugin gets the resources among a component's arguments and options as URNs. Pulumi asks here what they stand for.
import * as pulumi from "@pulumi/pulumi";
import { SETTINGS } from "./providerSettings";

/** Reads the provider's settings from the engine. The real class would add `KUBECONFIG`, but only outside a preview. */
class KubernetesProvider extends pulumi.ProviderResource {
  constructor(name: string, urn: string) {
    super("kubernetes", name, Object.fromEntries(SETTINGS.map((key) => [key, undefined])), { urn });
  }
}

/** Without this, the provider has no settings, and the lifecycle would work on the cluster of the ambient kubeconfig. */
export function resolveKubernetesProviders(): void {
  const providers = new Map<string, pulumi.ProviderResource>();
  pulumi.runtime.registerResourcePackage("kubernetes", {
    constructProvider(name, _type, urn) {
      const provider = providers.get(urn) ?? new KubernetesProvider(name, urn);
      providers.set(urn, provider);
      return provider;
    },
  });
}

export function resolveComponents(componentAt: (urn: string) => object): void {
  pulumi.runtime.registerResourceModule("flink", "index", {
    construct: (_name, _type, urn) => componentAt(urn) as pulumi.Resource,
  });
}
