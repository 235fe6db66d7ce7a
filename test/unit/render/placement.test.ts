// What the pods need on clusters with several nodes or with security constraints.
import { render } from "../../../sdk/render";
import { predictedPod, renderCheckPod } from "../../../sdk/render/checkPod";
import { renderStore } from "../../../sdk/render/store";
import { application, STORAGE } from "../spec/arguments";

const CLAIM = { claimName: "state" };
const specOf = (args) => application({ plugins: ["s3-fs-presto"], storage: CLAIM, ...args }).spec;
const checkPodOf = (spec) =>
  renderCheckPod(spec, predictedPod(spec, "jobManager"), { name: "check", busyClaims: [], checksJar: true });

/** As the cluster gets them. */
function podsOf(spec) {
  const { jobManager, taskManager, resource } = render({ ...spec, mode: "standalone" });
  return resource
    ? [resource.spec.jobManager.podTemplate, resource.spec.taskManager.podTemplate]
    : [jobManager.spec.template, taskManager.spec.template];
}

describe.each(["pulumi", "operator"])("under %s", (managedBy) => {
  test.each(["restricted", "openshift"])("with podSecurity %s, every container is restricted", (podSecurity) => {
    const spec = specOf({ managedBy, podSecurity });
    const containers = [...podsOf(spec), checkPodOf(spec)].flatMap((pod) => [
      ...pod.spec.initContainers,
      ...pod.spec.containers,
    ]);
    expect(containers).toHaveLength(6);
    for (const { securityContext } of containers) {
      expect(securityContext).toEqual({
        runAsUser: podSecurity === "openshift" ? undefined : 9999,
        runAsNonRoot: true,
        allowPrivilegeEscalation: false,
        capabilities: { drop: ["ALL"] },
        seccompProfile: { type: "RuntimeDefault" },
      });
    }
  });

  test("on OpenShift no object names a user or group", () => {
    const spec = specOf({ managedBy, podSecurity: "openshift" });
    const store = renderStore({ name: "store", namespace: "jobs", podSecurity: "openshift" });
    expect(JSON.stringify([render(spec), checkPodOf(spec), store])).not.toMatch(/(runAsUser|runAsGroup|fsGroup)\b/);
  });

  test("with a ReadWriteOnce claim the pods follow each other, beside the template's own affinity", () => {
    const own = { labelSelector: { matchLabels: { app: "cache" } }, topologyKey: "zone" };
    const podTemplate = {
      spec: { affinity: { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [own] } } },
    };
    const spec = specOf({ managedBy, podTemplate, storage: { ...CLAIM, accessMode: "ReadWriteOnce" } });
    const pods = podsOf(spec);
    for (const pod of pods) {
      const [first, { labelSelector, topologyKey }] =
        pod.spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution;
      expect([first, topologyKey]).toEqual([own, "kubernetes.io/hostname"]);
      for (const { metadata } of pods) expect(metadata.labels).toMatchObject(labelSelector.matchLabels);
    }
    expect(Object.keys(checkPodOf(spec).metadata.labels)).not.toContain("pulumi-flink/claim");
  });
});

describe.each(["pulumi", "operator"])("in a service mesh, under %s", (managedBy) => {
  const usersOf = (pod) => pod.spec.initContainers.map((one) => [one.name, one.securityContext?.runAsUser]);
  const podSecurity = "restricted";

  test.each([
    ["istio", 1337, "proxy.istio.io/config"],
    ["linkerd", 2102, "config.linkerd.io/proxy-await"],
  ])("only a container that needs the network runs as the user of %s's proxy", (serviceMesh, user, annotation) => {
    const spec = specOf({ managedBy, serviceMesh, podSecurity, job: { dependencies: ["https://jars/a.jar"] } });
    for (const pod of [...podsOf(spec), checkPodOf(spec)]) {
      expect(Object.fromEntries(usersOf(pod))).toEqual({ "flink-plugins": 9999, "flink-files": user });
      expect(pod.metadata.annotations).toHaveProperty([annotation]);
    }
  });

  test("the template's own proxy settings stay", () => {
    const annotations = { "proxy.istio.io/config": "{ concurrency: 2, holdApplicationUntilProxyStarts: true }" };
    const spec = specOf({ managedBy, serviceMesh: "istio", podTemplate: { metadata: { annotations } } });
    for (const pod of podsOf(spec)) expect(pod.metadata.annotations).toMatchObject(annotations);
  });
});

const HADOOP = "flink-s3-fs-hadoop-2.2.1.jar";
const variable = { name: "ENABLE_BUILT_IN_PLUGINS", value: HADOOP };

test.each([
  ["env", { env: { ENABLE_BUILT_IN_PLUGINS: HADOOP } }, false],
  [
    "the pod template",
    { podTemplate: { spec: { containers: [{ name: "flink-main-container", env: [variable] }] } } },
    false,
  ],
  ["Flink's keys", { flinkConfiguration: { "containerized.master.env.ENABLE_BUILT_IN_PLUGINS": HADOOP } }, false],
  [
    "only Flink's keys, which an init container does not see,",
    {
      flinkConfiguration: { "containerized.master.env.ENABLE_BUILT_IN_PLUGINS": HADOOP },
      job: { dependencies: ["s3://b/a.jar"] },
    },
    true,
  ],
  ["nothing", { env: { ENABLE_BUILT_IN_PLUGINS: "flink-gs-fs-hadoop-2.2.1.jar" } }, true],
])("if %s turns Hadoop's S3 plugin on, whether Presto's is added", (_, args, isAdded) => {
  expect(JSON.stringify(render(application({ ...STORAGE, ...args }).spec).jobManager).includes("s3-fs-presto?")).toBe(
    isAdded,
  );
});
