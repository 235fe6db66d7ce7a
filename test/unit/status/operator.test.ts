// The judgement of what the operator runs, with and without Flink's own word.
import { judge } from "../../../sdk/status/judge";
import { customResource, event, job, NOW, operatorError, operatorStatus, pod } from "../support/liveObjects";
import { flink, FLINK_FORBIDDEN, operatorGoal, replay, seen, seenByOperator } from "../support/observations";

const NO_CLUSTER = { flink: undefined, pods: [], deployments: [] };
const INVALID = operatorError("ValidationException", "Job parallelism must be larger than 0");
const SESSION_JOB = { kind: "sessionJob", name: "report" };
const update = (status = {}, more = {}) => seenByOperator({ generation: 2, status: operatorStatus(status) }, more);
const conditionOf = (world, goal = operatorGoal()) => judge({ ...world, now: NOW }, goal);
const sessionJob = (status, more = {}) =>
  seenByOperator(
    { kind: "FlinkSessionJob", name: "report", status: operatorStatus(status) },
    { clusterResource: customResource({ spec: {} }), ...more },
  );

test.each([
  ["rejects the spec", update({ error: INVALID }), 0, ["rejects the spec", "parallelism must be larger than 0"]],
  ["ignores the spec", update(), 20, ["has not taken up the new spec", "watches namespace jobs"]],
  [
    "is not running",
    seenByOperator({ status: undefined }, NO_CLUSTER),
    10,
    ["No Flink operator has picked up this FlinkDeployment"],
  ],
  ["is not installed", seen({ apiProblem: { status: 404, message: "" } }), 0, ["not installed", 'managedBy: "pulumi"']],
  [
    "does not know the Flink version",
    update(
      {},
      { events: [event(customResource(), "UnsupportedFlinkVersion", "Flink version v1_13 is not supported")] },
    ),
    5,
    ["does not support this Flink version", "v1_13"],
  ],
  ...["ROLLING_BACK", "ROLLED_BACK"].map((reconciliation) => [
    `says ${reconciliation}, though a job runs`,
    update(
      { observedGeneration: 2, reconciliation },
      { events: [event(customResource(), "Error", "back-off restarting container")] },
    ),
    0,
    ["rolled the change back", "back-off restarting container"],
  ]),
  [
    "has lost the state",
    update({
      error: operatorError(
        "UpgradeFailureException",
        "HA metadata not available to restore from last state. Manual restore required.",
      ),
    }),
    0,
    ["lost track of the job's state", "restore:"],
  ],
  [
    "reports a cancelled job",
    seenByOperator({ status: operatorStatus({ state: "CANCELED" }) }, FLINK_FORBIDDEN),
    5,
    ["was cancelled"],
  ],
  [
    "reports a failure without an error",
    seenByOperator({ status: operatorStatus({ state: "FAILED" }) }, FLINK_FORBIDDEN),
    5,
    ["job failed"],
  ],
])("a wait fails when the operator %s", (_, world, seconds, says) => {
  const end = replay(world, operatorGoal());
  expect(end).toMatchObject({ status: "failed", seconds });
  for (const part of says) expect(end.text).toContain(part);
});

describe("an error from before the update", () => {
  test("does not fail an update that corrects it", () => {
    const world = (seconds) => (seconds < 15 ? update({ error: INVALID }) : update({ observedGeneration: 2 }));
    expect(replay(world, operatorGoal({ staleError: INVALID })).status).toBe("passed");
  });

  test("fails one that repeats it", () => {
    expect(replay(update({ error: INVALID }), operatorGoal({ staleError: INVALID }))).toMatchObject({
      code: "operator-rejects",
      seconds: 20,
    });
  });

  test("does not cut short the savepoint of the old job", () => {
    const error = operatorError("ReconciliationException", "an old hiccup");
    const stopping = update({ error }, { events: [event(customResource(), "Suspended")] });
    const world = (seconds) => (seconds < 200 ? stopping : update({ observedGeneration: 2 }));
    expect(replay(world, operatorGoal({ staleError: error }))).toMatchObject({ status: "passed", seconds: 201.5 });
  });
});

test("Flink's own word passes a job before the operator's next pass", () => {
  const status = operatorStatus({
    state: "RECONCILING",
    lifecycleState: "DEPLOYED",
    jobManagerDeploymentStatus: "DEPLOYING",
  });
  expect(replay(seenByOperator({ status }), operatorGoal())).toMatchObject({ status: "passed", seconds: 1.5 });
});

test("the operator's word alone must hold for more than two of its passes", () => {
  expect(replay(seenByOperator({}, FLINK_FORBIDDEN), operatorGoal())).toMatchObject({ status: "passed", seconds: 35 });
});

test("a session job's frozen status is not believed while its cluster is down", () => {
  const clusterResource = customResource({ status: operatorStatus({ jobManagerDeploymentStatus: "DEPLOYING" }) });
  expect(
    conditionOf(sessionJob({}, { ...FLINK_FORBIDDEN, clusterResource }), operatorGoal({}, SESSION_JOB)).status,
  ).toBe("waiting");
});

// https://github.com/argoproj/argo-cd/issues/26818
test("a job created suspended passes, though the operator never writes a status", () => {
  const world = seenByOperator({ status: undefined, spec: { job: { state: "suspended" } } }, NO_CLUSTER);
  expect(replay(world, operatorGoal({ until: "suspended" }))).toMatchObject({
    status: "passed",
    phase: "suspended",
    seconds: 0,
  });
});

test("a job suspended by cancellation passes, though the operator stays UPGRADING", () => {
  const world = update({ state: "CANCELED", recorded: "suspended", reconciliation: "UPGRADING" }, NO_CLUSTER);
  expect(replay(world, operatorGoal({ until: "suspended" })).status).toBe("passed");
});

// https://www.mail-archive.com/dev@flink.apache.org/msg89182.html
test.each(["MISSING", "READY"])(
  "STABLE with no error and no cluster is missing (JobManager said to be %s)",
  (jobManagerDeploymentStatus) => {
    const world = seenByOperator({ status: operatorStatus({ jobManagerDeploymentStatus }) }, NO_CLUSTER);
    expect(replay(world, operatorGoal())).toMatchObject({ status: "failed", phase: "missing", seconds: 60 });
  },
);

// https://mail-archive.com/issues@flink.apache.org/msg695826.html
test("a session job whose submission keeps failing fails early, and does not stay UPGRADING", () => {
  const error = operatorError("ReconciliationException", "java.net.ConnectException: Connection refused");
  const world = sessionJob({ error, state: "RECONCILING", reconciliation: "UPGRADING", lifecycleState: "UPGRADING" });
  const end = replay(world, operatorGoal({}, SESSION_JOB));
  expect(end).toMatchObject({
    status: "failed",
    seconds: 8,
    text: expect.stringContaining("ConnectException: Connection refused"),
  });
});

// https://github.com/pulumi/pulumi-kubernetes/pull/4094
describe("an update does not pass on the previous status", () => {
  const before1_8 = (generation) => ({
    observedGeneration: undefined,
    reconciliationStatus: {
      state: "DEPLOYED",
      lastReconciledSpec: JSON.stringify({ resource_metadata: { metadata: { generation } } }),
    },
  });

  test.each([
    ["1.15", {}, { observedGeneration: 2 }],
    ["1.7", before1_8(1), before1_8(2)],
  ])("under operator %s", (_, previous, present) => {
    const world = (seconds) => update(seconds < 18 ? previous : present);
    expect(replay(world, operatorGoal())).toMatchObject({ status: "passed", seconds: 19.5 });
  });

  test("nor on a copy of the resource from before the apply", () => {
    expect(conditionOf(seenByOperator(), operatorGoal({ launchId: "launch-2" })).status).not.toBe("ready");
  });

  // https://github.com/pulumi/pulumi-kubernetes/issues/4521
  test("but a change of labels alone waits for no transition", () => {
    expect(replay(seenByOperator(), operatorGoal())).toMatchObject({ status: "passed", seconds: 1.5 });
  });
});

// https://github.com/apache/streampark/issues/3618
test("a network blip makes a healthy job unreachable for as long as it lasts, and never missing or failed", () => {
  const blip = seen({ ...NO_CLUSTER, apiProblem: { status: 0, message: "ETIMEDOUT" } });
  expect(conditionOf(blip).phase).toBe("unreachable");
  expect(replay((seconds) => (seconds < 30 ? blip : seenByOperator()), operatorGoal()).status).toBe("passed");
});

// https://github.com/apache/streampark/issues/2950 and https://github.com/apache/streampark/issues/1247
describe("when a job has ended and its REST API is gone", () => {
  const ended = (status) =>
    seenByOperator({ status: operatorStatus({ jobManagerDeploymentStatus: "MISSING", ...status }) }, NO_CLUSTER);

  test("one that finished is finished", () => {
    expect(conditionOf(ended({ state: "FINISHED" }))).toEqual({ status: "ready", phase: "finished" });
    expect(conditionOf(seen(NO_CLUSTER), operatorGoal({ hasFinished: true }, { managedBy: "pulumi" })).phase).toBe(
      "finished",
    );
  });

  test.each([operatorError("JobException", "bad record"), undefined])(
    "one that failed is failed (error: %s)",
    (error) => {
      expect(conditionOf(ended({ state: "FAILED", error }))).toMatchObject({ status: "failing", phase: "failed" });
    },
  );

  test("no outcome is inferred for one that merely vanished", () => {
    const goal = operatorGoal({ until: "finished", hasRun: true }, { managedBy: "pulumi" });
    expect(conditionOf(seen(NO_CLUSTER), goal).phase).toBe("missing");
    expect(conditionOf(seen({ flink: flink({ job: undefined }) }), goal).phase).toBe("missing");
    expect(conditionOf(seen({ pods: [pod()], flink: flink({ job: job({ state: "FINISHED" }) }) }), goal).status).toBe(
      "waiting",
    );
  });
});

test("Flink says why a session job failed at once, which the operator's status leaves out", () => {
  const error = operatorError("ReconciliationException", "The main method caused an error: Failed to execute job 'x'.");
  const refusal = "java.lang.IllegalStateException: Cannot map checkpoint/savepoint state for operator 1a2b";
  const world = sessionJob({ error, reconciliation: "UPGRADING" }, { flink: flink({ job: undefined, refusal }) });
  expect(replay(world, operatorGoal({}, SESSION_JOB))).toMatchObject({ code: "state-does-not-fit", seconds: 0 });
});

test.each([
  "jarURI scheme 'http' is not in the allowlist [https]. Configure it to extend the allowlist.",
  "jarURI host 'artifacts-files.jobs.svc' resolves to a restricted address",
])("both settings are named when the operator says: %s", (message) => {
  const { text } = replay(update({ error: operatorError("ValidationException", message) }), operatorGoal());
  expect(text).toMatch(/artifacts\.allowed-schemes.*artifacts\.disallow-restricted-hosts/);
});

describe("a new session job, while the operator does not call its running cluster ready", () => {
  const untouched = (jobManagerDeploymentStatus) => {
    const clusterResource = customResource({ spec: {}, status: operatorStatus({ jobManagerDeploymentStatus }) });
    const { resource, ...world } = sessionJob({}, { clusterResource });
    const metadata = { ...resource.metadata, finalizers: ["flinksessionjobs.flink.apache.org/finalizer"] };
    return { ...world, resource: { ...resource, metadata, status: undefined } };
  };

  test.each(["DEPLOYING", "DEPLOYED_NOT_READY"])("is waited for at %s", (status) => {
    const world = (now) => (now < 45 ? untouched(status) : sessionJob({}));
    expect(replay(world, operatorGoal({}, SESSION_JOB)).status).toBe("passed");
  });

  test("fails if the operator still does nothing once it does", () => {
    const world = (now) => untouched(now < 45 ? "DEPLOYING" : "READY");
    expect(replay(world, operatorGoal({}, SESSION_JOB))).toMatchObject({ code: "operator-ignores", seconds: 65 });
  });
});

describe("while the old job writes a savepoint", () => {
  const writing = flink({ checkpoints: { pendingSavepoint: { num_subtasks: 4, num_acknowledged_subtasks: 1 } } });
  const wait = { timeout: "1 min" };

  test("the wait goes on past its timeout, and says how far the savepoint is", () => {
    const world = update({}, { flink: writing });
    expect(conditionOf(world).reason).toBe("the operator is taking a savepoint: 1 of 4 tasks have written theirs");
    expect(replay((now) => (now < 200 ? world : seenByOperator()), operatorGoal(), wait).status).toBe("passed");
  });

  test("an operator that does nothing after it still fails the wait", () => {
    const world = (now) => update({}, now < 200 ? { flink: writing } : {});
    expect(replay(world, operatorGoal(), wait)).toMatchObject({ code: "operator-ignores", seconds: 220 });
  });

  test("so does one that keeps trying after an error", () => {
    const error = operatorError("ReconciliationException", "The savepoint has expired.");
    expect(replay(update({ error }, { flink: writing }), operatorGoal(), wait).status).toBe("failed");
  });
});
