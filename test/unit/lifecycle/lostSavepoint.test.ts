// The JobManager is lost between completing a savepoint and telling its path.
import { EMPTY_RECORD } from "../../../sdk/lifecycle/record";
import { newLaunch } from "../../../sdk/lifecycle/rolloutDecision";
import { sightOf } from "../../../sdk/lifecycle/sight";
import { stopJob } from "../../../sdk/lifecycle/stop";
import { wishOf } from "../../../sdk/lifecycle/wish";
import { application, STORAGE } from "../spec/arguments";
import { job, JOB_ID } from "../support/liveObjects";
import { flink, seen } from "../support/observations";

const launch = { ...newLaunch(wishOf(application(STORAGE).spec, "v1"), "launch-1", { jobId: JOB_ID }), hasRun: true };
const record = { ...EMPTY_RECORD, step: "savepointing", triggerId: "t", triggeredAt: 1000, launch };
const finished = (total) => job({ state: "FINISHED", tasks: { total, running: 0, finished: total } });

function stop(listed, found) {
  const world = {
    report: { progress: () => undefined },
    now: () => 0,
    writeRecord: async () => undefined,
    look: async () => sightOf(seen({ flink: flink({ job: listed, isFinal: true }) }), launch),
    findSavepoint: async (_, jobId, since) => (jobId === JOB_ID && since === 1000 ? found : undefined),
  };
  return stopJob(world, record, { mode: "savepoint", isForced: false, timeoutMs: 1000 });
}

describe.each([
  ["does not list the job", undefined],
  ["lists only its result", finished(0)],
  ["lists it as finished, with no checkpoint", finished(2)],
])("the next JobManager %s", (_, listed) => {
  test("the savepoint is taken from storage", async () => {
    const stopped = await stop(listed, "s3://bucket/savepoint-1");
    expect(stopped.state).toMatchObject({ kind: "savepoint", path: "s3://bucket/savepoint-1" });
    expect(stopped.launch.hasFinished).toBeUndefined();
  });

  test("without one there, the rollout refuses to start empty", async () => {
    await expect(stop(listed, undefined)).rejects.toThrow("could lose state");
  });
});

test("a cancelled job of which only the result is listed does not go back to what it was started from", async () => {
  const cancelled = job({ state: "CANCELED", tasks: { total: 0, running: 0 } });
  expect((await stop(cancelled, undefined)).state.kind).toBe("unknown");
});
