// Build the jars first: mvn -f job package
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { FlinkApplication, FlinkArtifactStore } from "pulumi-flink";
import { Broker } from "./broker";

const config = new pulumi.Config();
const namespace = config.get("namespace") ?? "default";

const broker = new Broker("kafka", {
  namespace,
  image: config.get("kafkaImage") ?? "apache/kafka:4.1.1",
  topics: ["orders", "order-counts", "order-counts-sql"],
});

const claim = new k8s.core.v1.PersistentVolumeClaim("flink-state", {
  // Many storage classes bind a claim only once a pod uses it, so waiting for that here would never end.
  metadata: { namespace, name: "flink-state", annotations: { "pulumi.com/skipAwait": "true" } },
  spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
});

const resources = { requests: { cpu: "200m", memory: "1Gi" }, limits: { cpu: "2", memory: "1Gi" } };

const cluster = {
  namespace,
  image: config.get("image") ?? "flink:2.2.1",
  artifactStore: new FlinkArtifactStore("artifacts", { namespace, image: config.get("storeImage"), size: "1Gi" }),
  // Readers see the output only once a checkpoint has committed it, so this interval is also their delay.
  storage: { claimName: claim.metadata.name, accessMode: "ReadWriteOnce", checkpointInterval: "5 s" },
  flinkConfiguration: {
    "state.backend.type": "rocksdb",
    "execution.checkpointing.incremental": true,
    // The parallelism can never go above this, and it cannot be changed once the job has state.
    "pipeline.max-parallelism": 128,
    "taskmanager.numberOfTaskSlots": 2,
  },
  jobManager: { resources },
  taskManager: { resources },
} as const;

const parallelism = config.getNumber("parallelism") ?? 1;

const orderCounts = new FlinkApplication("order-counts", {
  ...cluster,
  job: { jar: "job/target/order-counts.jar", args: ["--brokers", broker.address], parallelism },
  // To go back to a savepoint, put its restore line here.
});

export const { jobId } = orderCounts;

// The same pipeline in SQL. To run it too: pulumi config set sql true
if (config.getBoolean("sql")) {
  new FlinkApplication("order-counts-sql", {
    ...cluster,
    job: { sql: { file: "order-counts.sql" }, dependencies: ["job/target/flink-sql-connector-kafka.jar"], parallelism },
    env: { BROKERS: broker.address },
  });
}
