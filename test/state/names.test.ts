// Guards of a name.
import * as fs from "node:fs";
import * as path from "node:path";
import { application, failed, GOOD, image, ok, sandbox } from "../support";
import { deployerKubeconfig, documentedRules, grant } from "../support/deployer";

test("an application with an old record cannot take the name of a session cluster", async () => {
  const box = await sandbox("names");
  box.stack.write(application({ mode: "standalone" }));
  ok(await box.stack.up());
  ok(await box.stack.destroy());
  const other = await box.addStack("other");
  other.write(`new FlinkSessionCluster("counter", { namespace, ...${JSON.stringify(GOOD)} });`);
  ok(await other.up());
  const pods = await box.kube.podUids();

  box.stack.write(application());
  failed(await box.stack.up(), "is the name of a FlinkSessionCluster");
  expect(await box.kube.podUids()).toEqual(pods);
});

test("a name is not taken for free when the operator's resources may not be read", async () => {
  const box = await sandbox("names", { flink: [], operator: true });
  await grant(
    box,
    documentedRules().filter(({ apiGroups }) => !apiGroups?.includes("flink.apache.org")),
  );
  const kubeconfig = path.join(box.stack.folder, "kubeconfig");
  fs.writeFileSync(kubeconfig, await deployerKubeconfig(box));
  await box.stack.setConfig({ "kubernetes:kubeconfig": kubeconfig, "kubernetes:context": "deployer" });
  box.stack.write(application());
  failed(await box.stack.up(), "may not check whether a FlinkDeployment already runs", "cannot get resource");
  expect(await box.kube.objects()).toEqual([]);
});

test("a change that the operator ignores does not run a finished job again", async () => {
  const { stack, kube } = await sandbox("nonces", { flink: ["1.18"], operator: true });
  const up = (job: object) => {
    stack.write(
      application({
        managedBy: "operator",
        image: image("1.18"),
        job: { args: ["finish"], ...job },
        wait: { for: "finished" },
      }),
    );
    return stack.up();
  };
  ok(await up({}));
  const pods = await kube.podUids("component=jobmanager");
  expect(ok(await up({ savepointTriggerNonce: 1 })).output).not.toContain("will restart");
  expect(await kube.podUids("component=jobmanager")).toEqual(pods);
});
