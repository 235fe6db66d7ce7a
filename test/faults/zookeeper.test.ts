import { application, image, JOB_MANAGERS, ok, sandbox } from "../support";

test("with ZooKeeper's high availability, the job that an unclean stop left there does not run beside the next", async () => {
  const { stack, kube, counter } = await sandbox("zookeeper");
  // Flink's own jar has a ZooKeeper server.
  const metadata = { name: "zookeeper", labels: { harness: "zookeeper" } };
  const server = "org.apache.flink.shaded.zookeeper3.org.apache.zookeeper.server.ZooKeeperServerMain";
  const container = {
    name: "zookeeper",
    image: image("2.2"),
    command: [
      "java",
      "-Xmx128m",
      "-Dzookeeper.admin.enableServer=false",
      "-cp",
      "/opt/flink/lib/*",
      server,
      "2181",
      "/tmp/zk",
    ],
    readinessProbe: { tcpSocket: { port: 2181 }, periodSeconds: 1 },
  };
  await kube.apply(
    { apiVersion: "v1", kind: "Service", metadata, spec: { selector: metadata.labels, ports: [{ port: 2181 }] } },
    { apiVersion: "v1", kind: "Pod", metadata, spec: { containers: [container] } },
  );
  await kube.kubectl("wait", "--for=condition=Ready", "pod/zookeeper", "--timeout=60s");

  const flinkConfiguration = {
    "high-availability.type": "zookeeper",
    "high-availability.zookeeper.quorum": "zookeeper:2181",
    "high-availability.zookeeper.client.session-timeout": "10 s",
  };
  stack.write(application({ flinkConfiguration }));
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
