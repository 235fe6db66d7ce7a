// Faults that are found while the old job still runs.
import { application, failed, ok, sharedSandbox, type Overrides } from "../support";

let pods: string[];
const box = sharedSandbox("before-stop", {}, async ({ stack, kube, namespace }) => {
  await kube.kubectl("label", "namespace", namespace, "pod-security.kubernetes.io/enforce=restricted");
  await kube.kubectl("create", "quota", "small", "--hard=requests.memory=3Gi");
  stack.write(application());
  ok(await stack.up());
  pods = await kube.podUids();
});

const mounting = (volume: object) => ({
  spec: {
    volumes: [{ name: "extra", ...volume }],
    containers: [{ name: "flink-main-container", volumeMounts: [{ name: "extra", mountPath: "/extra" }] }],
  },
});

test.each<[string, Overrides, ...(string | RegExp)[]]>([
  ["an image that cannot be pulled", { image: "lab.invalid/flink:2.2.9" }, "lab.invalid/flink:2.2.9 cannot be pulled"],
  [
    "a missing jar",
    { job: { jarURI: "local:///opt/flink/examples/conter.jar" } },
    /no file .*conter\.jar.*counter\.jar/,
  ],
  ["a missing class", { job: { entryClass: "com.example.Conter" } }, "The class com.example.Conter is not in"],
  ["a missing Secret", { env: { KEY: { secretKeyRef: { name: "nope", key: "k" } } } }, 'secret "nope" not found'],
  [
    "a missing claim",
    { podTemplate: mounting({ persistentVolumeClaim: { claimName: "nope" } }) },
    'no PersistentVolumeClaim "nope"',
  ],
  ["a claim that does not hold the state", { storage: { claimName: "other" } }, /would not mount/],
  ["a missing volume", { podTemplate: mounting({ configMap: { name: "nope" } }) }, 'configmap "nope" not found'],
  ["a missing plugin", { plugins: ["gs-fs-hadoop"] }, "flink-gs-fs-hadoop-<version>.jar"],
  ["a pod that admission rejects", { podTemplate: { spec: { hostNetwork: true } } }, "violates PodSecurity"],
  ["a pod over the quota", { taskManager: { resource: { cpu: 0.2, memory: "4g" } } }, "exceeded quota"],
  [
    "an invalid object",
    { podTemplate: { spec: { dnsPolicy: "Sometimes" } } },
    /would reject the Deployment[^]*Sometimes/,
  ],
  ["a missing account", { serviceAccount: "nope" }, 'serviceaccount "nope" not found'],
])("%s leaves the job running", async (_, change, ...messages) => {
  box.stack.write(application(change));
  failed(await box.stack.up(), ...messages, "Nothing has been stopped");
  expect(await box.kube.podUids()).toEqual(pods);
  expect(await box.kube.pods("component=check")).toEqual([]);
});

test("going back to the running version restarts nothing", async () => {
  box.stack.write(application());
  expect(ok(await box.stack.up()).outputs.phase).toBe("running");
  expect(await box.kube.podUids()).toEqual(pods);
});
