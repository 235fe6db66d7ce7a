import type { Kube } from "./kube";
import { image } from "./lab";

export const ZOOKEEPER = {
  "high-availability.type": "zookeeper",
  "high-availability.zookeeper.quorum": "zookeeper:2181",
  "high-availability.zookeeper.client.session-timeout": "10 s",
};

export async function startZooKeeper(kube: Kube): Promise<void> {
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
}
