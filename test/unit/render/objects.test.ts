import { withLaunch } from "../../../sdk/render/launch";
import { render } from "../../../sdk/render";
import {
  configurationIn,
  JOB,
  jobManagerPod,
  main,
  rendered,
  specOf,
  STORAGE,
  taskManagerPod,
  type Args,
} from "./rendering";

const ACCOUNT = ["serviceAccount", "role", "roleBinding"];
const PLAIN = ["configMap", "restService", "jobManager"];

describe("which objects there are", () => {
  test.each([
    ["application", {}, [...ACCOUNT, ...PLAIN, "service"]],
    ["application", { storage: STORAGE }, [...ACCOUNT, ...PLAIN]],
    ["application", { mode: "standalone" }, ["serviceAccount", ...PLAIN, "service", "taskManager"]],
    ["sessionCluster", { mode: "standalone", storage: STORAGE }, [...ACCOUNT, ...PLAIN, "taskManager"]],
    ["sessionCluster", { serviceAccount: "flink" }, [...PLAIN, "service"]],
    ["application", { managedBy: "operator" }, [...ACCOUNT, "resource"]],
    ["sessionCluster", { managedBy: "operator", serviceAccount: "flink" }, ["resource"]],
    ["sessionJob", {}, []],
    ["sessionJob", { cluster: { name: "shared", managedBy: "operator" } }, ["resource"]],
  ] as const)("%s %j", (kind, args, parts) => {
    expect(Object.keys(rendered(args, kind)).sort()).toEqual([...parts].sort());
  });

  test("the account may touch ConfigMaps only for HA, and never delete a Deployment", () => {
    const rights = (args: Args) =>
      rendered(args).role?.rules?.flatMap(({ resources, verbs }) => verbs.map((verb) => `${verb} ${resources}`));
    expect(rights({})).toEqual(expect.arrayContaining(["create pods", "get deployments"]));
    expect(rights({})?.join()).not.toMatch(/configmaps|delete deployments/);
    expect(rights({ storage: STORAGE, mode: "standalone" })?.every((right) => right.endsWith("configmaps"))).toBe(true);
  });

  test.each([
    ["application", "native", "kubernetes-jobmanager.sh kubernetes-application"],
    ["sessionCluster", "native", "kubernetes-jobmanager.sh kubernetes-session"],
    ["application", "standalone", `standalone-job --jars ${JOB.jarURI} --`],
    ["sessionCluster", "standalone", "jobmanager"],
  ] as const)("a %s in %s mode starts %s", (kind, mode, command) => {
    expect(main(jobManagerPod(rendered({ mode }, kind))).args?.join(" ")).toBe(command);
  });

  test("a suspended application has no pods", () => {
    const { jobManager, taskManager } = rendered({ mode: "standalone", job: { ...JOB, state: "suspended" } });
    expect([jobManager?.spec?.replicas, taskManager?.spec?.replicas]).toEqual([0, 0]);
  });

  test.each([
    [{ storage: STORAGE }, "taskmanager -D taskmanager.host=$(_POD_IP_ADDRESS)"],
    [{}, "taskmanager"],
    [{ storage: STORAGE, flinkConfiguration: { "taskmanager.network.bind-policy": "name" } }, "taskmanager"],
    [{ storage: STORAGE, flinkConfiguration: { "taskmanager.host": "worker" } }, "taskmanager"],
  ])("a standalone TaskManager is told its address under HA, unless the program chooses: %j", (args, command) => {
    const container = main(taskManagerPod(rendered({ mode: "standalone", ...args })));
    expect(container.args?.join(" ")).toBe(command);
    expect(JSON.stringify(container.env ?? []).includes("status.podIP")).toBe(command.includes("$"));
  });

  test("a standalone application gets enough TaskManagers for its parallelism", () => {
    const flinkConfiguration = { "taskmanager.numberOfTaskSlots": 2 };
    const { taskManager } = rendered({ mode: "standalone", flinkConfiguration, job: { ...JOB, parallelism: 5 } });
    expect(taskManager?.spec?.replicas).toBe(3);
  });
});

describe("Flink versions", () => {
  test.each([
    ["1.17", "flink-conf.yaml", "state.checkpoints.dir", undefined],
    ["1.18", "flink-conf.yaml", "state.checkpoints.dir", "env.java.opts.all"],
    ["1.19", "config.yaml", "state.checkpoints.dir", "env.java.default-opts.all"],
    ["1.20", "config.yaml", "execution.checkpointing.dir", "env.java.default-opts.all"],
    ["2.2", "config.yaml", "execution.checkpointing.dir", "env.java.default-opts.all"],
  ])("%s reads %s, with %s and %s", (flinkVersion, file, checkpointKey, javaKey) => {
    const objects = rendered({ flinkVersion, storage: STORAGE });
    const configuration = configurationIn(objects);
    expect(objects.configMap?.data).toHaveProperty([file]);
    expect(configuration[checkpointKey]).toBe("s3://state/flink/shop/orders/checkpoints");
    expect(Object.keys(configuration).find((key) => configuration[key]?.includes("--add-opens"))).toBe(javaKey);
  });

  test("the user's Java options follow those that open the JDK's modules", () => {
    const objects = rendered({ flinkVersion: "1.18", flinkConfiguration: { "env.java.opts": "-Da=b" } });
    expect(configurationIn(objects)["env.java.opts.all"]).toMatch(/^--add-exports.* -Da=b$/);
    expect(configurationIn(objects)).not.toHaveProperty(["env.java.opts"]);
  });

  test("before 1.19 a standalone job's jar goes on the class path", () => {
    const objects = rendered({ flinkVersion: "1.18", mode: "standalone" });
    expect(main(jobManagerPod(objects)).args).not.toContain("--jars");
    // Flink would count a jar in usrlib twice.
    expect(configurationIn(objects)["pipeline.classpaths"]).toBeUndefined();
    const job = { jarURI: "local:///opt/orders.jar", entryClass: "Orders" };
    const elsewhere = rendered({ flinkVersion: "1.18", mode: "standalone", job });
    expect(configurationIn(elsewhere)["pipeline.classpaths"]).toBe("file:///opt/orders.jar");
  });

  test("the operator gets its own name for the version, and the older keys", () => {
    expect(rendered({ managedBy: "operator", storage: STORAGE }).resource?.spec).toMatchObject({
      flinkVersion: "v2_2",
      flinkConfiguration: { "state.savepoints.dir": "s3://state/flink/shop/orders/savepoints" },
      job: { upgradeMode: "savepoint" },
    });
  });
});

describe("a launch", () => {
  const launch = { id: "l1", jobId: "0".repeat(32), restoreFrom: "s3://a/$(b)", allowNonRestoredState: true };
  const launched = (args: Args) => {
    const spec = specOf({ storage: STORAGE, ...args });
    return withLaunch(spec, render(spec), launch);
  };

  test("reaches a native JobManager as properties, and leaves the ConfigMap alone", () => {
    expect(main(jobManagerPod(launched({}))).args).toEqual(
      expect.arrayContaining([
        `$internal.pipeline.job-id=${launch.jobId}`,
        "execution.savepoint.path=s3://a/$$(b)",
        "execution.savepoint.ignore-unclaimed-state=true",
        "job-result-store.storage-path=s3://state/flink/shop/orders/ha/job-result-store/orders/l1",
        "job-result-store.delete-on-commit=false",
      ]),
    );
    expect(launched({}).configMap).toEqual(rendered({ storage: STORAGE }).configMap);
  });

  test("reaches a standalone one as flags, before the job's own arguments", () => {
    const { args } = main(jobManagerPod(launched({ mode: "standalone", job: { ...JOB, args: ["--job-id"] } })));
    expect(args?.join(" ")).toMatch(/--job-id 0+ --fromSavepoint \S+ --allowNonRestoredState .* -- --job-id$/);
  });

  test("tells the operator the savepoint, and in so many words that the job is to run", () => {
    const { job } = launched({ managedBy: "operator" }).resource?.spec ?? {};
    expect(job).toMatchObject({ initialSavepointPath: "s3://a/$(b)", state: "running" });
  });
});

describe("ingress", () => {
  const backend = { service: { name: "orders-rest", port: { number: 8081 } } };

  test.each([
    ["{{name}}.{{namespace}}.example.com", "orders.shop.example.com", undefined],
    ["example.com/{{namespace}}/{{name}}(/|$)(.*)", "example.com", "/shop/orders(/|$)(.*)"],
    ["/{{name}}", undefined, "/orders"],
  ])("%s", (template, host, path) => {
    expect(rendered({ ingress: { template } }).ingress?.spec?.rules).toEqual([
      { host, http: { paths: [{ path, pathType: "ImplementationSpecific", backend }] } },
    ]);
  });

  test("carries its class, TLS, labels and annotations, and follows the REST port", () => {
    const tls = [{ hosts: ["a.example.com"], secretName: "tls" }];
    const ingress = { template: "a.example.com", className: "nginx", tls, labels: { a: "b" }, annotations: { c: "d" } };
    const objects = rendered({ ingress, flinkConfiguration: { "rest.port": 9090 } });
    expect(objects.ingress).toMatchObject({
      metadata: { labels: { a: "b" }, annotations: { c: "d" } },
      spec: { ingressClassName: "nginx", tls },
    });
    expect(objects.ingress?.spec?.rules?.[0]?.http?.paths[0]?.backend.service?.port?.number).toBe(9090);
    expect(objects.restService?.spec?.ports?.[0]?.port).toBe(9090);
  });

  test("is left to the operator where there is one", () => {
    const objects = rendered({ managedBy: "operator", ingress: { template: "{{name}}.example.com" } });
    expect(objects.ingress).toBeUndefined();
    expect(objects.resource?.spec.ingress).toEqual({ template: "{{name}}.example.com" });
  });
});

describe("logConfiguration", () => {
  test("has a default that logs to the console", () => {
    expect(rendered({}).configMap?.data?.["log4j-console.properties"]).toContain("appender.console.type = Console");
  });

  test("replaces it, and each file is mounted", () => {
    const logConfiguration = { "log4j-console.properties": "a = ${env:B}", "logback-console.xml": "<c/>" };
    const objects = rendered({ logConfiguration });
    const volume = jobManagerPod(objects).spec?.volumes?.find(({ name }) => name === "flink-config-volume");
    expect(objects.configMap?.data).toMatchObject(logConfiguration);
    expect(volume?.configMap?.items?.map(({ key }) => key)).toEqual(["config.yaml", ...Object.keys(logConfiguration)]);
  });
});
