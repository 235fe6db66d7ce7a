// A stack that the released version deployed moves to the working tree. The pipeline's output is the judge.
import { ok, sandbox } from ".";
import { Orders } from "./orders";
import type { Deployment } from "./pipeline";
import { useLibrary } from "./release";

async function deployWithRelease({ needs, program, cluster }: Deployment, more = "") {
  const box = await sandbox("release", needs);
  const { stack, kube } = box;
  const orders = await Orders.start(box);
  const write = (version: number) => stack.write(program({ job: { args: orders.args({ version }) } }) + more);
  const upAndVerify = async (version: number) => {
    write(version);
    const result = ok(await stack.up());
    await orders.verify(version);
    expect(await kube.runningJobs(cluster)).toEqual([result.outputs.jobId]);
    return result;
  };
  await useLibrary(stack, "release");
  const { outputs } = await upAndVerify(0);
  return { stack, kube, write, upAndVerify, outputs };
}

export async function expectNoRestartThenUpgrade(deployment: Deployment): Promise<void> {
  const savepoint = 'exports.savepoint = new flink.FlinkSavepoint("early", { job }).path;';
  const { stack, kube, upAndVerify, outputs } = await deployWithRelease(deployment, savepoint);
  const containers = async () =>
    (await kube.pods("!harness"))
      .flatMap(({ status }) => status?.containerStatuses?.map((one) => one.containerID))
      .sort();
  const before = await containers();

  await useLibrary(stack, "working tree");
  const preview = ok(await stack.preview());
  expect(preview.output).not.toMatch(/will (re)?start|will move/);
  expect(Object.keys(preview.changes).filter((operation) => operation !== "update")).toEqual([]);
  expect((await upAndVerify(0)).outputs).toEqual(outputs);
  expect(await containers()).toEqual(before);

  expect((await upAndVerify(1)).outputs.restoredFrom).toContain("savepoint-");
  expect(ok(await stack.destroy()).output).toMatch(/Final savepoint: \S+savepoint-/);
}

/** `at` is the progress message after which the released version is killed. */
export async function expectKilledRolloutFinished(deployment: Deployment, at: RegExp): Promise<void> {
  const { stack, write, upAndVerify } = await deployWithRelease(deployment);
  write(1);
  const update = stack.spawnUp();
  await update.waitForOutput(at);
  await update.kill({ plugins: true });
  await useLibrary(stack, "working tree");
  await upAndVerify(1);
}

export async function expectDestroyedJobBack(deployment: Deployment): Promise<void> {
  const { stack, upAndVerify } = await deployWithRelease(deployment);
  const { output } = ok(await stack.destroy());
  await useLibrary(stack, "working tree");
  expect(output).toContain(`Final savepoint: ${(await upAndVerify(1)).outputs.restoredFrom}`);
}
