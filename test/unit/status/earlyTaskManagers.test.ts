// A TaskManager that the library has started is slow, or its JobManager is, and the version is good all the same.
import { CLUSTER, containerIn, job, pod } from "../support/liveObjects";
import { flink, replay, seen } from "../support/observations";

function taskManager(attempt, status = {}, spec = {}) {
  const one = pod("orders", "taskmanager", status);
  return {
    ...one,
    metadata: { ...one.metadata, name: `orders-taskmanager-${attempt}-1` },
    spec: { ...one.spec, ...spec },
  };
}

const PULLING = { phase: "Pending", conditions: [] };
const NO_NODE = {
  phase: "Pending",
  conditions: [{ type: "PodScheduled", reason: "Unschedulable", message: "Insufficient cpu." }],
};
const view = (taskmanagers, tasks) => flink({ cluster: { ...CLUSTER, taskmanagers }, job: job({ tasks }) });
const unplaced = (taskManagers) => view(taskManagers, { running: 0, scheduled: 2 });

describe.each([
  [
    "a quota refuses",
    "no-task-managers",
    [],
    { jobmanager: "Failure executing: POST at: /pods. Message: exceeded quota" },
  ],
  ["no node can take", "unschedulable", [taskManager(1, NO_NODE, { nodeName: undefined })], {}],
])("when %s the TaskManager that Flink asks for", (_, code, own, logs) => {
  const world = (early, answer) => seen({ pods: [pod(), early, ...own], logs, flink: answer });

  test("the wait outlasts a minute's image pull and a minute's restore", () => {
    const restoring = view(1, { running: 0, initializing: 2 });
    const at = (seconds) => {
      if (seconds < 60) return world(taskManager(0, PULLING), unplaced(0));
      return world(taskManager(0), seconds < 120 ? restoring : flink());
    };
    expect(replay(at)).toMatchObject({ status: "passed" });
  });

  test("the wait fails if the early ones have registered and are too few", () => {
    expect(replay(world(taskManager(0), unplaced(1)))).toMatchObject({ status: "failed", code });
  });
});

test.each([
  [
    "has waited in vain for its JobManager",
    "passed",
    "Could not register within the specified maximum registration duration",
  ],
  ["has crashed", "failed", "Segmentation fault"],
])("with one that %s, the wait has %s", (_, status, log) => {
  const ended = taskManager(0, { phase: "Failed", ...containerIn({ terminated: { exitCode: 1 } }) });
  const logs = { "orders-taskmanager-0-1/flink-main-container": log };
  const before = seen({ pods: [pod("orders", "jobmanager", PULLING), ended], logs, flink: undefined });
  expect(replay((seconds) => (seconds < 120 ? before : seen()))).toMatchObject({ status });
});
