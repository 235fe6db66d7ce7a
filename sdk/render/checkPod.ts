// A short-lived pod that tries the new version's image, files, Secrets and volumes while the old job still runs.
import type { V1Container, V1Pod, V1PodTemplateSpec, V1Volume } from "@kubernetes/client-node";
import { isInImage, needsFlink } from "../spec/files";
import { MAIN_CONTAINER, mainContainerOf } from "../spec/podTemplates";
import { withoutUndefined } from "../spec/tree";
import type { ClusterSpec, Role } from "../spec/types";
import { traitsOf } from "../spec/versions";
import { checkCommand, checksSql } from "./checkScript";
import { configFilesOf } from "./configMap";
import { fetchContainer, FILES_CONTAINER } from "./jobFiles";
import { CONFIG_DIRECTORY, CONFIG_VOLUME, literal } from "./objects";
import { add, helperFor, withPodSpec } from "./podAdditions";
import { wholePod } from "./pods";
import { FILES_DIRECTORY, programOf } from "./program";
import { shortLivedPod, sizedAt } from "./shortLivedPod";

const FOR_A_SHELL = sizedAt("100m", "128Mi");
export const FOR_JAVA = sizedAt("1", "768Mi");
const LONGEST_RUN_SECONDS = 900;

/** The new version's ConfigMap does not exist yet, so the pod brings Flink's configuration along. */
const CONFIGURATION = "pulumi-flink/configuration";
const JAR_PROBE = "flink-jar";

/** A pod that Flink or the operator will create, as nearly as it can be known beforehand. */
export function predictedPod(spec: ClusterSpec, role: Role): V1PodTemplateSpec {
  const volumeMounts = [{ name: CONFIG_VOLUME, mountPath: CONFIG_DIRECTORY }];
  return withoutUndefined(
    add(wholePod(spec, role), { volumeMounts, volumes: [{ name: CONFIG_VOLUME, emptyDir: {} }] }),
  );
}

export interface CheckPodOptions {
  name: string;
  /** Claims that a second pod may not be able to attach while the job runs. */
  busyClaims: readonly string[];
  /** Whether this pod is the one that runs `main()`. */
  checksJar: boolean;
}

/** Tries a jar that Flink will fetch by itself, unless Flink has means for that which this pod lacks. */
function jarProbe(spec: ClusterSpec, main: V1Container): V1Container[] {
  if (spec.kind !== "application") return [];
  const { jarURI: uri } = programOf(spec);
  const settings = JSON.stringify([spec.flinkConfiguration, main.env, main.envFrom]);
  if (!uri || isInImage(uri) || /user\.artifacts\.http-headers|trustStore|keyStore|proxyHost/.test(settings)) return [];
  const downloads = [{ uri, target: "/dev/null" }];
  return [fetchContainer(spec, JAR_PROBE, downloads, main, helperFor(spec, "jobManager", main))];
}

function runsJava(spec: ClusterSpec, { name }: V1Container): boolean {
  if (spec.kind !== "application" || (name !== FILES_CONTAINER && name !== JAR_PROBE)) return false;
  const { jarURI, downloads = [] } = programOf(spec);
  return [...downloads.map(({ uri }) => uri), ...(jarURI ? [jarURI] : [])].some(needsFlink);
}

/** The template, able to start before the version's ConfigMap exists. Volumes in `without` are left empty. */
export function withOwnConfiguration(
  spec: ClusterSpec,
  template: V1PodTemplateSpec,
  without: string[] = [],
): V1PodTemplateSpec {
  const path = traitsOf(spec.flinkVersion).configFile;
  const standIn = (volume: V1Volume): V1Volume => {
    const { name } = volume;
    const fieldRef = { fieldPath: `metadata.annotations['${CONFIGURATION}']` };
    if (name === CONFIG_VOLUME) return { name, downwardAPI: { items: [{ path, fieldRef }] } };
    return without.includes(name) || name === "pod-template-volume" ? { name, emptyDir: {} } : volume;
  };
  const annotations = { ...template.metadata?.annotations, [CONFIGURATION]: configFilesOf(spec)[path] ?? "" };
  const volumes = (template.spec?.volumes ?? []).map(standIn);
  return { ...withPodSpec(template, { volumes }), metadata: { ...template.metadata, annotations } };
}

export function renderCheckPod(spec: ClusterSpec, template: V1PodTemplateSpec, options: CheckPodOptions): V1Pod {
  const { volumes = [], initContainers = [], containers = [] } = template.spec ?? {};
  const whole = mainContainerOf(template) ?? { name: MAIN_CONTAINER };
  const { ports, readinessProbe, livenessProbe, startupProbe, lifecycle, args, ...main } = whole;
  const busy = volumes
    .filter((volume) => options.busyClaims.includes(volume.persistentVolumeClaim?.claimName ?? ""))
    .map(({ name }) => name);
  const isMounted = (path: string): boolean =>
    !main.volumeMounts?.some((mount) => busy.includes(mount.name) && path.startsWith(mount.mountPath));
  // A sidecar may be what delivers a file.
  const seesJob = (path: string): boolean =>
    path.startsWith(`${FILES_DIRECTORY}/`) || (isMounted(path) && containers.length === 1);

  const fields = {
    activeDeadlineSeconds: LONGEST_RUN_SECONDS,
    terminationGracePeriodSeconds: 0,
    initContainers: [...initContainers, ...(options.checksJar ? jarProbe(spec, main) : [])].map((container) => ({
      ...container,
      ...(container.name.startsWith("flink-") && { resources: runsJava(spec, container) ? FOR_JAVA : FOR_A_SHELL }),
    })),
    containers: [
      {
        ...main,
        resources: options.checksJar && checksSql(spec) ? FOR_JAVA : FOR_A_SHELL,
        terminationMessagePolicy: "FallbackToLogsOnError",
        command: checkCommand(spec, options.checksJar ? seesJob : undefined, isMounted).map(literal),
      },
      // Sidecars' images and Secrets are tried too, but their programs are not run: no such command exists.
      ...containers
        .filter(({ name }) => name !== MAIN_CONTAINER)
        .map(({ name, image, imagePullPolicy, env, envFrom, securityContext }) => ({
          ...{ name, image, imagePullPolicy, env, envFrom, securityContext, resources: FOR_A_SHELL },
          command: ["/not-run-by-the-check"],
        })),
    ],
  };
  return shortLivedPod(
    { namespace: spec.namespace, name: options.name },
    withOwnConfiguration(spec, template, busy),
    fields,
  );
}
