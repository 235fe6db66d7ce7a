import fc from "fast-check";
import { render } from "../../sdk/render";
import { withLaunch } from "../../sdk/render/launch";
import { SecretValue } from "../../sdk/spec/marks";
import type { Kind } from "../../sdk/spec/types";
import { JOB, parsed, RICH, type Args } from "../unit/render/rendering";
import { faultsOf } from "./crds.schemas";

const some = (fields: Record<string, unknown[] | fc.Arbitrary<unknown>>): fc.Arbitrary<Args> => {
  const entries = Object.entries(fields).map(([key, of]) => [key, Array.isArray(of) ? fc.constantFrom(...of) : of]);
  return fc.record(Object.fromEntries(entries), { requiredKeys: [], noNullPrototype: true });
};

const podTemplates = [
  RICH.podTemplate,
  { apiVersion: "v1", kind: "Pod", metadata: { name: "template", labels: { a: "b" } } },
  { spec: { containers: [{ name: "sidecar", image: "sidecar:1" }], volumes: [{ name: "tmp", emptyDir: {} }] } },
];

const processes = some({
  podTemplate: podTemplates,
  replicas: [1],
}).chain((fields) =>
  fc
    .constantFrom<Args>(
      {},
      { resource: { cpu: 0.5, memory: "2048m", ephemeralStorage: "1Gi" } },
      { resource: { cpu: "500m", memory: "1.5Gi" } },
      { resources: { requests: { cpu: 1, memory: "2Gi", "ephemeral-storage": "1Gi" }, limits: { cpu: 2 } } },
    )
    .map((sizes) => ({ ...fields, ...sizes })),
);

const jobs = (jarURI: string) =>
  some({
    entryClass: ["com.example.Orders"],
    args: [[], ["--limit", 10, true]],
    parallelism: [3],
    state: ["running", "suspended"],
    upgradeMode: ["stateless", "savepoint", "last-state"],
    allowNonRestoredState: [true, false],
    initialSavepointPath: ["s3://state/savepoint-1"],
    savepointTriggerNonce: [1],
    checkpointTriggerNonce: [2],
    autoscalerResetNonce: [3],
  }).map((job) => ({ job: { ...job, jarURI } }));

const common = some({
  restartNonce: [1],
  restartOn: [["a"]],
  labels: [RICH.labels],
  wait: [{ timeout: "1 min" }],
  flinkConfiguration: [{}, { taskmanager: { numberOfTaskSlots: 2 }, "job.autoscaler.enabled": false }],
});

const clusters = some({
  mode: ["native", "standalone"],
  flinkVersion: ["1.17", "1.18", "1.19", "v1_20", "2.0", "2.1", "2.2"],
  imagePullPolicy: ["Always"],
  serviceAccount: ["flink", { annotations: { role: "a" } }],
  storage: [RICH.storage, { claimName: "state", highAvailability: false }],
  env: [RICH.env, { TOKEN: new SecretValue("a") }],
  flinkConfiguration: [RICH.flinkConfiguration],
  plugins: [RICH.plugins],
  logConfiguration: [RICH.logConfiguration],
  ingress: [RICH.ingress, { template: "a.example.com", labels: { a: "b" }, tls: [{ hosts: ["a"], secretName: "b" }] }],
  podTemplate: podTemplates,
  jobManager: processes,
  taskManager: processes,
}).map((args) => ({ ...args, managedBy: "operator" }));

const ofJobs = some({ restore: [{ id: 1, from: "empty" }], onDelete: ["cancel"] });
const onCluster = fc.constant({ cluster: { name: "shared", managedBy: "operator" } });

test.each<[Kind, fc.Arbitrary<Args>[]]>([
  ["application", [common, clusters, ofJobs, jobs(JOB.jarURI)]],
  ["sessionCluster", [common, clusters]],
  ["sessionJob", [common, onCluster, ofJobs, jobs("https://example.com/orders.jar")]],
])("every %s that passes a preview is valid for the operator", (kind, parts) => {
  const property = fc.property(fc.tuple(...parts), (args) => {
    const { spec, findings } = parsed(Object.assign({}, ...args), kind);
    fc.pre(spec !== undefined && findings.every(({ severity }) => severity !== "error"));
    const launch = { id: "a", restoreFrom: "s3://state/savepoint-2", upgradeMode: "savepoint" } as const;
    const { resource } = withLaunch(spec, render(spec), launch);
    expect(resource && faultsOf(resource)).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("an unknown field or a wrong type is a fault, at any depth", () => {
  const faults = (spec: Args) => faultsOf({ apiVersion: "flink.apache.org/v1beta1", kind: "FlinkDeployment", spec });
  expect(faults({ podTemplate: { spec: { containers: [{ name: "a", imag: "b" }] } } }).join()).toContain("imag");
  expect(faults({ job: { parallelism: "1" } }).join()).toContain("must be integer");
});
