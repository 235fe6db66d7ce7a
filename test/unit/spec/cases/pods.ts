import { UNKNOWN } from "../../../../sdk/spec/marks";
import { application as app, keys, OPERATOR, sessionJob, STORAGE } from "../arguments";
import { INSERT, main, sql, STANDALONE, type Cases } from "./common";

const WARM = { upgrade: { strategy: "warm" } };
const BY_NAME = { "kubernetes.operator.pod-template.merge-arrays-by-name": true };
const mount = (name: string, mountPath = `/${name}`, more = {}) => ({ name, mountPath, ...more });
const mounting = (...volumeMounts: object[]) => main({ volumeMounts }, { volumes: [{ name: "data", emptyDir: {} }] });
const env = (...names: string[]) => main({ env: names.map((name) => ({ name, value: "1" })) });
const volume = (name: string, source: object) => main({}, { volumes: [{ name, ...source }] });
const BUILT_IN = { ENABLE_BUILT_IN_PLUGINS: "flink-s3-fs-presto-2.2.1.jar" };
const proxyConfig = (text: string) => ({
  podTemplate: { metadata: { annotations: { "proxy.istio.io/config": text } } },
});

export const POD_CASES: Record<string, Cases> = {
  "valid-pods": {
    fails: [
      [app(mounting(mount("scratch"))), 'containers[0].volumeMounts[0].name = "scratch": The pod has no volume'],
      [
        app(main({}, { initContainers: [{ name: "fetch", image: "a", volumeMounts: [mount("jars")] }] })),
        'initContainers[0].volumeMounts[0].name = "jars"',
      ],
      [app({ ...main({ volumeMounts: [mount("a")] }), jobManager: volume("a", {}) }), 'no volume "a"'],
      [app(mounting(mount("data", "/opt/flink/conf"))), "Flink's configuration is mounted at /opt/flink/conf too"],
      [app(mounting(mount("data", "/opt/flink/pod-template"))), "pod template is mounted"],
      [app({ storage: { claimName: "state" }, ...mounting(mount("data", "/flink-data")) }), "storage.claimName"],
      [app({ ...keys({ "kubernetes.secrets": "tls:/tls" }), ...mounting(mount("data", "/tls")) }), 'The Secret "tls"'],
      [app({ ...STORAGE, ...mounting(mount("data", "/opt/flink/plugins/s3-fs-presto")) }), 'The plugin "s3-fs-presto"'],
      [sql(INSERT, mounting(mount("data", "/opt/flink/files"))), "The job's code"],
      [app(mounting(mount("data"), mount("data"))), "volumeMounts[1].mountPath"],
      [app(mounting(mount("data", "/a", { subPath: "/a" }))), "inside the volume"],
      [app(volume("flink-config-volume", { configMap: { name: "a" } })), "a volume of this name already"],
      [app(volume("my_data", {})), "name of a volume"],
      [app(main({}, { volumes: [{ name: "a" }, { name: "a" }] })), "Another volume"],
      [app(main({ ports: [{ name: "prometheus-metrics", containerPort: 9249 }] })), "at most 15"],
      [app({ ...OPERATOR, jobManager: main({ ports: [{ name: "rest", containerPort: 8081 }] }) }), "Flink adds a port"],
      [
        app({ ...volume("a", { emptyDir: {} }), taskManager: volume("a", { hostPath: { path: "/a" } }) }),
        'taskManager.podTemplate.spec.volumes[0]: "a" has both emptyDir and hostPath',
      ],
      [app({ ...env("A"), jobManager: main({ env: [{ name: "A", valueFrom: {} }] }) }), "both value and valueFrom"],
    ],
    passes: [
      app(mounting(mount("data"), mount("data", "/opt/flink/conf/routes.json", { subPath: "routes.json" }))),
      app(main({}, { initContainers: [{ name: "a", image: "a", volumeMounts: [mount("flink-config-volume")] }] })),
      app({ ...STANDALONE, ...mounting(mount("data", "/opt/flink/pod-template")) }),
      app({ ...volume("a", {}), taskManager: main({ volumeMounts: [mount("a")] }) }),
      app(main({ volumeMounts: [mount("a")] }, { volumes: [{ name: UNKNOWN }] })),
      app(main({ volumeMounts: UNKNOWN, ports: [{ name: "rest", containerPort: 8081 }] })),
    ],
  },
  "templates-merge-whole": {
    fails: [
      [app({ ...env("A", "B"), taskManager: env("C") }), 'the taskManager pods lose "A" of the common podTemplate'],
      [app({ ...env("A"), jobManager: env("B") }), "merge-arrays-by-name"],
      [
        app({ ...env("A"), taskManager: { podTemplate: { spec: { containers: [{ name: "logs", image: "a" }] } } } }),
        'lose "flink-main-container"',
      ],
      [
        app({ ...main({}, { tolerations: [{ key: "a" }] }), taskManager: main({}, { tolerations: [{ key: "b" }] }) }),
        'lose "a" of the common podTemplate. Repeat the common items first.',
      ],
      [app({ ...main({ args: ["a"] }), taskManager: main({ args: ["b"] }) }), "only one of the two templates"],
      [
        app({
          ...keys(BY_NAME),
          ...mounting(mount("data", "/a"), mount("data", "/b")),
          taskManager: main({ volumeMounts: [] }),
        }),
        'only one of the items called "data"',
      ],
      [
        app({ ...OPERATOR, operatorConfiguration: BY_NAME, env: { C: "1" }, ...env("A"), taskManager: env("B") }),
        '"A"',
      ],
    ],
    passes: [
      app({ ...env("A"), taskManager: env("A", "B") }),
      app({ ...env("A"), taskManager: env("B"), ...keys(BY_NAME) }),
      app({ ...OPERATOR, operatorConfiguration: BY_NAME, ...env("A"), taskManager: env("B") }),
    ],
  },
  "warm-upgrade-can-work": {
    fails: [
      [sessionJob(WARM), "no cluster of its own"],
      [app({ ...WARM, ...OPERATOR }), 'set managedBy: "pulumi"'],
      [app({ ...WARM, name: "a".repeat(39) }), "at most 38 characters"],
      [app({ ...WARM, env: { FLINK_ENV_JAVA_OPTS_JM: "-Da=b" } }), "Move its value"],
      [app({ ...WARM, ...keys({ "containerized.master.env.FLINK_ENV_JAVA_OPTS_JM": "-Da=b" }) }), "Move its value"],
      [app({ ...WARM, jobManager: env("FLINK_ENV_JAVA_OPTS_JM") }), "Move its value"],
    ],
    passes: [
      app({ ...WARM, name: "a".repeat(38), ...keys({ "env.java.opts.jobmanager": "-Da=b" }) }),
      app({ ...WARM, taskManager: env("FLINK_ENV_JAVA_OPTS_JM") }),
      sessionJob({ upgrade: { strategy: "restart" } }),
    ],
  },
  "service-mesh-can-work": {
    fails: [
      [app({ serviceMesh: "istio", podSecurity: "openshift" }), "native sidecars"],
      [app({ serviceMesh: "linkerd", env: BUILT_IN, job: { dependencies: ["s3://b/a.jar"] } }), "in plugins instead"],
      [app({ serviceMesh: "istio", ...proxyConfig("concurrency: 2") }), "Add holdApplicationUntilProxyStarts"],
    ],
    passes: [
      app({ serviceMesh: "linkerd", env: BUILT_IN }),
      app({ serviceMesh: "istio", ...proxyConfig("holdApplicationUntilProxyStarts: false") }),
      app({ serviceMesh: "istio", podSecurity: "restricted" }),
      app({ podSecurity: "openshift" }),
    ],
  },
};
