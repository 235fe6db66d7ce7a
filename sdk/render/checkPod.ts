// A short-lived pod that tries the new version's image, jar, Secrets and volumes while the old job still runs.
import type { V1Pod, V1PodTemplateSpec } from "@kubernetes/client-node";
import { configurationOf, stateLocationsIn } from "../spec/configuration";
import { MAIN_CONTAINER, mainContainerOf } from "../spec/podTemplates";
import { withoutUndefined } from "../spec/tree";
import type { ClusterSpec, Role } from "../spec/types";
import { CONFIG_VOLUME, literal, POD_TYPES } from "./objects";
import { add, SECRETS_CONTAINER } from "./podAdditions";
import { wholePod } from "./pods";

// A zip file holds its entries' names uncompressed, so grep finds a class where a JRE has no tool that could.
// No folder is made: some images start as root and run Flink as another user, who could not write to it.
const SCRIPT = `jar=$1 class=$2; shift 2
fail() { echo "$1" >&2; exit 1; }
if [ -n "$jar" ] && [ ! -r "$jar" ]; then
  found=$(cd "\${jar%/*}" 2>/dev/null && ls -d -- *.jar 2>/dev/null | head -5 | xargs)
  fail "The image has no file $jar.\${found:+ That folder holds: $found}"
fi
if [ -n "$class" ] && ! grep -RqsaF "\${class//.//}.class" \${jar:+"$jar"} /opt/flink/{usrlib,lib,opt}; then
  fail "The class $class is not in \${jar:-the image} or in Flink's own jars."
fi
for folder; do
  nearest=$folder
  until [ -e "$nearest" ]; do nearest=$(dirname "$nearest"); done
  [ -d "$nearest" ] && [ -w "$nearest" ] || fail "User $(id -u) cannot write to $folder."
done`;

const RESOURCES = { cpu: "100m", memory: "128Mi" };
const LONGEST_RUN_SECONDS = 900;

/** Volumes that hold the new version's own configuration, which does not exist yet. */
const OWN_VOLUMES = [CONFIG_VOLUME, "pod-template-volume"];

/** A pod that Flink or the operator will create, as nearly as it can be known beforehand. */
export function predictedPod(spec: ClusterSpec, role: Role): V1PodTemplateSpec {
  return withoutUndefined(add(wholePod(spec, role), { volumes: [{ name: CONFIG_VOLUME, emptyDir: {} }] }));
}

export interface CheckPodOptions {
  name: string;
  /** Claims that a second pod may not be able to attach while the job runs. */
  busyClaims: readonly string[];
  /** Whether this pod is the one that runs `main()`. */
  checksJar: boolean;
}

export function renderCheckPod(spec: ClusterSpec, template: V1PodTemplateSpec, options: CheckPodOptions): V1Pod {
  const {
    affinity,
    topologySpreadConstraints,
    readinessGates,
    volumes = [],
    initContainers,
    ...pod
  } = template.spec ?? { containers: [] };
  const { ports, readinessProbe, livenessProbe, startupProbe, lifecycle, args, ...main } = mainContainerOf(
    template,
  ) ?? { name: MAIN_CONTAINER };
  const busy = volumes
    .filter((volume) => options.busyClaims.includes(volume.persistentVolumeClaim?.claimName ?? ""))
    .map(({ name }) => name);
  const isEmptied = (name: string): boolean => busy.includes(name) || OWN_VOLUMES.includes(name);
  const isVisible = (path: string): boolean =>
    !main.volumeMounts?.some((mount) => busy.includes(mount.name) && path.startsWith(mount.mountPath));

  const job = options.checksJar && spec.kind === "application" ? spec.job : {};
  const jar = job.jarURI?.startsWith("local:") ? job.jarURI.replace(/^local:\/*/, "/") : undefined;
  // A sidecar may be what delivers the jar.
  const canSeeJar = jar !== undefined && isVisible(jar) && pod.containers.length === 1;
  const folders = Object.values<string | undefined>({ ...stateLocationsIn(configurationOf(spec)) })
    .flatMap((uri) => (uri?.startsWith("file:") ? [uri.replace(/^file:\/*/, "/")] : []))
    .filter(isVisible);
  const scriptArguments = [...(canSeeJar ? [jar, job.entryClass ?? ""] : ["", ""]), ...folders];
  const resources = { requests: RESOURCES, limits: RESOURCES };

  return withoutUndefined({
    apiVersion: "v1",
    kind: "Pod",
    metadata: {
      name: options.name,
      namespace: spec.namespace,
      // The user's labels stay, for admission and network policies; Flink's selectors must not match.
      labels: { ...template.metadata?.labels, app: options.name, type: POD_TYPES.check, component: "check" },
      annotations: template.metadata?.annotations,
    },
    spec: {
      ...pod,
      restartPolicy: "Never",
      activeDeadlineSeconds: LONGEST_RUN_SECONDS,
      terminationGracePeriodSeconds: 0,
      affinity: affinity?.nodeAffinity && { nodeAffinity: affinity.nodeAffinity },
      volumes: volumes.map((volume) => (isEmptied(volume.name) ? { name: volume.name, emptyDir: {} } : volume)),
      initContainers: initContainers?.map((container) => ({
        ...container,
        ...(container.name.startsWith("flink-") && { resources }),
        // It still shows that its Secrets exist.
        ...(container.name === SECRETS_CONTAINER && { command: ["true"] }),
      })),
      containers: [
        {
          ...main,
          resources,
          terminationMessagePolicy: "FallbackToLogsOnError",
          command: ["bash", "-c", SCRIPT, "check", ...scriptArguments].map(literal),
        },
        // Sidecars' images and Secrets are tried too, but their programs are not run: no such command exists.
        ...pod.containers
          .filter(({ name }) => name !== MAIN_CONTAINER)
          .map(({ name, image, imagePullPolicy, env, envFrom, securityContext }) => ({
            ...{ name, image, imagePullPolicy, env, envFrom, securityContext, resources },
            command: ["/not-run-by-the-check"],
          })),
      ],
    },
  });
}
