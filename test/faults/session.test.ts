// Faults and day-2 operations of jobs on one session cluster.
import * as fs from "node:fs";
import * as path from "node:path";
import {
  eventually,
  failed,
  GOOD,
  localJar,
  ok,
  session,
  sharedSandbox,
  UNREHEARSED,
  type Overrides,
} from "../support";
import { expectOneCopy, operateSessionJob } from "./sessionJob";

const box = sharedSandbox("session", {}, () => up({}));

async function up(job: Overrides, { cluster = {}, more = "", flags = [] as string[] } = {}) {
  box.stack.write(session(job, cluster) + more);
  return box.stack.up(...flags);
}

// Preview knows the slots of a cluster that is given as a component.
const BY_NAME = 'cluster: { name: "shared" }';

test.each<[string, Overrides, ...string[]]>([
  ["too few slots", { code: BY_NAME, job: { parallelism: 3 } }, "too few slots", "job.parallelism"],
  ["main() throws", { job: { args: ["fail-main"] } }, "main() threw", "asked to fail in main"],
  ["the savepoint does not fit", { job: { args: ["new-uid"] } }, "does not fit"],
])("%s: the error says so, and a revert keeps the state", async (_, change, ...messages) => {
  const before = await box.counter.read();
  failed(await up({ ...change, ...UNREHEARSED }), ...messages);
  ok(await up({}));
  await expectOneCopy(box, before);
});

test("a savepoint that fails leaves the job running", async () => {
  const [jobs, before] = [await box.kube.runningJobs("shared"), await box.counter.read()];
  const folder = path.join(box.volume, box.namespace, "shared/savepoints");
  fs.mkdirSync(folder, { recursive: true });
  fs.chmodSync(folder, 0o555);
  const result = await up({ job: { args: ["second"] } });
  fs.chmodSync(folder, 0o777);
  failed(result, "The savepoint failed, so the job has been left running");
  expect(await box.kube.runningJobs("shared")).toEqual(jobs);
  ok(await up({}));
  await expectOneCopy(box, before);
});

test("a job that has ended, and that Flink has left in its HA data, is taken out of that", async () => {
  const { kube, counter } = box;
  const stored = async () => {
    const { data = {} } = (await kube.get<{ data: object }>("configmap", "shared-cluster-config-map")) ?? {};
    return Object.entries(data).filter(([key]) => key.startsWith("executionPlan-"));
  };
  const [entries, [jobId]] = [await stored(), await kube.runningJobs("shared")];
  await counter.countOn();
  await kube.cancelJob("shared", jobId);
  await eventually("Flink to clean up", async () => (await stored()).length === 0);
  const patch = JSON.stringify({ data: Object.fromEntries(entries) });
  await kube.kubectl("patch", "configmap", "shared-cluster-config-map", "--type=merge", "-p", patch);
  expect(await stored()).toHaveLength(1);

  const { outputs } = ok(await up({}, { flags: ["--refresh"] }));
  expect((await stored()).map(([key]) => key)).toEqual([`executionPlan-${outputs.jobId}`]);
});

test("suspend and resume, restartOn, and a new name all keep the state", () => operateSessionJob(box, up));

test("a renamed resource is refused, and with an alias restarts nothing", async () => {
  const jobs = await box.kube.runningJobs("shared");
  failed(await up({ resource: "renamed", name: "counter" }), "belongs to another resource", "aliases");
  ok(await up({ resource: "renamed", name: "counter", options: '{ aliases: [{ name: "counter" }] }' }));
  ok(await up({ options: '{ aliases: [{ name: "renamed" }] }' }));
  expect(await box.kube.runningJobs("shared")).toEqual(jobs);
});

test("--replace of every child leaves one copy with its state", async () => {
  const before = await box.counter.read();
  ok(await up({}, { flags: ["--replace", "**FlinkSessionJob$**"] }));
  await expectOneCopy(box, before);
});

test("--target on a part of a job leaves one copy, which the next up looks after", async () => {
  const before = await box.counter.read();
  const change = { job: { args: ["targeted"] } };
  for (const part of ["Job", "Rollout"]) {
    await up(change, { flags: ["--target", `**FlinkSessionJob$**:${part}::counter`] });
    await expectOneCopy(box, before);
  }
  expect(await box.kube.runningJobs("shared")).toEqual([ok(await up(change)).outputs.jobId]);
});

test("two runs at once leave one copy with its state", async () => {
  const before = await box.counter.read();
  box.stack.write(session({ job: { args: ["twice"] } }));
  const first = box.stack.spawnUp();
  await first.waitForOutput(/Updating/);
  box.stack.unlock();
  await Promise.all([first.result, box.stack.up()]);
  ok(await up({}));
  await expectOneCopy(box, before);
});

test("a job moves to another cluster, and back, with its state", async () => {
  const other = `new FlinkSessionCluster("other", { namespace, ...${JSON.stringify({ ...GOOD, mode: "standalone" })} })`;
  expect(ok(await up({ code: `cluster: ${other}` })).outputs.restoredFrom).toContain("/shared/savepoints/");
  expect(await box.kube.runningJobs("shared")).toEqual([]);
  const before = await box.counter.read();
  expect(ok(await up({})).outputs.restoredFrom).toContain("/other/savepoints/");
  await expectOneCopy(box, before);
});

test("another stack cannot take the name, can add a job, and that job keeps the cluster from being deleted", async () => {
  const other = await box.addStack("other");
  const job = (name: string) => `new FlinkSessionJob("${name}", { cluster: { name: "shared", namespace },
    job: { jar: ${JSON.stringify(localJar("2.2"))}, args: ["${name}"] } });`;
  other.write(job("counter"));
  failed(await other.up(), "belongs to another resource");
  other.write(job("guest"));
  ok(await other.up());

  failed(await box.stack.destroy(), "still runs jobs", "guest");
  expect(await box.kube.runningJobs("shared")).toHaveLength(1);
  expect(ok(await other.destroy()).output).toContain("Final savepoint");
  expect(ok(await up({})).outputs.restoredFrom).toContain("savepoint-");
});

test("a restart of the cluster loses no job and no state", async () => {
  const before = await box.counter.read();
  ok(await up({}, { cluster: { restartNonce: 1 } }));
  // The job comes back from its newest checkpoint, at most 2 s old.
  expect((await box.counter.read()).first).toBeGreaterThan(Math.max(1, before.last - 40));
  expect(await box.kube.runningJobs("shared")).toHaveLength(1);
});

test("a savepoint on demand can be restored, once; and so can nothing", async () => {
  const more = 'exports.path = new flink.FlinkSavepoint("now", { job }).path;';
  const from = ok(await up({}, { more })).outputs.path;
  expect(ok(await up({ restore: { id: "back", from } })).outputs.restoredFrom).toBe(from);
  expect(ok(await up({ restore: { id: "back", from } })).changes).toEqual({});

  const before = await box.counter.read();
  box.stack.write(session({ restore: { id: "fresh", from: "empty" } }));
  expect(ok(await box.stack.preview()).output).toContain("STATE WILL BE DROPPED");
  ok(await box.stack.up());
  expect((await box.counter.read(before)).counts).toContain(1);
});

test("a rollout group starts on no more jobs after a failure", async () => {
  const more = (arg: string) => `const rolloutGroup = new flink.FlinkRolloutGroup("group", { maxConcurrent: 1 });
    for (const name of ["a", "b", "c"]) new FlinkSessionJob(name, { cluster, rolloutGroup,
      job: { jar: ${JSON.stringify(localJar("2.2"))}, args: ["${arg}"] } });`;
  const output = failed(await up({}, { more: more("fail-main"), flags: ["--continue-on-error"] }), "main() threw");
  expect(new Set(output.match(/Rollout \([abc]\)/g)).size).toBe(1);
  ok(await up({}));
});

test("a batch job runs once", async () => {
  const batch = { job: { args: ["finish"] }, restore: { id: "batch", from: "empty" }, wait: { for: "finished" } };
  const { jobId, phase } = ok(await up(batch)).outputs;
  expect(phase).toBe("finished");
  const again = ok(await up(batch, { cluster: { restartNonce: 2 }, flags: ["--refresh"] }));
  expect(again.outputs).toMatchObject({ jobId, phase });
  expect((await box.kube.rest<{ jobs: unknown[] }>("shared", "/jobs")).jobs).toEqual([]);
});

test("retainOnDelete leaves the job running", async () => {
  const { jobId } = ok(await up({ options: "{ retainOnDelete: true }" })).outputs;
  box.stack.write(session().split("const job")[0] ?? "");
  ok(await box.stack.up());
  expect(await box.kube.runningJobs("shared")).toEqual([jobId]);
});
