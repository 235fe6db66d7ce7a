// Manifests that the unit tests read, and that the conformance test type-checks.
import { deployment, manifest, SPEC, withMain } from "./programs";

export const FAULTY = deployment({
  imagePullPolicy: "Sometimes",
  job: { ...SPEC.job, parallelism: "many", upgrademode: "savepoint" },
  ingress: { className: "nginx" },
  podTemplate: withMain({ volumeMount: [], env: { A: "b" }, ports: [{ name: "metrics" }] }),
});

export const WITH_SECRETS = deployment({
  flinkConfiguration: { "s3.secret-key": "hunter1" },
  job: { ...SPEC.job, args: ["--db-password", "hunter2"] },
  podTemplate: withMain(
    { env: [{ name: "KAFKA_PASSWORD", value: "hunter3" }] },
    { name: "shipper", image: "shipper:1", env: [{ name: "API_TOKEN", value: "hunter4" }] },
  ),
});

export const WITH_PLACEHOLDERS = deployment({
  image: "${REGISTRY}/orders:${TAG:-stable}",
  imagePullPolicy: "${POLICY}",
  job: { ...SPEC.job, parallelism: "${PARALLELISM}", allowNonRestoredState: "$DROP" },
  flinkConfiguration: { "s3.endpoint": "$REGISTRY", "s3.secret-key": "${S3_SECRET}" },
  podTemplate: withMain({ command: ["sh", "-c", "echo ${HOME}"] }),
});

export const sessionJob = (metadata: object = {}, deploymentName = "shared") =>
  manifest(
    "FlinkSessionJob",
    { deploymentName, job: { jarURI: "https://example.com/report.jar", parallelism: 1 } },
    { name: "report", ...metadata },
  );

export const sessionCluster = (metadata: object = {}) =>
  manifest("FlinkDeployment", { ...SPEC, job: undefined }, { name: "shared", ...metadata });

export const SPOTIFY = manifest("FlinkCluster", {
  flinkVersion: "1.20",
  image: { name: "example.com/orders:1", pullSecrets: [{ name: "registry" }] },
  serviceAccountName: "runner",
  envVars: [{ name: "REGION", value: "eu" }],
  hadoopConfig: { configMapName: "hadoop" },
  batchScheduler: { name: "volcano", queue: "default" },
  jobManager: {
    accessScope: "NodePort",
    ServiceLabels: { team: "data" },
    ports: { ui: 8082, rpc: 6123 },
    ingress: { hostFormat: "{{$clusterName}}.example.com", useTls: true, tlsSecretName: "tls" },
    livenessProbe: { periodSeconds: 30 },
  },
  taskManager: {
    replicas: 2,
    resources: { limits: { cpu: 4, memory: "10Gi" } },
    sidecars: [{ name: "proxy", image: "proxy:1" }],
    volumeClaimTemplates: [{ metadata: { name: "disk" }, spec: { accessModes: ["ReadWriteOnce"] } }],
    horizontalPodAutoscaler: { maxReplicas: 9 },
  },
  job: {
    jarFile: "./examples/streaming/WordCount.jar",
    className: "com.example.WordCount",
    savepointsDir: "gs://state/savepoints",
    fromSavepoint: "gs://state/savepoints/savepoint-1",
    autoSavepointSeconds: 300,
    restartPolicy: "FromSavepointOnFailure",
  },
  flinkProperties: { "state.checkpoints.dir": "gs://state/checkpoints", "rest.port": "1" },
});

export const GOOGLE = manifest("FlinkCluster", {
  image: { name: "flink:1.20.1" },
  gcpConfig: { serviceAccount: { secretName: "gcp", keyFile: "key.json", mountPath: "/etc/gcp/" } },
  jobManager: { accessScope: "VPC", resources: { limits: { memory: "2Gi" } } },
  taskManager: { replicas: 3, resources: { limits: { cpu: 4, memory: "2Gi" } }, memoryOffHeapRatio: 30 },
  job: {
    jarFile: "/cache/job.jar",
    volumes: [{ name: "cache", emptyDir: {} }],
    volumeMounts: [{ name: "cache", mountPath: "/cache" }],
    initContainers: [{ name: "fetch", image: "fetcher:1" }],
  },
});
