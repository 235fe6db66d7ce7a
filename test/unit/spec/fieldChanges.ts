// Two values for every argument. Where it restarts the job, neither is its default.
import { SecretValue } from "../../../sdk/spec/marks";
import type { Args } from "./arguments";

export interface FieldChange {
  field: string;
  values: [unknown, unknown];
  /** The other arguments that this one needs. */
  beside?: Args;
}

const change = (field: string, one: unknown, other: unknown, beside?: Args): FieldChange => ({
  field,
  values: [one, other],
  beside,
});

const file = (path: string, digit: string) => ({ path, sha256: digit.repeat(64) });
const fromSecret = (key: string) => ({ secretKeyRef: { name: "keys", key } });
const instead = (job: Args): Args => ({ artifactStore: { name: "files" }, job: { jarURI: undefined, ...job } });

const JAR = instead({ jar: file("a.jar", "1") });
const PYTHON = instead({ python: { module: "orders" } });
const SQL = instead({ sql: { script: "INSERT INTO a SELECT 1" } });
const BEAM = instead({ jar: file("a.jar", "1"), beam: { python: { file: file("p.py", "2") } } });
const STORAGE = { storage: { directory: "s3://state/flink" } };
const INGRESS = { ingress: { template: "a.example.com" } };
const MONITORED = { metrics: { prometheus: { podMonitor: {} } } };
const RESTORE = { ...STORAGE, restore: { id: 1, from: "latest" } };

const ofPodTemplate = (at: string): FieldChange[] => [
  change(`${at}.apiVersion`, "v1", "v2"),
  change(`${at}.kind`, "Pod", "PodTemplate"),
  change(`${at}.metadata`, { labels: { a: "1" } }, { labels: { a: "2" } }),
  change(`${at}.spec`, { priorityClassName: "low" }, { priorityClassName: "high" }),
];

const ofRole = (role: string): FieldChange[] => [
  change(`${role}.replicas`, 2, 3),
  change(`${role}.replicas`, 2, 3, STORAGE),
  change(`${role}.resource.cpu`, 2, 3),
  change(`${role}.resource.memory`, "2g", "3g"),
  change(`${role}.resource.ephemeralStorage`, "2Gi", "3Gi"),
  change(`${role}.resources.requests`, { cpu: 2 }, { cpu: 3 }),
  change(`${role}.resources.limits`, { cpu: 2 }, { cpu: 3 }),
  ...ofPodTemplate(`${role}.podTemplate`),
];

export const FIELD_CHANGES: FieldChange[] = [
  change("name", "one", "other"),
  change("namespace", "one", "other", { cluster: undefined }),
  change("labels", { team: "a" }, { team: "b" }),
  change("annotations", { team: "a" }, { team: "b" }),
  change("managedBy", "pulumi", "operator"),
  change("mode", "native", "standalone"),
  change("cluster.name", "one", "other"),
  change("cluster.namespace", "one", "other"),
  change("cluster.managedBy", "pulumi", "operator"),
  change("deploymentName", "one", "other", { cluster: undefined }),

  change("flinkConfiguration", { "my.key": 1 }, { "my.key": 2 }),
  change("flinkConfiguration", { "job.autoscaler.enabled": true }, { "job.autoscaler.enabled": false }),
  change("flinkConfiguration", { "kubernetes.operator.key": 1 }, { "kubernetes.operator.key": 2 }),
  change(
    "flinkConfiguration",
    { "kubernetes.operator.key": fromSecret("a") },
    { "kubernetes.operator.key": fromSecret("b") },
  ),
  change("operatorConfiguration", { "state.checkpoints.dir": "s3://a/b" }, { "state.checkpoints.dir": "s3://a/c" }),
  change("extraSpec", { vendor: 1 }, { vendor: 2 }),
  change("restartNonce", 1, 2),
  change("restartOn", "a", "b"),
  change("adopt", true, false),
  change("wait.for", "nothing", "running"),
  change("wait.timeout", "1 h", "2 h"),
  change("wait.stableFor", "5 s", "6 s"),
  change("restore.id", 1, 2, RESTORE),
  change("restore.from", "latest", "empty", RESTORE),
  change("savepoints.format", "native", "canonical"),
  change("savepoints.keep", 3, 5),
  change("savepoints.maxAge", "7 d", "30 d"),
  change("upgrade.strategy", "restart", "warm"),
  change("upgrade.check", true, false),
  change("upgrade.rehearse", true, false),
  change("upgrade.rollback", true, false),
  change("onDelete", "cancel", "savepoint"),
  change("artifactStore.name", "one", "other"),
  change("artifactStore.name", "one", "other", JAR),
  change("artifactStore.namespace", "one", "other", JAR),

  change("job.jarURI", "https://example.com/a.jar", "https://example.com/b.jar"),
  change("job.jar", file("a.jar", "1"), file("a.jar", "2"), JAR),
  change("job.jar", file("a.jar", "1"), file("b.jar", "1"), JAR),
  change("job.dependencies", [file("b.jar", "2")], [file("b.jar", "3")], JAR),
  change("job.python.file", file("a.py", "1"), file("b.py", "1"), instead({ python: {} })),
  change("job.python.module", "one", "other", PYTHON),
  change("job.python.files", [file("a.py", "1")], [file("a.py", "2")], PYTHON),
  change("job.python.requirements", file("a.txt", "1"), file("a.txt", "2"), PYTHON),
  change("job.python.requirements", file("a.txt", "1"), file("b.txt", "1"), PYTHON),
  change("job.python.executable", "python3", "python3.12", PYTHON),
  change("job.sql.script", "INSERT INTO a SELECT 1", "INSERT INTO a SELECT 2", SQL),
  change("job.sql.dryRun", false, true, SQL),
  change("job.beam.options", { maxBundleSize: 1 }, { maxBundleSize: 2 }, JAR),
  change("job.beam.python.file", file("p.py", "2"), file("p.py", "3"), BEAM),
  change("job.beam.python.executable", "python3", "python3.12", BEAM),
  change("job.beam.python.workerImage", "worker:1", "worker:2", BEAM),
  change("job.entryClass", "a.Main", "b.Main"),
  change("job.args", ["a"], ["b"]),
  change("job.parallelism", 2, 3),
  change("job.state", "suspended", undefined),
  change("job.upgradeMode", "stateless", "savepoint"),
  change("job.upgradeMode", "savepoint", "last-state"),
  change("job.allowNonRestoredState", true, false),
  change("job.initialSavepointPath", "s3://state/a", "s3://state/b"),
  change("job.savepointRedeployNonce", 1, 2, { job: { initialSavepointPath: "s3://state/a" } }),
  change("job.savepointTriggerNonce", 1, 2),
  change("job.checkpointTriggerNonce", 1, 2),
  change("job.autoscalerResetNonce", 1, 2),

  change("image", "orders:2", "orders:3"),
  change("imagePullPolicy", "Always", "Never"),
  change("flinkVersion", "1.18", "2.2"),
  change("serviceAccount", "one", "other"),
  change("serviceAccount.name", "one", "other"),
  change("serviceAccount.annotations", { role: "a" }, { role: "b" }),
  change("storage.directory", "s3://state/a", "s3://state/b"),
  change("storage.directory", "s3://state/a", "gs://state/a"),
  change("storage.claimName", "one", "other", { storage: undefined }),
  change("storage.accessMode", "ReadWriteOnce", "ReadWriteMany", {
    storage: { directory: undefined, claimName: "one" },
  }),
  change("podSecurity", "restricted", "openshift"),
  change("serviceMesh", "istio", "linkerd"),
  change("storage.checkpointInterval", "2 min", "3 min", STORAGE),
  change("storage.highAvailability", false, undefined, STORAGE),
  change("env", { REGION: "a" }, { REGION: "b" }),
  change("env", { TOKEN: new SecretValue("a") }, { TOKEN: new SecretValue("b") }),
  change("plugins", ["gs-fs-hadoop"], ["azure-fs-hadoop"]),
  change("logConfiguration", { "log4j-console.properties": "a = 1" }, { "log4j-console.properties": "a = 2" }),
  change("metrics.prometheus", true, false),
  change("metrics.prometheus", true, { podMonitor: true }),
  change("metrics.prometheus.port", 9000, 9001),
  change("metrics.prometheus.podMonitor.labels", { a: "1" }, { a: "2" }, MONITORED),
  change("metrics.prometheus.podMonitor.interval", "10s", "20s", MONITORED),
  change("ingress.template", "a.example.com", "b.example.com"),
  change("ingress.className", "one", "other", INGRESS),
  change("ingress.annotations", { a: "1" }, { a: "2" }, INGRESS),
  change("ingress.labels", { a: "1" }, { a: "2" }, INGRESS),
  change("ingress.tls", [{ secretName: "one" }], [{ secretName: "other" }], INGRESS),
  ...ofPodTemplate("podTemplate"),
  ...ofRole("jobManager"),
  ...ofRole("taskManager"),
];
