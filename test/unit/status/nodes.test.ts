// What happens on clusters whose nodes come and go, and whose registry is not always well.
import { judgeCheckPod } from "../../../sdk/status/judgePods";
import { containerIn, deployment, event, NOW, operatorError, operatorStatus, pod } from "../support/liveObjects";
import { goal, operatorGoal, replay, seen, seenByOperator } from "../support/observations";

const STARTING = pod("orders", "jobmanager", containerIn({ running: {} }));
const named = (name, status) => pod(name, "jobmanager", status);
const passesAfter = (seconds, trouble, healthy = seen()) =>
  expect(replay((now) => (now < seconds ? trouble(now) : healthy))).toMatchObject({ status: "passed" });

describe.each([
  ["its node's shutdown ended", { phase: "Failed", reason: "Terminated" }],
  ["a node that was shutting down refused", { phase: "Failed", reason: "NodeShutdown" }],
  ["a full node refused", { phase: "Failed", reason: "OutOfcpu" }],
  ["was evicted", { phase: "Failed", reason: "Evicted" }],
  ["has only the condition", { phase: "Failed", conditions: [{ type: "DisruptionTarget", status: "True" }] }],
])("a pod that %s", (_, status) => {
  const left = named("old", { ...containerIn({ terminated: { exitCode: 143 } }, { restartCount: 1 }), ...status });

  test("fails no wait", () => {
    passesAfter(90, () => seen({ flink: undefined, pods: [left, STARTING] }));
  });

  test("holds up no suspension", () => {
    const world = seen({ flink: undefined, pods: [left], deployments: [deployment("orders", { replicas: 0 })] });
    expect(replay(world, goal({}, { until: "suspended" }))).toMatchObject({ status: "passed", seconds: 0 });
  });

  test("is not taken for a fault of the new version if it is the check pod", () => {
    expect(judgeCheckPod(seen({ pods: [left] }))).toMatchObject({ fault: { next: "Run pulumi up again." } });
  });
});

test("a pod that is only marked for disruption may still run, so a suspension waits for it", () => {
  const marked = named("old", { conditions: [{ type: "DisruptionTarget", status: "True" }] });
  const world = seen({ pods: [marked], deployments: [deployment("orders", { replicas: 0 })] });
  expect(replay(world, goal({}, { until: "suspended" })).code).toBe("timeout");
});

describe("while a node is being added", () => {
  const message = "0/3 nodes are available: 3 Insufficient cpu.";
  const waits = { phase: "Pending", conditions: [{ type: "PodScheduled", reason: "Unschedulable", message }] };
  const [first, second] = [named("first", waits), named("second", waits)];
  const pending = (...events) => seen({ flink: undefined, pods: [first, second], events });

  test("a pod with no autoscaler's event waits as long as its sibling has one", () => {
    passesAfter(200, () => pending(event(first, "Nominated")));
  });

  test("a pod that the autoscaler has turned down fails, whatever its sibling has", () => {
    const world = pending(event(first, "TriggeredScaleUp"), event(second, "NotTriggerScaleUp"));
    expect(replay(world)).toMatchObject({ code: "unschedulable", seconds: 20 });
  });

  test.each([
    "MountVolume.MountDevice failed: driver name efs.csi.aws.com not found in the list of registered CSI drivers",
    'AttachVolume.Attach failed: csinode.storage.k8s.io "node-4" not found',
  ])("a volume's driver is waited for: %s", (text) => {
    const placed = named("new", { phase: "Pending", conditions: [] });
    passesAfter(90, () => seen({ flink: undefined, pods: [placed], events: [event(placed, "FailedMount", text)] }));
  });
});

describe("a failed image pull", () => {
  const backingOff = pod("orders", "jobmanager", containerIn({ waiting: { reason: "ImagePullBackOff" } }));
  const failed = (cause, ...events) => ({
    flink: undefined,
    pods: [backingOff],
    events: [event(backingOff, "Failed", `Failed to pull image "orders:2": ${cause}`), ...events],
  });
  const AGAIN = event(backingOff, "Pulling", "", NOW + 10_000, "Normal");
  const TIMEOUT = "dial tcp 10.0.0.1:443: i/o timeout";

  test.each([TIMEOUT, "unexpected EOF", "503 Service Unavailable", "429 Too Many Requests", "pull QPS exceeded"])(
    "is waited out, through a slow second attempt, after: %s",
    (cause) => passesAfter(200, (now) => seen(now < 10 ? failed(cause) : failed(cause, AGAIN))),
  );

  test("is waited out although the operator reports it", () => {
    const error = operatorError("DeploymentFailedException", "Back-off pulling image (ImagePullBackOff)");
    const status = { status: operatorStatus({ error, state: "RECONCILING", lifecycleState: "DEPLOYED" }) };
    const trouble = (now) => seenByOperator(status, now < 10 ? failed(TIMEOUT) : failed(TIMEOUT, AGAIN));
    const ofOperator = operatorGoal();
    expect(replay((now) => (now < 200 ? trouble(now) : seenByOperator()), ofOperator).status).toBe("passed");
    expect(replay(seenByOperator(status, failed("not found")), ofOperator).code).toBe("image-pull");
  });

  test("fails when the registry stays down, and does not blame the image's name", () => {
    const text = expect.stringMatching(/i\/o timeout\n.*reach the registry/);
    expect(replay(seen(failed(TIMEOUT)))).toMatchObject({ code: "image-pull", seconds: 60, text });
  });

  test.each(["orders:2: not found", "401 Unauthorized", "lookup registy.example.com: no such host"])(
    "fails at once after: %s",
    (cause) => expect(replay(seen(failed(cause, AGAIN)))).toMatchObject({ code: "image-pull", seconds: 5 }),
  );
});

describe("a volume that is attached to another node", () => {
  const pending = pod("orders", "taskmanager", { phase: "Pending" });
  const attached = (ending) => {
    const warning = event(
      pending,
      "FailedAttachVolume",
      `Multi-Attach error for volume "pvc-1" Volume is already ${ending}`,
    );
    return seen({ flink: undefined, pods: [STARTING, pending], events: [warning] });
  };

  test("fails soon if one of the job's own pods has it", () => {
    const { seconds, text } = replay(attached(`used by pod(s) other, ${STARTING.metadata.name}`));
    expect([seconds, text]).toEqual([5, expect.stringContaining('storage.accessMode: "ReadWriteOnce"')]);
  });

  test("is waited for if only a pod that has gone had it", () => {
    passesAfter(120, () => attached("exclusively attached to one node and can't be attached to another"));
  });
});
