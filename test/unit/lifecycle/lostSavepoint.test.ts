// The JobManager is lost between completing a savepoint and telling its path.
import { EMPTY_RECORD } from "../../../sdk/record/record";
import { newLaunch } from "../../../sdk/lifecycle/rolloutDecision";
import { sightOf } from "../../../sdk/lifecycle/sight";
import { withStoredState } from "../../../sdk/lifecycle/stateSearch";
import { stopJob } from "../../../sdk/lifecycle/stop";
import { decideStop } from "../../../sdk/lifecycle/stopDecision";
import { desiredOf } from "../../../sdk/machine/desired";
import { application, STORAGE } from "../spec/arguments";
import { job, JOB_ID } from "../support/liveObjects";
import { flink, seen } from "../support/observations";

const desired = desiredOf(application(STORAGE).spec, "v1");
const launch = { ...newLaunch(desired, "launch-1", { jobId: JOB_ID }), hasRun: true, hasOwnState: true };
const record = { ...EMPTY_RECORD, step: "savepointing", triggerId: "t", isHome: true, launch };
const finished = (total) => job({ state: "FINISHED", tasks: { total, running: 0, finished: total } });

async function stop(listed, path) {
  const world = {
    report: { progress: () => undefined, info: () => undefined },
    now: () => 0,
    writeRecord: async () => undefined,
    look: async () => sightOf(seen({ flink: flink({ job: listed, isFinal: true }) }), launch),
  };
  const search = async () => ({ found: { newest: path && { path, time: 1 }, times: new Map() } });
  const stopped = await stopJob(world, record, { mode: "savepoint", isForced: false, timeoutMs: 1000 });
  return withStoredState(world, stopped, { desired, version: { search } });
}

describe.each([
  ["does not list the job", undefined],
  ["lists only its result", finished(0)],
  ["lists it as finished, with no checkpoint", finished(2)],
  ["lists only that it was cancelled", job({ state: "CANCELED", tasks: { total: 0, running: 0 } })],
])("the next JobManager %s", (_, listed) => {
  test("the savepoint is taken from storage", async () => {
    const stopped = await stop(listed, "s3://bucket/savepoint-1");
    expect(stopped.state).toMatchObject({ kind: "savepoint", path: "s3://bucket/savepoint-1" });
    expect(stopped.launch.hasFinished).toBeUndefined();
  });

  test("without one there, its state is not taken for empty", async () => {
    expect((await stop(listed, undefined)).state.kind).toBe("unknown");
  });
});

test("Flink's refusal of a stop is shown, and the job stays recorded as running", async () => {
  let [now, written] = [0, undefined];
  const world = {
    report: { progress: () => undefined },
    now: () => (now += 500),
    newId: () => "trigger",
    writeRecord: async (_, next) => (written = next),
    look: async () => sightOf(seen({ flink: flink() }), launch),
    stopWithSavepoint: async () => "java.lang.IllegalStateException: No savepoint directory configured.",
  };
  const stopping = stopJob(
    world,
    { ...record, step: "launched", triggerId: undefined },
    { mode: "savepoint", isForced: false, timeoutMs: 600_000 },
  );
  await expect(stopping).rejects.toThrow(/Flink refuses to stop the job[^]*No savepoint directory configured/);
  expect(written.step).toBe("launched");
});

test.each([
  ["has just failed and has no checkpoint goes on from its last state", 1000, "give-up-savepoint"],
  ["failed long ago and has run since without checkpoints is left running", 86_400_000, "refuse"],
])("after a failed savepoint, a job that %s", (_, ago, action) => {
  const running = job({ "start-time": 0, duration: 100_000_000 });
  const exceptions = [
    { exceptionName: "", stacktrace: "StopWithSavepointException: aborted", timestamp: 100_000_000 - ago },
  ];
  const savepoint = { status: "failed", stackTrace: "CheckpointException: aborted" };
  const sight = sightOf(
    seen({ flink: flink({ job: running, exceptions, savepoint, checkpoints: undefined }) }),
    launch,
  );
  const context = { mode: "savepoint", isForced: false, waitedMs: 9000, failedForMs: 9000, hasSavepointFailed: false };
  expect(decideStop(record, launch, sight, context).action).toBe(action);
});
