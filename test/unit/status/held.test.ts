import { judgeHeld, isForWantOfRoom } from "../../../sdk/status/judgeHeld";
import { objectsOfCluster } from "../../../sdk/status/podsOfCluster";
import { CLUSTER, job, NOW, pod } from "../support/liveObjects";
import { flink, goal, seen } from "../support/observations";

const initializing = (taskmanagers: number) =>
  flink({ job: { ...job(), state: "INITIALIZING" }, cluster: { ...CLUSTER, taskmanagers } });
const judged = (more: object) => judgeHeld({ ...seen(more), now: NOW }, goal(), 2);

test("a held cluster is ready once it has the job and all its TaskManagers", () => {
  expect(judged({ flink: flink({ job: undefined }) })).toMatchObject({
    reason: "waiting for main() to submit the job",
  });
  expect(judged({ flink: initializing(1) })).toMatchObject({ reason: "1 of 2 TaskManagers have registered" });
  expect(judged({ flink: initializing(2) }).status).toBe("ready");
});

test("a volume that the old cluster has on another node is no fault of the version", () => {
  const pending = { ...pod(), status: { phase: "Pending" } };
  const message = 'Multi-Attach error for volume "pvc-1" Volume is already used by pod(s) orders-old';
  const event = { type: "Warning", reason: "FailedAttachVolume", message, involvedObject: pending.metadata };
  expect(isForWantOfRoom(judged({ flink: undefined, pods: [pending], events: [event] }).fault)).toBe(true);
});

test("a job that fails is", () => {
  const exceptions = [{ stacktrace: "java.lang.IllegalStateException: no", timestamp: NOW }];
  const { fault } = judged({ flink: flink({ job: { ...job(), state: "FAILED" }, exceptions }) });
  expect([fault.code, isForWantOfRoom(fault)]).toEqual(["job-failure", false]);
});

test("an observation has the pods of one cluster", () => {
  const labelled = (name: string, labels: object) => ({ metadata: { name, labels: { app: "orders", ...labels } } });
  const own = { "pulumi-flink/cluster-id": "orders-abcdef" };
  const pods = [
    labelled("old", { component: "jobmanager" }),
    labelled("held", { component: "held-jobmanager", ...own }),
    labelled("native", { component: "taskmanager", app: "orders-abcdef", "pulumi-flink/app": "orders" }),
    labelled("neighbour", { component: "jobmanager", app: "orders-fedcba" }),
  ];
  const namesIn = (template: object, clusterId?: string) => {
    const deployment = {
      ...labelled("orders", { component: "jobmanager" }),
      spec: { template: labelled("", template) },
    };
    const found = objectsOfCluster({ ...goal().target, clusterId }, pods, [deployment]);
    return [found.pods, found.otherPods].map((some) => some.map(({ metadata }) => metadata.name).join());
  };
  expect(namesIn({})).toEqual(["old", "held,native"]);
  expect(namesIn({}, "orders-abcdef")).toEqual(["held,native", "old"]);
  expect(namesIn(own)).toEqual(["held,native", "old"]);
});
