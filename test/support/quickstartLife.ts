// Takes the quickstart of a language through a job's life, with an explicit provider as the only way to the cluster.
import { eventually } from "./shell";
import { image, JAR_IN_IMAGE } from "./lab";
import { hideAmbientKubeconfig, useQuickstart, type Language } from "./languages";
import { sandbox } from "./sandbox";
import { failed, ok } from "./stack";

export async function expectWholeLife(language: Language): Promise<void> {
  const { stack, kube, counter, namespace } = await sandbox(language);
  await useQuickstart(stack, language);
  const kubeconfig = hideAmbientKubeconfig(stack);
  await stack.setConfig({ kubeconfig }, { secret: true });
  await stack.setConfig({ namespace, claimName: "state", image: image("2.2"), jar: JAR_IN_IMAGE });
  const setArgument = (argument: string) => stack.pulumi("config", "set", "--path", "args[0]", argument);

  await setArgument("first");
  const { outputs } = ok(await stack.up());
  expect(await kube.runningJobs("quickstart")).toEqual([outputs.jobId]);
  expect(outputs.restUrl).toBe(`http://quickstart-rest.${namespace}.svc:8081`);
  expect(JSON.stringify(await stack.exportState())).not.toContain(kubeconfig.match(/[\w+/]{24,}/)?.[0]);
  ok(await stack.preview("--expect-no-changes"));
  const created = await counter.countOn();

  await setArgument("second");
  expect(ok(await stack.preview()).output).toContain("will restart from a new savepoint, because job.args changed");
  ok(await stack.up());
  expect(await counter.args()).toEqual(["second"]);
  const upgraded = await counter.expectContinued(created);

  const pods = await kube.podUids();
  await setArgument("fail-main");
  failed(await stack.up(), "asked to fail in main", "Nothing has been stopped.");
  expect(await kube.podUids()).toEqual(pods);

  await setArgument("fail-task");
  failed(await stack.up(), "asked to fail in a task", "The job has been rolled back");
  expect(await counter.args()).toEqual(["second"]);
  const rolledBack = await counter.expectContinued(upgraded);

  await setArgument("second");
  expect(ok(await stack.destroy()).output).toContain("Final savepoint");
  await eventually("one object", async () => (await kube.objects()).length === 1, 30).catch(() => "shown below");
  expect(await kube.objects()).toEqual(["ConfigMap/quickstart-job-record"]);
  ok(await stack.up());
  await counter.expectContinued(rolledBack);
}
