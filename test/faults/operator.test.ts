import {
  application,
  failed,
  image,
  ok,
  sandbox,
  sharedSandbox,
  UNREHEARSED,
  type Overrides,
  type Reading,
} from "../support";
import { startOperator, stopOperator } from "../support/lab";
import { deployment } from "../support/manifests";
import { eventually } from "../support/shell";

const program = (change: Overrides = {}) => application({ managedBy: "operator", image: image("1.18"), ...change });

test("a missing operator is named at once: first its CRDs, then its pod", async () => {
  const { stack, kube } = await sandbox("no-operator", { flink: ["1.18"], operator: "absent" });
  stack.write(program());
  failed(await stack.up(), "Operator is not installed", 'managedBy: "pulumi"');
  expect(await kube.objects()).toEqual([]);

  await startOperator();
  await stopOperator();
  failed(await stack.up(), "No Flink operator has picked up this FlinkDeployment");
});

test("state directories that the program does not name, as from the operator's defaults, get their savepoint", async () => {
  const { stack, counter } = await sandbox("defaults", { flink: ["1.18"], operator: true });
  const { flinkConfiguration, podTemplate } = deployment("counter", {}).spec;
  stack.write(
    program({ storage: undefined, podTemplate, job: { upgradeMode: "savepoint" }, extraSpec: { flinkConfiguration } }),
  );
  ok(await stack.up());
  const before = await counter.read();
  expect(ok(await stack.destroy()).output).toContain("Final savepoint");
  ok(await stack.up());
  await counter.expectContinued(before);
});

test("an upgrade waits until the operator has seen the job run, as it would otherwise take no savepoint", async () => {
  const { stack, kube, counter } = await sandbox("behind", { flink: ["1.18"], operator: true });
  stack.write(program());
  const first = stack.up();
  const state = () => kube.kubectl("get", "flinkdeployments", "-o", "jsonpath={..reconciliationStatus.state}");
  await eventually("the operator to deploy it", async () => (await state()) === "DEPLOYED");
  await stopOperator();
  ok(await first);

  const pods = await kube.podUids();
  stack.write(program({ job: { args: ["second"] } }));
  failed(await stack.up(), "has not seen that the job runs", "Nothing has been stopped");
  expect(await kube.podUids()).toEqual(pods);

  const before = await counter.read();
  const [upgrade] = await Promise.all([stack.up(), startOperator()]);
  expect(ok(upgrade).outputs.lastSavepoint).toContain("savepoint-");
  await counter.expectContinued(before);
});

describe("under the operator", () => {
  let before: Reading;
  const box = sharedSandbox("operator", { flink: ["1.18"], operator: true }, async ({ stack, counter }) => {
    stack.write(program());
    ok(await stack.up());
    before = await counter.read();
  });

  test("a mistyped image leaves the job running", async () => {
    const pods = await box.kube.podUids();
    box.stack.write(program({ image: "lab.invalid/flink:1.18.9" }));
    failed(await box.stack.up(), "cannot be pulled", "Nothing has been stopped");
    expect(await box.kube.podUids()).toEqual(pods);
  });

  test("a spec that it rejects fails, and a change of labels then waits for no restart", async () => {
    const pods = await box.kube.podUids();
    box.stack.write(program({ extraSpec: { taskManager: { replicas: 0 } } }));
    failed(await box.stack.up(), "The operator rejects the spec", "replicas");
    box.stack.write(program({ labels: { team: "a" } }));
    expect(ok(await box.stack.up()).outputs.phase).toBe("running");
    expect(await box.kube.podUids()).toEqual(pods);
  });

  test("a change that it does not take up fails", async () => {
    await stopOperator();
    box.stack.write(program({ job: { args: ["unseen"] } }));
    const result = await box.stack.up();
    await startOperator();
    failed(result, "The operator has not taken up the new spec");
    ok(await box.stack.up());
    before = await box.counter.expectContinued(before);
  });

  test("a rollback is a failed update", async () => {
    const flinkConfiguration = {
      "kubernetes.operator.deployment.rollback.enabled": true,
      "kubernetes.operator.deployment.readiness.timeout": "10 s",
    };
    const slowStart = { name: "slow", image: image("1.18"), command: ["sleep", "20"] };
    const podTemplate = { spec: { initContainers: [slowStart] } };
    box.stack.write(
      program({
        flinkConfiguration,
        job: { upgradeMode: "last-state" },
        taskManager: { resource: { cpu: 0.2, memory: "1g" }, podTemplate },
      }),
    );
    failed(await box.stack.up(), "rolled the change back");
    box.stack.write(program());
    ok(await box.stack.up());
  });

  test("a version whose state does not fit is undone by reverting", async () => {
    box.stack.write(program({ job: { args: ["new-uid"] }, ...UNREHEARSED }));
    failed(await box.stack.up(), "does not fit");
    box.stack.write(program());
    expect(ok(await box.stack.up()).outputs.phase).toBe("running");
    before = await box.counter.expectContinued(before);
  });

  test("so is a last-state upgrade, although Flink clears the HA data of the failed job", async () => {
    box.stack.write(program({ job: { args: ["new-uid"], upgradeMode: "last-state" }, ...UNREHEARSED }));
    failed(await box.stack.up(), "does not fit", /state is safe in \S*chk-/);
    box.stack.write(program());
    ok(await box.stack.up());
    before = await box.counter.expectContinued(before);
  });

  test("suspending, destroying and resuming keep the state", async () => {
    box.stack.write(program({ job: { state: "suspended" } }));
    expect(ok(await box.stack.up()).outputs).toMatchObject({
      phase: "suspended",
      lastSavepoint: expect.stringContaining("savepoint-"),
    });
    ok(await box.stack.destroy());
    box.stack.write(program());
    ok(await box.stack.up());
    await box.counter.expectContinued(before);
  });
});
