import { compareArguments, compareObjects, compareResource } from "../../../sdk/ownership/adoptionDiff";
import { formatDifference } from "../../../sdk/ownership/formatDifference";
import { render } from "../../../sdk/render";
import { formatPath, withValueAt, type Path } from "../../../sdk/spec/tree";
import { application, keys } from "../spec/arguments";

const container = { name: "flink-main-container", env: [{ name: "A", value: "1" }] };
const SPEC = {
  image: "flink:1.20",
  job: { jarURI: "local:///job.jar", parallelism: 2, state: "running" },
  jobManager: { resource: { memory: "1g", cpu: 1 } },
  flinkConfiguration: { "state.backend.type": "rocksdb" },
  podTemplate: { spec: { containers: [container] } },
};
const MAIN = ["podTemplate", "spec", "containers", 0];
const key = (name: string) => ["flinkConfiguration", name];
const names = (differences: { path: Path }[]) => differences.map(({ path }) => formatPath(path));
const compare = (path: Path, live: unknown, wanted: unknown) =>
  compareResource({ spec: withValueAt(SPEC, path, live) }, withValueAt(SPEC, path, wanted));

describe("a custom resource", () => {
  test.each<[Path, unknown, unknown]>([
    [["job", "state"], undefined, "running"],
    [["job", "args"], [], undefined],
    [["job", "upgradeMode"], "stateless", undefined],
    [["job", "parallelism"], 0, undefined],
    [["job", "initialSavepointPath"], "s3://a", undefined],
    [["job", "entryClass"], null, undefined],
    [["jobManager", "replicas"], 1, undefined],
    [["jobManager", "replicas"], undefined, 1],
    [["taskManager"], {}, undefined],
    [["logConfiguration"], {}, undefined],
    [["mode"], "native", undefined],
    [["restartNonce"], 3, undefined],
    [["podTemplate", "kind"], "Pod", undefined],
    [key("taskmanager.numberOfTaskSlots"), 2, "2"],
    [[...MAIN, "resources"], { limits: { cpu: "500m" } }, { limits: { cpu: 0.5 } }],
  ])("%j as %j is the same as %j, and is not removed", (path, live, wanted) => {
    expect(compare(path, live, wanted)).toEqual({ restarting: [], inPlace: [], dropped: [] });
  });

  test.each<[Path, unknown, unknown]>([
    [["image"], "flink:1.20.1", "flink:1.20.2"],
    [["mode"], "standalone", undefined],
    [["job"], SPEC.job, undefined],
    [
      ["job", "args"],
      ["a", "b"],
      ["b", "a"],
    ],
    [["job", "state"], "suspended", "running"],
    [["job", "savepointRedeployNonce"], 1, 2],
    [["restartNonce"], undefined, 1],
    [["jobManager", "resource", "memory"], "1024m", "1g"],
    [["taskManager"], undefined, { replicas: 1 }],
    [["vendorField"], "a", undefined],
    [key("pipeline.name"), "a", undefined],
    [key("pipeline.name"), undefined, "a"],
    [key("job.autoscaler.enabled"), "true", undefined],
    [[...MAIN, "env", 0, "value"], "1", "2"],
    [[...MAIN, "securityContext"], {}, undefined],
  ])("%j from %j to %j restarts it", (path, live, wanted) => {
    expect(compare(path, live, wanted).restarting).toEqual([expect.objectContaining({ path, live, wanted })]);
  });

  test.each<[Path, unknown, unknown, boolean]>([
    [["job", "upgradeMode"], "savepoint", "last-state", false],
    [["job", "allowNonRestoredState"], true, undefined, true],
    [key("job.autoscaler.target.utilization"), "0.6", undefined, true],
    [key("kubernetes.operator.periodic.savepoint.interval"), undefined, "1h", false],
  ])("%j from %j to %j changes in place", (path, live, wanted, isDropped) => {
    const expected = { restarting: [], inPlace: [{ path, live, wanted }], dropped: isDropped ? [path] : [] };
    expect(compare(path, live, wanted)).toEqual(expected);
  });

  test("nested configuration is the same as dotted keys, which replace it", () => {
    const nested = { state: { backend: { type: "rocksdb" } } };
    const comparison = compare(["flinkConfiguration"], nested, SPEC.flinkConfiguration);
    expect(comparison).toEqual({ restarting: [], inPlace: [], dropped: [key("state")] });
  });

  test("a field that nobody applied is a webhook's, and stays", () => {
    const spec = { ...SPEC, imagePullPolicy: "Always", flinkConfiguration: { injected: "a", applied: "b" } };
    const fieldsV1 = { "f:spec": { "f:image": {}, "f:flinkConfiguration": { "f:applied": {} } } };
    const live = { metadata: { managedFields: [{ manager: "helm", fieldsV1 }] }, spec };
    const { restarting } = compareResource(live, withValueAt(SPEC, ["flinkConfiguration"], undefined));
    expect(names(restarting)).toEqual(["flinkConfiguration.applied"]);
  });
});

describe("a cluster without the operator", () => {
  const { spec } = application();
  const objects = render(spec);
  const POD = ["jobManager", "spec", "template", "spec"];

  test.each<[Path, unknown, string[]]>([
    [[...POD, "dnsPolicy"], "ClusterFirst", []],
    [[...POD, "containers", 0, "resources", "requests", "cpu"], "1000m", []],
    [[...POD, "containers", 0, "image"], "patched", ["jobManager.spec.template.spec.containers[0].image"]],
    [["jobManager", "spec", "replicas"], 0, ["jobManager.spec.replicas"]],
    [["configMap", "data", "config.yaml"], "edited: true", ['["config.yaml"]']],
  ])("with %j at %j differs in %j", (path, value, expected) => {
    expect(names(compareObjects(withValueAt(objects, path, value), objects))).toEqual(expected);
  });

  test("only the arguments that restart it are named", () => {
    const next = application({ adopt: true, labels: { a: "b" }, job: { args: ["x"] }, ...keys({ "rest.port": 80 }) });
    expect(compareArguments(spec, next.spec).map(formatDifference).sort()).toEqual([
      'flinkConfiguration["rest.port"]: live not set, program "80". Leave it out.',
      'job.args: live not set, program ["x"]. Leave it out.',
    ]);
  });
});

test.each<[Path, unknown]>([
  [key("s3.secret-key"), "hunter2"],
  [key("s3.access-key"), "hunter2"],
  [
    ["job", "args"],
    ["--password", "hunter2"],
  ],
  [key("url"), "https://me:hunter2@example.com"],
  [[...MAIN, "env", 0, "value"], "hunter2"],
  [["podTemplate"], { spec: { containers: [{ env: [{ name: "DB_PASS", value: "hunter2" }] }] } }],
])("the live value of %j is not printed", (path, live) => {
  expect(formatDifference({ path, live, wanted: undefined })).toContain("live [hidden], program not set");
});

test.each<[Path, unknown, unknown, string]>([
  [["job", "args"], ["db", "hunter2", "1"], ["db", "hunter2", "2"], "They differ from index 2 on."],
  [["job"], { args: ["hunter2"] }, undefined, "live [hidden]"],
  [["job", "jarURI"], "https://jars/a.jar?t=hunter2", "https://jars/b.jar?t=hunter2", '"https://jars/b.jar?[secret]"'],
  [
    ["job", "jarURI"],
    `https://jars/a.jar?${"hunter2".repeat(99)}`,
    "https://jars/a.jar?hunter2",
    "a part that is not shown",
  ],
  [["job", "sql"], { script: "SELECT 'hunter2'" }, { script: "SELECT 'hunter2', 1" }, "live [hidden]"],
  [[...MAIN, "command"], ["login", "hunter2"], ["login"], "from index 1 on"],
  [key("my.dsn"), "hunter2", undefined, "which kubectl get -o yaml shows"],
  [key("env.java.opts.all"), "-Dpin=hunter2", "-Dpin=hunter2 -Xss1m", "live [hidden]"],
  [key("security.ssl.rest.key-password"), "hunter2", undefined, 'live "[secret]"'],
  [["config.yaml"], `$internal.application.program-args: '["hunter2"]'`, undefined, "program-args: [hidden]"],
  [["taskmanager-pod-template.yaml"], "      value: hunter2", undefined, "[hidden]"],
  [key("rest.port"), "8081", "80", 'live "8081", program "80"'],
])("a difference in %j is told without the secret", (path, live, wanted, told) => {
  const text = formatDifference({ path, live, wanted });
  expect(text).toContain(told);
  expect(text).not.toContain("hunter");
});
