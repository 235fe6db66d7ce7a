// How the pods of a warm upgrade differ from others. They start while the old cluster still needs its own objects, so they
// have a cluster id of their own, and use copies that are named after it.
import type { V1ConfigMapVolumeSource, V1PodTemplateSpec, V1Volume } from "@kubernetes/client-node";
import { configurationOf, hasHighAvailability } from "../spec/configuration";
import { isOwnSecretReference, secretNameOf, withSecretCopy } from "../spec/secrets";
import { slotsPerTaskManager, taskManagerCount } from "../spec/sizing";
import { mapSetting } from "../spec/structuredValues";
import { listAt, mapLeaves, valueAt, type Path } from "../spec/tree";
import { ROLES, type ApplicationSpec, type ClusterSpec, type Configuration, type Role } from "../spec/types";
import { traitsOf } from "../spec/versions";
import { renderAccount } from "./account";
import { configMapNameOf } from "./configMap";
import { HANDOVER_ANNOTATION, HANDOVER_FILE, handoverOf, HOLD_JAR_FILE } from "./hold";
import type { LaunchEdit, LaunchParameters } from "./launchEdit";
import { APP_LABEL, appSelector, CLUSTER_ID_LABEL, CONFIG_VOLUME, type Objects } from "./objects";
import { withPodSpec } from "./podAdditions";

/** Has the cluster id as its value. Without HA, the TaskManagers find their JobManager by it, held or not. */
export const JOB_MANAGER_LABEL = "pulumi-flink/jobmanager";

const TASK_MANAGER_LABELS = "kubernetes.taskmanager.labels";
const MINIMUM_SLOTS = "slotmanager.number-of-slots.min";

/** Before 1.19, native Flink itself starts none until the job asks, which is after the handover. */
export function keepsIdleTaskManagers(spec: ClusterSpec): boolean {
  return spec.mode === "standalone" || traitsOf(spec.flinkVersion).hasMinimumSlots;
}

/** A user's own account may not be allowed to start them under another cluster id, which would show only after the stop. */
export function mayLackRightsUnseen(spec: ClusterSpec): boolean {
  return !keepsIdleTaskManagers(spec) && !renderAccount(spec).role;
}

function taskManagerLabels(spec: ClusterSpec): string {
  const labels = { ...mapSetting(configurationOf(spec), TASK_MANAGER_LABELS), [APP_LABEL]: spec.name };
  return Object.entries(labels)
    .map(([key, value]) => `${key}:${value || "''"}`)
    .sort()
    .join(",");
}

export function warmConfiguration(spec: ClusterSpec, { clusterId, hasAppLabel }: LaunchParameters): Configuration {
  const labels: Configuration = hasAppLabel ? { [TASK_MANAGER_LABELS]: taskManagerLabels(spec) } : {};
  if (!clusterId) return labels;
  const own = configurationOf(spec);
  const slots = Math.max(Number(own[MINIMUM_SLOTS]) || 0, taskManagerCount(spec) * slotsPerTaskManager(spec));
  return {
    ...labels,
    "kubernetes.cluster-id": clusterId,
    ...(!hasHighAvailability(own) && { "jobmanager.rpc.address": `${clusterId}.${spec.namespace}` }),
    ...(spec.mode === "native" && keepsIdleTaskManagers(spec) && { [MINIMUM_SLOTS]: String(slots) }),
  };
}

type Edit = [Path, LaunchEdit["value"]];

/** The agent's jar is among the configuration's files, and so is a JobManager's handover. */
function configVolumeEdits(role: Role, path: Path, own: V1ConfigMapVolumeSource | undefined): Edit[] {
  const items = own?.items && [...own.items, { key: HOLD_JAR_FILE, path: HOLD_JAR_FILE }];
  const copy = (clusterId: string): object => ({ name: configMapNameOf(clusterId), items });
  if (role === "taskManager") return [[[...path, "configMap"], ({ clusterId }) => (clusterId ? copy(clusterId) : own)]];
  const fieldRef = { apiVersion: "v1", fieldPath: `metadata.annotations['${HANDOVER_ANNOTATION}']` };
  const handover = { downwardAPI: { items: [{ path: HANDOVER_FILE, fieldRef }] } };
  return [
    [[...path, "configMap"], ({ clusterId }) => (clusterId ? undefined : own)],
    [[...path, "projected"], ({ clusterId }) => clusterId && { sources: [{ configMap: copy(clusterId) }, handover] }],
  ];
}

function referenceEdits({ name }: ApplicationSpec, role: Role, template: V1PodTemplateSpec): Edit[] {
  const edits: Edit[] = [];
  mapLeaves(template, (leaf, path) => {
    if (isOwnSecretReference(name, leaf, path)) edits.push([path, ({ clusterId = name }) => secretNameOf(clusterId)]);
  });
  for (const [index, volume] of (listAt(template, ["spec", "volumes"]) as V1Volume[]).entries()) {
    if (valueAt(volume, ["configMap", "name"]) !== configMapNameOf(name)) continue;
    const path = ["spec", "volumes", index];
    if (volume.name === CONFIG_VOLUME) edits.push(...configVolumeEdits(role, path, volume.configMap));
    else edits.push([[...path, "configMap", "name"], ({ clusterId = name }) => configMapNameOf(clusterId)]);
  }
  return edits;
}

function metadataEdits(spec: ApplicationSpec, role: Role, { service }: Objects): Edit[] {
  const label = (key: string, value: LaunchEdit["value"]): Edit => [["metadata", "labels", key], value];
  const ofBoth = label(CLUSTER_ID_LABEL, ({ clusterId }) => clusterId);
  if (role === "taskManager") return [ofBoth];
  return [
    ofBoth,
    [["metadata", "annotations", HANDOVER_ANNOTATION], (launch) => launch.clusterId && handoverOf(launch)],
    ...(service ? [label(JOB_MANAGER_LABEL, ({ clusterId }) => clusterId)] : []),
    ...(spec.mode === "native" ? [label(APP_LABEL, ({ hasAppLabel }) => (hasAppLabel ? spec.name : undefined))] : []),
  ];
}

/** The series keep the application's name in `app`. */
function podMonitorEdits({ name, mode }: ApplicationSpec, { podMonitor }: Objects): LaunchEdit[] {
  if (mode !== "native") return [];
  const edit = (path: Path, changed: (own: unknown) => unknown): LaunchEdit => {
    const own = valueAt(podMonitor, path);
    return { part: "podMonitor", path, value: ({ hasAppLabel }) => (hasAppLabel ? changed(own) : own) };
  };
  const relabeling = { action: "replace", targetLabel: "app", replacement: name };
  return [
    edit(["spec", "selector", "matchLabels"], () => appSelector(name)),
    edit(["spec", "podMetricsEndpoints", 0, "relabelings"], (own) => [...listAt(own, []), relabeling]),
  ];
}

export function warmEdits(spec: ApplicationSpec, objects: Objects): LaunchEdit[] {
  if (!objects.jobManager) return [];
  const ofPods = ROLES.flatMap((part) => {
    const template = objects[part]?.spec?.template ?? {};
    return [...metadataEdits(spec, part, objects), ...referenceEdits(spec, part, template)].map(([path, value]) => ({
      part,
      path: ["spec", "template", ...path],
      value,
    }));
  });
  return [...ofPods, ...podMonitorEdits(spec, objects)].map((edit) => ({ ...edit, isOnlyForWarm: true }));
}

/** For a short-lived pod, which is no part of that cluster and may be needed after its copies have gone. */
export function withoutWarmEdits(name: string, template: V1PodTemplateSpec): V1PodTemplateSpec {
  const { [CLUSTER_ID_LABEL]: clusterId, [JOB_MANAGER_LABEL]: role, ...labels } = template.metadata?.labels ?? {};
  if (!clusterId) return template;
  const unlabelled = { ...template, metadata: { ...template.metadata, labels } };
  const volumes = template.spec?.volumes?.map((volume) =>
    volume.name === CONFIG_VOLUME || volume.configMap?.name === configMapNameOf(clusterId)
      ? { name: volume.name, configMap: { ...volume.configMap, name: configMapNameOf(name) } }
      : volume,
  );
  return withSecretCopy(withPodSpec(unlabelled, { volumes }), clusterId, secretNameOf(name));
}
