// What keeps one copy of a job and its state, whichever way the job is run. The tests of a kind share one job.
import {
  application,
  eventually,
  failed,
  image,
  JOB_MANAGERS,
  localJar,
  ok,
  session,
  sharedSandbox,
  UNREHEARSED,
  type Overrides,
} from "../support";
import { killPulumi } from "../support/chaos";

const OPERATOR = { managedBy: "operator", image: image("1.18") };
/** A wait that needs no records and triggers no checkpoint. */
const UNPROVEN = { stableFor: "1500 ms" };
let jarURI = "";

describe.each<[string, (overrides: Overrides, cluster?: Overrides) => string]>([
  ["a session job", session],
  ["an application", (overrides) => application({ mode: "standalone", ...overrides })],
  ["an application under the operator", (overrides) => application({ ...OPERATOR, ...overrides })],
  [
    "a session job under the operator",
    ({ job, ...rest }, cluster) =>
      session({ ...rest, job: { jar: undefined, jarURI, ...job } }, { ...OPERATOR, ...cluster }),
  ],
])("%s", (kind, program) => {
  const [operator, isSessionJob] = [kind.includes("operator"), kind.includes("session")];
  const cluster = isSessionJob ? "shared" : "counter";
  const box = sharedSandbox("state", { flink: [operator ? "1.18" : "2.2"], operator }, async ({ kube }) => {
    if (operator && isSessionJob) jarURI = await kube.serveJar(localJar("1.18"));
    ok(await up());
  });
  const running = () => box.kube.runningJobs(cluster);

  function up(overrides: Overrides = {}, ...flags: string[]) {
    box.stack.write(program(overrides));
    return box.stack.up(...flags);
  }

  async function expectRefused(change: () => ReturnType<typeof up>, ...message: string[]) {
    const jobs = await running();
    failed(await change(), ...message);
    expect(await running()).toEqual(jobs);
  }

  test("a rename without aliases is refused before anything starts", async () => {
    await expectRefused(() => up({ resource: "renamed" }), "give it the option aliases");
    failed(await box.stack.preview(), "give it the option aliases");
    expect((await box.kube.objects()).join()).not.toContain("renamed");
  });

  test("a typo in restore.from is refused while the job runs", () =>
    expectRefused(
      () => up({ restore: { id: "1", from: "file:/flink-data/savepoint-typo" } }),
      "There is no complete savepoint",
    ));

  if (operator || !isSessionJob) {
    test("up --replace of the object that runs the job is refused", async () => {
      ok(await up());
      const { resources = [] } = (await box.stack.exportState()).deployment;
      const { urn } = resources.find(
        (one) =>
          /(Deployment|FlinkSessionJob)::counter(-jobmanager)?$/.test(one.urn) && one.type.startsWith("kubernetes"),
      )!;
      await expectRefused(() => up({}, "--replace", urn), "set a new restartNonce");
    });
  }

  test("without its record, destroy still takes a savepoint, and up carries on from it", async () => {
    ok(await up());
    const before = await box.counter.read();
    await box.kube.kubectl("delete", "configmap", "counter-job-record");
    const { output } = ok(await box.stack.destroy());
    const { outputs } = ok(await up());
    expect(output).toContain(`Final savepoint: ${outputs.restoredFrom}`);
    expect(await running()).toEqual([outputs.jobId]);
    await box.counter.expectContinued(before);
  });

  test("a version that ends at once is reverted to the savepoint from before it", async () => {
    const before = await box.counter.read();
    const ended = ok(
      await up({ job: { args: ["finish", "new-source"], allowNonRestoredState: true }, wait: { for: "finished" } }),
    );
    const { output, outputs } = ok(await up());
    expect(outputs.restoredFrom).toBe(ended.outputs.restoredFrom);
    expect(output).toContain(`will restart from savepoint ${outputs.restoredFrom}`);
    await box.counter.expectContinued(before);
  });

  test("a job that was cancelled fails an up that changes only a label, and the next brings it back", async () => {
    const before = await box.counter.countOn();
    await box.kube.cancelJob(cluster, (await running())[0]);
    const result = await up({ labels: { team: "a" } });
    // The operator may have brought an application back by itself.
    if (operator && !isSessionJob && result.code === 0) expect(await running()).toEqual([result.outputs.jobId]);
    else failed(result, operator ? /cancelled|finds no job/ : "was cancelled");
    ok(await up({ labels: { team: "a" } }));
    await box.counter.expectNearlyContinued(before);
  });

  test("up is killed in its wait, and the job checkpoints and vanishes: the next starts from that checkpoint", async () => {
    box.stack.write(program({ job: { args: ["unseen"] }, wait: { stableFor: "1 min" } }));
    const update = box.stack.spawnUp();
    await update.waitForOutput(/must stay so for (1 min|60 s)/);
    await killPulumi(update);
    const before = await box.counter.countOn();
    await box.kube.cancelJob(cluster, (await running())[0]);
    await box.kube.kubectl("delete", "pods", "--selector", JOB_MANAGERS, "--grace-period=1");
    expect(ok(await up()).outputs.restoredFrom).toContain("/chk-");
    await box.counter.expectNearlyContinued(before);
  });

  if (!isSessionJob) {
    test("main() throws with nobody waiting, and a revert carries on from the savepoint", async () => {
      const before = await box.counter.read();
      const { outputs } = ok(await up({ job: { args: ["fail-main"] }, wait: { for: "nothing" }, ...UNREHEARSED }));
      await eventually("main() to throw", async () =>
        [...(await box.kube.logs(JOB_MANAGERS)).values()].join().includes("asked to fail"),
      );
      const { restoredFrom } = ok(await up()).outputs;
      expect(restoredFrom).toContain("/savepoint-");
      // Without a wait, nobody has seen the operator take it.
      expect(outputs.restoredFrom ?? "").toBe(operator ? "" : restoredFrom);
      await box.counter.expectContinued(before);
    });
    return;
  }

  test("a restore that does not fit can be taken back, and one that has acted keeps its id", async () => {
    const from = ok(await up({ restartNonce: 1 })).outputs.restoredFrom;
    const before = await box.counter.countOn();
    const bad = { restore: { id: "2", from }, job: { args: ["new-uid"] }, ...UNREHEARSED };
    failed(await up(bad), "does not fit", "Removing the restore goes back");
    ok(await up());
    await box.counter.expectContinued(before);

    expect(ok(await up({ restore: bad.restore })).output).toContain("STATE WILL BE DROPPED");
    await expectRefused(() => up({ restore: { id: "2", from: "empty" } }), "has acted already");
  });

  test("a version that fails at its first checkpoint can be reverted, and its exception is shown", async () => {
    const before = await box.counter.read();
    const flinkConfiguration = {
      "execution.checkpointing.interval": "1 h",
      "execution.checkpointing.min-pause": "1 h",
    };
    ok(await up({ job: { args: ["fail-checkpoint"] }, flinkConfiguration, wait: UNPROVEN }));
    expect(ok(await up()).output).toContain("asked to fail in a checkpoint");
    await box.counter.expectContinued(before);
  });

  test("a savepoint that outlasts wait.timeout is seen through", async () => {
    const wait = { ...UNPROVEN, timeout: operator ? "20 s" : "12 s" };
    ok(
      await up({
        job: { args: ["slow-savepoint"] },
        flinkConfiguration: { "execution.checkpointing.interval": "1 h" },
        // The operator is left an upgrade only once the job has a checkpoint, which the default wait triggers.
        wait: operator ? undefined : UNPROVEN,
      }),
    );
    const before = await box.counter.read();
    const { events } = ok(await up({ wait }));
    expect(JSON.stringify(events)).toContain(
      operator ? "the operator is taking a savepoint" : "taking a savepoint: 15 s so far",
    );
    await box.counter.expectContinued(before);
  });

  test("a job that names its cluster is started again when that cluster's storage changes", async () => {
    const byName = { code: `cluster: { name: cluster.name${operator ? ', managedBy: "operator"' : ""} }` };
    ok(await up(byName));
    const before = await box.counter.read();
    const flinkConfiguration = { "high-availability.storageDir": "file:///flink-data/other-ha" };
    box.stack.write(program(byName, { flinkConfiguration }));
    const { outputs } = ok(await box.stack.up());
    expect(await running()).toEqual([outputs.jobId]);
    await box.counter.expectContinued(before);
  });
});
