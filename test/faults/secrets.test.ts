// A job that quotes its secrets in an exception. No marker may show in any output, or be stored outside a Secret.
import * as fs from "node:fs";
import * as path from "node:path";
import { valueAt } from "../../sdk/spec/tree";
import { application, eventually, failed, JOB_MANAGERS, ok, sandbox, session, type Sandbox } from "../support";
import { deployerKubeconfig, documentedRules, grant } from "../support/deployer";
import { image, labEnv } from "../support/lab";
import { deployment, JOB } from "../support/manifests";
import { compileOntoVolume } from "../support/ownJar";
import { project } from "../support/project";
import { start } from "../support/shell";

const LONG = Array.from({ length: 80 }, (_, index) => `marker${index}`.padEnd(10, "x")).join("");
const OWN = { secretKeyRef: { name: "own", key: "value" } };
const SECRETS = `
  env: {
    LONG: pulumi.secret("${LONG}"),
    OWN: ${JSON.stringify(OWN)},
    KAFKA_JAAS_CONFIG: pulumi.interpolate\`PlainLoginModule required username="app" password="\${pulumi.secret("marker-jaas")}";\`,
  },`;
const CLEANED = "IllegalStateException: long [secret], own [secret], login [secret].";
const JAR_URI = "local:///flink-data/Leaky.jar";

/** Makes the Secret `own`, and puts the job's jar on the volume. Returns its path here. */
async function prepare(box: Sandbox, release: string): Promise<string> {
  await box.kube.apply({
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "own" },
    stringData: { value: "marker-own" },
  });
  return (await compileOntoVolume(box, `${__dirname}/Leaky.java`, release)).jar;
}

async function command(args: string[], input?: string): Promise<string> {
  const main = path.join(project, "node_modules/.bin/pulumi-flink");
  const { output } = await start(process.execPath, [main, ...args], { env: labEnv, input }).exit;
  if (process.env.LAB_VERBOSE) process.stderr.write(`\n--- pulumi-flink ${args.join(" ")}\n${output}`);
  return output;
}

async function plan({ stack }: Sandbox): Promise<string> {
  const options = { cwd: stack.folder, env: stack.env };
  const { stdout } = await start("pulumi", ["preview", "--json", "--non-interactive"], options).exit;
  return stdout + (await command(["plan"], stdout));
}

/** In these, Pulumi's own SDK prints the outputs of every resource, a Secret's too. */
const withoutDebugEvents = (_key: string, value: unknown) =>
  valueAt(value, ["severity"]) === "debug" ? undefined : value;

function expectNoMarker(outputs: Record<string, unknown>): void {
  const leaks = Object.entries(outputs).flatMap(([name, output]) => {
    const found = /.{0,150}(marker|bWFya2Vy).{0,30}/.exec(JSON.stringify(output, withoutDebugEvents));
    return found ? [`${name}: ${found[0]}`] : [];
  });
  expect(leaks).toEqual([]);
}

/** All that can be asked for after a failed update. */
async function outputsOf(box: Sandbox): Promise<Record<string, unknown>> {
  const { stack, kube, namespace } = box;
  return {
    state: await stack.exportState(),
    refresh: ok(await stack.refresh()),
    refreshedState: await stack.exportState(),
    plan: await plan(box),
    status: await command(["status", "-n", namespace, "--json"]),
    objects: await kube.list("configmaps,deployments,pods"),
  };
}

test("a task's exception, with and without the right to read the Secrets", async () => {
  const box = await sandbox("secrets");
  const { stack, kube, namespace } = box;
  await prepare(box, "2.2.1");
  const code = `${SECRETS} flinkConfiguration: { "my.password": ${JSON.stringify(OWN)}, "restart-strategy.type": "fixed-delay",
    "restart-strategy.fixed-delay.attempts": 9999, "restart-strategy.fixed-delay.delay": "3 s" }`;
  stack.write(application({ job: { jarURI: JAR_URI }, code }));
  const up = await stack.up();
  failed(up, CLEANED, "at Leaky.fail");
  const [log = ""] = (await kube.logs(JOB_MANAGERS)).values();
  expect(log).toContain("login marker-jaas");
  const startUp = log.slice(0, log.indexOf("IllegalStateException"));
  expect(startUp).toContain("my.password, ******");

  const status = (...flags: string[]) =>
    eventually("the failure", async () => {
      const output = await command(["status", "-n", namespace, ...flags]);
      return output.includes("IllegalStateException") && output;
    });
  const withRight = await status();
  expect(withRight).toContain(CLEANED);
  const withoutSecrets = documentedRules().map((rule) => ({
    ...rule,
    resources: rule.resources?.filter((resource) => resource !== "secrets"),
  }));
  await grant(box, withoutSecrets);
  const kubeconfig = path.join(stack.folder, "viewer.json");
  fs.writeFileSync(kubeconfig, await deployerKubeconfig(box));
  const withoutRight = await status("--kubeconfig", kubeconfig, "--context", "deployer");
  expect(withoutRight).toMatch(/IllegalStateException\n +at Leaky.fail.*\n.*which this user may not get/);
  const [, advice = ""] = /To read it: kubectl (.*)/.exec(withoutRight) ?? [];
  expect(await kube.kubectl(...advice.split(" "))).toContain("login marker-jaas");
  expectNoMarker({ up, startUp, withRight, withoutRight, ...(await outputsOf(box)) });

  const changed = JSON.stringify({ stringData: { value: "another" } });
  await kube.kubectl("patch", "secret", "own", "--type=merge", "-p", changed);
  const afterChange = await status();
  expect(afterChange).toContain('what Secret "own" held when the pods started');
  expectNoMarker({ afterChange, destroy: await stack.destroy() });
});

test("main() of a session job that knows its cluster only by name", async () => {
  const box = await sandbox("secrets-session");
  const jar = await prepare(box, "2.2.1");
  const job = {
    job: { jar, args: ["main"] },
    code: "cluster: { name: cluster.name }",
    options: "{ dependsOn: cluster }",
  };
  box.stack.write(session(job, { mode: "native", code: SECRETS }));
  const up = await box.stack.up();
  failed(up, CLEANED);
  expectNoMarker({ up, ...(await outputsOf(box)) });
});

test("the operator's status, and an adoption that is refused", async () => {
  const box = await sandbox("secrets-operator", { flink: ["1.18"], operator: true });
  const { stack, kube } = box;
  await prepare(box, "1.18.1");
  const ofOperator = { managedBy: "operator", image: image("1.18") };
  stack.write(application({ ...ofOperator, job: { jarURI: JAR_URI, args: ["main"] }, code: SECRETS }));
  const up = await stack.up();
  failed(up, CLEANED);
  await eventually("the operator to copy the exception", async () =>
    JSON.stringify(await kube.get("flinkdeployment", "counter")).includes("login marker-jaas"),
  );
  expectNoMarker({ up, ...(await outputsOf(box)) });

  stack.write(
    application({
      ...ofOperator,
      job: { jarURI: JAR_URI, args: ["main"] },
      code: SECRETS.replace("marker-jaas", "marker-new-one"),
    }),
  );
  const again = await stack.up();
  failed(again, "IllegalStateException");
  expectNoMarker({ again, state: await stack.exportState(), records: await kube.list("configmaps") });

  const live = {
    ...JOB,
    state: "suspended",
    jarURI: "https://jars.invalid/a.jar?t=marker-url",
    args: ["db", "marker-arg"],
  };
  await kube.apply(deployment("other", { job: live }));
  const heir = await box.addStack("heir");
  const job = { ...live, jarURI: "https://jars.invalid/b.jar", args: ["db"] };
  heir.write(application({ ...ofOperator, resource: "other", adopt: true, job }));
  const refusal = await plan({ ...box, stack: heir });
  expect(refusal).toMatch(/job.args: live \[hidden\].*index 1/);
  expectNoMarker({ refusal });
});
