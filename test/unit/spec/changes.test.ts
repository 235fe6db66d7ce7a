import { changedFields, refusedChange, restartingFields } from "../../../sdk/spec/changes";
import { UNKNOWN } from "../../../sdk/spec/marks";
import { application, keys, on, OPERATOR, STORAGE, type Args } from "./arguments";

const specs = (common: Args, before: Args, after: Args) =>
  [application({ ...common, ...before }).spec, application({ ...common, ...after }).spec] as const;

test("changed fields are named two levels deep", () => {
  const change = { image: "other:1", job: { args: ["a"] }, ...keys({ "my.key": "b" }) };
  expect(changedFields(...specs({}, {}, change)).sort()).toEqual(['flinkConfiguration["my.key"]', "image", "job.args"]);
});

const REACTIVE = { mode: "standalone", ...keys({ "scheduler-mode": "reactive" }) };

test.each([
  [{}, { labels: { a: "b" }, wait: { timeout: "1 h" }, job: { allowNonRestoredState: true } }, []],
  [{}, { ingress: { template: "example.com" } }, []],
  [OPERATOR, { ingress: { template: "example.com" } }, ["ingress.template"]],
  [OPERATOR, keys({ "job.autoscaler.enabled": true }), []],
  [{}, { job: { parallelism: 2 } }, ["job.parallelism"]],
  [REACTIVE, { taskManager: { replicas: 2 } }, []],
  [{}, { restartNonce: 1 }, ["restartNonce"]],
  [{ restartNonce: 1 }, { restartNonce: undefined }, []],
  [{}, { restartOn: ["v2"] }, ["restartOn"]],
])("with %j, %j restarts for %j", (common, change, fields) => {
  expect(restartingFields(...specs(common, {}, change))).toEqual(fields);
});

const SUSPENDED = { ...OPERATOR, ...STORAGE, job: { state: "suspended", upgradeMode: "last-state" } };
const CLAIM = { storage: { claimName: "state" } };
const STILL_MOUNTED = { spec: { volumes: [{ name: "old", persistentVolumeClaim: CLAIM.storage }] } };

test.each([
  [CLAIM, { storage: { claimName: "new" } }, "would not mount"],
  [CLAIM, { namespace: "new" }, "would not mount"],
  [CLAIM, STORAGE, "would not mount"],
  [{}, OPERATOR, "managedBy cannot change"],
  [STORAGE, { storage: undefined }, 'set job.upgradeMode: "stateless"'],
  [OPERATOR, { mode: "standalone" }, "change of mode"],
  [SUSPENDED, on("2.3"), "Resume it on Flink 2.2 first"],
])("with %j, %j is refused", (common, change, text) => {
  expect(refusedChange(...specs(common, {}, change))).toContain(text);
});

test.each([
  [STORAGE, { storage: undefined, job: { upgradeMode: "stateless" } }],
  [{}, { mode: "standalone" }],
  [CLAIM, { name: "new" }],
  [CLAIM, { ...STORAGE, podTemplate: STILL_MOUNTED }],
  [CLAIM, { ...STORAGE, restore: { id: 1, from: "s3://bucket/copy" } }],
  [{ ...CLAIM, job: { state: "suspended" } }, { namespace: "new" }],
  [{ ...OPERATOR, ...STORAGE }, on("2.3")],
  [SUSPENDED, { ...on("2.3"), job: { upgradeMode: "stateless" } }],
])("with %j, %j is allowed", (common, change) => {
  expect(refusedChange(...specs(common, {}, change))).toBeUndefined();
});

test("a version that is not known yet is not refused", () => {
  const [before] = specs(SUSPENDED, {}, {});
  expect(refusedChange(before, { ...before, flinkVersion: UNKNOWN } as typeof before)).toBeUndefined();
});
