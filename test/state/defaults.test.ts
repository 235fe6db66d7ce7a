// A checkpoint directory makes a job stateful and highly available, however it was set.
import { application, failed, image, JOB_MANAGERS, ok, sandbox, session, type Overrides } from "../support";
import { ACCOUNT, asScript, deployment, importLive, JOB, runningJobId, send } from "../support/manifests";
import { useLibrary } from "../support/release";

const { flinkConfiguration, podTemplate } = deployment("counter", {}).spec;
const { "state.savepoints.dir": _, ...onlyCheckpoints } = flinkConfiguration;
const LIBRARY = process.env.LAB_LIBRARY === "release" ? "release" : "working tree";
const OPERATOR = { managedBy: "operator", image: image("1.18") };

test.each<[string, Overrides]>([
  ["a native application", { flinkConfiguration }],
  ["a standalone application with no savepoint directory", { mode: "standalone", flinkConfiguration: onlyCheckpoints }],
  ["an application under the operator", { ...OPERATOR, flinkConfiguration }],
])("%s runs on under the new library, and then keeps its state through an upgrade and a crash", async (_, args) => {
  const operator = args.managedBy === "operator";
  const { stack, kube, counter } = await sandbox("defaults", { flink: [operator ? "1.18" : "2.2"], operator });
  const write = (version: string) =>
    stack.write(application({ ...args, storage: undefined, podTemplate, job: { args: [version] } }));
  await useLibrary(stack, "release");
  write("first");
  ok(await stack.up());
  const pods = await kube.podUids();

  await useLibrary(stack, LIBRARY);
  expect(ok(await stack.up()).output).not.toContain("will restart");
  expect(await kube.podUids()).toEqual(pods);

  const before = await counter.read();
  write("second");
  ok(await stack.up());
  await counter.expectContinued(before);

  const beforeCrash = await counter.countOn();
  await kube.killProcesses(JOB_MANAGERS);
  await kube.kubectl("delete", "pods", "--selector", "component=taskmanager", "--grace-period=1");
  await counter.expectNearlyContinued(beforeCrash);
});

test("a session job keeps its state on a cluster that has only a checkpoint directory, also as that restarts", async () => {
  const { stack, counter } = await sandbox("defaults");
  const up = (version: string, restartNonce?: number) => {
    stack.write(
      session(
        { job: { args: [version] } },
        { storage: undefined, podTemplate, flinkConfiguration: onlyCheckpoints, restartNonce },
      ),
    );
    return stack.up();
  };
  await useLibrary(stack, "release");
  const { jobId } = ok(await up("first")).outputs;
  await useLibrary(stack, LIBRARY);
  expect(ok(await up("first")).outputs.jobId).toBe(jobId);

  // The first restart turns high availability on, and the second relies on it.
  const before = await counter.read();
  ok(await up("first", 1));
  await counter.expectContinued(before);
  const beforeRestart = await counter.countOn();
  ok(await up("first", 2));
  await counter.expectNearlyContinued(beforeRestart);
});

test("a manifest that leaves the mode out is imported and adopted as it runs, and keeps its state from then on", async () => {
  const box = await sandbox("defaults", { flink: ["1.18"], operator: true });
  await box.kube.apply(...ACCOUNT);
  await send(box, ["create"], deployment("counter", { job: { ...JOB, upgradeMode: undefined } }));
  const jobId = await runningJobId(box, "counter");
  const program = asScript((await importLive(box)).stdout);
  box.stack.write(program);
  expect(ok(await box.stack.up()).outputs.jobId).toBe(jobId);

  const before = await box.counter.read();
  box.stack.write(program.replace("adopt: true", "restartNonce: 1"));
  ok(await box.stack.up());
  await box.counter.expectContinued(before);
});

test("a named account that could not hold the added high availability is refused before anything starts", async () => {
  const { stack, kube } = await sandbox("defaults");
  await kube.apply(ACCOUNT[0]);
  stack.write(
    application({ mode: "standalone", storage: undefined, podTemplate, flinkConfiguration, serviceAccount: "flink" }),
  );
  failed(await stack.up(), "may not write ConfigMaps");
  expect(await kube.list("deployments")).toEqual([]);
});

test("a job on ForSt is upgraded through a native savepoint", async () => {
  const { stack, kube, counter } = await sandbox("forst");
  const up = (version: string) => {
    stack.write(
      session(
        { job: { args: [version] } },
        { flinkConfiguration: { "state.backend.type": "forst", "execution.checkpointing.incremental": true } },
      ),
    );
    return stack.up();
  };
  const { jobId } = ok(await up("first")).outputs;
  expect(await kube.rest("shared", `/jobs/${jobId}/checkpoints/config`)).toMatchObject({
    state_backend: "ForStStateBackend",
  });
  const before = await counter.read();
  expect(ok(await up("second")).outputs.restoredFrom).toContain("savepoint-");
  await counter.expectContinued(before);
});
