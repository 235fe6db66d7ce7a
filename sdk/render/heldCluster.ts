// The objects of the cluster that a warm upgrade starts beside the old one. They are no Pulumi resources.
import type {
  KubernetesObject,
  V1ConfigMap,
  V1Deployment,
  V1ObjectMeta,
  V1PodTemplateSpec,
  V1ReplicaSet,
} from "@kubernetes/client-node";
import { parse, parseDocument } from "yaml";
import { configurationOf } from "../spec/configuration";
import { digest } from "../spec/digest";
import { secretNameOf, withSecretCopy } from "../spec/secrets";
import { withoutUndefined, withValueAt } from "../spec/tree";
import type { ApplicationSpec, Role } from "../spec/types";
import { traitsOf } from "../spec/versions";
import { JOB_MANAGER_OPTIONS_KEY } from "../spec/warm";
import { configMapNameOf, POD_TEMPLATE_FILE, podTemplateFile } from "./configMap";
import { escapeControls } from "./flinkConfiguration";
import { HANDOVER_ANNOTATION, HELD_COMPONENT, HOLD_JAR_FILE, HOLD_OPTION } from "./hold";
import JAR from "./holdJar.json";
import { CLUSTER_ID_LABEL, CONFIG_DIRECTORY, metadata, type Objects } from "./objects";
import { add } from "./podAdditions";
import { JOB_MANAGER_LABEL } from "./warmLaunch";

/** A Deployment leaves this label out when it compares a ReplicaSet's template with its own. */
export const TEMPLATE_HASH_LABEL = "pod-template-hash";

export const replicaSetNameOf = (clusterId: string, role: Role): string => `${clusterId}-${role.toLowerCase()}`;

/** Without `type` and `component`, so that no Deployment takes its ReplicaSets yet, and no command takes it for a job. */
function metadataOf(spec: ApplicationSpec, clusterId: string, name = clusterId): V1ObjectMeta {
  return metadata(spec, name, { labels: { app: spec.name, [CLUSTER_ID_LABEL]: clusterId } });
}

/** Native Flink chooses the files in its TaskManagers' configuration folder itself. */
const AGENT_MOUNT = { name: "pulumi-flink-hold", mountPath: "/opt/flink/pulumi-flink" };

function agentOptionsOf(spec: ApplicationSpec): [key: string, value: string][] {
  const folder = spec.mode === "native" ? AGENT_MOUNT.mountPath : CONFIG_DIRECTORY;
  const added = {
    [JOB_MANAGER_OPTIONS_KEY]: HOLD_OPTION,
    "env.java.opts.taskmanager": `-javaagent:${folder}/${HOLD_JAR_FILE}`,
  };
  return Object.entries(added).map(([key, option]) => [
    key,
    `${configurationOf(spec)[key]?.trim() ?? ""} ${option}`.trim(),
  ]);
}

function withAgentOptions(spec: ApplicationSpec, file: string, text: string): string {
  const options = agentOptionsOf(spec);
  // Here the last line with a key wins.
  if (file === "flink-conf.yaml") return [text, ...options.map((option) => `${option.join(": ")}\n`)].join("\n");
  const document = parseDocument(text, { schema: "failsafe" });
  for (const [key, value] of options) document.set(key, value);
  return escapeControls(document.toString({ lineWidth: 0 }));
}

function heldPodTemplateFile({ name }: ApplicationSpec, text: string, clusterId: string): string {
  const pod = withSecretCopy(parse(text, { version: "1.1" }) as V1PodTemplateSpec, name, secretNameOf(clusterId));
  const configMap = { name: configMapNameOf(clusterId), items: [{ key: HOLD_JAR_FILE, path: HOLD_JAR_FILE }] };
  const volumes = [{ name: AGENT_MOUNT.name, configMap }];
  return podTemplateFile(withoutUndefined(add(pod, { volumes, volumeMounts: [AGENT_MOUNT] })));
}

/** It owns the cluster's other objects, so they go when it does. */
export function renderHeldConfigMap(spec: ApplicationSpec, { configMap }: Objects, clusterId: string): V1ConfigMap {
  const file = traitsOf(spec.flinkVersion).configFile;
  const { [file]: configuration = "", [POD_TEMPLATE_FILE]: pod, ...others } = configMap?.data ?? {};
  return {
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: metadataOf(spec, clusterId, configMapNameOf(clusterId)),
    data: {
      ...others,
      [file]: withAgentOptions(spec, file, configuration),
      ...(pod && { [POD_TEMPLATE_FILE]: heldPodTemplateFile(spec, pod, clusterId) }),
    },
    binaryData: { ...configMap?.binaryData, [HOLD_JAR_FILE]: JAR.jar },
  };
}

/** Native Flink starts no TaskManager unless it can make a Deployment of its cluster id the owner. This one has no pods. */
function taskManagerOwner(spec: ApplicationSpec, { spec: own }: V1Deployment, clusterId: string): V1Deployment {
  const matchLabels = { [CLUSTER_ID_LABEL]: clusterId, component: "none" };
  const labels = { ...own?.template.metadata?.labels, ...matchLabels };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: metadataOf(spec, clusterId),
    spec: { replicas: 0, selector: { matchLabels }, template: { metadata: { labels }, spec: own?.template.spec } },
  };
}

/** What the pods need besides their ConfigMap, in the order to create it. `secret` is the data of the version's Secret. */
export function renderHeldObjects(
  spec: ApplicationSpec,
  { role, roleBinding, service, jobManager }: Objects,
  secret: Record<string, string> | undefined,
  clusterId: string,
): KubernetesObject[] {
  const own = { metadata: metadataOf(spec, clusterId) };
  const rules = role?.rules?.map((rule) => ({
    ...rule,
    resourceNames: rule.resourceNames?.map((name) => (name === spec.name ? clusterId : name)),
  }));
  return [
    secret && {
      apiVersion: "v1",
      kind: "Secret",
      metadata: metadataOf(spec, clusterId, secretNameOf(clusterId)),
      data: secret,
    },
    role && { ...role, ...own, rules },
    roleBinding && { ...roleBinding, ...own, roleRef: { ...roleBinding.roleRef, name: clusterId } },
    service && { ...service, ...own, spec: { ...service.spec, selector: { [JOB_MANAGER_LABEL]: clusterId } } },
    jobManager && spec.mode === "native" ? taskManagerOwner(spec, jobManager, clusterId) : undefined,
  ].flatMap((object) => object ?? []);
}

/** The pods that the Deployment would make, so that it can take them over without a restart. */
export function renderHeldReplicaSet(
  spec: ApplicationSpec,
  role: Role,
  { spec: { replicas, template } = { selector: {}, template: {} } }: V1Deployment,
  clusterId: string,
): V1ReplicaSet {
  const matchLabels = { [CLUSTER_ID_LABEL]: clusterId, [TEMPLATE_HASH_LABEL]: digest([clusterId, role]).slice(0, 10) };
  const labels = {
    ...template.metadata?.labels,
    ...matchLabels,
    ...(role === "jobManager" && { component: HELD_COMPONENT }),
  };
  const held = withValueAt(template, ["metadata", "annotations", HANDOVER_ANNOTATION], undefined);
  return {
    apiVersion: "apps/v1",
    kind: "ReplicaSet",
    metadata: metadataOf(spec, clusterId, replicaSetNameOf(clusterId, role)),
    spec: { replicas, selector: { matchLabels }, template: withValueAt(held, ["metadata", "labels"], labels) },
  };
}
