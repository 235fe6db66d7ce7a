// Pulumi replaces a resource whose URN changes, and the dynamic providers compare their inputs with the stored ones.
// A change to these snapshots, other than an addition, needs an alias or a migration.
import * as pulumi from "@pulumi/pulumi";
import { stringify } from "yaml";
import * as flink from "../../../index";
import type { Kubernetes } from "../../../sdk/clients/kubernetes";
import { EMPTY_RECORD } from "../../../sdk/record/record";
import { RecordStore } from "../../../sdk/record/recordStore";
import { APPLICATION, run, valueOf } from "../components/program";

const AS_YAML = { sortMapEntries: true, lineWidth: 0, aliasDuplicateObjects: false };
const STORAGE = { directory: "s3://state/flink" };
const URL_JOB = { jarURI: "https://example.com/job.jar" };

/** Between them, these have every optional child. */
const VARIANTS = [
  () => ({ env: { A: pulumi.secret("x") }, ingress: { template: "/ui" } }),
  () => ({ storage: STORAGE, metrics: { prometheus: { podMonitor: true } } }),
];

const CLUSTERS = (["pulumi", "operator"] as const).flatMap((managedBy) =>
  (["native", "standalone"] as const).map((mode) => ({ managedBy, mode })),
);

/** The URNs of the components that get the options, and of all their children. */
async function urnsOf(
  program: (options: pulumi.ComponentResourceOptions) => flink.FlinkApplication[] | flink.FlinkSessionJob[],
) {
  const resources: pulumi.Resource[] = [];
  await run(() => program({ transformations: [({ resource }) => void resources.push(resource)] }));
  const urns = (await valueOf(resources.map(({ urn }) => urn))) as string[];
  return urns.map((urn) => urn.replace(/^urn:pulumi:stack::project::(pulumi:pulumi:Stack\$)?/, ""));
}

test.each(CLUSTERS)("the URNs under $managedBy, $mode", async (shape) => {
  const urns = new Set<string>();
  for (const variant of VARIANTS) {
    const found = await urnsOf((options) => {
      const { job, ...common } = { ...APPLICATION, ...shape, ...variant() };
      const cluster = new flink.FlinkSessionCluster("shared", common, options);
      return [
        new flink.FlinkApplication("orders", { ...common, job }, options),
        new flink.FlinkSessionJob("report", { cluster, job: URL_JOB }, options),
      ];
    });
    for (const urn of found) urns.add(urn);
  }
  expect([...urns].sort().join("\n")).toMatchSnapshot();
});

test("the URNs of the other components", async () => {
  const urns = await urnsOf((options) => {
    const rolloutGroup = new flink.FlinkRolloutGroup("group", {}, options);
    const artifactStore = new flink.FlinkArtifactStore("artifacts", { namespace: "jobs" }, options);
    const job = new flink.FlinkApplication("orders", { ...APPLICATION, storage: STORAGE, rolloutGroup, artifactStore });
    new flink.FlinkSavepoint("before", { job }, options);
    return [job];
  });
  expect(urns.sort().join("\n")).toMatchSnapshot();
});

test("the inputs of the dynamic resources", async () => {
  const { resources } = await run(() => {
    const { job, ...common } = { ...APPLICATION, storage: STORAGE };
    const orders = new flink.FlinkApplication("orders", { ...common, job, env: { A: pulumi.secret("x") } });
    const cluster = new flink.FlinkSessionCluster("shared", { ...common, managedBy: "operator" });
    new flink.FlinkSavepoint("before", { job: orders, retakeOn: ["a"] });
    return [orders, new flink.FlinkSessionJob("report", { cluster, job: URL_JOB, restartOn: ["a"] })];
  });
  const stored = resources
    .filter(({ type }) => type.startsWith("pulumi-nodejs:"))
    .map(({ type, name, inputs: { __provider, ...inputs } }) => {
      const exported = /\)\.(\w+);/.exec(String(__provider))?.[1];
      return [`${name} ${type}`, { exported, ...inputs }];
    });
  expect(stringify(Object.fromEntries(stored), AS_YAML)).toMatchSnapshot();
});

test("the ConfigMap that holds a record", async () => {
  const create = jest.fn((configMap: object) => Promise.resolve(configMap));
  const target = {
    kind: "sessionJob",
    managedBy: "pulumi",
    namespace: "jobs",
    name: "report",
    cluster: "shared",
  } as const;
  await new RecordStore({ create } as unknown as Kubernetes).write(target, EMPTY_RECORD);
  expect(stringify(create.mock.calls[0]?.[0], AS_YAML)).toMatchSnapshot();
});
