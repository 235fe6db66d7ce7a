// The vocabulary of rendering. Names and labels here are contract: changing one replaces or restarts users' objects.
import type {
  V1ConfigMap,
  V1Deployment,
  V1Ingress,
  V1ObjectMeta,
  V1Role,
  V1RoleBinding,
  V1Secret,
  V1Service,
  V1ServiceAccount,
} from "@kubernetes/client-node";
import { configurationOf } from "../spec/configuration";
import { unlessEmpty } from "../spec/tree";
import type { ClusterSpec, Role, Spec } from "../spec/types";

export interface CustomResource {
  apiVersion: string;
  kind: string;
  metadata: V1ObjectMeta;
  spec: Record<string, unknown>;
}

/** A component's Kubernetes objects, by the part each plays. */
export interface Objects {
  serviceAccount?: V1ServiceAccount;
  role?: V1Role;
  roleBinding?: V1RoleBinding;
  secret?: V1Secret;
  configMap?: V1ConfigMap;
  service?: V1Service;
  restService?: V1Service;
  jobManager?: V1Deployment;
  taskManager?: V1Deployment;
  ingress?: V1Ingress;
  podMonitor?: CustomResource;
  resource?: CustomResource;
}

export type Part = keyof Objects;
export type RenderedObject = NonNullable<Objects[Part]>;

/** The parts that the check pod needs, and that are therefore applied before a rollout. */
export const PREREQUISITES: readonly Part[] = ["serviceAccount"];

export const OPERATOR_API_VERSION = "flink.apache.org/v1beta1";
export const LAUNCH_ANNOTATION = "pulumi-flink/launch";
/** On what belongs to a cluster that a warm upgrade has started. */
export const CLUSTER_ID_LABEL = "pulumi-flink/cluster-id";
/** The application's name. Flink puts the cluster id in `app` of the TaskManagers that it starts. */
export const APP_LABEL = "pulumi-flink/app";
export const SECRETS_CONTAINER = "flink-secrets";
export const CONFIG_VOLUME = "flink-config-volume";
export const CONFIG_DIRECTORY = "/opt/flink/conf";

/** Values of the `type` label. The first two are Flink's and the operator's own. */
export const POD_TYPES = {
  native: "flink-native-kubernetes",
  standalone: "flink-standalone-kubernetes",
  check: "flink-check",
  store: "flink-files",
} as const;

export function partsOf(objects: Objects): [Part, RenderedObject][] {
  return Object.entries(objects).filter(([, object]) => object !== undefined) as [Part, RenderedObject][];
}

export function podSelector(spec: Pick<ClusterSpec, "name" | "mode">, role?: Role): Record<string, string> {
  return { app: spec.name, type: POD_TYPES[spec.mode], ...(role && { component: role.toLowerCase() }) };
}

export function deploymentNameOf(name: string, role: Role): string {
  return role === "jobManager" ? name : `${name}-taskmanager`;
}

/** Selects a native application's pods whatever their cluster id, if their launch has given them the label. */
export function appSelector(name: string): Record<string, string> {
  return { [APP_LABEL]: name, type: POD_TYPES.native };
}

export function restPortOf(spec: ClusterSpec): number {
  return Number(configurationOf(spec)["rest.port"]) || 8081;
}

export function restUrlOf(spec: Spec, cluster?: ClusterSpec): string {
  const known = spec.kind === "sessionJob" ? cluster : spec;
  const scheme = known && configurationOf(known)["security.ssl.rest.enabled"] === "true" ? "https" : "http";
  const name = spec.kind === "sessionJob" ? spec.cluster : spec.name;
  return `${scheme}://${name}-rest.${spec.namespace}.svc:${known ? restPortOf(known) : 8081}`;
}

export function metadata(
  spec: Pick<Spec, "namespace" | "labels" | "annotations">,
  name: string,
  own: Pick<V1ObjectMeta, "labels" | "annotations"> = {},
): V1ObjectMeta {
  return {
    name,
    namespace: spec.namespace,
    labels: unlessEmpty({ ...spec.labels, ...own.labels }),
    annotations: unlessEmpty({ ...spec.annotations, ...own.annotations }),
  };
}

/** Only the component's own wait can fail fast and say why. */
export const SKIP_AWAIT = { "pulumi.com/skipAwait": "true" };
/** A rollout changes these objects too, under another field manager. */
export const PATCH_FORCE = { "pulumi.com/patchForce": "true" };

/** Server-side apply in Kubernetes 1.20 refuses a port without it. */
export function withProtocol<T extends { protocol?: string }>(port: T): T {
  return { ...port, protocol: port.protocol ?? "TCP" };
}

/** Kubernetes expands `$(NAME)` and `$$` in a container's arguments and environment. */
export function literal(text: string): string {
  return text.replace(/\$(?=[$(])/g, () => "$$");
}
