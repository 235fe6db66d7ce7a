// The settings of a component's Kubernetes provider, whether that is explicit, inherited or the default.
import * as pulumi from "@pulumi/pulumi";
import { defaultNamespace, KubeconfigError, type Connection } from "../clients/connection";
import { digest } from "../spec/digest";
import { holdsUnknown, UNKNOWN } from "../spec/marks";
import { valueAt, withoutUndefined } from "../spec/tree";
import { knownValueOf } from "./inputs";
import { internalsOf } from "./outputInternals";
import { urnOf } from "./registration";

export interface ProviderSettings {
  /** Absent for the default provider. */
  provider?: pulumi.ProviderResource;
  connection: Connection;
  namespace?: string;
  /** Whether the provider writes files instead of contacting a cluster. */
  rendersYaml: boolean;
  /** Whether it changes a ConfigMap's data by replacing the ConfigMap. */
  replacesConfigMaps: boolean;
}

const OF_CONNECTION = ["kubeconfig", "context", "cluster", "clusterIdentifier", "deleteUnreachable"];
export const SETTINGS = [...OF_CONNECTION, "namespace", "renderYamlToDirectory", "enableConfigMapMutable"];

export function kubernetesProviderOf(resource: pulumi.Resource): pulumi.ProviderResource | undefined {
  return resource.getProvider("kubernetes:core/v1:Service");
}

async function settingOf(provider: pulumi.ProviderResource | undefined, key: string): Promise<string | undefined> {
  if (!provider) return new pulumi.Config("kubernetes").get(key) || undefined;
  // The provider's type declares no properties, but it has an Output for each of its arguments.
  const output = valueAt(provider, [key]);
  // In a preview an unset one is called unknown too. Only the value tells the two apart.
  const value = pulumi.Output.isInstance(output) ? await internalsOf(output).promise(true) : undefined;
  if (pulumi.isUnknown(value)) return UNKNOWN;
  return typeof value === "string" && value !== "" ? value : undefined;
}

export async function providerSettingsOf(component: pulumi.Resource): Promise<ProviderSettings> {
  const provider = kubernetesProviderOf(component);
  const [kubeconfig, context, cluster, clusterIdentifier, deleteUnreachable, namespace, directory, mutable] =
    await Promise.all(SETTINGS.map((key) => settingOf(provider, key)));
  const connection = withoutUndefined({ kubeconfig, context, cluster, clusterIdentifier, deleteUnreachable });
  const replacesConfigMaps = (mutable ?? process.env.PULUMI_K8S_ENABLE_CONFIGMAP_MUTABLE) !== "true";
  return { provider, connection, namespace, rendersYaml: directory !== undefined, replacesConfigMaps };
}

export interface StoredProvider {
  /** A digest of an explicit provider's URN. */
  provider?: string;
  /** Whether Pulumi's state has that provider with its present settings, which is not so in a preview of its replacement. */
  isProviderStored?: boolean;
}

/** Empty unless the provider is explicit and has a kubeconfig. */
export async function storedProviderOf({ provider, connection }: ProviderSettings): Promise<StoredProvider> {
  if (!provider || !connection.kubeconfig) return {};
  return { provider: digest(await urnOf(provider)), isProviderStored: Boolean(await knownValueOf(provider.id)) };
}

/** Where a Kubernetes resource without a namespace would go. */
export async function defaultNamespaceOf({ namespace, connection, rendersYaml }: ProviderSettings): Promise<string> {
  if (namespace ?? rendersYaml) return namespace ?? "default";
  if (holdsUnknown(connection)) return UNKNOWN;
  return defaultNamespace(connection).catch((error: unknown) => {
    // A preview needs no cluster, and an update reports this before it changes anything.
    if (error instanceof KubeconfigError) return "default";
    throw error;
  });
}
