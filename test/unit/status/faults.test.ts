// Each fault, from the moment it shows in the cluster to the message that ends the wait.
import { CLUSTER, containerIn, deployment, event, exception, job, NOW, pod } from "../support/liveObjects";
import { flink, goal, replay, seen } from "../support/observations";

const FRAMES = "\tat org.apache.flink.runtime.taskmanager.Task.run(Task.java:575)\n".repeat(40);
const thrown = (...causes) => causes.map((cause) => `${cause}\n${FRAMES}`).join("Caused by: ");
const crashLog = (...causes) =>
  `2025-06-01 12:00:00,000 ERROR ClusterEntrypoint [] - Fatal error occurred.\n${thrown(...causes)}`;

const jobManager = (status) => pod("orders", "jobmanager", status);
const down = (status, more = {}) => seen({ flink: undefined, pods: [jobManager(status)], ...more });
const crashed = (log, ended = {}, restartCount = 0) =>
  down(containerIn({ terminated: { exitCode: 1, ...ended } }, { restartCount }), {
    logs: { "orders-jobmanager/flink-main-container": log },
  });
const unschedulable = (message) => ({
  phase: "Pending",
  conditions: [{ type: "PodScheduled", status: "False", reason: "Unschedulable", message }],
});
const NO_CPU = unschedulable("0/3 nodes are available: 3 Insufficient cpu. preemption: 0/3 nodes are available.");
const NO_TASK_RUNS = job({ tasks: { running: 0, scheduled: 2 } });
const BAD_RECORD = `java.lang.IllegalStateException: bad record\n\tat com.shop.Parse.map(Parse.java:12)\n${FRAMES}`;
const failed = (...causes) =>
  seen({ flink: flink({ job: job({ state: "FAILED" }), exceptions: [exception(thrown(...causes))] }) });
const refusing = (message) => ({
  ...deployment(),
  status: { conditions: [{ type: "ReplicaFailure", status: "True", message }] },
});

const FAULTS = [
  {
    name: "the image cannot be pulled",
    world: down(containerIn({ waiting: { reason: "ImagePullBackOff", message: "Back-off pulling image" } }), {
      events: [event(pod(), "Failed", 'Failed to pull image "orders:2": manifest unknown')],
    }),
    says: ["The image orders:2 cannot be pulled.", "manifest unknown", "imagePullSecrets"],
    after: 5,
  },
  {
    name: "the class is not in the jar",
    world: crashed(
      crashLog(
        "org.apache.flink.client.program.ProgramInvocationException: The program's entry point class 'a.B' was not found in the jar file.",
        "java.lang.ClassNotFoundException: a.B",
      ),
    ),
    says: ["cannot find the job's main class", "ClassNotFoundException: a.B", "job.entryClass"],
  },
  {
    name: "the jar is not in the image",
    world: crashed(
      crashLog(
        "org.apache.flink.util.FlinkException: Could not load the provided entrypoint class.",
        "java.io.IOException: JAR file does not exist '/opt/flink/usrlib/a.jar'",
      ),
    ),
    says: ["cannot read the job's jar", "/opt/flink/usrlib/a.jar", "job.jarURI"],
  },
  {
    name: "a Secret is missing",
    world: down(
      containerIn({ waiting: { reason: "CreateContainerConfigError", message: 'secret "kafka" not found' } }),
    ),
    says: ['secret "kafka" not found', "Create it in namespace jobs"],
    after: 5,
  },
  {
    name: "a volume is missing",
    world: down(
      { phase: "Pending", conditions: [] },
      { events: [event(pod(), "FailedMount", 'configmap "rules" not found')] },
    ),
    says: ["cannot mount a volume", 'configmap "rules" not found'],
    after: 5,
  },
  {
    name: "a volume claim is missing",
    world: down(unschedulable('0/1 nodes are available: persistentvolumeclaim "state" not found.')),
    says: ['"state" not found', "Create the claim"],
    after: 5,
  },
  ...['serviceaccount "flink" not found', "exceeded quota: compute, requested: cpu=4", "violates PodSecurity"].map(
    (reason) => ({
      name: `pods are refused: ${reason}`,
      world: seen({ flink: undefined, pods: [], deployments: [refusing(`pods "orders-" is forbidden: ${reason}`)] }),
      says: ["refuses to create a pod", reason],
      after: 5,
    }),
  ),
  {
    name: "main() throws",
    world: failed(
      "org.apache.flink.client.program.ProgramInvocationException: The main method caused an error: no topic",
      "java.lang.IllegalArgumentException: no topic",
    ),
    says: ["main() threw", "IllegalArgumentException: no topic", "job.args"],
  },
  {
    name: "the savepoint does not fit",
    world: crashed(
      crashLog(
        "org.apache.flink.util.FlinkException: JobMaster failed.",
        "java.lang.IllegalStateException: Cannot map checkpoint/savepoint state for operator 7d to the new program",
      ),
    ),
    says: ["does not fit the new job", "operator 7d", "allowNonRestoredState"],
  },
  {
    name: "the savepoint is not there",
    world: failed("java.io.FileNotFoundException: Cannot find checkpoint or savepoint file/directory 's3://b/sp'"),
    says: ["is not there", "s3://b/sp", "restore:"],
  },
  {
    name: "tasks fail and restart without end",
    world: seen({
      flink: flink({
        job: job({ state: "RESTARTING" }),
        exceptions: [0, 2, 4].map((ago) => exception(BAD_RECORD, NOW - ago * 1000)),
      }),
    }),
    says: ["keep failing: 3 restarts", "IllegalStateException: bad record", "com.shop.Parse.map(Parse.java:12)"],
  },
  {
    name: "the JobManager crash-loops",
    world: crashed("Starting\nexec: java: not found\n", { exitCode: 127 }, 1),
    says: ["keeps crashing, with exit code 127", "java: not found", "kubectl logs -n jobs orders-jobmanager"],
  },
  {
    name: "the JobManager is killed for its memory",
    world: crashed("", { exitCode: 137, reason: "OOMKilled" }),
    says: ["too much memory", "resource.memory of jobManager"],
  },
  {
    name: "the JobManager's heap is full",
    world: crashed(crashLog("java.lang.OutOfMemoryError: Java heap space")),
    says: ["ran out of memory", "Java heap space"],
  },
  {
    name: "a TaskManager cannot be scheduled",
    world: seen({ flink: flink({ job: NO_TASK_RUNS }), pods: [pod(), pod("orders", "taskmanager", NO_CPU)] }),
    says: ["TaskManager pod orders-taskmanager cannot be scheduled", "3 Insufficient cpu.\n"],
    after: 20,
  },
  {
    name: "a quota refuses native Flink its TaskManager",
    world: seen({
      flink: flink({ job: NO_TASK_RUNS }),
      pods: [pod()],
      logs: {
        "orders-jobmanager/flink-main-container":
          "Failure executing: POST at: /pods. Message: exceeded quota: compute. Received status: 403",
      },
    }),
    says: ["refuses to create a TaskManager pod", "exceeded quota: compute"],
    after: 5,
  },
  {
    name: "a session cluster has too few slots",
    world: seen({
      flink: flink({ job: NO_TASK_RUNS }),
      deployments: [deployment(), deployment("orders", { component: "taskmanager" })],
    }),
    goal: goal({ kind: "sessionJob", name: "report" }),
    says: ["too few slots: all 2 are taken", "job.parallelism"],
    after: 5,
  },
  {
    name: "the checkpoint directory cannot be made",
    world: failed(
      "org.apache.flink.util.FlinkRuntimeException: Failed to create checkpoint storage at checkpoint coordinator side.",
      "java.nio.file.AccessDeniedException: /state/checkpoints",
    ),
    says: ["Checkpoints cannot be written", "AccessDeniedException: /state/checkpoints"],
  },
  {
    name: "checkpoints fail while the job runs",
    world: seen({
      flink: flink({ checkpoints: { failed: { id: 1, failure_message: "Asynchronous task checkpoint failed." } } }),
    }),
    says: ["Checkpoints cannot be written", "Asynchronous task checkpoint failed."],
    after: 5,
  },
  {
    name: "the job is cancelled by hand",
    world: seen({ flink: flink({ job: job({ state: "CANCELED" }) }) }),
    says: ["was cancelled", "pulumi up --refresh"],
  },
  { name: "the Deployment is deleted", world: seen({ deployments: [] }), says: ["Deployment is gone"], after: 5 },
  {
    name: "Flink's REST API is forbidden",
    world: seen({ flink: undefined, flinkProblem: { status: 403, message: "grant pods/proxy" } }),
    says: ["grant pods/proxy"],
  },
];

test.each(FAULTS)("fails and explains when $name", ({ world, goal, says, after = 0 }) => {
  const { status, seconds, text } = replay(world, goal);
  expect({ status, seconds }).toEqual({ status: "failed", seconds: after });
  for (const part of [...says, "Next: "]) expect(text).toContain(part);
  expect(text.includes(`has not changed in ${after} s`)).toBe(after > 0);
  expect(text).not.toContain("at org.apache.flink");
  expect(text.split("\n").length).toBeLessThanOrEqual(7);
});

describe("what heals within its grace passes", () => {
  test.each([
    ["a registry that is a moment late", down(containerIn({ waiting: { reason: "ErrImagePull" } })), 4],
    ["one crash of the JobManager", crashed("lost leadership"), 50],
    ["an API server that restarts", seen({ apiProblem: { status: 0, message: "ECONNREFUSED" } }), 90],
  ])("%s", (_, trouble, lasts) => {
    expect(replay((seconds) => (seconds < lasts ? trouble : seen()))).toMatchObject({
      status: "passed",
      seconds: lasts + 1.5,
    });
  });
});

describe("a pod that cannot be scheduled", () => {
  const pending = (...reasons) =>
    down(NO_CPU, { events: reasons.map((reason, index) => event(pod(), reason, "", NOW + index * 1000)) });

  test.each(["TriggeredScaleUp", "Nominated"])("is waited for while an autoscaler adds a node (%s)", (reason) => {
    const world = (seconds) =>
      seconds < 12 ? pending() : seconds < 300 ? pending(reason, "FailedScheduling") : seen();
    expect(replay(world)).toMatchObject({ status: "passed", seconds: 301.5 });
  });

  test("fails once the autoscaler has given up", () => {
    const world = (seconds) =>
      seconds < 100 ? pending("TriggeredScaleUp") : pending("TriggeredScaleUp", "FailedScaleUp");
    expect(replay(world)).toMatchObject({ code: "unschedulable", seconds: 120 });
  });

  test("times out with the scheduler's reason if the node never comes", () => {
    expect(replay(pending("TriggeredScaleUp")).text).toMatch(
      /^Timed out after 10 min: .*node that is being added.*Insufficient cpu/,
    );
  });
});

describe("with the default wait", () => {
  test("RUNNING with no task running never passes", () => {
    const world = seen({
      pods: [pod()],
      flink: flink({ job: NO_TASK_RUNS, cluster: { ...CLUSTER, taskmanagers: 0 } }),
    });
    expect(replay(world).text).toContain("Timed out after 10 min: 0 of 2 tasks run; waiting for a TaskManager");
  });

  // Flink repeats its answer about a job's exceptions for three seconds.
  test.each([
    [0.1, 0.1],
    [0.5, 1],
    [1.4, 0.1],
    [1.4, 10],
  ])("a job that throws %f s after each start, and restarts in %f s, never passes", (runs, restarts) => {
    const world = (seconds) => {
      const [period, at] = [runs + restarts, (time) => NOW + time * 1000];
      const round = Math.floor(seconds / period);
      const isUp = seconds - round * period < runs;
      const failures = Array.from({ length: round + 1 }, (_, index) => index * period + runs);
      const exceptions = failures.filter((time) => time <= seconds - 3).map((time) => exception(BAD_RECORD, at(time)));
      const times = { "start-time": NOW, duration: seconds * 1000, "last-modification": at(round * period) };
      return seen({
        flink: flink({
          job: job({ ...times, state: isUp ? "RUNNING" : "RESTARTING" }),
          exceptions: exceptions.reverse(),
        }),
      });
    };
    expect(replay(world)).toMatchObject({ status: "failed", text: expect.stringContaining("bad record") });
  });

  test("the old version does not pass for the new one", () => {
    expect(replay(seen(), goal({}, { launchId: "launch-2" }))).toMatchObject({ status: "failed", code: "superseded" });
  });
});

test("a claim that is not bound yet is not taken for a missing one", () => {
  const unbound = unschedulable("0/1 nodes are available: pod has unbound immediate PersistentVolumeClaims. not found");
  expect(replay(down(unbound))).toMatchObject({ seconds: 60, text: expect.not.stringContaining("not found") });
});
