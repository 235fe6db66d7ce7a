import { desiredFor, newLaunch } from "../../../sdk/machine/desired";
import { render } from "../../../sdk/render";
import { renderEarlyTaskManagers } from "../../../sdk/render/earlyTaskManagers";
import { withLaunch } from "../../../sdk/render/launch";
import { RECOVERY_TIMEOUT } from "../../../sdk/spec/earlyTaskManagers";
import { withValueAt } from "../../../sdk/spec/tree";
import { JOB, main, RICH, specOf, STORAGE, type Args } from "./rendering";

function launched(args: Args, id = "abc123abc123") {
  const spec = specOf(args);
  const launch = newLaunch(desiredFor(spec, render(spec)), id, { jobId: "job" });
  const { jobManager, configMap } = withLaunch(spec, render(spec), launch);
  const cluster = { owner: withValueAt(jobManager!, ["metadata", "uid"], "uid"), configMap: configMap! };
  return { launch, cluster: { ...cluster, jobManager: jobManager?.spec?.template ?? {} } };
}

test.each(["1.17", "2.2"])(
  "on Flink %s there are enough for the parallelism, named as Flink expects",
  (flinkVersion) => {
    const pods = renderEarlyTaskManagers(launched({ ...RICH, flinkVersion, job: { ...JOB, parallelism: 5 } }).cluster);
    expect(pods.map(({ metadata }) => metadata?.name)).toEqual(
      [2748, 2749, 2750].map((one) => `orders-taskmanager-0-${one}`),
    );
    expect(pods[0]).toMatchObject({
      metadata: {
        labels: { app: "orders", component: "taskmanager", type: "flink-native-kubernetes" },
        ownerReferences: [{ kind: "Deployment", name: "orders", uid: "uid" }],
      },
      spec: { restartPolicy: "Never", nodeSelector: { pool: "flink" } },
    });
    expect(main(pods[0]).args).toEqual(
      expect.arrayContaining(["taskmanager.resource-id=orders-taskmanager-0-2748", "taskmanager.cpu.cores=1"]),
    );
    expect(main(pods[0]).volumeMounts?.map(({ mountPath }) => mountPath)).toEqual(
      expect.arrayContaining(["/tls", "/opt/flink/conf"]),
    );
  },
);

test("they get the high availability that only the launch has turned on", () => {
  const flinkConfiguration = { "execution.checkpointing.dir": "s3://state/checkpoints" };
  const [pod] = renderEarlyTaskManagers(launched({ plugins: ["s3-fs-presto"], flinkConfiguration }).cluster);
  expect(main(pod).args).toContain("high-availability.type=kubernetes");
});

test.each([
  [true, {}],
  [true, { flinkConfiguration: { "execution.runtime-mode": "STREAMING", "kubernetes.taskmanager.labels": "a:b" } }],
  [false, { mode: "standalone" }],
  [false, { managedBy: "operator" }],
  [false, { storage: undefined }],
  [false, { flinkConfiguration: { "execution.runtime-mode": "BATCH" } }],
  [false, { flinkConfiguration: { "taskmanager.network.bind-policy": "name" } }],
  [false, { flinkConfiguration: { "external-resources": "gpu" } }],
  [false, { flinkConfiguration: { "slotmanager.redundant-taskmanager-num": 1 } }],
])("a launch starts them: %s for %j", (starts, args) => {
  const spec = specOf({ storage: STORAGE, ...args });
  expect(RECOVERY_TIMEOUT in (desiredFor(spec, render(spec)).configuration ?? {})).toBe(starts);
});

test("a key that a transform has added leaves them to Flink too", () => {
  const { cluster } = launched({ storage: STORAGE });
  cluster.configMap.data!["config.yaml"] += "kubernetes.hostnetwork.enabled: 'true'\n";
  expect(renderEarlyTaskManagers(cluster)).toEqual([]);
});
