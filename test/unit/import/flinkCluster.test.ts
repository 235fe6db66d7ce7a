import { PATIENCE_MS } from "../support/eventually";
import { imported, manifest, matching, rendered, withMain } from "./programs";
import { GOOGLE, SPOTIFY } from "./samples";

jest.setTimeout(PATIENCE_MS);

const notCarried = (remarks: string[]) => remarks.flatMap((one) => /spec\.(\S+): Not carried/.exec(one)?.[1] ?? []);

test("Spotify's FlinkCluster keeps its sizes, state and pods", async () => {
  const { args, remarks, constructed } = await imported(SPOTIFY);
  expect(args).toMatchObject({
    mode: "standalone",
    imagePullPolicy: "Always",
    serviceAccount: "runner",
    jobManager: {
      resources: { requests: { cpu: "200m", memory: "1639Mi" }, limits: { cpu: "2", memory: "2Gi" } },
      podTemplate: withMain({ livenessProbe: { tcpSocket: { port: 6123 }, periodSeconds: 30 } }),
    },
    taskManager: {
      replicas: 2,
      resources: { requests: { memory: "8192Mi" }, limits: { cpu: "4", memory: "10Gi" } },
      podTemplate: withMain({ volumeMounts: [{ mountPath: "/etc/hadoop/conf" }] }, { name: "proxy" }),
    },
    podTemplate: withMain({ env: [{ name: "REGION" }, { name: "HADOOP_CONF_DIR" }] }),
    ingress: { template: "{{name}}.example.com", tls: [{ hosts: ["orders.example.com"], secretName: "tls" }] },
  });
  expect(args.job).toEqual({
    jarURI: "local:///opt/flink/examples/streaming/WordCount.jar",
    entryClass: "com.example.WordCount",
    upgradeMode: "savepoint",
    initialSavepointPath: "gs://state/savepoints/savepoint-1",
  });
  expect(args.flinkConfiguration).toEqual({
    "state.checkpoints.dir": "gs://state/checkpoints",
    "state.savepoints.dir": "gs://state/savepoints",
    "taskmanager.numberOfTaskSlots": "2",
    "rest.port": "8082",
    "kubernetes.rest-service.exposed.type": "NodePort",
    "kubernetes.rest-service.labels": "team:data",
    "kubernetes.operator.periodic.savepoint.interval": "300 s",
  });
  expect(notCarried(remarks)).toEqual([
    "batchScheduler",
    "taskManager.horizontalPodAutoscaler.maxReplicas",
    "job.restartPolicy",
  ]);
  expect(remarks).toEqual(expect.arrayContaining(matching("second copy", "ephemeral volumes")));
  expect(rendered(constructed[0]).errors).toEqual([]);
});

test("Google's FlinkCluster keeps its parallelism, and gives its pods what the submitting pod had", async () => {
  const { args, remarks, constructed } = await imported(GOOGLE, { managedBy: "pulumi" });
  const env = [{ name: "GOOGLE_APPLICATION_CREDENTIALS", value: "/etc/gcp/key.json" }];
  const volumeMounts = [{ mountPath: "/cache" }, { mountPath: "/etc/gcp/" }];
  expect(args.job).toEqual({ jarURI: "local:///cache/job.jar", parallelism: 1 });
  expect(args.taskManager).toEqual({ resources: { limits: { cpu: "4", memory: "2Gi" } } });
  expect(args.podTemplate).toMatchObject({
    spec: { containers: [{ env, volumeMounts }], initContainers: [{ name: "fetch", env, volumeMounts }] },
  });
  expect(notCarried(remarks)).toEqual([
    "jobManager.accessScope",
    "taskManager.replicas",
    "taskManager.memoryOffHeapRatio",
  ]);
  expect(rendered(constructed[0]).errors).toEqual([]);
});

test("a field of the wrong type is listed, and a Service that would lose its annotations is not exposed", async () => {
  const jobManager = { accessScope: "External", ServiceAnnotations: { ranges: "10.0.0.0/8, 172.16.0.0/12" } };
  const spec = { image: { name: "flink:1.20" }, envVars: "A=b", jobManager };
  const { args, remarks } = await imported(manifest("FlinkCluster", spec));
  expect(args.flinkConfiguration).toBeUndefined();
  expect(notCarried(remarks)).toEqual(["envVars", "jobManager.accessScope", "jobManager.ServiceAnnotations.ranges"]);
});
