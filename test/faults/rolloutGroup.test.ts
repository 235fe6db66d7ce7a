import { GOOD, localJar, ok, sandbox } from "../support";

const NAMES = ["a", "b", "c"];
const cluster = {
  ...GOOD,
  mode: "standalone",
  flinkConfiguration: { ...GOOD.flinkConfiguration, "taskmanager.numberOfTaskSlots": 3 },
};

// Each job must run for 5 s, so the last one queues for longer than its timeout.
const program = (version: string) => `
  const cluster = new FlinkSessionCluster("shared", { namespace, ...${JSON.stringify(cluster)} });
  const rolloutGroup = new flink.FlinkRolloutGroup("group", { maxConcurrent: 1 });
  for (const name of ${JSON.stringify(NAMES)}) {
    exports[name] = new FlinkSessionJob(name, { cluster, rolloutGroup,
      wait: { stableFor: "5 s", timeout: "${version === "first" ? "2 min" : "12 s"}" },
      job: { jar: ${JSON.stringify(localJar("2.2"))}, args: ["${version}"] } }).jobId;
  }`;

interface Overview {
  jobs: { jid: string; "start-time": number; "end-time": number }[];
}

test("a rollout group restarts running jobs one at a time, and its queue is not part of a timeout", async () => {
  const { stack, kube } = await sandbox("group");
  stack.write(program("first"));
  const before = ok(await stack.up()).outputs;
  stack.write(program("second"));
  const after = ok(await stack.up()).outputs;

  const { jobs } = await kube.rest<Overview>("shared", "/jobs/overview");
  const byId = new Map(jobs.map((job) => [job.jid, job]));
  const gaps = NAMES.map((name) => ({
    stopped: byId.get(String(before[name]))?.["end-time"] ?? NaN,
    started: byId.get(String(after[name]))?.["start-time"] ?? NaN,
  })).sort((a, b) => a.stopped - b.stopped);
  expect(gaps[1].stopped - gaps[0].started).toBeGreaterThan(5000);
  expect(gaps[2].stopped - gaps[1].started).toBeGreaterThan(5000);
  expect((await kube.runningJobs("shared")).sort()).toEqual(Object.values(after).sort());
});
