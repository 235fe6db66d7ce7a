import fc from "fast-check";
import { EMPTY_RECORD } from "../../../sdk/record/record";
import { programKeyOf, markOfName, refuseRename } from "../../../sdk/ownership/renames";
import { newLaunch } from "../../../sdk/lifecycle/rolloutDecision";
import { withStoredState } from "../../../sdk/lifecycle/stateSearch";
import { withNewerState, withUnrecordedState } from "../../../sdk/machine/storedState";
import { desiredOf } from "../../../sdk/machine/desired";
import { finalFolderOf, foldersOf, jobIdFor } from "../../../sdk/storage/layout";
import { parseFindings } from "../../../sdk/storage/search";
import { SearchQueue } from "../../../sdk/storage/searchQueue";
import { application, sessionJob, STORAGE } from "../spec/arguments";

const desiredWith = (args = {}) => desiredOf(application({ ...STORAGE, ...args }).spec, "v1");
const desired = desiredWith();
const found = (path, more = {}) => ({ newest: { path, time: 10 }, times: new Map(), ...more });
const final = (restores = []) => `s3://b/savepoints/${finalFolderOf(desired.place, restores)}/savepoint-1`;
const CHECKPOINT = "s3://b/checkpoints/1/chk-7";

describe("without a record", () => {
  const stateOf = (...args) => withUnrecordedState(EMPTY_RECORD, ...args).state;

  test("only a delete's savepoint is carried on from, and only if the job has not been submitted since", () => {
    expect(stateOf(desired, found(final()))).toMatchObject({ kind: "savepoint", path: final() });
    for (const other of [
      found(CHECKPOINT),
      found("s3://b/savepoints/savepoint-1"),
      found(final(), { submittedAt: 11 }),
    ])
      expect(stateOf(desired, other)).toMatchObject({
        kind: "unknown",
        mayRunElsewhere: true,
        last: { path: other.newest.path },
      });
  });

  test("the final savepoint says which restore has acted", () => {
    const restores = (id) =>
      withUnrecordedState(EMPTY_RECORD, desiredWith({ restore: { id, from: "empty" } }), found(final(["restore:old"])))
        .restores;
    expect([restores("old"), restores("new")]).toEqual([["restore:old"], []]);
  });

  test("empty storage means a first start, unless Pulumi remembers a job that kept state", () => {
    expect(stateOf(desired, { times: new Map() }).kind).toBe("none");
    expect(stateOf(desired, { times: new Map() }, newLaunch(desired, "id", {})).kind).toBe("unknown");
  });

  const searching = (args, result) =>
    withStoredState({ report: { progress() {}, warn() {} } }, EMPTY_RECORD, {
      desired: desiredWith(args),
      version: { search: async () => result },
    });

  test("a search that fails does not pass for empty storage", async () => {
    const failure = { failure: ["Access Denied"] };
    await expect(searching({}, failure)).rejects.toThrow(/cannot be searched[^]*Access Denied[^]*from: "empty"/);
    await expect(searching({ restore: { id: 1, from: "latest" } }, failure)).rejects.toThrow("cannot be searched");
    await expect(searching({ restore: { id: 1, from: "empty" } }, failure)).resolves.toBeDefined();
  });

  test('"latest" with nothing there is an error, and a job that is created suspended is searched for later', async () => {
    const nothing = { found: { times: new Map() } };
    await expect(searching({ restore: { id: 1, from: "latest" } }, nothing)).rejects.toThrow(
      "holds no complete savepoint",
    );
    expect(await searching({ job: { state: "suspended" } }, undefined)).toMatchObject({ isUnsearched: true });
  });
});

test("state in storage wins over the record's only if it is newer than all that the record knows", () => {
  const [older, left] = ["file:///d/savepoint-1", "file:///d/savepoint-2"];
  const record = {
    ...EMPTY_RECORD,
    isUnverified: true,
    state: { kind: "savepoint", path: older },
    states: [{ kind: "savepoint", path: left }],
  };
  const pathAfter = (result) => withNewerState(record, result).state.path;
  expect(pathAfter(found(CHECKPOINT, { times: new Map([[older, 1]]) }))).toBe(CHECKPOINT);
  expect(pathAfter(found(CHECKPOINT, { times: new Map([[older, 11]]) }))).toBe(older);
  expect(pathAfter(found("file:/d/savepoint-2"))).toBe(older);
});

test("in shared directories a job finds its own state and never a neighbour's", () => {
  const locations = { checkpoints: "s3://shared/c", savepoints: "s3://shared/s/" };
  const names = fc.uniqueArray(fc.stringMatching(/^[a-z]{1,8}$/), { minLength: 2, maxLength: 2 });
  const property = fc.property(
    names,
    fc.stringMatching(/^[0-9a-f]{32}$/),
    fc.boolean(),
    (pair, random, isApplication) => {
      const [own, other] = pair.map((name) => ({
        ...desiredOf((isApplication ? application() : sessionJob()).spec, "").place,
        name,
      }));
      const [checkpoints, savepoints] = foldersOf({ place: own, locations }).map(
        ({ pattern }) => new RegExp(`^(${pattern})$`),
      );
      const matches = (place) => {
        const id = jobIdFor(place, random);
        return [
          checkpoints.test(id),
          savepoints.test(`savepoint-${id.slice(0, 6)}-0a1b`),
          savepoints.test(finalFolderOf(place, ["a"])),
        ];
      };
      expect([matches(own), matches(other)]).toEqual([
        [true, true, true],
        [false, false, false],
      ]);
    },
  );
  fc.assert(property, { seed: 1 });
});

test("the names in storage never change", () => {
  expect([jobIdFor(desired.place, "0".repeat(32)), finalFolderOf(desired.place, ["restore:1"])]).toEqual([
    "cda5f900000000000000000000000000",
    "final-cda5f9-578f7e",
  ]);
});

test("an answer that was cut off is a failure", () => {
  const search = { folders: [], paths: ["s3://a", "s3://b"] };
  expect(parseFindings("path 5 1\nnewest 7 s3://c d\nend\n", search)).toEqual({
    found: { newest: { path: "s3://c d", time: 7 }, times: new Map([["s3://b", 5]]) },
  });
  for (const message of ["", "path 5 1\n"]) expect(parseFindings(message, search)).toHaveProperty("failure");
});

test("many new session jobs share one search, and each searches alone once there is state", async () => {
  for (const [withState, searches] of [
    [undefined, 1],
    ["b", 4],
  ]) {
    const queue = new SearchQueue();
    const run = jest.fn(async ({ folders }) => ({
      found: folders.some(({ path }) => path === withState) ? found("state") : { times: new Map() },
    }));
    const results = await Promise.all(
      ["a", "b", "c"].map((path) => queue.search({ folders: [{ path, pattern: "" }], paths: [] }, run)),
    );
    expect(results.map((result) => result.found.newest?.path)).toEqual([undefined, withState && "state", undefined]);
    expect(run).toHaveBeenCalledTimes(searches);
  }
});

describe("a new job beside one that has left the program", () => {
  const urn = (name, stack = "dev") => `urn:pulumi:${stack}::shop::flink:index:FlinkApplication::${name}`;
  const keyOf = (jar) => programKeyOf(application({ job: { jarURI: `local:///${jar}` } }).spec);
  const launch = { ...newLaunch(desired, "id", {}), program: keyOf("orders-1.4.jar") };
  const old = { ...EMPTY_RECORD, owner: urn("orders"), isHome: true, launch, restores: ["restore:used"] };
  const job = { owner: urn("sales"), program: keyOf("orders-1.5.jar"), declared: markOfName("sales"), restores: [] };

  test.each([
    ["runs another version of the same jar", {}, {}, true],
    ["has brought a used restore along", { restores: ["restore:used"] }, {}, true],
    [
      "may run anything, as the record does not say",
      { program: keyOf("stock.jar") },
      { launch: { ...launch, program: undefined } },
      true,
    ],
    ["runs another jar", { program: keyOf("stock.jar") }, {}, false],
    ["says that it starts empty", { restores: ["restore:new"] }, {}, false],
    ["finds it still declared", { declared: ["sales", "orders"].map(markOfName).join() }, {}, false],
    ["finds it in another stack", {}, { owner: urn("orders", "prod") }, false],
  ])("%s", (_, ofJob, ofRecord, isRefused) => {
    const check = expect(() => refuseRename({ ...job, ...ofJob }, [{ ...old, ...ofRecord }]));
    if (isRefused) check.toThrow(`aliases: ["${urn("orders")}"]`);
    else check.not.toThrow();
  });
});
