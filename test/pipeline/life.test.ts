// The pipeline through everything that happens to a job, while orders keep coming.
import { eventually, JOB_MANAGERS, ok, sharedSandbox, TASK_MANAGERS } from "../support";
import { killPulumi } from "../support/chaos";
import { Orders } from "../support/orders";
import { asApplication, asSessionJob, type Deployment } from "../support/pipeline";
import { S3, startS3 } from "../support/s3";

// On SeaweedFS, only this plugin reads a savepoint that has more than its metadata file.
const LARGE = { ...S3, plugins: ["s3-fs-hadoop"], taskManager: { resource: { cpu: 0.2, memory: "2g" } } };

describe.each<[string, Deployment, number]>([
  ["an application", asApplication(), 0],
  ["an application under the operator", asApplication({ managedBy: "operator" }), 0],
  ["a session job", asSessionJob(), 0],
  ["a session job under the operator", asSessionJob({ managedBy: "operator" }), 0],
  ["an application with 1 GB of state on S3", asApplication(LARGE), 1024],
])("%s", (_, { needs, cluster, program }, stateMb) => {
  let orders: Orders;
  let [version, parallelism, jobId] = [0, 1, ""];
  const box = sharedSandbox("pipeline", needs, async (box) => {
    if (stateMb) await startS3(box);
    orders = await Orders.start(box);
  });

  const write = (job = {}) =>
    box.stack.write(program({ job: { args: orders.args({ version, "state-mb": stateMb }), parallelism, ...job } }));
  const ofJob = <T>(route: string) => box.kube.rest<T>(cluster, `/jobs/${jobId}${route}`);

  async function upAndVerify() {
    write();
    const { outputs } = ok(await box.stack.up());
    jobId = String(outputs.jobId);
    await orders.verify(version);
    expect(await box.kube.runningJobs(cluster)).toEqual([jobId]);
    return outputs;
  }

  test("the first up, with its state in RocksDB's incremental checkpoints", async () => {
    await upAndVerify();
    expect(await ofJob("/checkpoints/config")).toMatchObject({ state_backend: "EmbeddedRocksDBStateBackend" });
    await eventually(
      "a checkpoint of the full size that wrote only a part of it",
      async () => {
        const { history } = await ofJob<{
          history: { status: string; state_size: number; checkpointed_size: number }[];
        }>("/checkpoints");
        return history.some(
          (one) =>
            one.status === "COMPLETED" && one.state_size >= stateMb * 2 ** 20 && one.checkpointed_size < one.state_size,
        );
      },
      300,
    );
  });

  test("an upgrade", async () => {
    version++;
    expect((await upAndVerify()).restoredFrom).toContain("savepoint-");
  });

  test("a rescale", async () => {
    parallelism = 2;
    await upAndVerify();
    const { vertices } = await ofJob<{ vertices: { parallelism: number }[] }>("");
    expect(new Set(vertices.map((vertex) => vertex.parallelism))).toEqual(new Set([2]));
  });

  test("suspend and resume", async () => {
    write({ state: "suspended" });
    expect(ok(await box.stack.up()).outputs.phase).toBe("suspended");
    await upAndVerify();
  });

  test.each([
    ["JobManager", JOB_MANAGERS],
    ["TaskManager", TASK_MANAGERS],
  ])("a killed %s", async (_, selector) => {
    await box.kube.killProcesses(selector);
    await orders.verify(version);
  });

  test("a killed pulumi, in an upgrade that also scales down", async () => {
    [version, parallelism] = [version + 1, 1];
    write();
    const update = box.stack.spawnUp();
    await update.waitForOutput(/taking a savepoint|the operator is/);
    await killPulumi(update);
    await upAndVerify();
  });

  test("destroy, then up", async () => {
    const { output } = ok(await box.stack.destroy());
    expect(output).toContain(`Final savepoint: ${(await upAndVerify()).restoredFrom}`);
  });
});
