// Finds the cluster and credentials that a Kubernetes provider with the same settings would use.
import type { Cluster, KubeConfig, User } from "@kubernetes/client-node";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve, sep } from "node:path";
import { parse as parseYaml } from "yaml";
import { CredentialPlugin, type ClusterEntry, type Exec } from "./credentialPlugin";
import {
  impersonationHeadersOf,
  sendWithEveryRequest,
  type Impersonating,
  type RepeatedHeaders,
} from "./impersonation";
import { proxyFor } from "./proxy";

/** The settings of a Kubernetes provider. Stored in Pulumi's state, as a secret. */
export interface Connection {
  /** A kubeconfig's text, or paths. */
  kubeconfig?: string;
  context?: string;
  cluster?: string;
  clusterIdentifier?: string;
  deleteUnreachable?: string;
}

/** A fault of the kubeconfig itself, which no retry mends. */
export class KubeconfigError extends Error {}

export type KubernetesLibrary = typeof import("@kubernetes/client-node");

/** Loaded on first use: it is large, and an ES module, which CommonJS cannot require on every Node 20. */
export function kubernetesLibrary(): Promise<KubernetesLibrary> {
  return import("@kubernetes/client-node");
}

function pathsIn(kubeconfig: string | undefined): string[] {
  const list = kubeconfig || process.env.KUBECONFIG || join(homedir(), ".kube", "config");
  const paths = list.split(delimiter).filter(Boolean);
  return paths.map((path) => path.replace(/^~(?=$|[\\/])/, homedir()));
}

/** Whether it is a kubeconfig's text, and not paths. */
export const isInline = (kubeconfig = ""): boolean => /\n|^\s*\{/.test(kubeconfig);

/** The kubeconfigs that exist, each with the directory that its own paths start from. */
function sourcesOf(kubeconfig: string | undefined): { text: string; directory: string }[] {
  if (kubeconfig && isInline(kubeconfig)) return [{ text: kubeconfig, directory: process.cwd() }];
  const paths = pathsIn(kubeconfig).filter(existsSync);
  return paths.map((path) => ({ text: readFileSync(path, "utf8"), directory: dirname(resolve(path)) }));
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

/** What kubectl reads of a user and the client library does not. */
interface UserEntry extends User {
  exec?: Exec;
  headers?: RepeatedHeaders;
}

interface Written {
  users?: { name?: string; user?: (Impersonating & { tokenFile?: unknown }) | null }[] | null;
  clusters?: { name?: string; cluster?: { extensions?: { name?: string; extension?: unknown }[] | null } }[] | null;
}

/** Paths are relative to `directory`. */
function completeUser(user: UserEntry, { users }: Written, directory: string): UserEntry {
  const { exec } = user;
  const written = users?.find(({ name }) => name === user.name)?.user ?? {};
  const tokenPath = typeof written.tokenFile === "string" ? resolve(directory, written.tokenFile) : "";
  return {
    ...user,
    token: (existsSync(tokenPath) ? readFileSync(tokenPath, "utf8") : user.token)?.trim(),
    exec: exec && { ...exec, command: exec.command?.includes(sep) ? resolve(directory, exec.command) : exec.command },
    headers: impersonationHeadersOf(written),
  };
}

function completeCluster(cluster: Cluster, { clusters }: Written): ClusterEntry {
  const extensions = clusters?.find(({ name }) => name === cluster.name)?.cluster?.extensions;
  return {
    ...cluster,
    execConfig: extensions?.find(({ name }) => name === "client.authentication.k8s.io/exec")?.extension,
  };
}

function parse({ KubeConfig }: KubernetesLibrary, text: string, directory: string): KubeConfig {
  const config = new KubeConfig();
  const written = parseYaml(text, { logLevel: "error" }) as Written | null;
  // kubectl takes an empty file for an empty configuration.
  config.loadFromString(written ? text : "{}", { onInvalidEntry: "filter" });
  config.makePathsAbsolute(directory);
  config.users = config.users.map((user) => completeUser(user, written ?? {}, directory));
  config.clusters = config.clusters.map((cluster) => completeCluster(cluster, written ?? {}));
  return config;
}

function load(library: KubernetesLibrary, kubeconfig: string | undefined): KubeConfig {
  const config = new library.KubeConfig();
  const files = sourcesOf(kubeconfig).map(({ text, directory }) => parse(library, text, directory));
  if (files.length > 0) merge(config, files);
  else if (!kubeconfig && process.env.KUBERNETES_SERVICE_HOST) config.loadFromCluster();
  else if (pathsIn(kubeconfig).some((path) => /^[A-Za-z\d+/=]{256,}$/.test(path))) {
    // It is not printed, as it holds the credentials.
    throw new KubeconfigError("The kubeconfig seems to be encoded in base64. Give its decoded text, or its path.");
  } else {
    const next = kubeconfig ? "Correct the path." : "Set KUBECONFIG, or give the path of a kubeconfig.";
    throw new KubeconfigError(`There is no kubeconfig at ${pathsIn(kubeconfig).join(" or ")}. ${next}`);
  }
  return config;
}

/** As kubectl does, reaches a plain HTTP address, such as that of `kubectl proxy`, and sends it no credentials. */
function allowAnonymous(config: KubeConfig, cluster: Cluster): void {
  const isPlain = cluster.server.startsWith("http:") && !cluster.skipTLSVerify;
  if (isPlain) config.clusters = [{ ...cluster, skipTLSVerify: true }];
  // Without a user, the library ignores the cluster's certificate authority too.
  if (!isPlain && config.getCurrentUser()) return;
  config.users = [{ name: "anonymous" }];
  config.contexts = config.contexts.map((context) => ({ ...context, user: "anonymous" }));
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
  const cluster = config.getCurrentCluster();
  if (!cluster) throw new KubeconfigError(`The kubeconfig has no cluster "${config.contexts[0]?.cluster}".`);
  allowAnonymous(config, cluster);
  return config;
}

/** Has the client library send requests as kubectl would: through the environment's proxy, and with all of the user's entry. */
export function prepareForRequests(config: KubeConfig): void {
  const cluster = config.getCurrentCluster();
  const user: UserEntry | null = config.getCurrentUser();
  if (!cluster || !user) return;
  config.clusters = [{ ...cluster, proxyUrl: cluster.proxyUrl ?? proxyFor(new URL(cluster.server)) }];
  config.users = [{ ...user, exec: undefined }];
  if (user.exec) config.addAuthenticator(new CredentialPlugin(user.exec, cluster));
  sendWithEveryRequest(config, user.headers ?? {});
}

/** The contexts of the user's own kubeconfig that lead to this server; only the current one if that does. */
export async function contextsFor(server: string): Promise<string[]> {
  const library = await kubernetesLibrary();
  if (sourcesOf(undefined).length === 0) return [];
  const config = load(library, undefined);
  const names = config.contexts
    .filter(({ cluster }) => config.getCluster(cluster)?.server === server)
    .map(({ name }) => name);
  return names.includes(config.currentContext) ? [config.currentContext] : names;
}

interface WrittenContexts {
  "current-context"?: string;
  contexts?: { name?: string; context?: { cluster?: string; namespace?: string } }[];
}

/** Without the client library, which a Pulumi program would otherwise load for this alone. */
function writtenContext({ kubeconfig, context }: Connection): { namespace?: string } | undefined {
  try {
    const files = sourcesOf(kubeconfig).map(
      ({ text }) => (parseYaml(text, { logLevel: "error" }) ?? {}) as WrittenContexts,
    );
    const name = context || files.map((file) => file["current-context"]).find(Boolean);
    const contexts = files.flatMap((file) => file.contexts ?? []);
    return contexts.find((one) => name && one.name === name && one.context?.cluster)?.context;
  } catch {
    // The full load says what is wrong.
    return undefined;
  }
}

export async function defaultNamespace(connection: Connection): Promise<string> {
  const context = writtenContext(connection) ?? (await loadKubeConfig(connection)).contexts[0];
  return context?.namespace?.trim() || "default";
}
