import { decide } from "../../../sdk/machine/decide";
import { desiredOf } from "../../../sdk/machine/desired";
import { hasNewerState } from "../../../sdk/machine/newestState";
import { withNewerState, withUnrecordedState } from "../../../sdk/machine/storedState";
import { EMPTY_RECORD } from "../../../sdk/record/record";
import { finalFolderOf, startFileOf } from "../../../sdk/storage/layout";
import { application, STORAGE } from "../spec/arguments";
import { launchOf, OWNER, play, ready, searchesWith, stoppedAt } from "../support/records";

const desiredWith = (args = {}) => desiredOf(application({ ...STORAGE, ...args }).spec, "v1");
const desired = desiredWith();
const found = (path, more = {}) => ({ newest: { path, time: 10 }, times: new Map(), ...more });
const final = (restores = []) => `s3://b/savepoints/${finalFolderOf(desired.target, restores)}/savepoint-1`;
const CHECKPOINT = "s3://b/checkpoints/1/chk-7";

describe("without a record", () => {
  const stateOf = (result, lost = {}) => withUnrecordedState(EMPTY_RECORD, { desired, ...lost }, result).progress.state;

  test("only a delete's savepoint is carried on from, and only if the job has not been submitted since", () => {
    expect(stateOf(found(final()))).toMatchObject({ kind: "savepoint", path: final() });
    for (const other of [
      found(CHECKPOINT),
      found("s3://b/savepoints/savepoint-1"),
      found(final(), { submittedAt: 11 }),
    ])
      expect(stateOf(other)).toMatchObject({
        kind: "unknown",
        mayRunElsewhere: true,
        last: { path: other.newest.path },
      });
  });

  test("the final savepoint says which restore has acted", () => {
    const restores = (id) =>
      withUnrecordedState(
        EMPTY_RECORD,
        { desired: desiredWith({ restore: { id, from: "empty" } }) },
        found(final(["restore:old"])),
      ).restores.map((one) => one.id);
    expect([restores("old"), restores("new")]).toEqual([["restore:old"], []]);
  });

  test("empty storage means a first start, unless Pulumi remembers a job that kept state", () => {
    expect(stateOf({ times: new Map() }).kind).toBe("none");
    expect(stateOf({ times: new Map() }, { isLost: true, last: { live: ready(launchOf(desired)) } }).kind).toBe(
      "unknown",
    );
  });

  function rollOut(args, result, from = EMPTY_RECORD) {
    const request = { for: "rollout", owner: OWNER, desired: desiredWith(args) };
    const answers = { check: () => ({ isChecked: true }), search: searchesWith(result) };
    return play((record, known) => decide(record, request, known), from, answers);
  }

  test("a search that fails does not pass for empty storage", () => {
    const failure = { failure: ["Access Denied"] };
    expect(rollOut({}, failure).failure).toMatch(/cannot be searched[^]*Access Denied[^]*from: "empty"/);
    expect(rollOut({ restore: { id: 1, from: "latest" } }, failure).failure).toContain("cannot be searched");
  });

  test("without that search, a restore acts only if it was written after a refusal", () => {
    const failure = { failure: ["Access Denied"] };
    const restoring = (id) => ({ restore: { id, from: "empty" }, upgrade: { check: false } });
    const refused = rollOut(restoring(1), failure);
    expect(refused.failure).toMatch(/restore has been applied before.[^]*Access Denied[^]*new id/);
    expect(rollOut(restoring(1), failure, refused.record).failure).toBe(refused.failure);
    expect(rollOut(restoring(2), failure, refused.record).action.do).toBe("awaitApply");
    expect(rollOut(restoring(1), failure, rollOut({}, failure).record).action.do).toBe("awaitApply");
  });

  describe("an operator's application in a directory that it shares", () => {
    const args = {
      managedBy: "operator",
      storage: undefined,
      flinkConfiguration: { "state.checkpoints.dir": "s3://b/checkpoints" },
    };
    const file = startFileOf(desiredWith(args));
    /** Storage has a checkpoint whose job id is nobody's mark. */
    const storage = (files) => (search) => {
      if (search.create) files.push(search.create);
      const isOfAnyJob = search.folders.some(({ pattern }) => pattern.startsWith("[0-9a-f]{6}"));
      const times = new Map((search.files ?? []).filter((one) => files.includes(one)).map((one) => [one, 1]));
      return { found: isOfAnyJob ? found(CHECKPOINT, { times }) : { times } };
    };

    test("starts empty beside its neighbours the first time, and is refused once its record is lost", () => {
      const files = [];
      expect(rollOut(args, storage(files)).action.do).toBe("awaitApply");
      expect(files).toEqual([file]);
      expect(rollOut(args, storage(files)).failure).toContain(`the newest of all is ${CHECKPOINT}`);
    });

    test("is not refused for the file that a failed first run has left", () => {
      expect(rollOut(args, storage([file]), { ...EMPTY_RECORD, startFile: file }).action.do).toBe("awaitApply");
    });
  });

  test("a savepoint that Flink spells in its own way is not taken for newer state", () => {
    const restored = { id: 1, external_path: "file:/state/savepoint-1", is_savepoint: true };
    const origin = { kind: "savepoint", path: "file:///state/savepoint-1/_metadata" };
    expect(hasNewerState({ flink: { checkpoints: { restored } } }, origin)).toBe(false);
  });

  test.each([
    ["an older savepoint", () => "s3://b/savepoints/savepoint-1", true],
    ["a checkpoint that the job took after it", (jobId) => `s3://b/checkpoints/${jobId}/chk-7`, false],
  ])('"latest" when the savepoint that the stack remembers is gone, and storage has %s', (_, pathOf, warns) => {
    const launch = launchOf(desired, { restoreFrom: "s3://b/savepoints/savepoint-2" });
    const request = {
      for: "rollout",
      owner: OWNER,
      desired: desiredWith({ restore: { id: 1, from: "latest" } }),
      isLost: true,
      last: { live: ready(launch), restores: [] },
    };
    const answers = {
      check: () => ({ isChecked: true }),
      search: searchesWith({ found: found(pathOf(launch.jobId)) }),
    };
    const { record, messages } = play((one, known) => decide(one, request, known), EMPTY_RECORD, answers);
    expect(record.progress.launch.restoreFrom).toBe(pathOf(launch.jobId));
    expect(JSON.stringify(messages).includes("is gone from storage: s3://b/savepoints/savepoint-2")).toBe(warns);
  });

  test('"latest" with nothing there is an error, and a job that is created suspended is searched for later', () => {
    const nothing = { found: { times: new Map() } };
    expect(rollOut({ restore: { id: 1, from: "latest" } }, nothing).failure).toContain("holds no complete savepoint");
    expect(rollOut({ job: { state: "suspended" } }, undefined)).toMatchObject({
      actions: ["check", "clearHaData", "awaitApply"],
      record: { searchFor: "any-state" },
    });
  });
});

test("state in storage wins over the record's only if it is newer than all that the record knows", () => {
  const [older, left] = ["file:///d/savepoint-1", "file:///d/savepoint-2"];
  const record = stoppedAt(
    { kind: "savepoint", path: older },
    { searchFor: "newer-state", states: [{ kind: "savepoint", path: left }] },
  );
  const pathAfter = (result) => withNewerState(record, result).progress.state.path;
  expect(pathAfter(found(CHECKPOINT, { times: new Map([[older, 1]]) }))).toBe(CHECKPOINT);
  expect(pathAfter(found(CHECKPOINT, { times: new Map([[older, 11]]) }))).toBe(older);
  expect(pathAfter(found("file:/d/savepoint-2"))).toBe(older);
});
