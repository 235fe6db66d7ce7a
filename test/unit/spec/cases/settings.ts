import { UNKNOWN } from "../../../../sdk/spec/marks";
import { application as app, keys, memory, on, OPERATOR, sessionCluster, sessionJob, STORAGE } from "../arguments";
import { HA, INSERT, main, official, sql, type Cases } from "./common";

const FLINK = official("2.2");
const PROMETHEUS = "org.apache.flink.metrics.prometheus.PrometheusReporter";
const checkpointsAt = (directory: string, args = {}) =>
  app({ ...FLINK, ...keys({ "state.checkpoints.dir": directory }), ...args });
const turningOn = (plugin: string) =>
  main({ env: [{ name: "ENABLE_BUILT_IN_PLUGINS", value: `flink-${plugin}-2.2.1.jar` }] });

export const SETTING_CASES: Record<string, Cases> = {
  "values-are-in-range": {
    fails: [
      [app(keys({ "execution.checkpointing.interval": 0 })), "at least 10 ms"],
      [app({ storage: { ...STORAGE.storage, checkpointInterval: "5" } }), 'storage.checkpointInterval = "5"'],
      [sessionJob(keys({ "execution.checkpointing.timeout": "PT0.005S" })), "at least 10 ms"],
      [app(keys({ "restart-strategy": "fixed_delay" })), 'Did you mean "fixed-delay"?'],
      [app(keys({ "restart-strategy.type": "FixedDelay", "restart-strategy.fixed-delay.attempts": -1 })), "2147483647"],
      [app(keys({ "heartbeat.interval": "1 min" })), 'at most "heartbeat.timeout"'],
      [app({ ...on("1.18"), ...keys({ "heartbeat.timeout": 5000 }) }), 'at least "heartbeat.interval"'],
      [app(keys({ "classloader.resolve-order": "parent_first" })), '"parent-first"'],
      [sql(`SET 'table.local-time-zone' = 'UTC+8'; ${INSERT}`), "no such time zone"],
    ],
    passes: [
      app(keys({ "execution.checkpointing.interval": "10", "restart-strategy.type": "Off" })),
      app(keys({ "restart-strategy.type": "none", "restart-strategy.fixed-delay.attempts": -1 })),
      app(
        keys({ "heartbeat.interval": "1 min", "heartbeat.timeout": UNKNOWN, "restart-strategy.type": "${RESTARTS}" }),
      ),
      sessionJob(keys({ "table.local-time-zone": "Asia/Kolkata" })),
    ],
  },
  "reporters-are-loaded": {
    fails: [
      [
        app({ ...OPERATOR, ...keys({ "metrics.reporter.p": { port: 9249, class: PROMETHEUS } }) }),
        `Set "metrics.reporter.p.factory.class" to "${PROMETHEUS}Factory"`,
      ],
      [app(keys({ "metrics.reporter.p.factory.class": PROMETHEUS })), "not its factory"],
      [app(keys({ "traces.reporter.otel": { "exporter.endpoint": "a", "service.name": "b" } })), "without a factory"],
      [app({ ...OPERATOR, ...keys({ "metrics.reporter.p.factory-class": "a.B" }) }), "p.factory.class"],
      [app(keys({ "metrics.reporters.p.factory.class": "a.B" })), 'Did you mean "metrics.reporter.p.factory.class"'],
      [app(keys({ "metrics.reporters": "a;b", "metrics.reporter.b.factory.class": "a.B" })), "after a comma"],
    ],
    passes: [
      app(keys({ "metrics.reporters": "a, p", "metrics.reporter.p": { class: PROMETHEUS, "factory.class": "a.B" } })),
      app({ ...OPERATOR, ...keys({ "metrics.reporter.p.port": 9249 }) }),
      app({ ...OPERATOR, ...on("1.15"), ...keys({ "metrics.reporter.p.class": PROMETHEUS }) }),
    ],
  },
  "restart-strategy-is-chosen": {
    fails: [
      [app(keys({ "restart-strategy.fixed-delay": { attempts: 3, delay: "1 s" } })), 'Set that to "fixed-delay"'],
    ],
    passes: [
      sessionJob(keys({ "restart-strategy.fixed-delay.attempts": 3 }), keys({ "restart-strategy": "fixed-delay" })),
      sessionCluster(keys({ "restart-strategy.fixed-delay.attempts": 3 })),
    ],
  },
  "keys-take-effect": {
    fails: [
      [app({ ...FLINK, env: { FLINK_PROPERTIES: "rest.port: 80" } }), "Move its keys"],
      [app(keys({ "parallelism.default": 4 })), "job.parallelism makes it 1"],
      [app({ taskManager: memory("2g"), ...keys({ "taskmanager.memory.process.size": "4g" }) }), 'makes it "2048m"'],
      [app({ ...OPERATOR, ...keys({ "kubernetes.operator.reconcile.interval": "5 s" }) }), "its own configuration"],
    ],
    passes: [
      app({ job: { parallelism: 4 }, ...keys({ "parallelism.default": 4, "taskmanager.memory.process.size": "4g" }) }),
      sessionCluster(keys({ "parallelism.default": 4 })),
    ],
  },
  "file-system-has-its-plugin": {
    fails: [
      [app({ ...FLINK, ...keys(HA) }), 'plugins: ["s3-fs-presto"]'],
      [
        sql(`CREATE TABLE a WITH ('connector' = 'filesystem', 'path' = 'gs://b/a') AS SELECT 1`, FLINK),
        "Line 1 names a folder",
      ],
      [checkpointsAt("hdfs://names/c"), "no Hadoop"],
      [checkpointsAt("cosn://b/c", { plugins: ["s3-fs-hadoop"] }), "no Hadoop"],
      [checkpointsAt("S3://b/c", { plugins: ["s3-fs-hadoop"] }), 'Write "s3:"'],
      [app({ ...FLINK, storage: { directory: "viewfs://names/flink" } }), "storage.directory"],
      [checkpointsAt("s3a://b/c", { plugins: ["s3-fs-presto"] }), 'Add "s3-fs-hadoop" to'],
      [checkpointsAt("s3p://b/c", turningOn("s3-fs-hadoop")), "s3-fs-presto"],
      [checkpointsAt("gs://b/c", STORAGE), "gs-fs-hadoop"],
      [checkpointsAt("gs://b/c", { jobManager: turningOn("gs-fs-hadoop") }), "in the taskManager pods"],
      [app({ ...FLINK, ...OPERATOR, job: { jarURI: "s3://b/job.jar" } }), "job.jarURI"],
      [app({ ...FLINK, job: { dependencies: ["hdfs://names/a.jar"] } }), "job.dependencies[0]"],
      [app({ ...FLINK, ...STORAGE, restore: { id: 1, from: "abfss://a@b/savepoint-1" } }), "azure-fs-hadoop"],
      [sessionJob(keys({ "state.checkpoints.dir": "oss://b/c" }), FLINK), '"oss-fs-hadoop" to the cluster'],
      [sql(`SET 'state.checkpoints.dir' = 'hdfs://names/c'; ${INSERT}`, FLINK), "Line 1"],
    ],
    passes: [
      app({ ...FLINK, ...STORAGE }),
      app({ ...FLINK, ...keys(HA), plugins: ["s3-fs-hadoop"] }),
      app({ ...FLINK, ...keys(HA), ...main({ envFrom: [{ configMapRef: { name: "flink" } }] }) }),
      app({ ...FLINK, storage: { directory: "s3a://b/flink" }, plugins: ["s3-fs-presto"] }),
      checkpointsAt("s3://b/c", { job: { jarURI: "s3://b/job.jar" } }),
      checkpointsAt("s3a://b/c", {
        env: { ENABLE_BUILT_IN_PLUGINS: "flink-gs-fs-hadoop-2.2.1.jar;flink-s3-fs-hadoop-2.2.1.jar" },
      }),
      checkpointsAt("hdfs://names/c", { env: { HADOOP_CLASSPATH: "/hadoop/*" } }),
      checkpointsAt("hdfs://names/c", on("2.2")),
    ],
  },
};
