// What the operator's spec and this library's own arguments do without the operator.
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import * as path from "node:path";
import { application, GOOD, JOB_MANAGERS, localJar, ok, sandbox, session, SMALL, TASK_MANAGERS } from "../support";
import { run } from "../support/shell";

test("secrets, ingress, logging, restartNonce and the other two upgrade modes", async () => {
  const { stack, kube, counter } = await sandbox("features");
  const secret = `s3cr3t "#$(X)' ${Date.now()}`;
  await stack.setConfig({ password: secret }, { secret: true });
  const log4j = [
    "rootLogger.level=INFO",
    "rootLogger.appenderRef.c.ref=C",
    "appender.c.name=C",
    "appender.c.type=Console",
    "appender.c.layout.type=PatternLayout",
    "appender.c.layout.pattern=OWN %m%n",
  ];
  const program = (upgradeMode: string, restartNonce: number) =>
    `const password = new pulumi.Config().requireSecret("password");
    ${application({
      options: "{ protect: true, retainOnDelete: true }",
      restartNonce,
      job: { upgradeMode },
      wait: { for: "checkpoint" },
      ingress: { template: "{{name}}.example.com" },
      logConfiguration: { "log4j-console.properties": log4j.join("\n") },
      code: 'env: { LAB_ECHO: password }, flinkConfiguration: { "my.password": password }',
    })} exports.webUrl = job.webUrl;`;

  stack.write(program("last-state", 1));
  const created = ok(await stack.up());
  expect(created.outputs.webUrl).toBe("http://counter.example.com/");
  expect(await kube.objects()).toContain("Ingress/counter");
  expect(await counter.echoSha256()).toBe(createHash("sha256").update(secret).digest("hex"));
  const logs = [...(await kube.logs()).values()].join();
  expect(logs).toMatch(/^OWN .*my\.password, \*+/m);
  const open = [logs, created.output, await stack.exportState(), await kube.list("pods,deployments,configmaps")];
  expect(JSON.stringify(open)).not.toContain("s3cr3t");

  stack.write(program("last-state", 2));
  expect(ok(await stack.up()).outputs.restoredFrom).toContain("/chk-");
  expect((await counter.read()).first).toBeGreaterThan(1);

  stack.write(program("stateless", 3));
  expect(ok(await stack.up()).outputs.restoredFrom).toBeUndefined();
  expect((await counter.read()).first).toBe(1);
});

test("a reactive application rescales without a redeploy, and can turn native", async () => {
  const { stack, kube, counter } = await sandbox("reactive");
  const program = (replicas: number) =>
    application({
      mode: "standalone",
      flinkConfiguration: { "scheduler-mode": "reactive" },
      taskManager: { replicas, resources: { requests: { cpu: "200m", memory: "1Gi" } } },
    });
  stack.write(program(1));
  const { jobId } = ok(await stack.up()).outputs;
  const jobManagers = await kube.podUids(JOB_MANAGERS);
  stack.write(program(2));
  expect(ok(await stack.up()).outputs.jobId).toBe(jobId);
  expect(await kube.podUids(JOB_MANAGERS)).toEqual(jobManagers);
  expect(await kube.pods(TASK_MANAGERS)).toHaveLength(2);

  const before = await counter.read();
  stack.write(application());
  ok(await stack.up());
  await counter.expectContinued(before);
});

test("a 300 MB jar, then one from a URL, reach a cluster with a standby JobManager", async () => {
  const { stack, kube, counter } = await sandbox("standby");
  const jar = path.join(stack.folder, "large.jar");
  fs.copyFileSync(localJar("2.2"), jar);
  await run("sh", ["-c", "truncate -s 300M filler && jar --update --no-compress --file large.jar filler"], {
    cwd: stack.folder,
  });
  const cluster = { jobManager: { ...SMALL.jobManager, replicas: 2 }, storage: GOOD.storage };

  stack.write(session({ job: { jar } }, cluster));
  ok(await stack.up());
  const before = await counter.read();
  stack.write(session({ job: { jar: undefined, jarURI: await kube.serveJar(localJar("2.2")) } }, cluster));
  const { jobId } = ok(await stack.up()).outputs;
  await counter.expectContinued(before);
  expect(await kube.runningJobs("shared")).toEqual([jobId]);
});

test("renderYamlToDirectory writes every object and contacts no cluster", async () => {
  const { stack, kube } = await sandbox("render", { flink: [] });
  stack.env.KUBECONFIG = path.join(stack.folder, "none");
  const options = "{ provider }";
  stack.write(`const provider = new k8s.Provider("files", { renderYamlToDirectory: "out", kubeconfig: "" });
    { ${application({ options })} } { ${application({ options, resource: "other", managedBy: "operator" })} }`);
  ok(await stack.up());
  expect(await kube.objects()).toEqual([]);
  const files = fs.readdirSync(path.join(stack.folder, "out/1-manifest")).join();
  for (const kind of ["serviceaccount", "role", "configmap", "service", "deployment", "flinkdeployment"]) {
    expect(files).toContain(`-${kind}-`);
  }
});
