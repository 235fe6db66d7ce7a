// The TaskManagers that the library starts beside a native JobManager, against those that Flink starts itself.
import type { V1Pod } from "@kubernetes/client-node";
import {
  application,
  eventually,
  image,
  JOB_MANAGERS,
  ok,
  sandbox,
  SMALL,
  TASK_MANAGERS,
  type Flink,
} from "../support";

const byName = <T extends { name: string }>(items: T[] = []) =>
  Object.fromEntries(items.filter(({ name }) => !name.startsWith("kube-api-access")).map((item) => [item.name, item]));

/** Without how the process is started, which differs. */
function essenceOf({ metadata, spec }: V1Pod): object {
  const { args, env = [], volumeMounts, ports, ...main } = spec!.containers[0];
  const ownEnv = env.filter(({ name }) => !/^(_POD_|FLINK_TM_JVM_MEM_OPTS|FLINK_LOG_DIR)/.test(name));
  const volumes = spec!.volumes?.map((one) => ({ ...one, configMap: one.configMap?.name }));
  return {
    ...{ labels: metadata?.labels, annotations: metadata?.annotations, owner: metadata?.ownerReferences?.[0].uid },
    ...{ ...spec, containers: undefined, volumes: byName(volumes) },
    initContainers: spec!.initContainers?.map((one) => ({ ...one, volumeMounts: byName(one.volumeMounts) })),
    main: { ...main, env: byName(ownEnv), volumeMounts: byName(volumeMounts), ports: byName(ports as never[]) },
  };
}

test.each(["1.17", "2.2"] as Flink[])("on Flink %s they run the job, and are like Flink's own", async (flink) => {
  const { stack, kube, counter } = await sandbox("early", { flink: [flink] });
  const flinkConfiguration = {
    "kubernetes.taskmanager.labels": "team:data",
    "kubernetes.taskmanager.annotations": "note:kept",
    "kubernetes.taskmanager.tolerations": "key:spot,operator:Exists,effect:NoSchedule",
    "containerized.taskmanager.env.ROLE": "worker",
    "heartbeat.interval": "1000",
    "heartbeat.timeout": "8000",
  };
  const code = `env: { LAB_ECHO: pulumi.secret("hunter2") },
    flinkConfiguration: { ...${JSON.stringify(flinkConfiguration)}, "s3.secret-key": pulumi.secret("hunter3") }`;
  stack.write(application({ image: image(flink), code, metrics: { prometheus: true }, job: { parallelism: 2 } }));
  ok(await stack.up());
  const early = await kube.pods(TASK_MANAGERS);
  expect(early.map(({ metadata }) => metadata?.name)).toEqual(
    Array(2).fill(expect.stringContaining("-taskmanager-0-")),
  );
  expect([...(await kube.logs(JOB_MANAGERS)).values()].join()).not.toContain("Creating new TaskManager pod");

  await counter.countOn();
  await kube.kubectl("delete", "pod", early[0].metadata!.name!, "--grace-period=1");
  const flinks = await eventually("Flink to replace it", async () =>
    (await kube.pods(TASK_MANAGERS)).find(({ metadata, spec }) => metadata?.name?.includes("-1-") && spec?.nodeName),
  );
  expect(essenceOf(early[1])).toEqual(essenceOf(flinks));

  const sizes = await eventually("both to register", async () => {
    const { taskmanagers } = await kube.rest<{ taskmanagers: Record<string, unknown>[] }>("counter", "/taskmanagers");
    const live = taskmanagers.filter(({ id }) => id !== early[0].metadata?.name);
    return live.length === 2 && live.map((one) => [one.totalResource, one.memoryConfiguration, one.slotsNumber]);
  });
  expect(sizes[0]).toEqual(sizes[1]);
});

test("one that is slower than Flink waits for does not fail a job whose quota has room for no other", async () => {
  const { stack, kube } = await sandbox("early");
  await kube.kubectl("create", "quota", "exact", "--hard=pods=2");
  const initContainers = [{ name: "slow", image: image("2.2"), command: ["sleep", "35"] }];
  const taskManager = { ...SMALL.taskManager, podTemplate: { spec: { initContainers } } };
  stack.write(application({ taskManager, upgrade: { check: false } }));
  ok(await stack.up());
  expect([...(await kube.logs(JOB_MANAGERS)).values()].join()).toContain("exceeded quota");
  expect((await kube.pods(TASK_MANAGERS)).map(({ metadata }) => metadata?.name)).toEqual([
    expect.stringContaining("-taskmanager-0-"),
  ]);
});
