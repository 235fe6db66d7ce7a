// The counter job as people write it for the operator, without this library.
import type { KubernetesObject } from "@kubernetes/client-node";
import * as path from "node:path";
import { image, JAR_URI, labEnv, SMALL } from "./lab";
import { project } from "./project";
import type { Sandbox } from "./sandbox";
import { eventually, run, start, type Exit } from "./shell";

export interface LiveResource extends KubernetesObject {
  spec: { flinkConfiguration: Record<string, string>; [field: string]: unknown };
  status?: { lifecycleState?: string; jobStatus?: { jobId?: string } };
}

const apiVersion = "flink.apache.org/v1beta1";
const rbac = "rbac.authorization.k8s.io";

/** The account that the operator's chart makes. */
export const ACCOUNT = [
  { apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "flink" } },
  {
    apiVersion: `${rbac}/v1`,
    kind: "RoleBinding",
    metadata: { name: "flink" },
    roleRef: { apiGroup: rbac, kind: "ClusterRole", name: "edit" },
    subjects: [{ kind: "ServiceAccount", name: "flink" }],
  },
];

export const JOB = { jarURI: JAR_URI, parallelism: 1, upgradeMode: "savepoint" };

export function deployment(name: string, { flinkConfiguration = {}, ...spec }: Record<string, unknown>, metadata = {}) {
  return {
    apiVersion,
    kind: "FlinkDeployment",
    metadata: { name, ...metadata },
    spec: {
      image: image("1.18"),
      flinkVersion: "v1_18",
      serviceAccount: "flink",
      flinkConfiguration: {
        "state.checkpoints.dir": "file:///flink-data/checkpoints",
        "state.savepoints.dir": "file:///flink-data/savepoints",
        "execution.checkpointing.interval": "2 s",
        ...(flinkConfiguration as object),
      },
      podTemplate: {
        spec: {
          containers: [{ name: "flink-main-container", volumeMounts: [{ name: "state", mountPath: "/flink-data" }] }],
          volumes: [{ name: "state", persistentVolumeClaim: { claimName: "state" } }],
        },
      },
      jobManager: SMALL.jobManager,
      taskManager: SMALL.taskManager,
      ...spec,
    },
  };
}

export function sessionJob(name: string, deploymentName: string, jarURI: string) {
  return { apiVersion, kind: "FlinkSessionJob", metadata: { name }, spec: { deploymentName, job: { ...JOB, jarURI } } };
}

/** Runs a kubectl command, such as `create` or `apply --server-side`, on the object. */
export async function send({ namespace }: Sandbox, command: string[], object: object): Promise<void> {
  await run("kubectl", ["-n", namespace, ...command, "-f", "-"], { env: labEnv, input: JSON.stringify(object) });
}

export async function runningJobId({ kube, counter }: Sandbox, cluster: string): Promise<string> {
  await counter.read();
  return eventually("a running job", async () => (await kube.runningJobs(cluster))[0]);
}

/** What the installed `pulumi-flink import --from-cluster` prints. */
export function importLive({ namespace }: Sandbox): Promise<Exit> {
  const command = path.join(project, "node_modules/.bin/pulumi-flink");
  return start(process.execPath, [command, "import", "--from-cluster", "-n", namespace], { env: labEnv }).exit;
}

/** An imported program as the body of a JavaScript one, which starts faster. Its last resource is `job`. */
export function asScript(program: string): string {
  const body = program.replace(/^import .*\n/gm, "").replace(/^new (?![^]*^new )/m, "const job = new ");
  return `${body}\nfor (const key of ["jobId", "phase", "restoredFrom"]) exports[key] = job[key];`;
}
