// Finds the cluster and credentials that a Kubernetes provider with the same settings would use.
import type { KubeConfig } from "@kubernetes/client-node";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";

/** The settings of a Kubernetes provider. Stored in Pulumi's state, as a secret. */
export interface Connection {
  /** A kubeconfig's text, or paths. */
  kubeconfig?: string;
  context?: string;
  cluster?: string;
}

/** A fault of the kubeconfig itself, which no retry mends. */
export class KubeconfigError extends Error {}

export type KubernetesLibrary = typeof import("@kubernetes/client-node");

/** Loaded on first use: it is large, and an ES module, which CommonJS cannot require on every Node 20. */
export function kubernetesLibrary(): Promise<KubernetesLibrary> {
  return import("@kubernetes/client-node");
}

function pathsIn(kubeconfig: string): string[] {
  const paths = kubeconfig.split(delimiter).filter(Boolean);
  return paths.map((path) => path.replace(/^~(?=$|[\\/])/, homedir()));
}

/** As in kubectl, the first file to define a name wins. */
function merge(config: KubeConfig, files: KubeConfig[]): void {
  const first = <T extends { name: string }>(items: T[]): T[] =>
    items.filter((item, index) => items.findIndex(({ name }) => name === item.name) === index);
  config.loadFromOptions({
    clusters: first(files.flatMap((file) => file.clusters)),
    users: first(files.flatMap((file) => file.users)),
    contexts: first(files.flatMap((file) => file.contexts)),
    currentContext: files.find((file) => file.currentContext)?.currentContext ?? "",
  });
}

function load({ KubeConfig }: KubernetesLibrary, kubeconfig: string | undefined): KubeConfig {
  const config = new KubeConfig();
  const options = { onInvalidEntry: "filter" } as const;
  if (kubeconfig && /\n|^\s*\{/.test(kubeconfig)) {
    config.loadFromString(kubeconfig, options);
    return config;
  }
  const paths = pathsIn(kubeconfig || process.env.KUBECONFIG || join(homedir(), ".kube", "config"));
  const files = paths.filter(existsSync).map((path) => {
    const file = new KubeConfig();
    file.loadFromFile(path, options);
    return file;
  });
  if (files.length > 0) merge(config, files);
  else if (!kubeconfig && process.env.KUBERNETES_SERVICE_HOST) config.loadFromCluster();
  else
    throw new KubeconfigError(
      `There is no kubeconfig at ${paths.join(" or ")}. Set KUBECONFIG, or the provider's kubeconfig.`,
    );
  return config;
}

export async function loadKubeConfig(connection: Connection): Promise<KubeConfig> {
  const library = await kubernetesLibrary();
  let config: KubeConfig;
  try {
    config = load(library, connection.kubeconfig);
  } catch (error) {
    if (error instanceof KubeconfigError) throw error;
    // Only the first line: the rest quotes the file, credentials included.
    throw new KubeconfigError(`The kubeconfig cannot be read: ${String(error).split("\n")[0]}`);
  }
  const name = connection.context || config.currentContext;
  const context = config.getContextObject(name);
  if (!context) {
    const names = config.contexts.map((one) => one.name).join(", ") || "none";
    throw new KubeconfigError(
      `The kubeconfig has no ${name ? `context "${name}"` : "current context"}. Its contexts: ${names}.`,
    );
  }
  config.contexts = [{ ...context, cluster: connection.cluster || context.cluster }];
  config.setCurrentContext(name);
  if (!config.getCurrentCluster())
    throw new KubeconfigError(`The kubeconfig has no cluster "${config.contexts[0]?.cluster}".`);
  return config;
}

export async function defaultNamespace(connection: Connection): Promise<string> {
  return (await loadKubeConfig(connection)).contexts[0]?.namespace?.trim() || "default";
}
