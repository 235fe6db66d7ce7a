import { application as app, keys, on, OPERATOR, sessionJob, STORAGE } from "../arguments";
import { autoscaled, HA, official, secret, type Cases } from "./common";

export const KEY_CASES: Record<string, Cases> = {
  "no-forbidden-keys": {
    fails: [[app(keys({ "kubernetes.cluster-id": "x" })), "Use name"]],
    passes: [app(keys({ "kubernetes.context": "x" }))],
  },
  "valid-keys": { fails: [[app(keys({ "my key": "x" })), "spaces"]], passes: [app(keys({ "my/key_1": "x" }))] },
  "values-fit-the-config-file": {
    fails: [
      [app({ ...on("1.18"), ...keys({ "my.colour": "#fff" }) }), "flink-conf.yaml"],
      [app({ ...OPERATOR, ...on("1.20"), ...keys({ "my.sql": "a\nb" }) }), "line break"],
    ],
    passes: [
      app({ ...on("1.19"), ...keys({ "my.colour": "#fff" }) }),
      app({ ...OPERATOR, ...on("1.20"), ...keys({ "job.autoscaler.excluded.periods": "* * * ? * 6#3" }) }),
    ],
  },
  "secret-keys-can-be-delivered": {
    fails: [
      [app(keys({ "state.checkpoints.dir": secret })), "cannot be secret"],
      [sessionJob(keys({ "my.token": { secretKeyRef: { name: "a", key: "b" } } })), "on the session cluster"],
      [app(keys({ "containerized.taskmanager.env.DB_PASSWORD": secret })), 'Move it to env: { "DB_PASSWORD"'],
      [app(keys({ "kubernetes.taskmanager.annotations.token": secret })), "cannot be secret"],
    ],
    passes: [app(keys({ "s3.secret-key": secret }))],
  },
  "secret-keys-are-masked": {
    fails: [
      [app(keys({ "my.dsn": secret })), "own log"],
      [app(keys({ "my.dsn": { secretKeyRef: { name: "a", key: "b" } } })), 'System.getenv("MY_DSN")'],
      [app(keys({ "s3.access-key": { secretKeyRef: { name: "a", key: "b" } } })), "AWS_ACCESS_KEY_ID"],
      [app(keys({ "env.java.opts.all": secret })), "JVM's options"],
      [app({ ...on("1.18"), ...keys({ "my.http-headers": secret }) }), "Flink 1.18 shows"],
      [app({ ...on("2.0"), ...keys({ "my.api-key": secret }) }), "Flink 2.0 shows"],
    ],
    passes: [
      app(keys({ "my.password": secret, "properties.sasl.jaas.config": secret })),
      app({ ...on("2.1"), ...keys({ "my.api-key": secret, "my.http-headers": secret }) }),
    ],
  },
  "no-secrets-on-command-lines": {
    fails: [
      [app({ env: { JAVA_TOOL_OPTIONS: secret } }), "JVM's options"],
      [app({ env: { PW: secret }, ...keys({ "env.java.opts.all": "-Dpw=${PW}" }) }), "JVM's options"],
      [app({ env: { PW: secret }, job: { args: ["--pw={{env.PW}}"] } }), "is not filled in"],
      [app({ managedBy: "operator", mode: "standalone", env: { PW: secret }, job: { args: ["$(PW)"] } }), "would put"],
    ],
    passes: [app({ env: { JVM_ARGS: "-Xss1m", PW: secret, A: "a" }, job: { args: ["$(A)", "${env:PW}"] } })],
  },
  "valid-option-values": {
    fails: [
      [app(keys({ "taskmanager.memory.process.size": "2Gi" })), 'Write "2048m"'],
      [app(keys({ "jobmanager.memory.process.size": "1.5g" })), "whole number"],
      [app(keys({ "execution.checkpointing.interval": "5 mins" })), "a duration"],
      [app(keys({ "execution.checkpointing.mode": "exactly-once" })), 'Did you mean "EXACTLY_ONCE"'],
      [app(keys({ "state.backend.incremental": "yes" })), "true or false"],
      [app(keys({ "taskmanager.numberOfTaskSlots": 1.5 })), "whole number"],
      [app(keys({ "restart-strategy.failure-rate.delay": "PT", "restart-strategy.type": "none" })), "a duration"],
      [app(keys({ "execution.checkpointing.num-retained": "2147483648" })), "at most 2147483647"],
      [app(keys({ "kubernetes.taskmanager.annotations": "role:arn:aws" })), "Quote that value"],
      [app(keys({ "pipeline.global-job-parameters": "topics:a,b" })), "not a key and a value"],
      [app(keys({ "kubernetes.taskmanager.labels": "team=a" })), "not a key and a value"],
      [app(keys({ "kubernetes.taskmanager.labels": "a:1,a:2" })), "a key twice"],
      [app(keys({ "kubernetes.taskmanager.tolerations": "key:a,operator:Exists;key" })), "not a key and a value"],
      [app(keys({ "pipeline.classpaths": "'file:///a.jar;file:///b.jar" })), "a quote is not closed"],
      [app({ ...on("1.18"), ...keys({ "pipeline.global-job-parameters": "url: http://a" }) }), "holds a colon"],
      [app(keys({ "taskmanager.registration.timeout": "5 mins" })), "without a limit"],
      [autoscaled({ "metrics.window": "3 mins" }), "a duration"],
      [app({ ...on("1.18"), ...keys({ "heartbeat.timeout": "50 s" }) }), "whole number"],
      [app({ ...on("1.20"), ...keys({ "execution.checkpointing.timeout": "PT5M" }) }), "a duration"],
    ],
    passes: [
      app(
        keys({
          "heartbeat.timeout": "50 s",
          "execution.checkpointing.timeout": "PT5M",
          "execution.checkpointing.mode": "exactly_once",
        }),
      ),
      app(
        keys({ "kubernetes.taskmanager.annotations": "role:'arn:aws',b:c", "taskmanager.registration.timeout": "Inf" }),
      ),
      app(
        keys({ "pipeline.global-job-parameters": "{url: 'http://a', b: c}", "pipeline.classpaths": "['file:///a']" }),
      ),
      app(keys({ "execution.checkpointing.min-pause": "500000 micros", "rest.port": "${PORT}", "web.timeout": "" })),
      app({ ...OPERATOR, ...on("1.16"), ...keys({ "execution.checkpointing.mode": "unheard-of" }) }),
    ],
  },
  "keys-are-spelt-right": {
    fails: [
      [app(keys({ "taskmanager.numberOfSlots": 2 })), '"taskmanager.numberOfTaskSlots"'],
      [app(keys({ "execution.checkpoint.interval": "1 min" })), '"execution.checkpointing.interval"'],
      [app(keys({ "high-availability.storagedir": "x" })), '"high-availability.storageDir"'],
      ...[
        ["execution.restart-strategy.type", "restart-strategy.type"],
        ["flink.taskmanager.numberOfTaskSlots", "taskmanager.numberOfTaskSlots"],
        ["execution.state.checkpoints.dir", "state.checkpoints.dir"],
        ["checkpointing.interval", "execution.checkpointing.interval"],
        ["table.state.ttl", "table.exec.state.ttl"],
        ["state.checkpointing.interval", "execution.checkpointing.interval"],
        ["TASKMANAGER_MEMORY_MANAGED_FRACTION", "taskmanager.memory.managed.fraction"],
        ["-Dpipeline.name", "pipeline.name"],
        ["job.autoscaler.enable", "job.autoscaler.enabled"],
        ["kubernetes.operator.periodic.savepoints.interval", "kubernetes.operator.periodic.savepoint.interval"],
      ].map(([key, real]): Cases["fails"][number] => [app({ ...OPERATOR, ...keys({ [key]: "1" }) }), `"${real}"`]),
      [sessionJob(keys({ "paralellism.default": 2 })), '"parallelism.default"'],
    ],
    passes: [
      app(
        keys({
          "s3.endpoint": "x",
          "fs.s3a.path.style.access": true,
          "kafka.topic": "x",
          "test.port": 1,
          "app.name": "x",
          "myapp.rest.port": 1,
          "flink.hadoop.fs.defaultFS": "x",
          "kafka.client.timeout": "x",
          "state.backend.gemini": "x",
        }),
      ),
      app(
        keys({
          "metrics.reporter.prom": { port: 9249, "factory.class": "a.B" },
          "kubernetes.jobmanager.labels.a": "x",
          "containerized.master.env.A": "x",
        }),
      ),
      app(
        keys({ "table.exec.hive.infer-source-parallelism": false, "sink.buffer-flush.max-rows": 1, constructor: "x" }),
      ),
    ],
  },
  "keys-exist-in-this-version": {
    fails: [
      [app(keys({ "taskmanager.heap.size": "1g" })), "removed in 2.0"],
      [app({ ...on("1.18"), ...keys({ "execution.checkpointing.dir": "s3://b/c" }) }), 'Write "state.checkpoints.dir"'],
      [sessionJob(keys({ "pekko.ask.timeout": "1 min" }), on("1.17")), 'Write "akka.ask.timeout"'],
    ],
    passes: [
      app(keys({ "state.checkpoints.dir": "s3://b/c" })),
      app({
        ...on("1.18"),
        ...keys({ "execution.checkpointing.dir": "s3://b/c", "state.checkpoints.dir": "s3://b/c" }),
      }),
    ],
  },
  "keys-do-not-collide": {
    fails: [
      [
        app({ ...OPERATOR, ...keys({ "state.backend": "rocksdb", "state.backend.incremental": true }) }),
        'Write "state.backend.type"',
      ],
      [app({ ...OPERATOR, ...keys({ "kubernetes.container.image": "x" }) }), "kubernetes.container.image.ref"],
      [app(keys({ "state.backend": "rocksdb", "state.backend.type": "hashmap" })), "older name"],
    ],
    passes: [
      app(keys({ "state.backend": "rocksdb", "state.backend.incremental": true })),
      app({ ...OPERATOR, ...on("1.20"), ...keys({ "state.backend": "rocksdb", "state.backend.incremental": true }) }),
    ],
  },
  "known-backends": {
    fails: [
      [app(keys({ "state.backend": "filesystem" })), 'Use "hashmap"'],
      [app({ ...on("1.20"), ...keys({ "state.backend.type": "forst" }) }), "Flink 1.20 does not have"],
      [app(keys({ "state.backend.type": "rockdb" })), '"rocksdb"'],
      [app({ ...official("2.2"), ...keys({ "state.backend.type": "memory" }) }), "one of hashmap, rocksdb, forst"],
      [app(keys({ "high-availability.type": "kubernets" })), '"kubernetes"'],
    ],
    passes: [
      app({ ...on("1.20"), ...keys({ "state.backend": "filesystem" }) }),
      app(keys({ "state.backend.type": "gemini" })),
      app(keys({ "state.backend.type": "RocksDB" })),
    ],
  },
  "single-ports": {
    fails: [
      [app(keys({ "blob.server.port": "50100-50200" })), "one port"],
      [app(keys({ "taskmanager.rpc.port": 0 })), "one port"],
    ],
    passes: [app({ ...OPERATOR, ...keys({ "taskmanager.rpc.port": 0 }) }), app(keys({ "blob.server.port": 7000 }))],
  },
  "operator-settings-need-the-operator": {
    fails: [
      [app(keys({ "job.autoscaler.enabled": true })), 'managedBy: "operator"'],
      [sessionJob({ job: { savepointTriggerNonce: 1 } }), "on the cluster"],
      [app({ operatorConfiguration: { a: "b" } }), "operatorConfiguration"],
    ],
    passes: [autoscaled({})],
  },
  "no-ignored-keys": {
    fails: [
      [app(keys({ "execution.savepoint.path": "s3://b/s" })), "use restore"],
      [app(keys({ "kubernetes.hostnetwork.enabled": true })), "podTemplate"],
    ],
    passes: [app(keys({ "execution.shutdown-on-application-finish": false }))],
  },
  "operator-can-start-standalone-ha": {
    fails: [
      [app({ ...OPERATOR, ...STORAGE, mode: "standalone" }), "no longer takes"],
      [app({ ...OPERATOR, ...keys({ "state.checkpoints.dir": "s3://b/c" }), mode: "standalone" }), "no longer takes"],
    ],
    passes: [
      app({ ...OPERATOR, ...STORAGE }),
      app({ ...STORAGE, mode: "standalone" }),
      app({ ...OPERATOR, ...STORAGE, ...on("1.20"), mode: "standalone" }),
      app({ ...OPERATOR, mode: "standalone" }),
    ],
  },
  "operator-features-have-their-needs": {
    fails: [
      [app({ ...OPERATOR, ...keys({ "kubernetes.operator.deployment.rollback.enabled": true }) }), "Rollback needs"],
      [
        app({
          ...OPERATOR,
          ...keys({
            "kubernetes.operator": { "cluster.health-check.enabled": true, "jm-deployment-recovery.enabled": false },
          }),
        }),
        "Health checks",
      ],
    ],
    passes: [
      app({
        ...OPERATOR,
        operatorConfiguration: HA,
        ...keys({ "kubernetes.operator.deployment.rollback.enabled": true }),
      }),
    ],
  },
  "valid-autoscaler": {
    fails: [
      [autoscaled({ "target.utilization": 70 }), "from 0 to 1"],
      [autoscaled({ "utilization.target": 0.5, "utilization.min": 0.6 }), "from 0 to 0.5"],
      [autoscaled({ "utilization.max": 0.6 }), "from 0.7 to 1"],
      [autoscaled({ "scale-down.max-factor": -1 }), "at least 0"],
      [autoscaled({ "excluded.periods": "weekends" }), "list of periods"],
    ],
    passes: [
      autoscaled({ enabled: false, "utilization.target": 70 }),
      autoscaled({ "excluded.periods": ["9:30:30-10:50:20 && * * * ? * 2,4", "* * 9-11,14-16 * * ?"] }),
    ],
  },
};
