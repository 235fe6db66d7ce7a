// An application's life with the least rights, through an explicit provider; and what refresh and status see.
import * as path from "node:path";
import {
  application,
  eventually,
  failed,
  JOB_MANAGERS,
  ok,
  sharedSandbox,
  type Overrides,
  type Reading,
} from "../support";
import { deployerKubeconfig, documentedRules, grant } from "../support/deployer";
import { labEnv } from "../support/lab";
import { project } from "../support/project";
import { start } from "../support/shell";

// The kubeconfig is another resource's output, so the first preview does not know it.
const program = (change: Overrides = {}) => `
  const source = new pulumi.dynamic.Resource({ create: async ({ given }) => ({ id: "1", outs: { text: given } }), diff: async () => ({ changes: false }) },
    "cluster", { given: new pulumi.Config().requireSecret("kubeconfig"), text: undefined }, { additionalSecretOutputs: ["text"] });
  const provider = new k8s.Provider("deployer", { kubeconfig: source.text, context: "deployer" });
  ${application({ code: "namespace: undefined", options: "{ providers: [provider] }", ...change })}`;

let before: Reading;
const box = sharedSandbox("access", {}, async (box) => {
  await grant(box, documentedRules());
  await box.stack.setConfig({ kubeconfig: await deployerKubeconfig(box) }, { secret: true });
  box.stack.env.KUBECONFIG = path.join(box.stack.folder, "none");
  box.stack.write(program());
  ok(await box.stack.preview());
  ok(await box.stack.up());
  before = await box.counter.read();
});

const status = (...flags: string[]) =>
  start(path.join(project, "node_modules/.bin/pulumi-flink"), ["status", "--namespace", box.namespace, ...flags], {
    env: labEnv,
  }).exit;

const without = (resource: string) => documentedRules().filter(({ resources }) => !resources?.includes(resource));

test("a healthy job shows no drift, also after a failover", async () => {
  expect(ok(await box.stack.preview()).changes).toEqual({});
  await box.kube.kubectl("delete", "pods", "--selector", JOB_MANAGERS, "--grace-period=1");
  await eventually("the job to recover", async () => (await status()).code === 0, 180);
  const pods = await box.kube.podUids();
  expect(ok(await box.stack.refresh()).changes).toEqual({});
  expect(ok(await box.stack.up()).changes).toEqual({});
  expect(await box.kube.podUids()).toEqual(pods);
  expect((await status()).stdout).toMatch(/counter .*running/);
});

test("a preview needs only the right to read", async () => {
  const readable = documentedRules().filter(({ resources }) => !resources?.includes("pods/proxy"));
  await grant(
    box,
    readable.map((rule) => ({ ...rule, verbs: ["get", "list"] })),
  );
  box.stack.write(program({ job: { args: ["second"] } }));
  const { output } = ok(await box.stack.preview("--diff"));
  expect(output).toContain("will restart from a new savepoint, because job.args changed");
});

test("without a way to Flink, the missing verb is named and nothing is stopped", async () => {
  const pods = await box.kube.podUids();
  await grant(box, without("pods/proxy"));
  box.stack.write(program({ job: { args: ["second"] } }));
  failed(await box.stack.up(), "pods/proxy", "pods/portforward");
  expect(await box.kube.podUids()).toEqual(pods);
});

test("port-forward does instead of the proxy", async () => {
  await grant(box, [
    ...without("pods/proxy"),
    { apiGroups: [""], resources: ["pods/portforward"], verbs: ["get", "create"] },
  ]);
  before = await box.counter.read();
  box.stack.write(program({ job: { args: ["second"] } }));
  ok(await box.stack.up());
  before = await box.counter.expectContinued(before);
});

test("refresh finds a cancelled job, and up brings it back with its state", async () => {
  await grant(box, documentedRules());
  const [jobId] = await box.kube.runningJobs("counter");
  await box.kube.withPortForward("service/counter-rest", 8081, (url) =>
    fetch(`${url}/jobs/${jobId}`, { method: "PATCH" }),
  );
  await eventually("status to see it", async () => (await status()).code !== 0);
  expect((await status("--json")).stdout).toContain("cancelled");

  const { changes, output } = ok(await box.stack.refresh());
  expect(changes.update).toBeGreaterThan(0);
  expect(output).toContain("The job was cancelled");
  expect(await box.kube.runningJobs("counter")).toEqual([]);
  expect(ok(await box.stack.up()).outputs.restoredFrom).toContain(`${jobId}/chk-`);
  expect((await box.counter.read()).first).toBeGreaterThan(before.first);
});

test("refresh finds a deleted Deployment, and up brings the job back with its state", async () => {
  before = await box.counter.read();
  await box.kube.kubectl("delete", "deployment", "counter", "--cascade=foreground");
  ok(await box.stack.up("--refresh"));
  expect((await box.counter.read()).first).toBeGreaterThanOrEqual(before.first);
});

test("the same rights are enough to destroy", async () => {
  expect(ok(await box.stack.destroy()).output).toContain("Final savepoint");
  expect((await status()).code).toBe(0);
});
