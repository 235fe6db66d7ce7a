// An S3 server in the sandbox, and the arguments that keep a job's state there.
import { image } from "./lab";
import type { Sandbox } from "./sandbox";
import { eventually } from "./shell";

const fromSecret = (key: string) => ({ secretKeyRef: { name: "s3", key } });

export const S3 = {
  image: image("s3"),
  storage: { directory: "s3://flink/state", checkpointInterval: "2 s" },
  flinkConfiguration: {
    "s3.endpoint": "http://s3:8333",
    "s3.path.style.access": true,
    "s3.access-key": "lab",
    "s3.secret-key": fromSecret("AWS_SECRET_ACCESS_KEY"),
  },
  // Only for the job's journal.
  podTemplate: {
    spec: {
      volumes: [{ name: "journal", persistentVolumeClaim: { claimName: "state" } }],
      containers: [{ name: "flink-main-container", volumeMounts: [{ name: "journal", mountPath: "/flink-data" }] }],
    },
  },
};

const metadata = { name: "s3", labels: { harness: "s3" } };
const stringData = { AWS_ACCESS_KEY_ID: "lab", AWS_SECRET_ACCESS_KEY: "not-a-real-key" };
export const S3_SECRET = { apiVersion: "v1", kind: "Secret", metadata, stringData };

export async function startS3({ kube }: Sandbox): Promise<void> {
  const container = {
    name: "seaweedfs",
    image: image("s3"),
    command: [
      "weed",
      "server",
      "-s3",
      "-dir=/tmp",
      "-master.volumeSizeLimitMB=256",
      "-volume.max=100",
      "-master.telemetry=false",
    ],
    envFrom: [{ secretRef: { name: "s3" } }],
    readinessProbe: { tcpSocket: { port: 8333 }, periodSeconds: 1 },
  };
  await kube.apply(
    S3_SECRET,
    { apiVersion: "v1", kind: "Service", metadata, spec: { selector: metadata.labels, ports: [{ port: 8333 }] } },
    // SeaweedFS would read the Service's S3_PORT as its own option.
    { apiVersion: "v1", kind: "Pod", metadata, spec: { containers: [container], enableServiceLinks: false } },
  );
  await kube.kubectl("wait", "--for=condition=Ready", "pod/s3", "--timeout=120s");
  const create = "echo s3.bucket.create -name flink | weed shell";
  await eventually("the bucket", async () =>
    /created/.test(await kube.kubectl("exec", "s3", "--", "sh", "-c", create)),
  );
}
