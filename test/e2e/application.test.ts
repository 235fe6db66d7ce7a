import { CPU_LIMITS, eventually, image, JAR_URI, ok, sandbox, SMALL } from "../support";

const cluster = {
  image: image("2.2"),
  storage: { claimName: "state" },
  ...SMALL,
  flinkConfiguration: { ...CPU_LIMITS, "taskmanager.numberOfTaskSlots": "2" },
};

const argumentsFor = (namespace: string, job: object) =>
  JSON.stringify({ namespace, ...cluster, job: { jarURI: JAR_URI, ...job } });

const javaScript = (args: string) => `
  const { jobId, phase, restoredFrom } = new FlinkApplication("counter", ${args});
  module.exports = { jobId, phase, restoredFrom };`;

const typeScript = (args: string) => `
  import { FlinkApplication } from "pulumi-flink";
  export const { jobId, phase, restoredFrom } = new FlinkApplication("counter", ${args});`;

test("an application keeps its state through an upgrade, and through destroy and up", async () => {
  const { namespace, stack, kube, counter } = await sandbox("application");
  const first = argumentsFor(namespace, { args: ["first"], parallelism: 1 });
  const second = argumentsFor(namespace, { args: ["second"], parallelism: 2 });

  stack.write(javaScript(first));
  const created = ok(await stack.up());
  expect(created.outputs.phase).toBe("running");
  expect(await kube.runningJobs("counter")).toEqual([created.outputs.jobId]);
  expect((await counter.read()).first).toBe(1);

  // The same program again, in TypeScript so that the published types are checked.
  const pods = await kube.podUids();
  stack.writeTypeScript(typeScript(first));
  const repeated = ok(await stack.up());
  expect(repeated.changes).toEqual({});
  expect(repeated.outputs.jobId).toBe(created.outputs.jobId);
  expect(await kube.podUids()).toEqual(pods);

  const beforeUpgrade = await counter.read();
  stack.write(javaScript(second));
  const upgraded = ok(await stack.up());
  expect(upgraded.outputs.restoredFrom).toContain("savepoint-");
  expect(await counter.args()).toEqual(["second"]);
  const job = await kube.rest<{ vertices: { parallelism: number }[] }>("counter", `/jobs/${upgraded.outputs.jobId}`);
  expect(job.vertices.map((vertex) => vertex.parallelism)).toEqual([2, 2]);
  const beforeDestroy = await counter.expectContinued(beforeUpgrade);

  const destroyed = ok(await stack.destroy());
  expect(await kube.pods()).toEqual([]);
  // Kubernetes collects owned objects a moment after their owner.
  await eventually("one object", async () => (await kube.objects()).length === 1, 30).catch(() => undefined);
  expect(await kube.objects()).toEqual(["ConfigMap/counter-job-record"]);

  const revived = ok(await stack.up());
  expect(revived.outputs.restoredFrom).toContain("savepoint-");
  expect(revived.outputs.restoredFrom).not.toBe(upgraded.outputs.restoredFrom);
  expect(destroyed.output).toContain(revived.outputs.restoredFrom);
  await counter.expectContinued(beforeDestroy);
});

test("bad arguments fail in preview, all at once, with path, value and fix", async () => {
  const { namespace, stack, kube } = await sandbox("bad-arguments", { flink: [] });
  const job = { jarURI: JAR_URI, parallelism: -3, upgradeMode: "savepont", entryClas: "Counter" };
  stack.write(javaScript(argumentsFor(namespace, job)));

  const { code, output } = await stack.preview();
  expect(code).not.toBe(0);
  expect(output).toMatch(/job\.parallelism[^]*-3/);
  expect(output).toMatch(/job\.upgradeMode[^]*savepont/);
  expect(output).toContain("savepoint");
  expect(output).not.toMatch(/Warning|serializing|\.js:\d/);
  expect(output).toMatch(/entryClas\b[^]*entryClass/);
  expect(await kube.objects()).toEqual([]);
});
