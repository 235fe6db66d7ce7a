// What a Python program gets from the plugin without a cluster.
import * as fs from "node:fs";
import * as path from "node:path";
import { failed, ok, type Result, type Stack } from "../support";
import { checkout } from "../support/lab";
import { setPython, setYaml, writePython } from "../support/languages";
import { offlineStack } from "../support/offline";
import { project } from "../support/project";
import { run } from "../support/shell";
import { deployment } from "../unit/import/programs";
import { sessionCluster, sessionJob, WITH_PLACEHOLDERS, WITH_SECRETS } from "../unit/import/samples";
import { asScript } from "../support/manifests";

const COMMAND = path.join(project, "node_modules/.bin/pulumi-flink");
const JOB = `image="flink:2.2.1", job={"jar_uri": "local:///job.jar"}`;

let stack: Stack;
beforeAll(async () => void (stack = await offlineStack("python")));

async function preview(program: string, ...flags: string[]): Promise<Result> {
  await writePython({ stack, namespace: "default" }, program);
  return stack.preview(...flags);
}

function inputsOf({ events }: Result, type: string): Record<string, unknown>[] {
  const steps = events.flatMap(({ resourcePreEvent }) => resourcePreEvent?.metadata ?? []);
  const ofType = steps.filter((step) => step.type.endsWith(type)).sort((a, b) => a.urn.localeCompare(b.urn));
  return ofType.map((step) => step.new?.inputs ?? {});
}

test("all faults of all components are shown at once, each once", async () => {
  const output = failed(
    await preview(`
      flink.FlinkApplication("first", image="flink:2.2.1", job={"jar_uri": "local:///job.jar", "parallelism": -3, "upgrade_mode": "savepont"})
      flink.FlinkApplication("good", ${JOB})
      flink.FlinkSessionCluster("second", image="flink:2.2.1", mode="nativ")
      flink.FlinkRolloutGroup("third", max_concurrent=0)
      flink.FlinkSessionJob("fourth", cluster={"name": "elsewhere"}, job={"jar": "no-such.jar"})`),
    /FlinkApplication "first" has 2 invalid arguments:[^]*job.parallelism = -3[^]*job.upgradeMode = "savepont"|job.upgradeMode = "savepont"[^]*job.parallelism = -3/,
    'mode = "nativ"',
    "maxConcurrent = 0",
    `There is no file ${stack.folder}/no-such.jar`,
  );
  expect(output.match(/mode = "nativ"/g)).toHaveLength(1);
  expect(output).not.toMatch(/'good' has a problem|serializing|Unhandled|is closing/);
});

test("keys are translated inside unions, but not in maps, and unknown and secret values stay so", async () => {
  const result = await preview(
    `
    later = k8s.core.v1.ConfigMap("later").id
    reference = {"secret_key_ref": {"name": "keys", "key": "token"}}
    flink.FlinkApplication("orders", image="flink:2.2.1", job={"jar_uri": "local:///job.jar", "args": [later]},
        env={"API_TOKEN": reference, "secret_key_ref": "text", "DB_PASSWORD": pulumi.Output.secret("hunter2")},
        flink_configuration={"s3": {"secret-key": pulumi.Output.from_input(reference)}},
        metrics={"prometheus": {"pod_monitor": False}},
        pod_template={"spec": k8s.core.v1.PodSpecArgs(containers=[], node_selector={"my_label": "a"})})
    flink.FlinkSessionJob("guest", cluster={"name": "elsewhere", "managed_by": "operator"}, job={"jar_uri": "https://example.com/job.jar"})`,
    "--diff",
  );
  const secretKeyRef = { name: "keys", key: "token" };
  expect(inputsOf(ok(result), "FlinkApplication")).toMatchObject([
    {
      env: { API_TOKEN: { secretKeyRef }, secret_key_ref: "text", DB_PASSWORD: "[secret]" },
      flinkConfiguration: { s3: { "secret-key": { secretKeyRef } } },
      metrics: { prometheus: { podMonitor: false } },
      podTemplate: { spec: { nodeSelector: { my_label: "a" } } },
    },
  ]);
  expect(inputsOf(result, "v1beta1:FlinkSessionJob")).toHaveLength(1);
  expect(result.output).toMatch(/args *: \[\s*\[0]: \[unknown]/);
  expect(result.output).not.toContain("hunter2");
});

test("both policy packs see the components", async () => {
  const packs = ["correctness", "production"].flatMap((name) => [
    "--policy-pack",
    path.join(project, "node_modules/pulumi-flink/policies", name),
  ]);
  const env = `{"API_TOKEN": pulumi.Output.secret("hunter2"), "DB_PASSWORD": "hunter3"}`;
  const { events, output } = ok(
    await preview(
      `flink.FlinkSessionCluster("shared", image="flink:2.2.1", storage={"claim_name": "state"}, env=${env})`,
      ...packs,
    ),
  );
  expect(events.flatMap(({ policyEvent }) => policyEvent?.policyName ?? [])).toEqual(["no-plain-text-secrets"]);
  expect(output).toMatch(/env.DB_PASSWORD[^]*flink-correctness|flink-correctness[^]*env.DB_PASSWORD/);
  expect(output).not.toMatch(/hunter/);
});

test.each([
  ["a provider in `provider`", "provider=provider"],
  [
    "a parent's provider",
    `parent=pulumi.ComponentResource("my:index:Parent", "parent", None, pulumi.ResourceOptions(providers=[provider]))`,
  ],
])("the settings of %s are honoured", async (_, option) => {
  const result = await preview(`
    provider = k8s.Provider("explicit", namespace="of-provider")
    flink.FlinkApplication("orders", ${JOB}, opts=pulumi.ResourceOptions(${option}))`);
  expect(inputsOf(ok(result), "lifecycle:Claim")).toMatchObject([{ place: { namespace: "of-provider" } }]);
});

test("a component with only a flink provider does not fall back on the ambient kubeconfig", async () => {
  const result = await preview(
    `flink.FlinkApplication("orders", ${JOB}, opts=pulumi.ResourceOptions(providers=[flink.Provider("own")]))`,
  );
  failed(result, "It has no Kubernetes provider.");
  expect(inputsOf(result, "lifecycle:Claim")).toEqual([]);
});

test("pulumi-flink import writes the same resources in each language", async () => {
  const text = { "pipeline.name": 'a "b" \\ ${c:d} $$ {e} \u00e9\u2028', "$internal.x": "on" };
  const manifests = [
    deployment({ flinkConfiguration: text, logConfiguration: { "log4j-console.properties": 'a = """\nb = ${x}\\\n' } }),
    WITH_SECRETS.replace("name: orders", "name: secrets").replace("--db-password", "--topic"),
    WITH_PLACEHOLDERS.replace("name: orders", "name: placeholders"),
    sessionCluster(),
    sessionJob({ name: "guest" }),
  ].join("");
  const imported = (language: string) =>
    run(COMMAND, ["import", "--placeholders=config", `--language=${language}`, "-"], { input: manifests });
  const own = await offlineStack("import");
  const typescript = await imported("typescript");
  for (const [, method, key] of typescript.matchAll(/config\.(require\w*)(?:<.*>)?\("(\w+)"/g)) {
    const value = key === "POLICY" ? "Always" : method === "requireBoolean" ? "true" : "2";
    await own.setConfig({ [key]: value }, { secret: method === "requireSecret" });
  }
  const resources = async () => {
    const result = ok(await own.preview());
    const [deployments, jobs] = ["FlinkDeployment", "FlinkSessionJob"].map((kind) =>
      inputsOf(result, `v1beta1:${kind}`),
    );
    return [...deployments, ...jobs].map(({ spec }) => JSON.stringify(spec).replace(/-env-\w{8}/g, "-env"));
  };

  own.write(asScript(typescript.replace(/require<.*?>/g, "require")));
  const expected = await resources();
  expect(expected).toHaveLength(5);
  await setPython(own, await imported("python"));
  expect(await resources()).toEqual(expected);
  await setYaml(own, await imported("yaml"));
  expect(await resources()).toEqual(expected);
});

test.each(["README.md", "docs/languages.md"])("the Python program in %s can be previewed", async (page) => {
  const [, program] = /```python\n([^]*?)```/.exec(fs.readFileSync(path.join(checkout, page), "utf8")) ?? [];
  await setPython(stack, program);
  await stack.setConfig({ dbPassword: "hunter2" }, { secret: true });
  expect(ok(await stack.preview()).output).toContain("will start from empty state");
});
