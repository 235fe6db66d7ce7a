// Whether a path in a cluster's pods outlives them.
import { STORAGE_MOUNT_PATH } from "./configuration";
import { holdsUnknown } from "./marks";
import { mainContainerOf, podTemplateOf } from "./podTemplates";
import { listAt, valueAt } from "./tree";
import type { ClusterSpec, Role } from "./types";

const isWithin = (path: string, folder: unknown): boolean =>
  typeof folder === "string" && `${path}/`.startsWith(`${folder.replace(/\/+$/, "")}/`);

/** What holds a local path in a role's pods, if that goes when the pod does. */
export function transientHolder(cluster: ClusterSpec, role: Role, path: string): string | undefined {
  if (cluster.storage?.claimName && isWithin(path, STORAGE_MOUNT_PATH)) return undefined;
  const template = podTemplateOf(cluster, role);
  const mounts = valueAt(mainContainerOf(template), ["volumeMounts"]);
  const names = listAt(template, ["spec", "containers"]).map((container) => valueAt(container, ["name"]));
  if (holdsUnknown([mounts, names])) return undefined;
  const depth = (mount: unknown): number => String(valueAt(mount, ["mountPath"])).length;
  const [mount] = listAt(mounts, [])
    .filter((one) => isWithin(path, valueAt(one, ["mountPath"])))
    .sort((a, b) => depth(b) - depth(a));
  if (!mount) return `the ${role} container's own file system`;
  const volume = template.spec?.volumes?.find(({ name }) => name === valueAt(mount, ["name"]));
  // A volume that names no source is an emptyDir.
  const isTransient = volume && Object.keys(volume).every((field) => /^(name|emptyDir|ephemeral)$/.test(field));
  return isTransient ? `the volume "${volume.name}"` : undefined;
}
