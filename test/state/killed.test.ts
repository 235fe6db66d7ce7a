// A run is killed in a job's first wait, so Pulumi knows the job's objects but not the resource that waited.
import { application, failed, image, ok, sandbox, type Sandbox } from "../support";
import { killPulumi } from "../support/chaos";
import { ACCOUNT, asScript, deployment, importLive, JOB, runningJobId } from "../support/manifests";

const OPERATOR = { flink: ["1.18" as const], operator: true };
const LONG_WAIT = { wait: { stableFor: "1 min" } };

async function expectFinalSavepoint({ stack, counter }: Sandbox, killed: string, next: string): Promise<void> {
  stack.write(killed);
  const update = stack.spawnUp();
  await update.waitForOutput(/must stay so/);
  await killPulumi(update);
  const before = await counter.countOn();
  const { output } = ok(await stack.destroy());
  expect(output).toContain("Final savepoint: ");
  stack.write(next);
  expect(output).toContain(`Final savepoint: ${ok(await stack.up()).outputs.restoredFrom}`);
  await counter.expectContinued(before);
}

test("destroy after a killed first up takes a savepoint", async () => {
  const box = await sandbox("killed");
  await expectFinalSavepoint(box, application(LONG_WAIT), application());

  // The resource that took it must not stop a job that goes on.
  const jobs = await box.kube.runningJobs("counter");
  const { resources = [] } = (await box.stack.exportState()).deployment;
  const finalizer = resources.find(({ type }) => type.endsWith(":Finalizer"));
  expect(ok(await box.stack.up("--replace", finalizer!.urn)).changes).toEqual({ replace: 1 });
  expect(await box.kube.runningJobs("counter")).toEqual(jobs);
});

test("so it does after a first up that failed at the ingress", async () => {
  const { stack, counter } = await sandbox("killed");
  // A fault that the check before the start cannot see.
  const code = 'transform: { ingress: (_, options) => { options.import = namespace + "/absent"; } }';
  stack.write(application({ ingress: { template: "/ui" }, code }));
  failed(await stack.up(), "absent");
  await counter.read();
  expect(ok(await stack.destroy()).output).toContain("Final savepoint: ");
});

test("killed just before the Finalizer was created, the job goes on from its newest checkpoint after a destroy", async () => {
  const { stack, kube, counter } = await sandbox("killed");
  stack.write(application());
  ok(await stack.up());
  const { resources = [] } = (await stack.exportState()).deployment;
  const { urn } = resources.find(({ type }) => type.endsWith(":Finalizer"))!;
  await stack.pulumi("state", "delete", "--yes", "--target-dependents", urn);
  await kube.kubectl("delete", "service", "counter-rest");
  const before = await counter.countOn();
  ok(await stack.destroy());
  ok(await stack.up());
  await counter.expectNearlyContinued(before);
});

test.each([
  ["deployment", "apps/v1:Deployment", {}, {}],
  ["flinkdeployment", ":FlinkDeployment", { managedBy: "operator", image: image("1.18") }, OPERATOR],
])(
  "a %s that a killed run created is deleted by hand, and the job keeps its state",
  async (kind, type, args, needs) => {
    const { stack, kube, counter } = await sandbox("killed", needs);
    // The provider then refuses to create an object that exists, as it always does from version 4.29.
    await stack.setConfig({ "kubernetes:enableServerSideApply": "false" });
    stack.write(application({ ...args, ...LONG_WAIT }));
    const update = stack.spawnUp();
    await update.waitForOutput(/must stay so/);
    await killPulumi(update);
    // As if the kill had come before Pulumi stored the object.
    const { resources = [] } = (await stack.exportState()).deployment;
    await stack.pulumi(
      "state",
      "delete",
      "--yes",
      "--target-dependents",
      resources.find((one) => one.type.endsWith(type))!.urn,
    );
    if (kind === "deployment") await kube.kubectl("delete", "service", "counter-rest");

    stack.write(application(args));
    failed(await stack.up(), "already exists");
    const before = await counter.countOn();
    await kube.kubectl("delete", kind, "counter");
    ok(await stack.up());
    await counter.expectNearlyContinued(before);
  },
);

test("destroy after a killed first up takes a savepoint under the operator too", async () => {
  const managed = { managedBy: "operator", image: image("1.18") };
  const box = await sandbox("killed", OPERATOR);
  await expectFinalSavepoint(box, application({ ...managed, ...LONG_WAIT }), application(managed));
});

test("and after a killed adoption", async () => {
  const box = await sandbox("killed", OPERATOR);
  await box.kube.apply(...ACCOUNT, deployment("counter", { job: JOB }));
  await runningJobId(box, "counter");
  const program = asScript((await importLive(box)).stdout);
  const waiting = program.replace("adopt: true,", `adopt: true, wait: ${JSON.stringify(LONG_WAIT.wait)},`);
  await expectFinalSavepoint(box, waiting, program.replace("adopt: true,", ""));
});
