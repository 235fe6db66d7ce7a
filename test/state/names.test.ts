// Guards of a name, and of the provider's settings.
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer, request, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import * as path from "node:path";
import { application, eventually, failed, GOOD, image, ok, sandbox, type Sandbox } from "../support";
import { killPulumi } from "../support/chaos";
import { deployerKubeconfig, documentedRules, grant } from "../support/deployer";
import { labEnv } from "../support/lab";
import { start } from "../support/shell";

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
  failed(await box.stack.up(), "Whether a FlinkDeployment already runs", "cannot get resource");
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

describe("a provider that reaches the cluster through an address of its own", () => {
  const closers: (() => void)[] = [];
  afterEach(() => closers.splice(0).forEach((close) => close()));

  /** Another address of the lab's API server, which can be made to fail. */
  async function openAddress() {
    const kubectl = start("kubectl", ["proxy", "--port=0", "--reject-paths=^$"], { env: labEnv });
    const port = await eventually("kubectl proxy", () => /127\.0\.0\.1:(\d+)/.exec(kubectl.output())?.[1]);
    const address = { isFailing: (() => false) as (url: string) => boolean, url: "", close: () => {} };
    const server: Server = createServer((incoming, outgoing) => {
      const { url = "", method, headers } = incoming;
      if (address.isFailing(url)) return void outgoing.writeHead(503).end();
      const forwarded = request({ host: "127.0.0.1", port, path: url, method, headers }, (answer) => {
        outgoing.writeHead(answer.statusCode ?? 502, answer.headers).flushHeaders();
        answer.on("error", () => outgoing.destroy()).pipe(outgoing);
      });
      incoming.pipe(forwarded.on("error", () => outgoing.destroy()));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    address.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    address.close = () => {
      server.close().closeAllConnections();
      kubectl.kill();
    };
    closers.push(address.close);
    return address;
  }

  function write({ stack }: Sandbox, server: string, settings = {}, version = "first") {
    const clusters = [{ name: "a", cluster: { server } }];
    const contexts = [{ name: "a", context: { cluster: "a", user: "a" } }];
    const users = [{ name: "a", user: { token: "none" } }];
    const kubeconfig = JSON.stringify({
      apiVersion: "v1",
      kind: "Config",
      clusters,
      contexts,
      users,
      "current-context": "a",
    });
    stack.write(`const provider = new k8s.Provider("own", ${JSON.stringify({ kubeconfig, ...settings })});
      ${application({ mode: "standalone", job: { args: [version] }, options: "{ providers: [provider] }" })}`);
  }

  test("a new address is refused until the cluster has an identifier; a 503 is not green; a lost cluster is let go", async () => {
    const box = await sandbox("provider");
    const { stack, kube, counter } = box;
    const [first, second] = [await openAddress(), await openAddress()];
    write(box, first.url);
    ok(await stack.up());
    const pods = await kube.podUids();

    write(box, second.url);
    failed(await stack.preview(), "give the provider a clusterIdentifier");
    const settings = { clusterIdentifier: "lab" };
    for (const { url } of [first, second]) {
      write(box, url, settings);
      ok(await stack.up());
    }
    expect(await kube.podUids()).toEqual(pods);

    const before = await counter.read();
    write(box, second.url, settings, "second");
    const update = stack.spawnUp();
    await update.waitForOutput(/removing the old pods/);
    await killPulumi(update);
    write(box, second.url, settings);
    // For as long as it takes Pulumi to ask what has changed.
    const until = Date.now() + 15_000;
    second.isFailing = (url) => url.endsWith("-record") && Date.now() < until;
    failed(await stack.up(), "Run pulumi up again");
    ok(await stack.up());
    await counter.expectContinued(before);

    second.close();
    stack.env.PULUMI_K8S_DELETE_UNREACHABLE = "true";
    expect(ok(await stack.destroy()).output).toContain("deleteUnreachable is set");
  });
});
