import { execFileSync } from "node:child_process";
import * as path from "node:path";
import { run } from "./shell";

export const checkout = path.resolve(__dirname, "../..");

/** The environment of lab/env.sh: the lab's tools and cluster, and nothing of the user's. */
export const labEnv = JSON.parse(
  execFileSync("bash", ["-c", 'source lab/env.sh && "$0" -p "JSON.stringify(process.env)"', process.execPath], {
    cwd: checkout,
    encoding: "utf8",
    env: process.env,
  }),
) as NodeJS.ProcessEnv & { LAB: string; LAB_RUN: string };

const releases = {
  ...{ "1.17": "1.17.2", "1.18": "1.18.1", "1.19": "1.19.3", "1.20": "1.20.5" },
  ...{ "2.0": "2.0.2", "2.1": "2.1.3", "2.2": "2.2.1", "2.3": "2.3.0" },
};
const variants = {
  ...{ s3: "2.3.0-s3", "s3-1.18": "1.18.1-s3", python: "2.2.1-python", beam: "1.20.5-beam" },
  ...{ pipeline: "2.2.1-pipeline", "pipeline-1.18": "1.18.1-pipeline", "pipeline-s3": "2.3.0-pipeline" },
};
export type Flink = keyof typeof releases | keyof typeof variants;

/** What lab/images calls it. */
const nameOf = (flink: Flink) => releases[flink as keyof typeof releases] ?? flink;

export const image = (flink: Flink) => `lab.invalid/flink:${{ ...releases, ...variants }[flink]}`;
export const STORE_IMAGE = "lab.invalid/nginx:1";
export const KAFKA_IMAGE = "lab.invalid/kafka:4.1.1";
export const BEAM_JAR = path.join(labEnv.LAB, "images/beam/pipeline.jar");
export const BUSYBOX_IMAGE = "lab.invalid/pause:1";

export const JAR_IN_IMAGE = "/opt/flink/examples/counter.jar";
export const JAR_URI = `local://${JAR_IN_IMAGE}`;
export const localJar = (flink: Flink, jar = "counter.jar") => path.join(labEnv.LAB, "images", nameOf(flink), jar);

/** Spread into `flinkConfiguration`. Without it a pod gets only the CPU that it requests, and takes minutes to start. */
export const CPU_LIMITS = {
  "kubernetes.jobmanager.cpu.limit-factor": "10",
  "kubernetes.taskmanager.cpu.limit-factor": "10",
};

/** Spread into a cluster's arguments: what fits on two cores. */
export const SMALL = {
  flinkConfiguration: CPU_LIMITS,
  jobManager: { resource: { cpu: 0.2, memory: "1g" } },
  taskManager: { resource: { cpu: 0.2, memory: "1g" } },
};

export interface Needs {
  /** The images to load. Default: 2.2. */
  flink?: Flink[];
  /** Other images to load. */
  images?: ("files" | "kafka")[];
  /** Whether the Kafka broker runs. It is left running. */
  kafka?: boolean;
  /** Restarts the cluster if it runs another version. Default: K8S_VERSION, else 1.34. */
  kubernetes?: "1.20" | "1.34";
  /** Whether the operator runs; "absent" also deletes its CRDs. Default: false. */
  operator?: boolean | "absent";
}

const script = (name: string, args: string[], env: NodeJS.ProcessEnv = {}) =>
  run(path.join(checkout, "lab", name), args, { env: { ...labEnv, ...env } });

let operatorStarted = false;

export async function prepareLab(needs: Needs): Promise<void> {
  const { flink = ["2.2"], images = [], kubernetes, kafka, operator = false } = needs;
  await script("cluster", ["up"], kubernetes && { K8S_VERSION: kubernetes });
  // A test that was killed may have left it.
  await removeSecondNode();
  const names = [...flink.map(nameOf), ...images];
  if (names.length > 0) await script("cluster", ["load", ...names]);
  if (kafka) await script("kafka", ["up"]);
  operatorStarted = operator === true;
  await script("operator", [operator === "absent" ? "remove" : operator ? "up" : "down"]);
}

export const prepareLanguages = () => script("languages", []);
export const readTopics = (...topics: string[]) => script("kafka", ["read", ...topics]);
export const restartApiServer = () => script("cluster", ["restart-api"]);

export const NODES = ["lab", "lab-2"];
const SECOND_NODE = { LAB_NODE: "2" };

/** It takes pods only once it has the images, which no registry could give it. */
export async function addSecondNode(...flink: Flink[]): Promise<void> {
  const kubectl = (...args: string[]) => run("kubectl", args, { env: labEnv });
  const node = { apiVersion: "v1", kind: "Node", metadata: { name: NODES[1] }, spec: { unschedulable: true } };
  await run("kubectl", ["apply", "-f", "-"], { env: labEnv, input: JSON.stringify(node) });
  await script("cluster", ["up"], SECOND_NODE);
  await script("cluster", ["load", ...flink.map(nameOf)], SECOND_NODE);
  await kubectl("uncordon", NODES[1]);
}

export const removeSecondNode = () => script("cluster", ["down"], SECOND_NODE);

/** A pod template that puts a cluster's pods on different nodes where it can. */
export function spreadOverNodes(app: string): object {
  const podAffinityTerm = { labelSelector: { matchLabels: { app } }, topologyKey: "kubernetes.io/hostname" };
  const podAntiAffinity = { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, podAffinityTerm }] };
  return { spec: { affinity: { podAntiAffinity } } };
}

export async function startOperator(): Promise<void> {
  await script("operator", ["up"]);
  operatorStarted = true;
}

export async function stopOperator(): Promise<void> {
  if (operatorStarted) await script("operator", ["down"]);
  operatorStarted = false;
}
