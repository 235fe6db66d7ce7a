// Clusters that restrict or rewire pods. A few objects stand in for OpenShift and for a mesh.
import { application, failed, image, localJar, ok, sandbox, type Overrides } from "../support";
import { BUSYBOX_IMAGE, STORE_IMAGE } from "../support/lab";

const FROM_STORE = { jarURI: undefined, jar: localJar("2.2") };
const store = (args: object = {}) => `const artifactStore = new flink.FlinkArtifactStore("artifacts",
  { namespace, image: "${STORE_IMAGE}", claimName: "state", ...${JSON.stringify(args)} });\n`;

test("on OpenShift every pod runs as a user of the namespace's range", async () => {
  const { stack, kube, counter, namespace } = await sandbox("openshift", { images: ["files"] });
  const user = 1000680000;
  const ofPod = `object.spec.?securityContext.?fsGroup.orValue(${user}) == ${user}`;
  const ofContainers = `(object.spec.containers + object.spec.?initContainers.orValue([])).all(one, one.?securityContext.?runAsUser.orValue(${user}) == ${user})`;
  const [apiVersion, metadata] = ["admissionregistration.k8s.io/v1", { name: namespace }];
  await kube.kubectl("label", "namespace", namespace, "pod-security.kubernetes.io/enforce=restricted");
  await kube.apply(
    {
      apiVersion,
      kind: "ValidatingAdmissionPolicy",
      metadata,
      spec: {
        matchConstraints: {
          namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": namespace } },
          resourceRules: [{ apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["pods"] }],
        },
        validations: [
          {
            expression: `${ofPod} && ${ofContainers}`,
            message: "unable to validate against any security context constraint",
          },
        ],
      },
    },
    {
      apiVersion,
      kind: "ValidatingAdmissionPolicyBinding",
      metadata,
      spec: { policyName: namespace, validationActions: ["Deny"] },
    },
  );
  stack.write(application());
  failed(await stack.up(), "security context constraint", 'Set podSecurity: "openshift"');

  // OpenShift would fill this in.
  const podTemplate = { spec: { securityContext: { runAsUser: user, runAsGroup: 0, fsGroup: user } } };
  const onOpenShift = { podSecurity: "openshift", podTemplate };
  const up = async (version: string) => {
    const job = { ...FROM_STORE, args: [version] };
    stack.write(store(onOpenShift) + application({ ...onOpenShift, code: "artifactStore", job }));
    expect(ok(await stack.up()).output).not.toMatch(/is not tried|could not be/);
  };
  await up("1");
  const before = await counter.read();
  await up("2");
  await counter.expectContinued(before);
  expect((await kube.kubectl("exec", "deployment/counter", "--", "id", "-u")).trim()).toBe(String(user));
  expect(ok(await stack.destroy()).output).toContain("Final savepoint");
  await kube.kubectl("delete", "validatingadmissionpolicy,validatingadmissionpolicybinding", namespace);
});

test("under a mesh's CNI plugin a job's files are fetched, once the program names the mesh", async () => {
  const { stack, kube, counter } = await sandbox("mesh", { images: ["files"] });
  // The plugin's rule, for the port of the store and the jar server: only the proxy's user gets through.
  const rule = "-A OUTPUT -p tcp --dport 8080 -m owner ! --uid-owner 1337 -j REJECT".split(" ");
  const plugin = {
    name: "cni-plugin",
    image: image("2.2"),
    command: ["chroot", "/node", "iptables", ...rule],
    securityContext: { runAsUser: 0, capabilities: { add: ["NET_ADMIN", "NET_RAW"] } },
    volumeMounts: [{ name: "node", mountPath: "/node", readOnly: true }],
  };
  const spec = {
    initContainers: [plugin],
    containers: [{ name: "istio-proxy", image: BUSYBOX_IMAGE }],
    volumes: [{ name: "node", hostPath: { path: "/" } }],
    terminationGracePeriodSeconds: 2,
  };
  const up = (change: Overrides) => {
    stack.write(store() + application({ podTemplate: { spec }, code: "artifactStore", ...change }));
    return stack.up();
  };
  const dependencies = [await kube.serveJar(localJar("2.2"))];
  failed(await up({ job: { dependencies } }), "cannot be fetched", 'set serviceMesh: "istio"');

  ok(await up({ serviceMesh: "istio", job: { dependencies } }));
  const before = await counter.read();
  expect(ok(await up({ serviceMesh: "istio", job: FROM_STORE })).output).not.toMatch(/is not tried|could not be/);
  await counter.expectContinued(before);
});
