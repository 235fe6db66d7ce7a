// A restore's file in storage is written while the old job still runs.
import { decide } from "../../../sdk/machine/decide";
import { desiredOf } from "../../../sdk/machine/desired";
import { restoreFileOf } from "../../../sdk/storage/layout";
import { application, STORAGE } from "../spec/arguments";
import { flink } from "../support/observations";
import { launchOf, OWNER, play, ready, recordAt, searchesWith } from "../support/records";

const PATH = "s3://bucket/savepoint-1";
const desiredWith = (args = {}) => desiredOf(application({ ...STORAGE, ...args }).spec, "v1");
const restoring = (from, job = {}) => desiredWith({ restore: { id: "a", from }, job });
const RUNNING = recordAt(ready(launchOf(desiredWith())));

const readable = ({ paths }) => ({ found: { times: new Map(paths.map((path) => [path, 1])) } });
const readOnly = (search) => (search.create ? { failure: ["Access Denied"] } : readable(search));

function rollOut(record, desired, storage) {
  const created = [];
  const search = searchesWith((query) => {
    if (query.create) created.push(query.create);
    return storage(query);
  });
  const played = play((one, known) => decide(one, { for: "rollout", owner: OWNER, desired }, known), record, {
    observe: () => ({ status: { isDeployed: true, jobManager: "answers", flink: flink() } }),
    check: (action, known) => ({ ...(action.search && search(action, known)), isChecked: true }),
    search,
    remove: () => ({ isRemoved: true }),
  });
  return { ...played, created };
}

describe.each(["empty", "latest", PATH])("a restore from %s", (from) => {
  const desired = restoring(from);

  test("is noted in storage beside the check, before the job is stopped", () => {
    expect(rollOut(RUNNING, desired, readable)).toMatchObject({
      actions: ["observe", "check", "observe", "savepoint"],
      created: [restoreFileOf(desired, "restore:a")],
    });
  });

  test("that cannot be noted is refused, and the job and its record stay as they are", () => {
    const { actions, failure, record } = rollOut(RUNNING, desired, readOnly);
    expect(actions).toEqual(["observe", "check", "observe", "fail"]);
    expect(failure).toMatch(/Access Denied[^]*job\.state: "suspended"[^]*Nothing has been stopped/);
    expect(record).toBe(RUNNING);
  });

  test("that cannot be noted only warns when no job runs", () => {
    const stopped = recordAt({ step: "stopped", was: RUNNING.progress, state: { kind: "savepoint", path: PATH } });
    const { action, messages } = rollOut(stopped, desired, readOnly);
    expect(action.do).toBe("awaitApply");
    expect(messages).toContainEqual({ level: "warn", text: expect.stringMatching(/cannot be noted.*Access Denied/) });
  });

  test("needs no file while the job is to be suspended", () => {
    const { action, created } = rollOut(RUNNING, restoring(from, { state: "suspended" }), readOnly);
    expect([action.do, created]).toEqual(["savepoint", []]);
  });
});

test("the refusal says why the file matters", () => {
  expect(rollOut(RUNNING, restoring("empty"), readOnly).failure).toContain(
    "could act again if the job's record were lost",
  );
});

test("the file of a savepointRedeployNonce beside a restore must be written too", () => {
  const desired = restoring("empty", { savepointRedeployNonce: 1, initialSavepointPath: PATH });
  const storage = (search) => (search.create === restoreFileOf(desired, "nonce:1") ? readOnly : readable)(search);
  expect(rollOut(RUNNING, desired, storage).actions).toEqual([
    "observe",
    "check",
    "observe",
    "search",
    "observe",
    "fail",
  ]);
});
