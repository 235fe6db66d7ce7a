// The same job twice: with this library, and as custom resources written by hand.
import * as fs from "node:fs";
import * as path from "node:path";
import { image, JAR_URI, SMALL } from "../test/support/lab";
import type { Sandbox } from "../test/support/sandbox";
import type { Stack } from "../test/support/stack";

/** The newest that the lab's operator runs. */
export const FLINK = "1.18";
export const MISTYPED_IMAGE = `${image(FLINK)}x`;

const JOURNAL = "/flink-data/journal";
const CHECKPOINT_INTERVAL = "10 s";

/** The arguments of a cluster. */
export const CLUSTER = {
  image: image(FLINK),
  flinkVersion: FLINK,
  storage: { claimName: "state", checkpointInterval: CHECKPOINT_INTERVAL },
  env: { LAB_JOURNAL: JOURNAL },
  ...SMALL,
};

export const jobOf = (version: number): object => ({ jarURI: JAR_URI, entryClass: "Counter", args: [`v${version}`] });

/** The account that the operator's Helm chart makes. It is there before the clock starts. */
export function jobAccount(namespace: string): object[] {
  const apiGroup = "rbac.authorization.k8s.io";
  const [apiVersion, metadata] = [`${apiGroup}/v1`, { name: "flink" }];
  const rules = [{ apiGroups: ["", "apps"], resources: ["pods", "configmaps", "deployments"], verbs: ["*"] }];
  const subjects = [{ kind: "ServiceAccount", name: "flink", namespace }];
  return [
    { apiVersion: "v1", kind: "ServiceAccount", metadata },
    { apiVersion, kind: "Role", metadata, rules },
    { apiVersion, kind: "RoleBinding", metadata, roleRef: { apiGroup, kind: "Role", name: "flink" }, subjects },
  ];
}

/** What `CLUSTER` comes to in a FlinkDeployment. */
export function clusterSpec(configuration: Record<string, string> = {}): object {
  const container = {
    name: "flink-main-container",
    env: [{ name: "LAB_JOURNAL", value: JOURNAL }],
    volumeMounts: [{ name: "state", mountPath: "/flink-data" }],
  };
  const volumes = [{ name: "state", persistentVolumeClaim: { claimName: "state" } }];
  return {
    image: image(FLINK),
    flinkVersion: `v${FLINK.replace(".", "_")}`,
    serviceAccount: "flink",
    flinkConfiguration: {
      "state.checkpoints.dir": "file:///flink-data/checkpoints",
      "state.savepoints.dir": "file:///flink-data/savepoints",
      "execution.checkpointing.interval": CHECKPOINT_INTERVAL,
      "high-availability.type": "kubernetes",
      "high-availability.storageDir": "file:///flink-data/ha",
      ...configuration,
    },
    podTemplate: { spec: { containers: [container], volumes } },
    jobManager: SMALL.jobManager,
    taskManager: SMALL.taskManager,
  };
}

interface ByHand {
  kind: "FlinkDeployment" | "FlinkSessionJob";
  name: string;
  spec: object;
  /** The fields of the status to wait for, with their values. */
  waitFor: Record<string, string>;
  timeoutSeconds?: number;
}

export function customResource({ kind, name, spec, waitFor, timeoutSeconds = 300 }: ByHand): string {
  const conditions = Object.entries(waitFor).map(([field, value]) => `jsonpath={.status.${field}}=${value}`);
  const annotations = {
    "pulumi.com/waitFor": JSON.stringify(conditions),
    "pulumi.com/timeoutSeconds": String(timeoutSeconds),
  };
  return `new k8s.apiextensions.CustomResource("${name}", {
    apiVersion: "flink.apache.org/v1beta1",
    kind: "${kind}",
    metadata: { name: "${name}", namespace, annotations: ${JSON.stringify(annotations)} },
    spec: ${JSON.stringify(spec)},
  });\n`;
}

/** Sets a program that does not load this library, which the tests' programs all do. */
export function writeByHand(stack: Stack, namespace: string, program: string): void {
  const prelude = `const k8s = require("@pulumi/kubernetes");\nconst namespace = "${namespace}";\n`;
  fs.writeFileSync(path.join(stack.folder, "index.js"), prelude + program);
}

export function writeBaseline(
  { stack, namespace }: Sandbox,
  version: number,
  own: { mode: string; image: string; job: object },
  { configuration, timeoutSeconds }: { configuration?: object; timeoutSeconds?: number },
): void {
  // The old job's RUNNING would end the wait at once, so each version gets a job id to wait for.
  const jobId = String(version).padStart(32, "0");
  const job = { ...own.job, parallelism: 1, upgradeMode: "savepoint" };
  const resource = customResource({
    kind: "FlinkDeployment",
    name: "counter",
    spec: { ...clusterSpec({ ...configuration, "$internal.pipeline.job-id": jobId }), ...own, job },
    waitFor: { "jobStatus.jobId": jobId, "jobStatus.state": "RUNNING" },
    timeoutSeconds,
  });
  writeByHand(stack, namespace, resource);
}
