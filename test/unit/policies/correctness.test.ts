import { MASK, UNKNOWN } from "../../../sdk/spec/marks";
import { withValueAt } from "../../../sdk/spec/tree";
import {
  application,
  both,
  cluster,
  component,
  correctness,
  deployment,
  JOB,
  sessionJob,
  STATE,
  withKeys,
  type Declared,
} from "./pack";

const TINY = { jobManager: { resource: { memory: "500m" } } };
const summary = (resources: Declared | Declared[]) =>
  correctness(resources).map(({ level, policy, message }) => `${level} ${policy} ${message}`);

test("valid components and manifests pass both packs, and other resources are left alone", () => {
  const other = { type: "kubernetes:core/v1:ConfigMap", name: "other", props: { data: UNKNOWN } };
  expect(both([application(), deployment(), cluster(), sessionJob(), other])).toEqual([]);
});

test("one rule serves a component and a manifest, each with its own path", () => {
  expect(summary([application(TINY), deployment(TINY)])).toEqual([
    expect.stringMatching(/^mandatory memory-fits jobManager.resource.memory = "500m"/),
    expect.stringMatching(/^mandatory memory-fits spec.jobManager.resource.memory: The JobManager/),
  ]);
});

test("a component's own custom resource is not reported again, and a copy of one is", () => {
  const rendered = deployment(TINY, { annotations: { "pulumi-flink/launch": UNKNOWN } });
  const parent = "flink:index:FlinkApplication";
  expect(summary({ ...rendered, parent })).toEqual([]);
  expect(summary([rendered, { ...deployment(TINY), parent }])).toHaveLength(2);
});

describe("a manifest", () => {
  test.each([
    [deployment({ serviceAccount: undefined }), "mandatory manifest-has-required-fields spec.serviceAccount"],
    [sessionJob({ parallelism: undefined }), "mandatory manifest-has-required-fields spec.job.parallelism"],
    [deployment({ taskManager: undefined }), "mandatory manifest-gives-memory spec.taskManager.resource.memory"],
    [
      deployment({ image: "flink:2.2.1", flinkVersion: undefined, flinkConfiguration: {}, job: undefined }),
      "mandatory supported-flink-version spec.flinkVersion: The operator requires it",
    ],
    [deployment({ flinkVersion: "2.2" }), "mandatory supported-flink-version spec.flinkVersion: "],
    [deployment({}, { name: "my_job" }), "mandatory valid-name metadata.name: "],
    [
      deployment({ taskManager: undefined, taskmanager: {} }),
      'mandatory shape spec.taskmanager: There is no such field. Did you mean "taskManager"',
    ],
    [deployment({ job: { ...JOB, entryclass: "Main" } }), "mandatory shape spec.job.entryclass"],
    [
      deployment({ storage: { claimName: "c" } }),
      "mandatory shape spec.storage: There is no such field. Only pulumi-flink's",
    ],
    [
      deployment({ jobManager: { resource: { cpu: "500m", memory: "2g" } } }),
      "mandatory shape spec.jobManager.resource.cpu",
    ],
    [deployment({ job: { ...JOB, args: [4] } }), "mandatory shape spec.job.args[0]"],
    [sessionJob({}, { deploymentName: undefined }), "mandatory session-job-names-its-cluster spec.deploymentName"],
    [sessionJob({}, { deploymentName: "My_Cluster" }), "mandatory session-job-names-its-cluster spec.deploymentName"],
    [sessionJob({}, { job: undefined }), "mandatory shape spec.job: It is required"],
    [withKeys({ "taskmanager.numberOfSlots": 2 }), "advisory keys-are-spelt-right"],
    [withKeys({ "taskmanager.heap.size": "1g" }), "advisory keys-exist-in-this-version"],
  ])("has one fault: %#", (resource, start) => {
    expect(summary(resource).map((line) => line.slice(0, start.length))).toEqual([start]);
  });

  test.each([
    ["sized by keys", withKeys({ "taskmanager.memory.flink.size": "1g" }, { taskManager: undefined })],
    [
      "with replicas for parallelism",
      deployment({ job: { ...JOB, parallelism: undefined }, taskManager: { replicas: 2, resource: { memory: "2g" } } }),
    ],
    ["with a nonce that has acted", deployment({ job: { ...JOB, savepointRedeployNonce: 1 } })],
    [
      "for a vendor's operator",
      deployment({ executionRoleArn: "x", serviceAccount: undefined, flinkConfiguration: {} }),
    ],
    ["whose operator fills in the image", deployment({ image: undefined, flinkVersion: undefined })],
  ])("%s passes", (_name, resource) => expect(both(resource)).toEqual([]));

  test("may rely on what the operator's configuration is said to hold", () => {
    const bare = deployment({ flinkConfiguration: {} });
    expect(summary(bare)).toHaveLength(2);
    expect(correctness(bare, { "stateful-job-has-directories": { operatorConfiguration: STATE } })).toEqual([]);
  });

  test("has no value printed that may be a secret", () => {
    const job = { ...JOB, jarURI: "http://ci:hunter2@example.com/j.jar?sig=hunter2", args: ["hunter2#"] };
    const found = summary(withKeys({ "s3.secret-key": "hunter2#" }, { flinkVersion: "v1_20", job }));
    expect(found).toHaveLength(3);
    expect(found.join()).not.toContain("hunter2");
  });

  test("cannot colour or move the terminal", () => {
    const [line] = summary(sessionJob({}, { deploymentName: "<{%fg 1%}>\u001b[2J\u009b" }));
    expect(line).not.toMatch(/<\{%|\p{Cc}/u);
  });
});

describe("unknown values", () => {
  test.each([
    "metadata",
    "spec",
    "spec.job",
    "spec.mode",
    "spec.flinkVersion",
    "spec.taskManager",
    "spec.flinkConfiguration",
    "spec.serviceAccount",
    "spec.deploymentName",
    "spec.job.parallelism",
  ])("at %s are no fault", (path) => {
    const resource = path.includes("deploymentName") ? sessionJob() : deployment();
    expect(both({ ...resource, props: withValueAt(resource.props, path.split("."), UNKNOWN) })).toEqual([]);
  });

  test("of any type skip only the rules that need them", () => {
    const unknownNumber = "3eeb2bf0-c639-47a8-9e75-3b44932eb421";
    const resources = [
      application({ ...TINY, image: UNKNOWN, flinkVersion: "2.2", storage: UNKNOWN }),
      deployment({ ...TINY, job: { ...JOB, parallelism: unknownNumber } }),
    ];
    expect(both(resources).map(({ policy }) => policy)).toEqual(["memory-fits", "memory-fits"]);
  });
});

test("a component's secret is a fault only where it cannot be delivered", () => {
  expect(summary(application({ env: { TOKEN: MASK }, job: { ...JOB, args: [MASK] } }))).toEqual([
    expect.stringMatching(/^mandatory secret-delivery job.args\[0\]/),
  ]);
});

test("a component whose arguments are hidden from the pack does not pass unchecked", () => {
  expect(summary(component("FlinkApplication", "orders", {}))).toEqual([expect.stringMatching(/^mandatory .*3\.202/)]);
});

describe("a session job is checked against its cluster", () => {
  const closed = cluster({ flinkConfiguration: { ...STATE, "web.submit.enable": "false" } });

  test("on whichever of the two comes second", () => {
    expect(correctness([closed, sessionJob()])).toMatchObject([
      { policy: "cluster-takes-the-job", resource: "report" },
    ]);
    expect(correctness([sessionJob(), closed])).toMatchObject([
      { resource: "shared", message: expect.stringMatching(/^In its session job "report", spec.deploymentName/) },
    ]);
  });

  test("without repeating what was found without it", () => {
    expect(summary([sessionJob({ parallelism: 0 }), cluster()])).toHaveLength(1);
  });

  test("which must not be an application", () => {
    expect(summary([deployment({}, { name: "shared" }), sessionJob()])).toEqual([
      expect.stringContaining("a job of its own"),
    ]);
  });

  test("when one is a component and the other a manifest", () => {
    const ours = component("FlinkSessionCluster", "shared", { image: "flink:2.2.1", managedBy: "operator" });
    expect(correctness([ours, sessionJob({ upgradeMode: "last-state" })])).toMatchObject([
      { policy: "stateful-job-has-directories" },
    ]);
    expect(summary([closed, component("FlinkSessionJob", "report", sessionJob().props.spec as never)])).toHaveLength(1);
  });

  test("and not against a namesake in another namespace or Kubernetes cluster", () => {
    const elsewhere = { ...closed, props: withValueAt(closed.props, ["metadata", "namespace"], "other") };
    expect(summary([elsewhere, sessionJob()])).toEqual([]);
    expect(
      summary([
        { ...closed, provider: "east" },
        { ...sessionJob(), provider: "west" },
      ]),
    ).toEqual([]);
  });
});
