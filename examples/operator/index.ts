import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { FlinkApplication } from "pulumi-flink";

const config = new pulumi.Config();
const chart = config.require("chart");
const image = config.get("image") ?? "flink:1.20.5";
const jar = config.get("jar") ?? "/opt/flink/examples/streaming/TopSpeedWindowing.jar";

const operator = new k8s.helm.v3.Release("flink-kubernetes-operator", {
  chart,
  namespace: "flink-operator",
  createNamespace: true,
  // The webhook needs cert-manager.
  values: { webhook: { create: false } },
});

const resource = { cpu: 0.2, memory: "1g" };

const application = new FlinkApplication(
  "example",
  {
    managedBy: "operator",
    namespace: config.get("namespace"),
    image,
    job: { jarURI: `local://${jar}`, parallelism: 1 },
    jobManager: { resource },
    taskManager: { resource },
    // The CPU's limit is otherwise its request, on which Flink takes minutes to start.
    flinkConfiguration: { "kubernetes.jobmanager.cpu.limit-factor": 10, "kubernetes.taskmanager.cpu.limit-factor": 10 },
  },
  // The chart brings the CRDs, and on destroy the operator must outlive the job to clean up after it.
  { dependsOn: operator },
);

export const { jobId, phase, restUrl } = application;
