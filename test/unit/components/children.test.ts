import { Provider } from "@pulumi/kubernetes/provider";
import * as pulumi from "@pulumi/pulumi";
import { FlinkApplication, FlinkRolloutGroup, FlinkSessionCluster, FlinkSessionJob } from "../../..";
import { providerText } from "../../../sdk/pulumi/providerText";
import { UNKNOWN } from "../../../sdk/spec/marks";
import { valueAt } from "../../../sdk/spec/tree";
import { APPLICATION, run, unknown, valueOf } from "./program";

const URL_JOB = { jarURI: "https://example.com/job.jar" };

test("types and names of children are contract", async () => {
  const { resources } = await run(() => [
    new FlinkApplication("orders", { ...APPLICATION, env: { A: pulumi.secret("x") }, ingress: { template: "/ui" } }),
  ]);
  expect(resources.map(({ type, name }) => `${type} ${name}`).sort()).toEqual([
    "flink:index:FlinkApplication orders",
    "kubernetes:apps/v1:Deployment orders-jobmanager",
    "kubernetes:core/v1:ConfigMap orders",
    "kubernetes:core/v1:Secret orders",
    "kubernetes:core/v1:Service orders-rest",
    "kubernetes:core/v1:Service orders-rpc",
    "kubernetes:core/v1:ServiceAccount orders",
    "kubernetes:networking.k8s.io/v1:Ingress orders",
    "kubernetes:rbac.authorization.k8s.io/v1:Role orders",
    "kubernetes:rbac.authorization.k8s.io/v1:RoleBinding orders",
    "pulumi-nodejs:dynamic/flink:Claim orders",
    "pulumi-nodejs:dynamic/flink:Job orders",
    "pulumi-nodejs:dynamic/flink:Rollout orders",
  ]);
});

test("the name is claimed first, the rollout precedes the pods, and the wait is last", async () => {
  const { kinds } = await run(() => [new FlinkApplication("orders", APPLICATION)]);
  const order = ["Claim", "ServiceAccount", "Rollout", "Role", "RoleBinding", "Deployment", "Job"];
  expect(kinds.filter((kind) => order.includes(kind ?? ""))).toEqual(order);
});

test.each([
  ["a new application", true, ["Deployment", "Finalizer", "Service", "Job"]],
  ["one that an older library created", undefined, ["Deployment", "Service", "Job"]],
])("the last children of %s", async (_name, hasFinalizer, last) => {
  const onResource = ({ type, inputs }) => void (type.endsWith(":Claim") && Object.assign(inputs, { hasFinalizer }));
  const { kinds } = await run(() => [new FlinkApplication("orders", APPLICATION)], { onResource });
  expect(kinds.slice(-last.length)).toEqual(last);
});

test("state holds no library code", async () => {
  const { inputsOf } = await run(() => [new FlinkApplication("orders", APPLICATION)]);
  expect(inputsOf("Job")?.__provider).toBe(providerText("job"));
});

test("outputs that need no wait are known in a preview", async () => {
  const { components } = await run(() => [new FlinkApplication("orders", { ...APPLICATION, image: unknown() })], {
    preview: true,
  });
  const { name, namespace, serviceAccountName, podSelector } = components[0] as FlinkApplication;
  expect(await valueOf({ name, namespace, serviceAccountName, podSelector })).toEqual({
    name: "orders",
    namespace: "jobs",
    serviceAccountName: "orders",
    podSelector: { app: "orders", type: "flink-native-kubernetes" },
  });
});

test("an unknown argument makes unknown only what is built from it", async () => {
  const args = { ...APPLICATION, managedBy: "operator", storage: { directory: unknown<string>() } } as const;
  const { inputsOf } = await run(() => [new FlinkApplication("orders", args)], { preview: true });
  const spec = valueAt(inputsOf("FlinkDeployment"), ["spec"]);
  expect(pulumi.isUnknown(valueAt(spec, ["flinkConfiguration", "state.savepoints.dir"]))).toBe(true);
  expect(valueAt(spec, ["image"])).toBe(APPLICATION.image);
  expect(JSON.stringify(spec)).not.toContain(UNKNOWN);
});

test.each(["podTemplate", "flinkConfiguration", "taskManager"])("an unknown %s is not taken for none", async (key) => {
  const { inputsOf } = await run(() => [new FlinkApplication("orders", { ...APPLICATION, [key]: unknown() })], {
    preview: true,
  });
  expect(pulumi.isUnknown(valueAt(inputsOf("Deployment"), ["spec", "template"]))).toBe(true);
  expect(pulumi.isUnknown(valueAt(inputsOf("Rollout"), ["spec", key]))).toBe(true);
});

test("a secret map that is unknown as a whole passes a preview", async () => {
  const env = pulumi.secret(unknown<Record<string, string>>());
  const { kinds } = await run(() => [new FlinkApplication("orders", { ...APPLICATION, env })], { preview: true });
  expect(kinds).toContain("Job");
});

test("a secret reaches no input that is not marked secret", async () => {
  const password = pulumi.secret("hunter2-secret");
  const args = {
    env: { PASSWORD: password },
    flinkConfiguration: { "s3.secret-key": password },
    restartOn: [password],
  };
  const { resources, inputsOf } = await run(() => [new FlinkApplication("orders", { ...APPLICATION, ...args })]);
  const open = JSON.stringify(resources, (_, value) => (pulumi.runtime.isRpcSecret(value ?? {}) ? undefined : value));
  expect(open).not.toContain("hunter2");
  expect(JSON.stringify(inputsOf("Secret"))).toContain("hunter2-secret");
});

test("a session job knows its cluster's secrets, to keep them out of its errors", async () => {
  const { inputsOf } = await run(() => {
    const cluster = new FlinkSessionCluster("shared", { image: "flink:1.20.5", env: { A: pulumi.secret("hunter2") } });
    return [new FlinkSessionJob("report", { cluster, job: URL_JOB })];
  });
  expect(pulumi.runtime.unwrapRpcSecret(inputsOf("Rollout", "report")?.secrets)).toEqual(["hunter2"]);
});

test("a session job takes its cluster's provider, namespace and manager", async () => {
  const { resources, inputsOf } = await run(() => {
    const provider = new Provider("east", { kubeconfig: "/east", context: "prod", namespace: "team" });
    const cluster = new FlinkSessionCluster("shared", { image: "flink:1.20.5", managedBy: "operator" }, { provider });
    return [new FlinkSessionJob("report", { cluster, job: URL_JOB })];
  });
  const child = resources.find(({ type }) => type.endsWith("v1beta1:FlinkSessionJob"));
  expect(child?.provider).toContain("::east::");
  expect(child?.inputs).toMatchObject({ metadata: { namespace: "team" }, spec: { deploymentName: "shared" } });
  expect(pulumi.runtime.unwrapRpcSecret(inputsOf("Job", "report")?.connection)).toEqual({
    kubeconfig: "/east",
    context: "prod",
  });
});

test("a provider that renders YAML gets every object and no dynamic resource", async () => {
  const { resources, inputsOf } = await run(() => {
    const provider = new Provider("files", { renderYamlToDirectory: "out" });
    return [new FlinkApplication("orders", { ...APPLICATION, namespace: undefined }, { provider })];
  });
  expect(resources.filter(({ type }) => type.startsWith("pulumi-nodejs"))).toEqual([]);
  expect(inputsOf("Deployment")).toMatchObject({ metadata: { namespace: "default" } });
  expect(JSON.stringify(inputsOf("Deployment"))).toMatch(/job-id=[\da-f]{32}"/);
});

test("a transform changes the object, and the rollout sees it", async () => {
  const { inputsOf } = await run(() => [
    new FlinkApplication("orders", {
      ...APPLICATION,
      transform: {
        deployment: ({ spec }) => void Object.assign(spec?.template.spec ?? {}, { priorityClassName: "high" }),
        service: (service) => ({ ...service, spec: { ...service.spec, type: pulumi.output("NodePort") } }),
      },
    }),
  ]);
  const priority = ["spec", "template", "spec", "priorityClassName"];
  expect(valueAt(inputsOf("Deployment"), priority)).toBe("high");
  expect(valueAt(inputsOf("Rollout"), ["transformed", "jobManager", ...priority])).toBe("high");
  expect(valueAt(inputsOf("Service", "orders-rest"), ["spec", "type"])).toBe("NodePort");
});

test("a rollout group has at most maxConcurrent jobs under way", async () => {
  let [underWay, most] = [0, 0];
  const { kinds } = await run(
    () => {
      const rolloutGroup = new FlinkRolloutGroup("group", { maxConcurrent: 2 });
      return ["a", "b", "c", "d", "e"].map((name) => new FlinkApplication(name, { ...APPLICATION, rolloutGroup }));
    },
    {
      onResource: ({ type }) => {
        if (type.endsWith(":Rollout")) most = Math.max(most, ++underWay);
        if (type.endsWith(":Job")) underWay--;
      },
    },
  );
  expect(most).toBe(2);
  expect(kinds.filter((kind) => kind === "Job")).toHaveLength(5);
});

test("a stack without default providers gets one explicit provider for all dynamic children", async () => {
  pulumi.runtime.setAllConfig({ "pulumi:disable-default-providers": '["*"]' });
  const { resources } = await run(() => ["a", "b"].map((name) => new FlinkApplication(name, APPLICATION))).finally(() =>
    pulumi.runtime.setAllConfig({}),
  );
  const providers = new Set(
    resources.filter(({ type }) => type.startsWith("pulumi-nodejs:")).map(({ provider }) => provider),
  );
  expect([...providers]).toEqual([expect.stringContaining("pulumi:providers:pulumi-nodejs::pulumi-flink")]);
});
