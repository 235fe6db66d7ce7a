import { application, JOB_MANAGERS, ok, sandbox } from "../support";
import { startZooKeeper, ZOOKEEPER } from "../support/zookeeper";

test("with ZooKeeper's high availability, the job that an unclean stop left there does not run beside the next", async () => {
  const { stack, kube, counter } = await sandbox("zookeeper");
  await startZooKeeper(kube);
  stack.write(application({ flinkConfiguration: ZOOKEEPER }));
  ok(await stack.up());
  const before = await counter.countOn();
  await kube.killProcesses(JOB_MANAGERS, "STOP");
  await kube.kubectl("delete", "deployment", "counter", "--wait=false");
  await kube.kubectl("delete", "pods", "--selector", "app=counter", "--grace-period=1");

  const { outputs } = ok(await stack.up("--refresh"));
  const { jobs } = await kube.rest<{ jobs: { id: string }[] }>("counter", "/jobs");
  expect(jobs.map(({ id }) => id)).toEqual([outputs.jobId]);
  await counter.expectNearlyContinued(before);
});
