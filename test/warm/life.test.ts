import type { V1Deployment, V1Endpoints, V1Ingress } from "@kubernetes/client-node";
import { application, eventually, failed, JOB_MANAGERS, ok, sharedSandbox, type Overrides } from "../support";
import { JOURNAL } from "../support/chaos";
import { runsOf } from "../support/journal";
import { expectContinued, expectOneCluster, WARM } from "../support/warm";

/** Well below a restart's, even on a busy machine. The benchmark has the real figure. */
const LONGEST_GAP_MS = 5000;

describe.each(["native", "standalone"])("a %s application", (mode) => {
  let version = 0;
  const write = (args: string[] = [], rest: Overrides = WARM) => {
    const code = `env: { ...${JSON.stringify(JOURNAL.env)}, LAB_ECHO: pulumi.secret("secret-of-version-${version}") }`;
    const program = application({
      mode,
      code,
      ingress: { template: "flink.example.com" },
      job: { args: [String(version), ...args] },
      ...rest,
    });
    box.stack.write(`${program} exports.podSelector = job.podSelector;`);
  };
  const box = sharedSandbox("warm", {}, async ({ stack }) => {
    write([], {});
    ok(await stack.up());
  });

  async function expectNoRestart(change: () => Promise<unknown>): Promise<void> {
    const [pods, runs] = [await box.kube.podUids(), runsOf(box).length];
    await change();
    await expectOneCluster(box);
    expect([await box.kube.podUids(), runsOf(box).length]).toEqual([pods, runs]);
  }

  async function upgradeWarm(): Promise<void> {
    const { stack, kube } = box;
    const runs = runsOf(box).length;
    version++;
    write();
    const { outputs } = ok(await stack.up());
    expect(expectContinued(box)).toBeLessThan(LONGEST_GAP_MS);
    expect(runsOf(box)).toHaveLength(runs + 1);
    expect(await expectOneCluster(box)).toMatch(/^counter-\w{6}$/);
    expect(await kube.runningJobs("counter")).toEqual([outputs.jobId]);
    const selector = Object.entries(outputs.podSelector as object).map((pair) => pair.join("="));
    expect(await kube.podUids(selector.join())).toEqual(await kube.podUids());
    const backend = (await kube.get<V1Ingress>("ingress", "counter"))?.spec?.rules?.[0].http?.paths[0].backend;
    const endpoints = await kube.get<V1Endpoints>("endpoints", backend?.service?.name ?? "");
    expect(endpoints?.subsets?.[0].addresses?.map(({ targetRef }) => targetRef?.uid)).toEqual(
      await kube.podUids(JOB_MANAGERS),
    );
    const deployment = await kube.get<V1Deployment>("deployment", "counter");
    expect([deployment?.spec?.paused, deployment?.status?.readyReplicas]).toEqual([undefined, 1]);
  }

  test("turning the strategy on restarts nothing", () =>
    expectNoRestart(async () => {
      write();
      expect(ok(await box.stack.up()).output).not.toContain("will restart");
    }));

  test("the preview tells of the second cluster", async () => {
    write(["more"]);
    expect(ok(await box.stack.preview()).output).toContain(
      "A second cluster will run beside the first until it takes over. It requests 0.4 CPU and 2048 MiB of memory, in 2 pods.",
    );
  });

  test("it is upgraded warm", upgradeWarm);

  test("and again, after which a refresh and a preview find nothing to change", async () => {
    await upgradeWarm();
    ok(await box.stack.refresh());
    ok(await box.stack.preview("--expect-no-changes"));
  });

  test("a main() that throws in the held cluster stops nothing", () =>
    expectNoRestart(async () => {
      write(["fail-main"], { upgrade: { strategy: "warm", rehearse: false } });
      failed(await box.stack.up(), "asked to fail in main", "Nothing has been stopped.");
    }));

  test("a JobManager that is replaced after the handover does not go back to the savepoint", async () => {
    const before = await box.counter.countOn();
    const runs = runsOf(box).length;
    await box.kube.kubectl("delete", "pods", "--selector", JOB_MANAGERS, "--grace-period=1");
    await eventually("the job to recover", () => runsOf(box).length > runs, 180);
    expect(runsOf(box).at(-1)?.first).toBeGreaterThan(before.last - 30);
  });

  test("a version that fails after the handover is rolled back", async () => {
    write(["fail-task"]);
    failed(await box.stack.up(), "asked to fail in a task", "The job has been rolled back");
    expectContinued(box);
    expect(await expectOneCluster(box)).toBe("counter");
  });

  test("the next upgrade is warm again", upgradeWarm);

  test("turning the strategy off restarts nothing", () =>
    expectNoRestart(async () => {
      write([], {});
      expect(ok(await box.stack.up()).output).not.toContain("will restart");
    }));

  test("the upgrade after that is a restart", async () => {
    version++;
    write([], {});
    ok(await box.stack.up());
    expectContinued(box);
    expect(await expectOneCluster(box)).toBe("counter");
  });

  test("a destroy after a warm upgrade leaves only the record", async () => {
    await upgradeWarm();
    expect(ok(await box.stack.destroy()).output).toContain("Final savepoint");
    const left = async () => [...(await box.kube.objects()), ...(await box.kube.list("replicasets"))];
    await eventually("the rest to go", async () => (await left()).length === 1, 20).catch(() => "shown below");
    expect(await left()).toEqual(["ConfigMap/counter-job-record"]);
  });
});
