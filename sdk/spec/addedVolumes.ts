// The volumes that Flink, the operator and this library add to a pod, beside those of the user's template.
import { configurationOf, STORAGE_MOUNT_PATH } from "./configuration";
import { isHttp, isJarFetchedForFlink, localFilesOf } from "./files";
import { hasOtherS3Plugin, pluginsFor, schemeOf } from "./fileSystems";
import { mapSetting } from "./structuredValues";
import type { ApplicationSpec, ClusterSpec, Role } from "./types";

export interface AddedVolume {
  name: string;
  /** Where Flink's container has it. */
  mountPath: string;
  /** What it is for, as the subject of a sentence. */
  holds: string;
}

function volumesOfJob(spec: ApplicationSpec): AddedVolume[] {
  const { sql, jarURI = "" } = spec.job;
  const isFetchedHere = isJarFetchedForFlink(spec);
  const hasFiles = sql ?? (isFetchedHere || localFilesOf(spec).some(({ path }) => path[1] !== "dependencies"));
  const isFetchedByFlink = spec.managedBy === "pulumi" && isHttp(jarURI) && !isFetchedHere;
  return [
    ...(hasFiles ? [{ name: "flink-files", mountPath: "/opt/flink/files", holds: "The job's code" }] : []),
    ...(isFetchedByFlink
      ? [{ name: "user-artifacts-volume", mountPath: "/opt/flink/artifacts", holds: "The job's jar" }]
      : []),
  ];
}

function pluginsOf(spec: ClusterSpec, role: Role): string[] {
  const { plugins = [], storage } = spec;
  const scheme = schemeOf(storage?.directory ?? "") ?? "";
  const serving = pluginsFor(scheme);
  const isServed =
    plugins.some((plugin) => serving.includes(plugin)) || (scheme === "s3" && hasOtherS3Plugin(spec, role));
  return isServed ? plugins : [...plugins, ...serving.slice(0, 1)];
}

/** Those that are there for certain. */
export function addedVolumesOf(spec: ClusterSpec, role: Role): AddedVolume[] {
  const configuration = configurationOf(spec);
  const isNativeJobManager = spec.mode === "native" && role === "jobManager";
  const hasTaskManagerTemplate = spec.managedBy === "pulumi" || spec.podTemplate || spec.taskManager?.podTemplate;
  const secrets = Object.entries(mapSetting(configuration, "kubernetes.secrets"));
  const volumes = [
    {
      name: "flink-config-volume",
      mountPath: configuration["kubernetes.flink.conf.dir"] ?? "/opt/flink/conf",
      holds: "Flink's configuration",
    },
    isNativeJobManager &&
      hasTaskManagerTemplate && {
        name: "pod-template-volume",
        mountPath: "/opt/flink/pod-template",
        holds: "The TaskManagers' pod template",
      },
    spec.storage?.claimName && { name: "flink-data", mountPath: STORAGE_MOUNT_PATH, holds: "storage.claimName" },
    ...(spec.kind === "application" && role === "jobManager" ? volumesOfJob(spec) : []),
    ...pluginsOf(spec, role).map((plugin) => ({
      name: "flink-plugins",
      mountPath: `/opt/flink/plugins/${plugin}`,
      holds: `The plugin "${plugin}"`,
    })),
    ...secrets.map(([name, mountPath]) => ({ name: `${name}-volume`, mountPath, holds: `The Secret "${name}"` })),
  ];
  return volumes.filter((volume) => typeof volume === "object");
}

/** Whether a volume of this name may be added, which depends on the job, the operator's version or its own pod. */
export function mayBeAdded(name: string, spec: ClusterSpec): boolean {
  const hasClaims = Object.keys(spec.flinkConfiguration ?? {}).some((key) => key.includes("persistent-volume-claims"));
  return (
    hasClaims ||
    /^(flink-(plugins|secrets|files|libraries)|user-lib-dir|(user-artifacts|hadoop-config|kerberos-(keytab|krb5conf))-volume)$/.test(
      name,
    )
  );
}
