// Renders arguments as a component does.
import type { V1Container, V1PodTemplateSpec } from "@kubernetes/client-node";
import { parse } from "yaml";
import { render, revisionOf } from "../../../sdk/render";
import { POD_TEMPLATE_FILE } from "../../../sdk/render/configMap";
import type { Objects } from "../../../sdk/render/objects";
import { parseArguments } from "../../../sdk/spec/parse";
import { mainContainerOf } from "../../../sdk/spec/podTemplates";
import type { Kind, Spec } from "../../../sdk/spec/types";

export type Args = Record<string, unknown>;

export const JOB = { jarURI: "local:///opt/flink/usrlib/orders.jar" };
export const STORAGE = { directory: "s3://state/flink" };

const LEAST: Record<Kind, Args> = {
  application: { image: "orders:1", flinkVersion: "2.2", job: JOB },
  sessionCluster: { image: "orders:1", flinkVersion: "2.2" },
  sessionJob: { cluster: { name: "shared" }, job: { jarURI: "https://example.com/orders.jar" } },
};

export function parsed(args: Args, kind: Kind = "application") {
  return parseArguments(kind, { ...LEAST[kind], ...args }, { name: "orders", namespace: "shop" });
}

/** Throws unless the arguments are valid. */
export function specOf(args: Args, kind?: Kind): Spec {
  const { spec, findings } = parsed(args, kind);
  // A preview refuses RICH's "s3.access-key", but a stored spec may have it, and must render as it did.
  const errors = findings.filter(({ severity, path }) => severity === "error" && path[1] !== "s3.access-key");
  if (!spec || errors.length > 0) throw new Error(JSON.stringify(errors));
  return spec;
}

export const rendered = (args: Args, kind?: Kind): Objects => render(specOf(args, kind));

export function revision(args: Args, kind?: Kind): string {
  const spec = specOf(args, kind);
  return revisionOf(spec, render(spec));
}

/** As Flink reads it. The legacy file is cut at "#", and split at the first colon and space. */
export function configurationIn({ configMap }: Objects): Record<string, string> {
  const legacy = configMap?.data?.["flink-conf.yaml"];
  if (legacy === undefined) return parse(configMap?.data?.["config.yaml"] ?? "");
  const entries = legacy.split("\n").map((line) => /^(.+?): (.+)$/s.exec(line.split("#")[0]?.trim() ?? "")?.slice(1));
  return Object.fromEntries(entries.filter((entry) => entry !== undefined));
}

export const jobManagerPod = ({ jobManager }: Objects): V1PodTemplateSpec => jobManager?.spec?.template ?? {};

export function taskManagerPod({ taskManager, configMap }: Objects): V1PodTemplateSpec {
  return taskManager?.spec?.template ?? parse(configMap?.data?.[POD_TEMPLATE_FILE] ?? "", { version: "1.1" });
}

export const main = (pod: V1PodTemplateSpec): V1Container => mainContainerOf(pod) ?? { name: "absent" };

/** As the kubelet passes it on: "$$" is one "$", and "$(NAME)" is a variable. */
export const expanded = (text: string): string =>
  text.replace(/\$\$|\$\(([^)]*)\)/g, (match, name) => (match === "$$" ? "$" : `<value of ${name}>`));

/** Arguments that between them use most of what can be rendered. */
export const RICH: Args = {
  storage: STORAGE,
  labels: { team: "shop", tier: "stream" },
  env: { REGION: "eu", TOKEN: { secretKeyRef: { name: "api", key: "token" } } },
  plugins: ["gs-fs-hadoop"],
  flinkConfiguration: {
    "taskmanager.numberOfTaskSlots": 2,
    "s3.secret-key": { secretKeyRef: { name: "s3", key: "secret" } },
    "s3.access-key": { secretKeyRef: { name: "s3", key: "id" } },
    "containerized.master.env.B": "b",
    "containerized.master.env.A": "a",
    "kubernetes.secrets.tls": "/tls",
    "kubernetes.secrets.keytab": "/keytab",
  },
  logConfiguration: {
    "logback-console.xml": "<configuration/>",
    "log4j-console.properties": "rootLogger.level = WARN",
  },
  podTemplate: { spec: { nodeSelector: { pool: "flink", disk: "ssd" } } },
  jobManager: { resource: { cpu: 0.5, memory: "1g" } },
  taskManager: { resources: { requests: { cpu: "1", memory: "2Gi" }, limits: { cpu: "2", memory: "2Gi" } } },
  ingress: { template: "{{name}}.example.com", className: "nginx" },
};

export const CLUSTER_SHAPES = (["application", "sessionCluster"] as const).flatMap((kind) =>
  ["pulumi", "operator"].flatMap((managedBy) => ["native", "standalone"].map((mode) => ({ kind, managedBy, mode }))),
);

export const STORE = { artifactStore: { name: "artifacts" } };
const file = (path: string, more = {}) => ({ path, sha256: "a".repeat(64), ...more });

/** An application of each kind. */
export const KINDS: Record<string, Args> = {
  jar: {
    ...STORE,
    job: { jar: file("a.jar", { mainClass: "a.Main" }), dependencies: [file("b.jar"), "s3://b/c.jar"] },
    metrics: { prometheus: { podMonitor: true } },
  },
  python: {
    ...STORE,
    job: { python: { file: file("job.py"), files: [file("src", { isFolder: true })], requirements: file("r.txt") } },
  },
  sql: {
    job: { sql: { script: "SET 'a' = 'b'; INSERT INTO a SELECT '$(X)'" }, dependencies: ["https://example.com/a.jar"] },
  },
  beam: { ...STORE, job: { jarURI: "https://example.com/server.jar", beam: { python: { file: file("p.py") } } } },
};
