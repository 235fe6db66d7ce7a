// One application under the operator, in a namespace at the `restricted` level, with the operator's own features on.
import {
  application,
  eventually,
  failed,
  image,
  ok,
  sharedSandbox,
  TASK_MANAGERS,
  UNREHEARSED,
  type Overrides,
} from "../support";
import { killPulumi } from "../support/chaos";
import { startOperator, stopOperator } from "../support/lab";

const SETTINGS = {
  "kubernetes.operator.job.savepoint-on-deletion": true,
  "job.autoscaler.enabled": true,
  "taskmanager.numberOfTaskSlots": 2,
};

const box = sharedSandbox("settings", { flink: ["1.18"], operator: true }, async ({ kube, stack, namespace }) => {
  await kube.kubectl("label", "namespace", namespace, "pod-security.kubernetes.io/enforce=restricted");
  // The provider then refuses to create an object that exists, as it always does from version 4.29.
  await stack.setConfig({ "kubernetes:enableServerSideApply": "false" });
});

function write(change: Overrides = {}) {
  const managed = {
    managedBy: "operator",
    image: image("1.18"),
    podSecurity: "restricted",
    flinkConfiguration: SETTINGS,
  };
  box.stack.write(application({ ...managed, ...change }));
}

function up(change: Overrides = {}, ...flags: string[]) {
  write(change);
  return box.stack.up(...flags);
}

async function vertices() {
  const [jobId] = await box.kube.runningJobs("counter");
  return (await box.kube.rest<{ vertices: { id: string; parallelism: number }[] }>("counter", `/jobs/${jobId}`))
    .vertices;
}

test("the namespace refuses the pods until podSecurity is set", async () => {
  failed(await up({ podSecurity: undefined }), "violates PodSecurity", 'Set podSecurity: "restricted"');
  const { output } = ok(await up());
  expect(output).not.toContain("is not tried");
  expect(await box.kube.pods(TASK_MANAGERS)).toHaveLength(1);
});

test("a job that is too broken for the operator's savepoint on deletion can be reverted", async () => {
  const before = await box.counter.read();
  failed(await up({ job: { args: ["fail-main"] }, ...UNREHEARSED }), "asked to fail");
  ok(await up());
  await box.counter.expectContinued(before);
});

test("a rollout that is killed after it has deleted the resource is finished by up --refresh", async () => {
  const before = await box.counter.read();
  write({ restore: { id: "1", from: "latest" } });
  const update = box.stack.spawnUp();
  const isDeleted = async () =>
    Boolean((await box.kube.get("flinkdeployment", "counter"))?.metadata?.deletionTimestamp);
  await eventually("the resource to be deleted", isDeleted, 180, 50);
  await killPulumi(update);
  await eventually("the resource to go", async () => (await box.kube.customResources()).length === 0);
  ok(await box.stack.up("--refresh"));
  await box.counter.expectContinued(before);
});

test("the parallelism that the autoscaler has chosen outlasts a new resource, and goes with the job", async () => {
  const { id } = (await vertices()).at(-1)!;
  // The lab's job has no load to scale by, so the choice is written for it.
  await stopOperator();
  await box.kube.apply({
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: "autoscaler-counter" },
    data: { parallelismOverrides: `${id}:2` },
  });
  await startOperator();
  const chosen = async () => (await vertices().catch(() => [])).at(-1)?.parallelism;
  await eventually("the operator to scale the job", async () => (await chosen()) === 2, 180);

  const { uid } = (await box.kube.get("flinkdeployment", "counter"))!.metadata!;
  const restore = { id: "2", from: "latest" };
  ok(await up({ restore }));
  expect((await box.kube.get("flinkdeployment", "counter"))?.metadata?.uid).not.toBe(uid);
  expect(await chosen()).toBe(2);

  const pods = await box.kube.podUids();
  ok(await up({ restore, labels: { team: "a" } }));
  expect([await chosen(), await box.kube.podUids()]).toEqual([2, pods]);
  ok(await box.stack.destroy());
  await eventually(
    "only the record to be left",
    async () => (await box.kube.objects()).join() === "ConfigMap/counter-job-record",
  );
});

test("a job that is too broken for the operator's savepoint on deletion can be destroyed", async () => {
  ok(await up());
  failed(await up({ job: { args: ["fail-main"] }, ...UNREHEARSED }), "asked to fail");
  ok(await box.stack.destroy());
  expect(await box.kube.customResources()).toEqual([]);
});
