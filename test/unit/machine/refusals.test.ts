// What a rollout or a delete must refuse.
import { decide } from "../../../sdk/machine/decide";
import { isLeftToFinalizer } from "../../../sdk/machine/delete";
import { desiredOf } from "../../../sdk/machine/desired";
import { turnsStatelessUnasked } from "../../../sdk/machine/refusals";
import { EMPTY_RECORD } from "../../../sdk/record/record";
import { application, parse, sessionCluster } from "../spec/arguments";
import { launchOf, play, ready, recordAt } from "../support/records";

test.each([
  [{}, {}, true],
  [{}, { "state.savepoints.dir": "s3://bucket" }, false],
  [{ upgradeMode: "stateless" }, {}, false],
])("a stateful job with %j that moves to a cluster with %j is refused: %s", (job, inherited, isRefused) => {
  const { spec } = parse("sessionJob", { cluster: { name: "b" }, job: { jarURI: "https://a.test/b.jar", ...job } });
  expect(turnsStatelessUnasked(EMPTY_RECORD, desiredOf(spec, "", inherited), "savepoint")).toBe(isRefused);
});

test("a session cluster that is up and does not answer is not taken for empty", () => {
  const record = recordAt(ready(launchOf(desiredOf(sessionCluster().spec, "old"))));
  const deleting = (jobManager) =>
    play((one, known) => decide(one, { for: "delete", timeoutMs: 1000 }, known), record, {
      observe: (_, { now }) => ({ status: { isDeployed: true, jobManager }, now: now + 10_000 }),
      observeJobs: () => ({ jobs: [] }),
    });
  expect(deleting("silent").failure).toContain("does not answer");
  expect(deleting("down").action.do).toBe("remove");
});

test("a restore to empty state that has acted does not let a job turn stateless", () => {
  const { spec } = application({ restore: { id: 1, from: "empty" } });
  const isRefused = (restores) =>
    turnsStatelessUnasked({ ...EMPTY_RECORD, restores }, desiredOf(spec, ""), "savepoint");
  expect([isRefused([]), isRefused([{ id: "restore:1" }])]).toEqual([false, true]);
});

test("an application's Finalizer does not stop the session job that it has become", () => {
  const { target } = desiredOf(application().spec, "");
  const runningAs = (kind) =>
    recordAt(ready({ ...launchOf(desiredOf(application().spec, "")), target: { ...target, kind } }));
  expect(["application", "sessionJob"].map((kind) => isLeftToFinalizer(runningAs(kind), target))).toEqual([
    true,
    false,
  ]);
});
