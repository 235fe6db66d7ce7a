// The second cluster of a warm upgrade shares no object with the first, and its pods are those that the Deployment would make.
import { render } from "../../../sdk/render";
import { renderHeldConfigMap, renderHeldObjects, renderHeldReplicaSet } from "../../../sdk/render/heldCluster";
import { withLaunch } from "../../../sdk/render/launch";
import { appSelector, podSelector } from "../../../sdk/render/objects";
import { withoutWarmEdits } from "../../../sdk/render/warmLaunch";
import { SecretValue } from "../../../sdk/spec/marks";
import type { ApplicationSpec } from "../../../sdk/spec/types";
import { configurationIn, jobManagerPod, main, specOf, STORAGE, taskManagerPod, type Args } from "./rendering";

const ID = "orders-abcdef";
const SECRETS = { env: { TOKEN: new SecretValue("a") }, flinkConfiguration: { "s3.secret-key": new SecretValue("b") } };

function held(args: Args, restoreFrom?: string) {
  const spec = specOf(args) as ApplicationSpec;
  const launch = {
    id: "abcdef",
    jobId: "0".repeat(32),
    restoreFrom,
    clusterId: ID,
    hasAppLabel: spec.mode === "native",
  };
  const objects = withLaunch(spec, render(spec), launch);
  const configMap = renderHeldConfigMap(spec, objects, ID);
  const others = renderHeldObjects(spec, objects, { key: "YQ==" }, ID);
  const replicaSet = renderHeldReplicaSet(spec, "jobManager", objects.jobManager!, ID);
  return { spec, objects, configMap, others, replicaSet };
}

const selects = (selector = {}, labels = {}) => Object.entries(selector).every(([key, value]) => labels[key] === value);

describe.each(["native", "standalone"])("in %s mode", (mode) => {
  test.each(["1.18", "2.2"])(
    "on Flink %s nothing refers to the application's own ConfigMap or Secret",
    (flinkVersion) => {
      const { objects, configMap, others } = held({ mode, flinkVersion, storage: STORAGE, ...SECRETS });
      const text = JSON.stringify([objects.jobManager?.spec, objects.taskManager?.spec, configMap.data, others]);
      expect(text).not.toMatch(/flink-config-orders(?!-abcdef)|orders-secrets/);
      expect(JSON.stringify(taskManagerPod({ ...objects, configMap }))).toContain(`${ID}-secrets`);
    },
  );

  test.each(["1.18", "2.2"])(
    "on Flink %s the agent comes after the user's options, and no other key changes",
    (flinkVersion) => {
      const flinkConfiguration = { "env.java.opts.jobmanager": "-Dteam='a b'", "my.code": "007", "my.flag": "on" };
      const { objects, configMap } = held({ mode, flinkVersion, flinkConfiguration });
      expect(configurationIn({ configMap })).toEqual({
        ...configurationIn(objects),
        "env.java.opts.jobmanager": expect.stringMatching(/^-Dteam='a b' -javaagent:\S+hold\.jar=\S+handover$/),
        "env.java.opts.taskmanager": expect.stringMatching(/^-javaagent:\S+hold\.jar$/),
      });
    },
  );

  test("a held JobManager is in none of the application's Services, and no Deployment takes its ReplicaSet", () => {
    const { spec, objects, others, replicaSet } = held({ mode });
    const { labels, annotations } = replicaSet.spec!.template!.metadata!;
    const services = [objects.restService, objects.service, others.find(({ kind }) => kind === "Service")];
    expect(services.map((one) => selects(one.spec.selector, labels))).toEqual([false, false, true]);
    expect(selects(objects.jobManager?.spec?.selector.matchLabels, replicaSet.metadata?.labels)).toBe(false);
    expect(selects(mode === "native" ? appSelector("orders") : podSelector(spec), labels)).toBe(true);
    expect(annotations).not.toHaveProperty(["pulumi-flink/handover"]);
  });

  test("only the annotation depends on the state, which is not known while the job is held", () => {
    const [empty, restored] = [held({ mode }), held({ mode }, "file:/savepoint-1")].map(({ objects }) =>
      jobManagerPod(objects),
    );
    expect(restored.spec).toEqual(empty.spec);
    expect([empty, restored].map(({ metadata }) => metadata?.annotations?.["pulumi-flink/handover"])).toEqual([
      "empty",
      "file:/savepoint-1",
    ]);
  });

  test("a short-lived pod uses the application's own objects", () => {
    const pod = withoutWarmEdits("orders", jobManagerPod(held({ mode, ...SECRETS }).objects));
    expect(
      JSON.stringify([pod.metadata?.labels, pod.spec?.volumes, pod.spec?.initContainers, main(pod).env]),
    ).not.toContain(ID);
  });
});

test("native TaskManagers keep the user's labels, and start before the job from Flink 1.19", () => {
  const args = {
    flinkConfiguration: { "kubernetes.taskmanager.labels": "team:shop", "taskmanager.numberOfTaskSlots": 2 },
  };
  const argumentsOn = (flinkVersion: string) =>
    main(jobManagerPod(held({ ...args, flinkVersion, taskManager: { replicas: 2 } }).objects)).args?.join(" ");
  expect(argumentsOn("1.19")).toContain("kubernetes.taskmanager.labels=pulumi-flink/app:orders,team:shop");
  expect(argumentsOn("1.19")).toContain("slotmanager.number-of-slots.min=4");
  expect(argumentsOn("1.18")).not.toContain("number-of-slots.min");
});
