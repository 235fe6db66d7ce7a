import type { V1Container, V1Deployment, V1PodTemplateSpec } from "@kubernetes/client-node";
import { configurationOf, hasHighAvailability } from "../spec/configuration";
import { taskManagerCount } from "../spec/sizing";
import { mapSetting } from "../spec/structuredValues";
import type { ClusterSpec, Role } from "../spec/types";
import type { Additions } from "./additions";
import { traitsOf } from "../spec/versions";
import { configFilesOf, configMapNameOf, POD_TEMPLATE_FILE } from "./configMap";
import { portOf } from "./flinkConfiguration";
import {
  CONFIG_DIRECTORY,
  CONFIG_VOLUME,
  deploymentNameOf,
  literal,
  metadata,
  PATCH_FORCE,
  podSelector,
  restPortOf,
  SKIP_AWAIT,
  withProtocol,
} from "./objects";
import { add, withMainContainer, withPodSpec } from "./podAdditions";
import { wholePod } from "./pods";
import { programOf } from "./program";

/** Native Flink with HA reads the variable of exactly this name. */
const POD_IP = "_POD_IP_ADDRESS";
export const OWN_ADDRESS: Additions = {
  env: [{ name: POD_IP, valueFrom: { fieldRef: { apiVersion: "v1", fieldPath: "status.podIP" } } }],
};

/** Under HA each JobManager announces its own address. "-D" stands alone, or the start script takes it for a host. */
export const OWN_ADDRESS_ARGUMENTS = ["jobmanager.rpc.address", "rest.address"].flatMap((key) => [
  "-D",
  `${key}=$(${POD_IP})`,
]);

/** Told its address, a TaskManager starts beside the JobManager instead of waiting for a leader to learn it from. */
export const TASK_MANAGER_ADDRESS_ARGUMENTS = ["-D", `taskmanager.host=$(${POD_IP})`];

function configMount(spec: ClusterSpec, name: string, mountPath: string, files: string[]): Additions {
  const items = files.sort().map((key) => ({ key, path: key }));
  return {
    volumes: [{ name, configMap: { name: configMapNameOf(spec.name), items } }],
    volumeMounts: [{ name, mountPath }],
  };
}

function jobManagerArguments(spec: ClusterSpec): string[] {
  if (spec.mode === "native") {
    return ["kubernetes-jobmanager.sh", spec.kind === "application" ? "kubernetes-application" : "kubernetes-session"];
  }
  const address = hasHighAvailability(configurationOf(spec)) ? OWN_ADDRESS_ARGUMENTS : [];
  if (spec.kind === "sessionCluster") return ["jobmanager", ...address];

  const { jarURI, entryClass, args = [] } = programOf(spec);
  const job = [
    ...(jarURI && traitsOf(spec.flinkVersion).fetchesJars ? ["--jars", jarURI] : []),
    ...(entryClass ? ["--job-classname", entryClass] : []),
    // Without "--", Flink would take an argument such as "--host" for itself.
    ...["--", ...args],
  ];
  return ["standalone-job", ...address, ...job.map(literal)];
}

function flinkPod(
  spec: ClusterSpec,
  role: Role,
  fields: Partial<V1Container>,
  additions: Additions[],
): V1PodTemplateSpec {
  const config = configMount(spec, CONFIG_VOLUME, CONFIG_DIRECTORY, Object.keys(configFilesOf(spec)));
  return withMainContainer([config, ...additions].reduce(add, wholePod(spec, role)), (main) => ({
    ...main,
    ...fields,
    command: [configurationOf(spec)["kubernetes.entry.path"] ?? "/docker-entrypoint.sh"],
    ports: [
      ...(fields.ports ?? []),
      ...(main.ports ?? []).filter((own) => !fields.ports?.some(({ name }) => name === own.name)),
    ],
    readinessProbe: main.readinessProbe ?? fields.readinessProbe,
  }));
}

function withProtocols(containers: V1Container[] = []): V1Container[] {
  return containers.map((container) => ({ ...container, ports: container.ports?.map(withProtocol) }));
}

function deployment(spec: ClusterSpec, role: Role, replicas: number, template: V1PodTemplateSpec): V1Deployment {
  const labels = podSelector(spec, role);
  const isSuspended = spec.kind === "application" && spec.job.state === "suspended";
  const own = mapSetting(configurationOf(spec), `kubernetes.${role.toLowerCase()}.annotations`);
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: metadata(spec, deploymentNameOf(spec.name, role), {
      labels,
      annotations: { ...own, ...SKIP_AWAIT, ...PATCH_FORCE },
    }),
    spec: {
      replicas: isSuspended ? 0 : replicas,
      strategy: { type: "Recreate" },
      // A selector cannot change, so it leaves out the label that tells the mode.
      selector: { matchLabels: { app: spec.name, component: role.toLowerCase() } },
      template: withPodSpec(template, {
        containers: withProtocols(template.spec?.containers),
        initContainers: template.spec?.initContainers && withProtocols(template.spec.initContainers),
      }),
    },
  };
}

export function renderJobManager(spec: ClusterSpec): V1Deployment {
  const container = {
    args: jobManagerArguments(spec),
    ports: [
      { name: "rest", containerPort: restPortOf(spec) },
      { name: "jobmanager-rpc", containerPort: portOf(spec, "jobmanager.rpc.port") },
      { name: "blobserver", containerPort: portOf(spec, "blob.server.port") },
    ],
    readinessProbe: { tcpSocket: { port: "rest" }, periodSeconds: 1, failureThreshold: 5 },
  };
  const additions: Additions[] = [OWN_ADDRESS];
  if (spec.mode === "native")
    additions.push(configMount(spec, "pod-template-volume", "/opt/flink/pod-template", [POD_TEMPLATE_FILE]));
  if (spec.kind === "application" && !(programOf(spec).jarURI ?? "local:").startsWith("local:")) {
    const name = "user-artifacts-volume";
    additions.push({ volumes: [{ name, emptyDir: {} }], volumeMounts: [{ name, mountPath: "/opt/flink/artifacts" }] });
  }
  return deployment(
    spec,
    "jobManager",
    spec.jobManager?.replicas ?? 1,
    flinkPod(spec, "jobManager", container, additions),
  );
}

export function renderTaskManager(spec: ClusterSpec): V1Deployment {
  // Without HA, no election tells a TaskManager when the JobManager is up, and too early a try costs it ten seconds.
  const own = spec.flinkConfiguration ?? {};
  const hasOwnChoice = ["taskmanager.host", "taskmanager.network.bind-policy"].some((key) => key in own);
  const isToldAddress = hasHighAvailability(configurationOf(spec)) && !hasOwnChoice;
  const container = {
    args: ["taskmanager", ...(isToldAddress ? TASK_MANAGER_ADDRESS_ARGUMENTS : [])],
    ports: [{ name: "taskmanager-rpc", containerPort: portOf(spec, "taskmanager.rpc.port") }],
  };
  const pod = flinkPod(spec, "taskManager", container, isToldAddress ? [OWN_ADDRESS] : []);
  return deployment(spec, "taskManager", taskManagerCount(spec), pod);
}
