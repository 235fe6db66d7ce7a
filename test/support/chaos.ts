// Real faults in the middle of an upgrade. What the pipeline has written is the judge.
import { setTimeout as sleep } from "node:timers/promises";
import { eventually, failed, JOB_MANAGERS, ok, sharedSandbox, type Sandbox } from ".";
import { runsOf } from "./journal";
import { restartApiServer } from "./lab";
import { Orders, type JobOptions } from "./orders";
import type { Deployment } from "./pipeline";
import { isAlive } from "./processes";
import type { Update } from "./stack";
import { expectOneCluster, heldClusterId } from "./warm";

/** Pulumi's launcher lets the provider live on, so it must end by itself, or it would act beside the next run. */
export async function killPulumi(update: Update): Promise<void> {
  const providers = update.dynamicProviders();
  expect(providers).not.toEqual([]);
  await update.kill();
  await eventually("the provider to end", () => !providers.some(isAlive), 5, 50);
}

const BLOWS = {
  "kill -9": killPulumi,
  "kill -9, and the job runs on": async (update: Update, { kube }: Sandbox, cluster: string) => {
    const jobs = await kube.runningJobs(cluster);
    await killPulumi(update);
    await sleep(10_000);
    expect(await kube.runningJobs(cluster)).toEqual(jobs);
  },
  "Ctrl-C twice": async (update: Update) => {
    update.interrupt();
    await update.waitForOutput(/\^C received|cancell?ing/i, 10).catch(() => "it had ended");
    await update.kill({ signal: "SIGINT" });
  },
  "a killed JobManager": async (update: Update, { kube }: Sandbox) => {
    await kube.kubectl("delete", "pods", "--selector", JOB_MANAGERS, "--grace-period=0", "--force");
    await update.result;
  },
  "a killed held JobManager": async (update: Update, { kube }: Sandbox) => {
    const selector = `pulumi-flink/cluster-id=${await heldClusterId(kube)},component in (jobmanager,held-jobmanager)`;
    await kube.kubectl("delete", "pods", "--selector", selector, "--grace-period=1");
    await update.result;
  },
  "a crashed held JobManager": async (update: Update, { kube }: Sandbox) => {
    await kube.killProcesses(`pulumi-flink/cluster-id=${await heldClusterId(kube)},component!=taskmanager`);
    await update.result;
  },
  // So that no run is there to learn the savepoint's path, and no JobManager to tell it afterwards.
  "kill -9 and a lost JobManager": async (update: Update, { kube }: Sandbox, cluster: string) => {
    await update.kill({ plugins: true });
    await eventually("the job to stop", async () => (await kube.runningJobs(cluster)).length === 0, 5).catch(
      () => "the request had not left",
    );
    await kube.kubectl("delete", "pods", "--selector", JOB_MANAGERS, "--grace-period=1");
  },
  "an API server restart": async (update: Update) => {
    await restartApiServer();
    await update.result;
  },
};

export interface Fault {
  blow: keyof typeof BLOWS;
  /** The progress message after which it strikes. */
  at: RegExp;
  then: "retry" | "revert";
  /** Whether the new version throws on its first record, so that it is rolled back. */
  isBad?: boolean;
}

const faultName = ({ blow, at, then }: Fault) => `${blow} at "${at.source}", then ${then}`;

/** A restore from a checkpoint repeats what came after that: 2 s of counts, and more on a busy machine. */
function mostRepeatedAfter(blow: Fault["blow"]): number {
  if (!blow.includes("JobManager")) return 0;
  // A crashed one keeps its lease, so its tasks run on without checkpoints, at most until the heartbeat's 50 s are over.
  return blow.includes("crashed") ? 385 : 100;
}

/** Goes among the arguments of the cluster that runs the pipeline. */
export const JOURNAL = { env: { LAB_JOURNAL: "/flink-data/journal" } };

class Chaos {
  private version = 0;

  constructor(
    private readonly box: Sandbox,
    private readonly orders: Orders,
    private readonly deployment: Deployment,
  ) {}

  private write(version: number, options?: JobOptions): void {
    this.box.stack.write(this.deployment.program({ job: { args: this.orders.args({ version, ...options }) } }));
  }

  async start(): Promise<void> {
    this.write(this.version);
    ok(await this.box.stack.up());
    await this.orders.verify(this.version);
  }

  async strike({ blow, at, then, isBad }: Fault): Promise<void> {
    const { stack } = this.box;
    this.write(this.version + 1, isBad ? { fault: "first-record" } : {});
    const update = stack.spawnUp();
    await update.waitForOutput(at);
    await BLOWS[blow](update, this.box, this.deployment.cluster);

    if (then === "retry" && isBad) {
      failed(await stack.up(), "The job has been rolled back");
      await this.orders.verify(this.version);
    } else if (then === "retry") this.version++;
    this.write(this.version);
    await this.up(mostRepeatedAfter(blow));
  }

  /** Without a fault. Returns the id of the cluster that it ends on. */
  async upgrade(): Promise<string> {
    this.write(++this.version);
    await this.up(0);
    return expectOneCluster(this.box);
  }

  private async up(mostRepeated: number): Promise<void> {
    const { stack, kube } = this.box;
    const { outputs } = ok(await stack.up());
    expect(outputs.phase).toBe("running");
    expect(await kube.runningJobs(this.deployment.cluster)).toEqual([outputs.jobId]);
    await this.orders.verify(this.version);
    this.judge(mostRepeated);
    if (this.deployment.isWarm) await expectOneCluster(this.box);
  }

  private judged = 1;

  private judge(mostRepeated: number): void {
    const runs = runsOf(this.box);
    // Counted before they are judged, so that one bad run fails only its own test.
    const from = this.judged;
    this.judged = runs.length;
    for (let index = from; index < runs.length; index++) {
      const [earlier, later] = [runs[index - 1], runs[index]];
      expect(later.from).toBeGreaterThan(earlier.to);
      expect(later.first).toBeLessThanOrEqual(earlier.last + 1);
      expect(later.first).toBeGreaterThan(Math.max(1, earlier.last - mostRepeated));
    }
  }
}

/** Returns a function that gives the job, once the tests run. */
export function sharedChaos(deployment: Deployment, prepare?: (box: Sandbox) => Promise<void>): () => Chaos {
  let chaos: Chaos;
  sharedSandbox("chaos", deployment.needs, async (box) => {
    await prepare?.(box);
    chaos = new Chaos(box, await Orders.start(box), deployment);
    await chaos.start();
  });
  return () => chaos;
}

export const both = (blow: Fault["blow"], ...steps: RegExp[]): Fault[] =>
  steps.flatMap((at) => (["retry", "revert"] as const).map((then) => ({ blow, at, then })));

/** Declares a test for each fault. They strike the same job, one after another. */
export function testFaults(deployment: Deployment, faults: Fault[], prepare?: (box: Sandbox) => Promise<void>): void {
  const chaos = sharedChaos(deployment, prepare);
  for (const fault of faults) test(faultName(fault), () => chaos().strike(fault));
}
