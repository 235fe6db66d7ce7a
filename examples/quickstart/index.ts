import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { FlinkApplication } from "pulumi-flink";

const config = new pulumi.Config();
const image = config.get("image") ?? "flink:2.2.1";
const jar = config.get("jar") ?? "/opt/flink/examples/streaming/TopSpeedWindowing.jar";

const { metadata } = new k8s.core.v1.Namespace("quickstart", { metadata: { name: "flink-quickstart" } });

const claim = new k8s.core.v1.PersistentVolumeClaim("state", {
  metadata: {
    name: "state",
    namespace: metadata.name,
    // Many storage classes bind a claim only once a pod uses it, so waiting for that here would never end.
    annotations: { "pulumi.com/skipAwait": "true" },
  },
  spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
});

// Flink needs little CPU here, except while it starts.
const resources = { requests: { cpu: "200m", memory: "1Gi" }, limits: { cpu: "2", memory: "1Gi" } };

const application = new FlinkApplication("quickstart", {
  namespace: metadata.name,
  image,
  job: { jarURI: `local://${jar}`, parallelism: 1 },
  // With a bucket, write `storage: { directory: "s3://..." }` instead.
  storage: { claimName: claim.metadata.name, accessMode: "ReadWriteOnce" },
  // The most that the job can be scaled to. It cannot change once there is state.
  flinkConfiguration: { "pipeline.max-parallelism": 128 },
  jobManager: { resources },
  taskManager: { resources },
});

export const { namespace, jobId, phase, restUrl } = application;
