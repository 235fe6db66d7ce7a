// What carries over to a Python program, on the real cluster.
import * as fs from "node:fs";
import * as path from "node:path";
import { application, eventually, failed, GOOD, image, JAR_URI, localJar, ok, sandbox, type Sandbox } from "../support";
import { JOURNAL } from "../support/chaos";
import { runsOf } from "../support/journal";
import { labEnv, STORE_IMAGE } from "../support/lab";
import { hideAmbientKubeconfig, setPython, writePython } from "../support/languages";
import { ACCOUNT, deployment, JOB, runningJobId } from "../support/manifests";
import { descendantsOf } from "../support/processes";
import { project } from "../support/project";
import { run } from "../support/shell";
import { expectContinued } from "../support/warm";

const command = (words: string[], input?: string) =>
  run(path.join(project, "node_modules/.bin/pulumi-flink"), words, { env: labEnv, input });

/** The same cluster as `GOOD`, as keyword arguments. */
const CLUSTER = `namespace=namespace, image="${GOOD.image}", storage=${JSON.stringify(GOOD.storage)},
  job_manager=${JSON.stringify(GOOD.jobManager)}, task_manager=${JSON.stringify(GOOD.taskManager)}`.replace("\n", "");
const LIMITS = JSON.stringify(GOOD.flinkConfiguration);

const counter = ({ resource = "counter", args = "[]", more = "", options = "" } = {}) =>
  `flink.FlinkApplication("${resource}", ${CLUSTER}, flink_configuration=${LIMITS}, env={**${JSON.stringify(JOURNAL.env)}, "LAB_ECHO": pulumi.Output.secret("hunter2")}, job={"jar_uri": "${JAR_URI}", "args": ${args}} if ${args} else {"jar_uri": "${JAR_URI}"}, ${more} opts=pulumi.ResourceOptions(${options}))`;

async function expectNoRestart({ kube, stack }: Sandbox): Promise<void> {
  const pods = await kube.podUids();
  expect(ok(await stack.preview()).output).not.toMatch(/will (re)?start/);
  ok(await stack.up());
  expect(await kube.podUids()).toEqual(pods);
  ok(await stack.refresh());
  ok(await stack.preview("--expect-no-changes"));
}

test("a TypeScript stack moves to Python, changes there, and moves back", async () => {
  const box = await sandbox("to-python");
  const { stack, kube, namespace } = box;
  const code = `env: { ...${JSON.stringify(JOURNAL.env)}, LAB_ECHO: pulumi.secret("hunter2") }`;
  stack.write(application({ code }));
  ok(await stack.up());
  await writePython(box, counter());
  await expectNoRestart(box);
  expect(JSON.stringify(await stack.exportState())).not.toMatch(/hunter2|"type":"pulumi-nodejs/);

  // A second job of the same program is no rename, although the first reaches the plugin long after it.
  const second = counter({ resource: "second" }).replace(
    `{"jar_uri": "${JAR_URI}"},`,
    `{"jar_uri": "${JAR_URI}", "state": "suspended"},`,
  );
  const late = `import asyncio\nname = pulumi.Output.from_input(asyncio.sleep(4, "counter"))`;
  await writePython(box, [late, counter({ more: "name=name," }), second].join("\n"));
  ok(await stack.preview());
  await writePython(box, counter({ resource: "renamed" }));
  failed(await stack.preview(), '"renamed" is new, and "counter" has left the program');
  const renamed = { resource: "renamed", more: 'name="counter",', options: 'aliases=[pulumi.Alias(name="counter")]' };
  await writePython(box, counter(renamed));
  await expectNoRestart(box);

  const label = `def label(args):
    if args.type_ == "kubernetes:apps/v1:Deployment":
        args.props["spec"]["template"]["metadata"]["labels"]["team"] = "data"
        return pulumi.ResourceTransformResult(args.props, args.opts)\n`;
  await writePython(box, label + counter({ ...renamed, options: "transforms=[label]" }));
  expect(await command(["plan"], await stack.pulumi("preview", "--json"))).toContain(
    "| `renamed` | FlinkApplication | restarts |",
  );
  const update = stack.spawnUp();
  await update.waitForOutput(/removing the old pods/);
  const plugins = descendantsOf(process.pid).filter(({ command }) => command.includes("cmd/run-plugin"));
  expect(plugins).toHaveLength(1);
  await update.kill();
  await eventually("the plugin to end", () => !fs.existsSync(`/proc/${plugins[0].pid}/cwd`), 10);
  ok(await stack.up());
  expectContinued(box);
  expect([runsOf(box).length, (await kube.pods("team=data")).length]).toEqual([2, 1]);
  expect(await command(["history", "counter", "--namespace", namespace])).toMatch(/upgrade .* succeeded/);

  await writePython(box, "");
  expect(await command(["plan"], await stack.pulumi("preview", "--json"))).toContain("keeps a final savepoint");

  const transform = `({ type, props, opts }) => { if (type.endsWith(":Deployment")) { props.spec.template.metadata.labels.team = "data"; return { props, opts }; } }`;
  stack.write(application({ code, resource: "renamed", name: "counter", options: `{ transforms: [${transform}] }` }));
  await expectNoRestart(box);
  expect(ok(await stack.destroy()).output).toContain("Final savepoint");
});

test("a session job with a local jar, its cluster, a group, a savepoint and a store, without default providers", async () => {
  const box = await sandbox("session", { images: ["files"] });
  const { stack, kube, counter: counts } = box;
  fs.copyFileSync(localJar("2.2"), path.join(stack.folder, "job.jar"));
  const write = (version: string, slots = 2, state = "suspended") =>
    writePython(
      box,
      `
      providers = [k8s.Provider("lab", kubeconfig=pulumi.Config().require_secret("kubeconfig")), flink.Provider("flink")]
      options = pulumi.ResourceOptions(providers=providers)
      store = flink.FlinkArtifactStore("artifacts", namespace=namespace, image="${STORE_IMAGE}", claim_name="state", opts=options)
      cluster = flink.FlinkSessionCluster("shared", ${CLUSTER}, mode="standalone", flink_configuration={**${LIMITS}, "taskmanager.numberOfTaskSlots": ${slots}}, opts=options)
      group = flink.FlinkRolloutGroup("group", max_concurrent=cluster.name.apply(lambda _: 1), opts=options)
      only_flink = pulumi.ResourceOptions(provider=providers[1])
      job = flink.FlinkSessionJob("counter", cluster=cluster, rollout_group=group, job={"jar": pulumi.FileAsset("job.jar"), "args": ["${version}"]}, opts=only_flink)
      flink.FlinkApplication("stored", ${CLUSTER}, flink_configuration=${LIMITS}, artifact_store=store, job={"jar": "job.jar", "state": "${state}"}, opts=options)
      pulumi.export("path", flink.FlinkSavepoint("early", job=job, opts=only_flink).path)
      pulumi.export("jobId", job.job_id)`,
    );
  await write("first");
  await stack.setConfig({ kubeconfig: hideAmbientKubeconfig(stack) }, { secret: true });
  await stack.setConfig({ "pulumi:disable-default-providers": '["*"]' });
  ok(await stack.preview());
  const { outputs } = ok(await stack.up());
  expect(outputs.path).toContain("savepoint-");
  expect(await kube.runningJobs("shared")).toEqual([outputs.jobId]);
  ok(await stack.preview("--expect-no-changes"));

  const before = await counts.countOn();
  await write("second", 3);
  ok(await stack.up());
  expect(await counts.args()).toEqual(["second"]);
  await counts.expectContinued(before);

  await write("second", 3, "running");
  expect(ok(await stack.up()).output).toContain("uploading job.jar");
  expect(await kube.runningJobs("stored")).toHaveLength(1);
  expect(ok(await stack.destroy()).output).toContain("Final savepoint");
});

test("a job under the operator is imported as Python, adopted without a restart, and upgraded", async () => {
  const box = await sandbox("adopt", { flink: ["1.18"], operator: true });
  const { stack, kube, counter: counts, namespace } = box;
  await kube.apply(...ACCOUNT, deployment("counter", { image: image("1.18"), job: { ...JOB, args: ["first"] } }));
  await runningJobId(box, "counter");
  const pods = await kube.podUids();

  const program = await command(["import", "--from-cluster", "--language", "python", "--namespace", namespace]);
  await setPython(stack, program);
  expect(ok(await stack.preview()).output).toContain("will be adopted as it is");
  ok(await stack.up());
  expect(await kube.podUids()).toEqual(pods);

  const before = await counts.countOn();
  await setPython(stack, program.replace('"first"', '"second"'));
  ok(await stack.up());
  expect(await counts.args()).toEqual(["second"]);
  await counts.expectContinued(before);
});

test("under --continue-on-error, a job that depends on one that has failed is left alone, and others go on", async () => {
  const box = await sandbox("continue");
  const job = (resource: string, more: string, options = "") =>
    `${resource} = flink.FlinkApplication("${resource}", ${CLUSTER}, job={"jar_uri": ${more}}, opts=pulumi.ResourceOptions(${options}))`;
  const suspended = (jar: string) => `"local:///${jar}.jar", "state": "suspended"`;
  const jobs = [
    job("bad", '"local:///absent.jar"'),
    job("after", suspended("a"), "depends_on=[bad]"),
    job("other", suspended("b")),
  ];
  await writePython(box, jobs.join("\n"));
  failed(await box.stack.up("--continue-on-error"), "absent.jar");
  expect((await box.kube.list("deployments")).map(({ metadata }) => metadata?.name)).toEqual(["other"]);
});
