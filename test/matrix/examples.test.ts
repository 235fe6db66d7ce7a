import * as fs from "node:fs";
import * as path from "node:path";
import { eventually, image, JAR_IN_IMAGE, localJar, ok, sandbox } from "../support";
import { cancelAsWebUi, submitAsWebUi } from "../support/web-ui";

test("session-cluster takes jobs from FlinkSessionJob, flink run and the web UI", async () => {
  const { namespace, stack, kube } = await sandbox("example-session");
  const jar = localJar("2.2");
  await stack.useExample("session-cluster", { namespace, image: image("2.2"), jar, jarInImage: JAR_IN_IMAGE });
  const { outputs } = ok(await stack.up());

  const running = (count: number) =>
    eventually(`${count} running jobs`, async () => {
      const jobs = await kube.runningJobs("shared");
      return jobs.length === count && jobs;
    });

  await kube.withPortForward("service/shared-rest", 8081, async (url) => {
    expect(await (await fetch(url)).text()).toContain("Apache Flink Web Dashboard");
    const fromWebUi = await submitAsWebUi(url, jar);
    const jobs = await running(3);
    expect(jobs).toEqual(expect.arrayContaining([outputs.jobId, fromWebUi]));
    for (const id of jobs.filter((each) => each !== outputs.jobId)) await cancelAsWebUi(url, id);
  });

  expect(await running(1)).toEqual([outputs.jobId]);
  ok(await stack.destroy());
});

test("operator previews before any CRD exists", async () => {
  const { namespace, stack } = await sandbox("example-operator", { flink: [], operator: "absent" });
  const chart = path.join(stack.folder, "chart");
  fs.mkdirSync(path.join(chart, "templates"), { recursive: true });
  fs.writeFileSync(path.join(chart, "Chart.yaml"), "{apiVersion: v2, name: stand-in, version: 1.0.0}");
  fs.writeFileSync(path.join(chart, "templates/map.yaml"), "{apiVersion: v1, kind: ConfigMap, metadata: {name: map}}");
  await stack.useExample("operator", { namespace, chart, image: image("1.18"), jar: JAR_IN_IMAGE });

  const { output } = ok(await stack.preview());
  expect(output).toContain("kubernetes:helm.sh/v3:Release");
  expect(output).toContain("FlinkDeployment");
});
