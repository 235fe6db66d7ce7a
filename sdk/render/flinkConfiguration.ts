// The whole configuration of a cluster that Pulumi manages: what Flink's client or the operator would otherwise write.
import {
  configurationOf,
  hasHighAvailability,
  jobDefaults,
  lookUp,
  spellingsOf,
  withDefaults,
} from "../spec/configuration";
import { imageOf } from "../spec/podTemplates";
import { cpuOf, isReactive, limitFactor, parallelismOf, processMemory } from "../spec/sizing";
import { formatList } from "../spec/structuredValues";
import { ROLES, type ApplicationSpec, type ClusterSpec, type Configuration } from "../spec/types";
import { formatFlinkSize } from "../spec/units";
import { traitsOf } from "../spec/versions";
import { serviceAccountNameOf } from "./account";
import { restPortOf } from "./objects";
import { programOf } from "./program";

/** Flink's own configuration file has these, and mounting ours hides it. Java 8 and 11 ignore them. */
const JAVA_MODULE_OPTIONS = [
  ...["java.base/sun.net.util", "java.rmi/sun.rmi.registry", "java.security.jgss/sun.security.krb5"]
    .concat(["api", "file", "parser", "tree", "util"].map((name) => `jdk.compiler/com.sun.tools.javac.${name}`))
    .map((name) => `--add-exports=${name}=ALL-UNNAMED`),
  ...[
    "lang",
    "lang.reflect",
    "net",
    "io",
    "nio",
    "text",
    "time",
    "util",
    "util.concurrent",
    "util.concurrent.atomic",
    "util.concurrent.locks",
  ]
    .map((name) => `java.${name}`)
    .concat("sun.nio.ch")
    .map((name) => `--add-opens=java.base/${name}=ALL-UNNAMED`),
].join(" ");

const HA_PORT = "high-availability.jobmanager.port";
const DEFAULT_PORTS = { "jobmanager.rpc.port": "6123", "blob.server.port": "6124", "taskmanager.rpc.port": "6122" };

export function portOf(spec: ClusterSpec, key: keyof typeof DEFAULT_PORTS): number {
  return Number(configurationOf(spec)[key] ?? DEFAULT_PORTS[key]);
}

/** Flink's YAML parser refuses these control characters even between double quotes, where JSON leaves them as they are. */
export function escapeControls(quoted: string): string {
  return quoted.replace(/[\x7f-\x9f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`);
}

function list(spec: ClusterSpec, items: string[]): string {
  return traitsOf(spec.flinkVersion).configFile === "config.yaml"
    ? escapeControls(JSON.stringify(items))
    : formatList(items);
}

function javaOptions(spec: ClusterSpec, own: Configuration): Configuration {
  const key = traitsOf(spec.flinkVersion).javaOptionsKey;
  return key ? { [key]: `${JAVA_MODULE_OPTIONS} ${lookUp(own, key) ?? ""}`.trim() } : {};
}

function memory(spec: ClusterSpec): Configuration {
  const sizes = ROLES.flatMap((role): [string, string][] => {
    const bytes = processMemory(spec, role);
    return bytes ? [[`${role.toLowerCase()}.memory.process.size`, formatFlinkSize(bytes)]] : [];
  });
  return Object.fromEntries(sizes);
}

function nativeKeys(spec: ClusterSpec): Configuration {
  const factors = (["cpu", "memory"] as const)
    .map((resource): [string, string] => [
      `kubernetes.taskmanager.${resource}.limit-factor`,
      String(limitFactor(spec, "taskManager", resource)),
    ])
    .filter(([, factor]) => factor !== "1");
  return {
    "execution.target": spec.kind === "application" ? "kubernetes-application" : "kubernetes-session",
    "internal.cluster.execution-mode": "NORMAL",
    "kubernetes.container.image.ref": imageOf(spec, "taskManager"),
    ...(spec.imagePullPolicy && { "kubernetes.container.image.pull-policy": spec.imagePullPolicy }),
    "kubernetes.taskmanager.service-account": serviceAccountNameOf(spec, "taskManager"),
    "kubernetes.taskmanager.cpu.amount": String(cpuOf(spec, "taskManager")),
    ...Object.fromEntries(factors),
  };
}

function applicationKeys(spec: ApplicationSpec): Configuration {
  const { jarURI, entryClass, args, configuration } = programOf(spec);
  const common = {
    ...configuration,
    // Otherwise the JobManager exits, or deletes its own Deployment, when the job ends.
    "execution.shutdown-on-application-finish": "false",
    // A reactive job takes all the slots there are, so that rescaling it leaves the configuration alone.
    ...(!isReactive(spec) && { "parallelism.default": String(parallelismOf(spec)) }),
    ...(jarURI?.startsWith("http:") && { "user.artifacts.raw-http-enabled": "true" }),
  };
  if (spec.mode === "standalone") {
    // Flink finds a jar in usrlib by itself, and would take one that it is also told of for two.
    const needsClassPath =
      jarURI && !traitsOf(spec.flinkVersion).fetchesJars && !jarURI.startsWith("local:///opt/flink/usrlib/");
    return {
      ...common,
      ...(needsClassPath && { "pipeline.classpaths": list(spec, [jarURI.replace(/^local:/, "file:")]) }),
    };
  }
  return {
    ...common,
    ...(jarURI && { "pipeline.jars": list(spec, [jarURI]) }),
    ...(entryClass && { "$internal.application.main": entryClass }),
    ...(args?.length && { "$internal.application.program-args": list(spec, args) }),
  };
}

/** For a cluster whose configuration file was written without high availability. */
export function highAvailabilityKeys(spec: ClusterSpec): Configuration {
  const port = configurationOf(spec)[HA_PORT] ?? String(portOf(spec, "jobmanager.rpc.port"));
  return { "high-availability.cluster-id": spec.name, [HA_PORT]: port };
}

export function flinkConfigurationOf(spec: ClusterSpec): Configuration {
  const own = configurationOf(spec);
  const isHighlyAvailable = hasHighAvailability(own);
  const defaults = {
    ...DEFAULT_PORTS,
    "rest.bind-port": String(restPortOf(spec)),
    // A click in the web UI should not end a job that the program says is running.
    ...(spec.kind === "application" && {
      ...jobDefaults(spec),
      "web.cancel.enable": "false",
      "execution.submit-failed-job-on-application-error": "true",
    }),
    ...(isHighlyAvailable && { [HA_PORT]: String(portOf(spec, "jobmanager.rpc.port")) }),
  };
  const fixed: Configuration = {
    "kubernetes.cluster-id": spec.name,
    "kubernetes.namespace": spec.namespace,
    ...(isHighlyAvailable
      ? { "high-availability.cluster-id": spec.name }
      : { "jobmanager.rpc.address": `${spec.name}.${spec.namespace}` }),
    ...memory(spec),
    ...javaOptions(spec, own),
    ...(spec.mode === "native" && nativeKeys(spec)),
    ...(spec.kind === "application" && applicationKeys(spec)),
  };
  const replaced = new Set(Object.keys(fixed).flatMap(spellingsOf));
  const kept = Object.entries(withDefaults(spec, own, defaults)).filter(([key]) => !replaced.has(key));
  return { ...Object.fromEntries(kept), ...fixed };
}
