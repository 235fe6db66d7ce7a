import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { FlinkSessionCluster, FlinkSessionJob } from "pulumi-flink";

const config = new pulumi.Config();
const image = config.get("image") ?? "flink:2.2.1";
const localJar = config.require("jar");
const jarInImage = config.get("jarInImage") ?? "/opt/flink/examples/streaming/TopSpeedWindowing.jar";

const resources = { requests: { cpu: "200m", memory: "1Gi" }, limits: { cpu: "2", memory: "1Gi" } };

const cluster = new FlinkSessionCluster("shared", {
  namespace: config.get("namespace"),
  image,
  flinkConfiguration: { "taskmanager.numberOfTaskSlots": "3" },
  jobManager: { resources },
  taskManager: { resources },
});

// 1. As a resource: Pulumi uploads the jar, waits for the job, upgrades it and stops it.
const job = new FlinkSessionJob("managed", { cluster, job: { jar: localJar, parallelism: 1 } });

// 2. With `flink run`. restUrl resolves once the cluster is ready, which orders this after it.
const address = cluster.restUrl.apply((url) => new URL(url).host);
new k8s.batch.v1.Job("flink-run", {
  metadata: { namespace: cluster.namespace },
  spec: {
    // A retry could submit the job twice.
    backoffLimit: 0,
    template: {
      spec: {
        restartPolicy: "Never",
        containers: [{ name: "submit", image, args: ["flink", "run", "--detached", "-m", address, jarInImage] }],
      },
    },
  },
});

// 3. From the web UI: run this command, open http://localhost:8081 and choose "Submit New Job".
export const openWebUi = pulumi.interpolate`kubectl -n ${cluster.namespace} port-forward service/${cluster.name}-rest 8081`;

export const { restUrl } = cluster;
export const { jobId } = job;
