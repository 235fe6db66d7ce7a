// Warm upgrades on each Flink, with other settings, and where no second cluster can run.
import * as path from "node:path";
import { application, failed, image, ok, sandbox, type Flink, type Overrides, type Sandbox } from "../support";
import { JOURNAL } from "../support/chaos";
import { deployerKubeconfig, documentedRules, grant } from "../support/deployer";
import { runsOf } from "../support/journal";
import { labEnv } from "../support/lab";
import { project } from "../support/project";
import { run } from "../support/shell";
import { createKeystore, withTls } from "../support/tls";
import { expectContinued, expectOneCluster, WARM } from "../support/warm";
import { startZooKeeper, ZOOKEEPER } from "../support/zookeeper";

let version = 0;

function up({ stack }: Sandbox, { job, ...rest }: Overrides = {}) {
  stack.write(application({ ...JOURNAL, ...WARM, job: { args: [String(++version)], ...job }, ...rest }));
  return stack.up();
}

async function upWarm(box: Sandbox, args: Overrides): Promise<void> {
  const runs = runsOf(box).length;
  ok(await up(box, args));
  expect(await expectOneCluster(box)).not.toBe("counter");
  expect(runsOf(box)).toHaveLength(runs + 1);
}

test.each([
  ["native", ["1.17", "1.18", "1.19", "1.20", "2.0", "2.1", "2.3"]],
  ["standalone", ["1.17", "1.20", "2.3"]],
] as [string, Flink[]][])("a %s application goes through Flink %j", async (mode, flink) => {
  const box = await sandbox("warm", { flink });
  const on = (one: Flink) => ({ mode, image: image(one), job: { entryClass: "Counter" } });
  ok(await up(box, on(flink[0])));
  for (const one of flink) {
    await upWarm(box, on(one));
    expectContinued(box);
  }
});

test.each(["native", "standalone"])("a stateless %s application without high availability", async (mode) => {
  const box = await sandbox("warm");
  const args = { mode, storage: { claimName: "state", highAvailability: false }, job: { upgradeMode: "stateless" } };
  ok(await up(box, args));
  await upWarm(box, args);
  const [earlier, later] = runsOf(box);
  expect(later.first).toBe(1);
  expect(later.from).toBeGreaterThan(earlier.to);
});

test("with ZooKeeper, the adaptive scheduler and a standby JobManager", async () => {
  const box = await sandbox("warm");
  await startZooKeeper(box.kube);
  const flinkConfiguration = { ...ZOOKEEPER, "jobmanager.scheduler": "adaptive" };
  const args = { mode: "standalone", flinkConfiguration };
  ok(await up(box, args));
  await upWarm(box, { ...args, jobManager: { replicas: 2, resource: { cpu: 0.2, memory: "1g" } } });
  expect(expectContinued(box)).toBeLessThan(10_000);
});

const quota = (hard: object) => ({
  apiVersion: "v1",
  kind: "ResourceQuota",
  metadata: { name: "quota", labels: { harness: "quota" } },
  spec: { hard },
});

/** The lab has one node, so only one such pod can run. */
function alone(component: string): object {
  const apart = { labelSelector: { matchLabels: { component } }, topologyKey: "kubernetes.io/hostname" };
  const affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [apart] } };
  return { resource: { cpu: 0.2, memory: "1g" }, podTemplate: { spec: { affinity } } };
}

// Before 1.19 the library starts the held TaskManagers, and from then on Flink does.
test.each<Flink>(["1.18", "2.2"])(
  "without room for a second cluster, a job on Flink %s is restarted",
  async (flink) => {
    const box = await sandbox("warm", { flink: [flink] });
    const own = { image: image(flink), job: { entryClass: "Counter" } };
    ok(await up(box, own));
    async function expectRestart(args: Overrides, cause: string): Promise<void> {
      expect(ok(await up(box, { ...own, ...args })).output).toMatch(
        new RegExp(`so the job is restarted instead.*${cause}`),
      );
      expect(await expectOneCluster(box)).toBe("counter");
      expectContinued(box);
    }
    await box.kube.apply(quota({ pods: "3" }));
    await expectRestart({}, "exceeded quota");
    await box.kube.kubectl("delete", "resourcequota", "quota");
    await expectRestart({ jobManager: alone("jobmanager") }, "JobManager pod .* cannot be scheduled");
    await expectRestart({ taskManager: alone("taskmanager") }, "TaskManager pod .* cannot be scheduled");
  },
);

test("with the least rights, restricted pods and mutual TLS, after which the commands work", async () => {
  const box = await sandbox("warm");
  const { kube, stack, namespace } = box;
  await createKeystore(box, "PKCS12");
  await kube.kubectl("label", "namespace", namespace, "pod-security.kubernetes.io/enforce=restricted");
  const withTunnel = [
    ...documentedRules(),
    { apiGroups: [""], resources: ["pods/portforward"], verbs: ["get", "create"] },
  ];
  await grant(box, withTunnel);
  await stack.setConfig({ "kubernetes:kubeconfig": await deployerKubeconfig(box), "kubernetes:context": "deployer" });
  const args = { podSecurity: "restricted", flinkConfiguration: withTls(true) };
  ok(await up(box, args));
  failed(await up(box, args), "Kubernetes refuses what a warm upgrade needs", "Nothing has been stopped.");
  expect(runsOf(box)).toHaveLength(1);

  await grant(box, [
    ...withTunnel,
    { apiGroups: [""], resources: ["pods"], verbs: ["patch"] },
    { apiGroups: ["apps"], resources: ["replicasets"], verbs: ["get", "list", "create", "patch", "delete"] },
  ]);
  await upWarm(box, args);
  expectContinued(box);
  const command = (...words: string[]) =>
    run(path.join(project, "node_modules/.bin/pulumi-flink"), [...words, "--namespace", namespace], { env: labEnv });
  expect((await command("status")).match(/^counter .*running/gim)).toHaveLength(1);
  expect(await command("logs", "counter")).toMatch(/count=\d+/);
  expect(await command("savepoints", "counter")).toContain("savepoint-");
  expect(await command("history", "counter")).toMatch(/upgrade .* \d(\.\d)? s +succeeded/);
  expect(ok(await stack.destroy()).output).toContain("Final savepoint");
});
