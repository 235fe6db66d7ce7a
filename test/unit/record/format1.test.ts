// Records as version 0.1.0 wrote them. They are spelt out, so that no change to the source can change them.
import fc from "fast-check";
import { statusOf } from "../../../sdk/drivers/status";
import { decide } from "../../../sdk/machine/decide";
import { launchInFormat1, liveFromFormat1 } from "../../../sdk/record/format1";
import { parseRecord } from "../../../sdk/record/parse";
import { RECORD } from "../../../sdk/record/record";
import { withoutUndefined } from "../../../sdk/spec/tree";
import { job, JOB_ID } from "../support/liveObjects";
import { flink, seen } from "../support/observations";
import { OWNER, play, searchesWith } from "../support/records";

const read = (stored, annotations = {}) =>
  parseRecord({ metadata: { annotations }, data: { "record.json": JSON.stringify(stored) } });

const APPLICATION = { kind: "application", managedBy: "pulumi", namespace: "jobs", name: "orders", cluster: "orders" };
const SESSION_JOB = { ...APPLICATION, kind: "sessionJob", cluster: "shared" };
const BY_OPERATOR = { ...APPLICATION, managedBy: "operator" };

const FOLDER = "s3://state/jobs/orders";
const NONE = { kind: "none" };
const ORIGIN = { kind: "savepoint", path: `${FOLDER}/savepoints/savepoint-1`, revision: "v0" };
const SAVEPOINT = { kind: "savepoint", path: `${FOLDER}/savepoints/savepoint-2`, revision: "v1" };
const CHECKPOINT = { kind: "checkpoint", path: `${FOLDER}/checkpoints/${JOB_ID}/chk-7`, revision: "v1" };
const INITIAL = { kind: "savepoint", path: "s3://elsewhere/savepoint-0", isInitial: true };
const IN_HA_DATA = { kind: "high-availability", path: CHECKPOINT.path, fallback: ORIGIN.path };
const UNKNOWN = { kind: "unknown", hint: `${FOLDER}/checkpoints/${JOB_ID}/chk-*` };

/** The fields of a launch that have the same name in both formats. */
const COMMON = {
  id: "launch-1",
  revision: "v1",
  upgradeMode: "savepoint",
  locations: {
    savepoints: `${FOLDER}/savepoints`,
    checkpoints: `${FOLDER}/checkpoints`,
    highAvailability: `${FOLDER}/ha`,
  },
  flinkVersion: "2.2",
  restartNonce: 3,
  allowNonRestoredState: true,
  jobId: JOB_ID,
  restoreFrom: ORIGIN.path,
};
const launch1 = (more = {}) => ({ ...COMMON, place: APPLICATION, ...more });
const launch2 = (more = {}) => ({ ...COMMON, target: APPLICATION, origin: ORIGIN, ...more });
const live = (step, more = {}) => ({ step, launch: launch2(more) });
const failed = (fault, after, more = {}) => ({ ...live("failed", more), fault, after });

const RAN = { hasRun: true, hasOwnState: true };
const OWN = { hasOwnState: true };
const launched = (more) => ({ step: "launched", launch: launch1(more), state: ORIGIN });
const stopped = (state, more = RAN) => ({ step: "stopped", launch: launch1(more), state });
const stoppedAt = (state) => ({ step: "stopped", was: live("ready", { ...OWN, origin: state }), state });
const UPGRADE = { error: "mark", outdatedSavepoint: "s3://outdated", revision: "v0" };

const RUNS = { flink: flink() };
const UNLISTED = { flink: flink({ job: undefined }) };
const GONE = { flink: undefined, pods: [], deployments: [] };
const ended = (state, more = {}) => ({ flink: flink({ job: job({ state }), isFinal: true, ...more }) });
const CANCELLED = ended("CANCELED", { checkpoints: { completed: { id: 7, external_path: CHECKPOINT.path } } });

/**
 * Each has what was stored, the progress that it means, what the cluster shows, and what a rollout of the same version
 * then does, with the state that the job goes on from.
 */
const STEPS = {
  submitting: {
    stored: { step: "submitting", launch: launch1({ place: SESSION_JOB }), state: ORIGIN },
    progress: live("submitting", { target: SESSION_JOB }),
    shows: RUNS,
    actions: "observe awaitApply",
  },
  "submitting under the id of an open submission": {
    stored: {
      step: "submitting",
      launch: launch1({ place: SESSION_JOB, reusesJobId: true }),
      state: ORIGIN,
      isSubmissionOpen: true,
    },
    progress: live("submitting", { target: SESSION_JOB, reusesJobId: true }),
    shows: RUNS,
    actions: "observe check observe savepoint",
  },
  starting: { stored: launched({}), progress: live("starting"), shows: UNLISTED, actions: "observe awaitApply" },
  "starting by the operator's upgrade": {
    stored: launched({ place: BY_OPERATOR, jobId: undefined, handOver: UPGRADE, isOriginRecorded: true }),
    progress: live("starting", {
      target: BY_OPERATOR,
      jobId: undefined,
      operatorUpgrade: { ...UPGRADE, isOriginKnown: true },
    }),
    shows: RUNS,
    actions: "observe awaitApply",
  },
  ready: { stored: launched(RAN), progress: live("ready", OWN), shows: RUNS, actions: "observe awaitApply" },
  "ready, resumed from HA data": {
    stored: { ...launched({ hasRun: true, isResumed: true }), state: IN_HA_DATA },
    progress: live("ready", { isResumed: true, origin: IN_HA_DATA }),
    shows: RUNS,
    actions: "observe awaitApply",
    from: IN_HA_DATA,
  },
  "ready after a savepoint has failed": {
    stored: { ...launched(RAN), triggeredAt: 1_748_779_200_000 },
    progress: live("ready", OWN),
    shows: RUNS,
    actions: "observe awaitApply",
  },
  suspended: {
    stored: launched({ isSuspended: true }),
    progress: live("ready", { isSuspended: true }),
    shows: GONE,
    actions: "observe awaitApply",
  },
  failed: {
    stored: launched({ fault: "image-pull" }),
    progress: failed("image-pull", "starting"),
    shows: GONE,
    actions: "observe check observe remove search awaitApply",
  },
  "failed after running": {
    stored: launched({ ...RAN, fault: "job-failure" }),
    progress: failed("job-failure", "ready", OWN),
    shows: CANCELLED,
    actions: "observe check observe remove awaitApply",
    from: CHECKPOINT,
  },
  finished: {
    stored: launched({ hasRun: true, hasFinished: true, isBatch: true }),
    progress: live("finished", { isBatch: true }),
    shows: UNLISTED,
    actions: "observe awaitApply",
  },
  savepointing: {
    stored: { ...launched(RAN), step: "savepointing", triggerId: "trigger", triggeredAt: 1_748_779_200_000 },
    progress: { step: "savepointing", was: live("ready", OWN), triggerId: "trigger" },
    shows: ended("FINISHED", {
      savepoint: { status: "done", path: SAVEPOINT.path },
      checkpoints: { savepoint: { id: 8, is_savepoint: true, external_path: SAVEPOINT.path } },
    }),
    actions: "check observe remove awaitApply",
    from: SAVEPOINT,
  },
  cancelling: {
    stored: { ...launched(RAN), step: "cancelling" },
    progress: { step: "cancelling", was: live("ready", OWN) },
    shows: RUNS,
    actions: "check observe cancel",
  },
  "cancelling by removing its custom resource": {
    stored: {
      ...launched({ ...RAN, place: { ...SESSION_JOB, managedBy: "operator" } }),
      step: "cancelling",
      fieldManager: "pulumi-1",
    },
    progress: {
      step: "cancelling",
      was: live("ready", { ...OWN, target: { ...SESSION_JOB, managedBy: "operator" }, fieldManager: "pulumi-1" }),
    },
    shows: CANCELLED,
    actions: "check search remove observe createSuspended",
    from: CHECKPOINT,
  },
  "stopped before any launch": {
    stored: { step: "stopped", state: NONE },
    progress: { step: "stopped", state: NONE },
    actions: "check clearHaData awaitApply",
    from: NONE,
  },
  ...Object.fromEntries(
    Object.entries({
      "no state": NONE,
      "a savepoint": SAVEPOINT,
      "a checkpoint": CHECKPOINT,
      "an initial savepoint": INITIAL,
    }).map(([name, state]) => [
      `stopped with ${name}`,
      { stored: stopped(state), progress: stoppedAt(state), actions: "check remove awaitApply", from: state },
    ]),
  ),
  "stopped with HA data": {
    stored: stopped(IN_HA_DATA),
    progress: stoppedAt(IN_HA_DATA),
    shows: GONE,
    actions: "check observe remove observe clearHaData observe awaitApply",
    from: { ...IN_HA_DATA, kind: "checkpoint" },
  },
  "stopped with unknown state": {
    stored: stopped(UNKNOWN),
    progress: stoppedAt(UNKNOWN),
    actions: "check remove fail",
    from: UNKNOWN,
  },
  "stopped with an open submission": {
    stored: { ...stopped(ORIGIN, { place: SESSION_JOB }), isSubmissionOpen: true },
    progress: {
      step: "stopped",
      was: live("starting", { target: SESSION_JOB }),
      state: ORIGIN,
      isSubmissionOpen: true,
    },
    shows: UNLISTED,
    actions: "check observe remove submit",
  },
  "stopped after a refused submission": {
    stored: { ...stopped(ORIGIN, { place: SESSION_JOB, fault: "main-throws" }), isSubmissionOpen: false },
    progress: {
      step: "stopped",
      was: failed("main-throws", "starting", { target: SESSION_JOB }),
      state: ORIGIN,
      isSubmissionOpen: false,
    },
    shows: UNLISTED,
    actions: "check observe remove submit",
  },
  "stopped with a field manager": {
    stored: { ...stopped(SAVEPOINT, { ...RAN, place: BY_OPERATOR }), fieldManager: "pulumi-1" },
    progress: {
      step: "stopped",
      was: live("ready", { ...OWN, target: BY_OPERATOR, origin: SAVEPOINT, fieldManager: "pulumi-1" }),
      state: SAVEPOINT,
    },
    shows: GONE,
    actions: "check observe remove createSuspended",
    from: SAVEPOINT,
  },
};

const IDS = { claim: "claim-1", job: "job-1" };
const SPEC = { kind: "application", name: "orders" };
const ADOPTION = { from: "urn:former", spec: SPEC, keepsLaunch: true };
const ACTIVE = { owner: OWNER, holders: IDS, isHome: true };
const owner = (resourceIds, more = {}) => ({ urn: OWNER, resourceIds, ...more });

const OWNERSHIPS = {
  released: [{ holders: {} }, { status: "released" }],
  reserved: [
    { owner: OWNER, holders: { claim: "claim-1" } },
    { status: "reserved", owner: owner({ claim: "claim-1" }) },
  ],
  active: [ACTIVE, { status: "active", owner: owner(IDS) }],
  retained: [
    { ...ACTIVE, retained: { spec: SPEC } },
    { status: "active", owner: owner(IDS, { retained: { spec: SPEC } }) },
  ],
  adopting: [
    { ...ACTIVE, holders: { claim: "claim-2" }, adoption: ADOPTION },
    { status: "active", owner: owner({ claim: "claim-2" }), adoption: ADOPTION },
  ],
  "adopting what has to start again": [
    { owner: OWNER, holders: { claim: "claim-2" }, adoption: { keepsLaunch: false } },
    { status: "reserved", owner: owner({ claim: "claim-2" }), adoption: { keepsLaunch: false } },
  ],
};

const HISTORY = { earlierState: ORIGIN, hasEverRun: true, restores: ["restore:a", "nonce:1"] };
const recordOf = (stored, ownership = ACTIVE) => ({ format: 1, ...ownership, ...HISTORY, ...stored });

function rollOut(record, shows, more = {}) {
  const { target = APPLICATION, isSuspended = false } = (record.progress.was ?? record.progress).launch ?? {};
  const { id, jobId, restoreFrom, ...version } = COMMON;
  const desired = { ...version, target, isSuspended, restores: [], timeoutMs: 60_000, ...more };
  return play((one, known) => decide(one, { for: "rollout", owner: OWNER, desired }, known), record, {
    observe: ({ launch }) => ({ status: statusOf(seen(shows), launch, shows !== GONE) }),
    check: () => ({ isChecked: true }),
    remove: () => ({ isRemoved: true }),
    search: searchesWith({ found: { times: new Map() } }),
  });
}

describe.each(Object.entries(STEPS))("a job that is %s", (_, { stored, progress, shows, actions, from = ORIGIN }) => {
  test.each(Object.entries(OWNERSHIPS))("is read whole when its name is %s", (_, [ownership1, ownership]) => {
    const record = read(recordOf(stored, ownership1));
    expect(record).toEqual({
      format: 2,
      ownership,
      progress,
      states: [],
      stable: { revision: "v0", state: ORIGIN },
      restores: [{ id: "restore:a" }, { id: "nonce:1" }],
      hasEverRun: true,
    });
    expect(RECORD.parse(record)).toEqual(record);
  });

  test(`is carried on with: ${actions}`, () => {
    const played = rollOut(read(recordOf(stored)), shows);
    expect(played.actions.join(" ")).toBe(actions);
    const { state, was, launch = was?.launch } = played.record.progress;
    expect(state ?? launch.origin).toEqual(from);
  });
});

describe("a rollout that 0.1.0 left", () => {
  const carryOn = (step, shows, more = {}) => rollOut(read(recordOf(STEPS[step].stored)), shows, more);

  test("asks for its savepoint again under the same trigger, so that Flink takes only one", () => {
    expect(carryOn("savepointing", RUNS).action).toMatchObject({ do: "savepoint", request: { triggerId: "trigger" } });
  });

  test("looks in storage for a savepoint whose JobManager is gone, and does not start from older state", () => {
    const { actions, failure } = carryOn("savepointing", GONE);
    expect(actions).toEqual(["check", "observe", "remove", "search", "fail"]);
    expect(failure).toContain("its newest state cannot be found");
  });

  test("submits under the id of an open submission, and otherwise under a new one", () => {
    const launchAfter = (step) => carryOn(step, UNLISTED).action.launch;
    expect(launchAfter("stopped with an open submission")).toMatchObject({ jobId: JOB_ID, reusesJobId: true });
    expect(launchAfter("stopped after a refused submission").jobId).not.toBe(JOB_ID);
  });

  test("makes the custom resource under the field manager that it noted", () => {
    expect(carryOn("stopped with a field manager", GONE).action).toMatchObject({
      fieldManager: "pulumi-1",
      launch: { restoreFrom: SAVEPOINT.path },
    });
  });

  test("does not repeat a restore that has acted", () => {
    const restores = [
      { id: "restore:a", from: "empty" },
      { id: "nonce:1", from: "empty" },
    ];
    expect(carryOn("ready", RUNS, { restores }).actions).toEqual(["observe", "awaitApply"]);
  });

  test("keeps the earlier state, and does not go back to it unasked, after a revert has failed to read the newest", () => {
    const stored = stopped(SAVEPOINT, { revision: "v0", fault: "state-does-not-fit" });
    const { record } = rollOut(read(recordOf(stored)), GONE, { revision: "v0" });
    expect([record.progress.launch.origin, record.stable.state]).toEqual([SAVEPOINT, ORIGIN]);
  });
});

test("a record that holds nothing but a claim has no history", () => {
  const [stored, ownership] = OWNERSHIPS.reserved;
  expect(read({ format: 1, ...stored, step: "stopped", state: NONE, restores: [] })).toEqual({
    format: 2,
    ownership,
    progress: { step: "stopped", state: NONE },
    states: [],
    restores: [],
    hasEverRun: false,
  });
});

test.each([IN_HA_DATA, UNKNOWN, INITIAL])(
  "earlier state of no known version is nothing to go back to: $kind",
  (state) => {
    expect(read(recordOf({ ...launched(RAN), earlierState: state }))).not.toHaveProperty("stable");
  },
);

test("the annotation that releases a claim counts in format 1 too", () => {
  const retainedWith = (claim) =>
    read(recordOf(launched(RAN)), { "pulumi-flink/released": claim }).ownership.owner.retained;
  expect([retainedWith("claim-1"), retainedWith("claim-0")]).toEqual([{}, undefined]);
});

describe("the fields that were added to format 1 after 0.1.0", () => {
  test.each([
    [{ isUnverified: true }, { searchFor: "newer-state" }],
    [{ isUnsearched: true }, { searchFor: "any-state" }],
    [{ states: [ORIGIN, SAVEPOINT] }, { states: [ORIGIN, SAVEPOINT] }],
    [{ restoredFrom: { "restore:a": "empty" } }, { restores: [{ id: "restore:a", from: "empty" }, { id: "nonce:1" }] }],
    [launched({ hasRun: true, isUnwatched: true }), { progress: { step: "unwatched" } }],
    [launched({ hasRun: true, isForgotten: true }), { progress: { step: "forgotten" } }],
    [stopped(SAVEPOINT, { isRemoved: true }), { progress: { wasDeleted: true } }],
  ])("are kept: %#", (stored, expected) => {
    expect(read(recordOf({ ...launched(RAN), ...stored }))).toMatchObject(expected);
  });
});

describe("a launch in Pulumi's state", () => {
  const launches = Object.entries(STEPS).filter(([, { stored }]) => stored.launch);

  test.each(launches)("is stored again as it was when the job is %s", (_, { stored }) => {
    expect(launchInFormat1(liveFromFormat1(stored.launch))).toEqual(stored.launch);
  });

  test("comes back as the same launch at the same step", () => {
    const text = fc.string();
    const fields = fc.record(
      {
        restartRevision: text,
        program: text,
        configuration: fc.dictionary(fc.constantFrom("a", "b"), text),
        savepointFormat: fc.constantFrom("native", "canonical"),
        redeployNonce: fc.nat(),
        hasOwnState: fc.boolean(),
        reusesJobId: fc.boolean(),
        isResumed: fc.boolean(),
        isBatch: fc.boolean(),
        operatorUpgrade: fc.record(
          { error: text, jobId: text, revision: text, isOriginKnown: fc.boolean() },
          { requiredKeys: [] },
        ),
      },
      { requiredKeys: [] },
    );
    const steps = fc.oneof(
      fc.record({ step: fc.constantFrom("starting", "unwatched", "ready", "finished", "forgotten") }),
      fc.record({ step: fc.constant("failed"), fault: text, after: fc.constantFrom("starting", "unwatched", "ready") }),
    );
    const property = fc.property(steps, fields, (step, more) => {
      const before = { ...step, launch: launch2({ ...more, fieldManager: "pulumi-1" }) };
      expect(liveFromFormat1(withoutUndefined(launchInFormat1(before)), ORIGIN, "pulumi-1")).toEqual(before);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  test("leaves out what only the record needs", () => {
    const restore = { restores: [{ id: "restore:a", from: "empty" }], before: SAVEPOINT };
    expect(launchInFormat1(live("submitting", { restore, fieldManager: "pulumi-1" }))).toEqual(launch1());
  });
});
