// The TaskManagers that start together with a native JobManager. They are made from the objects that Flink makes its own from.
import type { V1ConfigMap, V1Deployment, V1Pod, V1PodTemplateSpec } from "@kubernetes/client-node";
import { parse } from "yaml";
import { KEYS } from "../spec/configuration";
import { EARLY_TASK_MANAGER, isLikeFlinksTaskManagers } from "../spec/earlyTaskManagers";
import { mainContainerOf } from "../spec/podTemplates";
import { withoutUndefined } from "../spec/tree";
import type { Configuration } from "../spec/types";
import { configurationIn, POD_TEMPLATE_FILE } from "./configMap";
import { OWN_ADDRESS, TASK_MANAGER_ADDRESS_ARGUMENTS } from "./deployments";
import { CONFIG_DIRECTORY, CONFIG_VOLUME, LAUNCH_ANNOTATION, podSelector } from "./objects";
import { add, withMainContainer, withPodSpec } from "./podAdditions";
import { withPodKeys } from "./pods";

export interface NativeCluster {
  /** The Deployment that is named after the cluster id, which Flink makes the owner of its TaskManagers. */
  owner: V1Deployment;
  configMap: V1ConfigMap;
  jobManager: V1PodTemplateSpec;
}

function taskManagerTemplate(
  { configMap: { metadata, data = {} }, jobManager }: NativeCluster,
  configuration: Configuration,
  properties: string[],
): V1PodTemplateSpec {
  const { [POD_TEMPLATE_FILE]: given = "", ...files } = data;
  const items = Object.keys(files).map((key) => ({ key, path: key }));
  const own = withPodKeys(parse(given, { version: "1.1" }) as V1PodTemplateSpec, configuration, "taskManager");
  const mounted = add(own, {
    ...OWN_ADDRESS,
    volumes: [{ name: CONFIG_VOLUME, configMap: { name: metadata?.name ?? "", items } }],
    volumeMounts: [{ name: CONFIG_VOLUME, mountPath: CONFIG_DIRECTORY }],
  });
  const rpc = { name: "taskmanager-rpc", containerPort: Number(configuration["taskmanager.rpc.port"]) };
  const started = withMainContainer(mounted, (main) => ({
    ...main,
    command: mainContainerOf(jobManager)?.command,
    // An entry point of the user's own need not know the word "taskmanager".
    args: [
      "taskmanager.sh",
      "start-foreground",
      ...TASK_MANAGER_ADDRESS_ARGUMENTS,
      ...properties.flatMap((property) => ["-D", property]),
    ],
    ports: [rpc, ...(main.ports ?? []).filter(({ name }) => name !== rpc.name)],
  }));
  return withPodSpec(started, { restartPolicy: "Never" });
}

export function renderEarlyTaskManagers(cluster: NativeCluster): V1Pod[] {
  const { owner, configMap, jobManager } = cluster;
  const inFile = configurationIn(configMap);
  if (!configMap.data?.[POD_TEMPLATE_FILE] || !isLikeFlinksTaskManagers(inFile)) return [];
  const { name: clusterId = "", namespace, uid = "" } = owner.metadata ?? {};
  // Flink too passes the JobManager's properties on.
  const args = mainContainerOf(jobManager)?.args ?? [];
  const ofLaunch = args.filter((_, index) => args[index - 1] === "-D");
  const pairs = ofLaunch.map((property) => property.split(/=(.*)/s, 2));
  const configuration = { ...inFile, ...(Object.fromEntries(pairs) as Configuration) };
  const cores = `taskmanager.cpu.cores=${configuration["kubernetes.taskmanager.cpu.amount"]}`;
  const count = Math.ceil(Number(configuration["parallelism.default"]) / Number(configuration[KEYS.slots] ?? 1));
  // The pods of the launch before may still be listed.
  const serial = parseInt(jobManager.metadata?.annotations?.[LAUNCH_ANNOTATION]?.slice(0, 3) ?? "0", 16);

  return Array.from({ length: count }, (_, index) => {
    const name = `${clusterId}${EARLY_TASK_MANAGER}${serial + index}`;
    const properties = [...ofLaunch, cores, `taskmanager.resource-id=${name}`];
    const { metadata, spec } = taskManagerTemplate(cluster, configuration, properties);
    const labels = { ...metadata?.labels, ...podSelector({ name: clusterId, mode: "native" }, "taskManager") };
    const ownerReferences = [{ apiVersion: "apps/v1", kind: "Deployment", name: clusterId, uid, controller: true }];
    const identity = { name, namespace, labels, ownerReferences };
    return withoutUndefined({ apiVersion: "v1", kind: "Pod", metadata: { ...metadata, ...identity }, spec });
  });
}
