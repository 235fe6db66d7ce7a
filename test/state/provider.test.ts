// A provider that reaches the cluster through an address of its own.
import { once } from "node:events";
import { createServer, request, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { rootCertificates } from "node:tls";
import { application, eventually, failed, ok, sandbox, type Sandbox } from "../support";
import { killPulumi } from "../support/chaos";
import { labEnv } from "../support/lab";
import { start } from "../support/shell";

type Answer = (url: string) => [status: number, body?: string] | undefined;

const closers: (() => void)[] = [];
afterEach(() => closers.splice(0).forEach((close) => close()));

/** Another address of the lab's API server, which can be made to answer in its place. */
async function openAddress() {
  const kubectl = start("kubectl", ["proxy", "--port=0", "--reject-paths=^$"], { env: labEnv });
  const port = await eventually("kubectl proxy", () => /127\.0\.0\.1:(\d+)/.exec(kubectl.output())?.[1]);
  const address = { answer: (() => undefined) as Answer, url: "", close: () => {} };
  const server: Server = createServer((incoming, outgoing) => {
    const { url = "", method, headers } = incoming;
    const [status, body] = address.answer(url) ?? [];
    if (status) return void outgoing.writeHead(status, { "content-type": "application/json" }).end(body);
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

const program = (
  settings: object,
  version = "first",
) => `const provider = new k8s.Provider("own", ${JSON.stringify(settings)});
  ${application({ mode: "standalone", job: { args: [version] }, options: "{ providers: [provider] }" })}`;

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
  stack.write(program({ kubeconfig, ...settings }, version));
}

async function deploy() {
  const [box, address] = [await sandbox("provider"), await openAddress()];
  write(box, address.url);
  ok(await box.stack.up());
  return {
    ...box,
    address,
    upgrade: () => write(box, address.url, {}, "second"),
    revert: () => write(box, address.url),
  };
}

test("a new address is refused until the cluster has an identifier", async () => {
  const box = await deploy();
  const second = await openAddress();
  const pods = await box.kube.podUids();
  write(box, second.url);
  failed(await box.stack.preview(), "give the provider a clusterIdentifier");
  for (const { url } of [box.address, second]) {
    write(box, url, { clusterIdentifier: "lab" });
    ok(await box.stack.up());
  }
  expect(await box.kube.podUids()).toEqual(pods);
});

test("without a preview, a new certificate authority is refused once, and so is the way back", async () => {
  const { stack, kube } = await sandbox("provider");
  const config = JSON.parse(await kube.kubectl("config", "view", "--raw", "-o", "json"));
  const first = JSON.stringify(config);
  // While an authority is rotated, a kubeconfig trusts the old and the new.
  const { cluster } = config.clusters[0];
  cluster["certificate-authority-data"] = btoa(
    `${atob(cluster["certificate-authority-data"])}${rootCertificates[0]}\n`,
  );
  const second = JSON.stringify(config);
  const up = (settings) => {
    stack.write(program(settings));
    return stack.up();
  };
  ok(await up({ kubeconfig: first }));
  const pods = await kube.podUids();
  const objects = await kube.objects();
  for (const kubeconfig of [second, first, second]) failed(await up({ kubeconfig }), "Keep the new settings");
  const claim = (await stack.exportState()).deployment.resources!.find(({ type }) => type.endsWith(":Claim"));
  expect(JSON.stringify(claim)).not.toContain(config.users[0].user.token);
  ok(await stack.preview());
  ok(await stack.up());
  expect(ok(await stack.up()).changes).toEqual({});

  // With another provider resource, no later run would leave the objects alone.
  stack.write(program({ kubeconfig: first }).replace('"own"', '"other"'));
  for (let run = 0; run < 2; run++) failed(await stack.up(), "give the provider a clusterIdentifier");
  expect([await kube.podUids(), await kube.objects()]).toEqual([pods, objects]);
});

test("the revert of a killed upgrade is not green while the API server answers 503", async () => {
  const { stack, counter, address, upgrade, revert } = await deploy();
  const before = await counter.read();
  upgrade();
  const update = stack.spawnUp();
  await update.waitForOutput(/removing the old pods/);
  await killPulumi(update);
  revert();
  // For as long as it takes Pulumi to ask what has changed.
  const until = Date.now() + 15_000;
  address.answer = (url) => (url.endsWith("-record") && Date.now() < until ? [503] : undefined);
  failed(await stack.up(), "Run pulumi up again");
  ok(await stack.up());
  await counter.expectContinued(before);
});

test("Flink's refusal of a stop is shown, and the job runs on", async () => {
  const { stack, kube, address, upgrade } = await deploy();
  const pods = await kube.podUids();
  const errors = ["java.lang.IllegalStateException: Savepoints are not allowed here."];
  address.answer = (url) => (url.endsWith("/stop") ? [500, JSON.stringify({ errors })] : undefined);
  upgrade();
  failed(await stack.up(), "Flink refuses to stop the job", "Savepoints are not allowed here.");
  expect(await kube.podUids()).toEqual(pods);
});

test("a cluster that is lost is let go with deleteUnreachable", async () => {
  const { stack, address } = await deploy();
  address.close();
  stack.env.PULUMI_K8S_DELETE_UNREACHABLE = "true";
  expect(ok(await stack.destroy()).output).toContain("deleteUnreachable is set");
});
