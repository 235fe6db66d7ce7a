// What a rollout must refuse, or must not leave to the operator.
import { ApiError } from "../../../sdk/clients/errors";
import { activeJobs } from "../../../sdk/lifecycle/clusterRollout";
import { refuseNameInUse } from "../../../sdk/ownership/refusals";
import { EMPTY_RECORD } from "../../../sdk/record/record";
import { canHandOver, newLaunch } from "../../../sdk/lifecycle/rolloutDecision";
import { turnsStatelessUnasked, desiredOf } from "../../../sdk/machine/desired";
import { LAUNCH_ANNOTATION } from "../../../sdk/render/objects";
import { application, OPERATOR, parse, sessionCluster, STORAGE } from "../spec/arguments";
import { flink } from "../support/observations";

const launchOf = ({ spec }, more = {}) => ({ ...newLaunch(desiredOf(spec, "old"), "id", {}), hasRun: true, ...more });

test.each([
  [{}, {}, true],
  [{}, { "state.savepoints.dir": "s3://bucket" }, false],
  [{ upgradeMode: "stateless" }, {}, false],
])("a stateful job with %j that moves to a cluster with %j is refused: %s", (job, inherited, isRefused) => {
  const { spec } = parse("sessionJob", { cluster: { name: "b" }, job: { jarURI: "https://a.test/b.jar", ...job } });
  expect(turnsStatelessUnasked(spec, desiredOf(spec, "", inherited), { upgradeMode: "savepoint" })).toBe(isRefused);
});

test("a session cluster that is up and does not answer is not taken for empty", () => {
  const cluster = launchOf(sessionCluster());
  expect(() => activeJobs(cluster, { isDeployed: true, jobManager: "silent" })).toThrow("does not answer");
  expect(activeJobs(cluster, { isDeployed: true, jobManager: "down" })).toEqual([]);
});

test("after a destroy, a name that something else has taken is refused", async () => {
  const launch = launchOf(application(OPERATOR));
  const claim = (annotations) =>
    refuseNameInUse(
      { get: async ({ kind }) => (kind === "FlinkDeployment" ? { kind, metadata: { annotations } } : undefined) },
      launch.place,
      {
        ...EMPTY_RECORD,
        launch,
      },
    );
  await expect(claim({})).rejects.toThrow("There is already a FlinkDeployment");
  await expect(claim({ [LAUNCH_ANNOTATION]: "another" })).rejects.toThrow("from another pulumi-flink resource");
  await expect(claim({ [LAUNCH_ANNOTATION]: "id" })).resolves.toBeUndefined();
});

test("a 403 passes for a free name only where the cluster has no such kind", async () => {
  const get = async ({ kind }) =>
    kind.startsWith("Flink") ? Promise.reject(new ApiError(403, "cannot get")) : undefined;
  const claim = (isServed) => refuseNameInUse({ get, serves: async () => isServed }, launchOf(application()).place);
  await expect(claim(true)).rejects.toThrow("cannot be seen");
  await expect(claim(false)).resolves.toBeUndefined();
});

test("a restore to empty state that has acted does not let a job turn stateless", () => {
  const { spec } = application({ restore: { id: 1, from: "empty" } });
  const isRefused = (restores) =>
    turnsStatelessUnasked(spec, desiredOf(spec, ""), { upgradeMode: "savepoint" }, { restores });
  expect([isRefused([]), isRefused(["restore:1"])]).toEqual([false, true]);
});

test("a name that another operator's FlinkCluster has is refused", async () => {
  const kubernetes = { get: async ({ kind }) => (kind === "FlinkCluster" ? { kind } : undefined) };
  await expect(refuseNameInUse(kubernetes, launchOf(application()).place)).rejects.toThrow("already a FlinkCluster");
});

test.each([
  ["an ordinary upgrade", STORAGE, STORAGE, {}, true],
  ["a revert of a spec that was never taken up", STORAGE, STORAGE, { fault: "storage", isCurrent: false }, true],
  ["a job whose own wait failed", STORAGE, STORAGE, { fault: "storage" }, false],
  ["a job that gains storage", {}, STORAGE, {}, false],
  ["a job that loses HA", STORAGE, { storage: { ...STORAGE.storage, highAvailability: false } }, {}, false],
])("%s is left to the operator or not", (_, before, after, { fault, isCurrent = true }, isHandedOver) => {
  const launch = launchOf(application({ ...OPERATOR, ...before }), { fault });
  const desired = desiredOf(application({ ...OPERATOR, ...after }).spec, "new");
  const sight = { isDeployed: true, jobManager: "answers", flink: flink(), operator: { isCurrent } };
  expect(canHandOver({ ...EMPTY_RECORD, step: "launched", launch }, desired, sight)).toBe(isHandedOver);
});
