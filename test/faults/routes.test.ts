// Ways to the API server other than a plain kubeconfig.
import * as fs from "node:fs";
import { createServer } from "node:http";
import { connect, type AddressInfo } from "node:net";
import * as path from "node:path";
import { pipeline } from "node:stream";
import { application, image, ok, sandbox, session } from "../support";
import { deployerKubeconfig, documentedRules, grant } from "../support/deployer";
import { labEnv } from "../support/lab";

test("a cluster that only HTTPS_PROXY leads to runs a session job, by pod proxy and by port-forward", async () => {
  const box = await sandbox("proxy");
  const { stack, counter } = box;
  // The API server's certificate has this name, and only the proxy knows where it is.
  const address = `kubernetes.default.svc:${labEnv.LAB_PORT}`;
  const proxy = createServer().on("connect", ({ url }, client) => {
    if (url !== address) return client.destroy();
    const server = connect(Number(labEnv.LAB_PORT), "127.0.0.1", () => {
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      pipeline(client, server, client, () => server.destroy());
    });
    return server.on("error", () => client.destroy());
  });
  await new Promise<void>((resolve) => proxy.listen(0, "127.0.0.1", resolve).unref());
  await grant(box, documentedRules());
  const config = JSON.parse(await deployerKubeconfig(box));
  config.clusters[0].cluster.server = `https://${address}`;
  const KUBECONFIG = path.join(stack.folder, "kubeconfig");
  fs.writeFileSync(KUBECONFIG, JSON.stringify({ ...config, "current-context": "deployer" }));
  const HTTPS_PROXY = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  Object.assign(stack.env, { KUBECONFIG, HTTPS_PROXY, https_proxy: undefined, NO_PROXY: "", no_proxy: "" });

  stack.write(session());
  ok(await stack.up());
  const before = await counter.read();
  await grant(box, [
    ...documentedRules().filter(({ resources }) => !resources?.includes("pods/proxy")),
    { apiGroups: [""], resources: ["pods/portforward"], verbs: ["get", "create"] },
  ]);
  stack.write(session({ job: { args: ["second"] } }));
  ok(await stack.up());
  await counter.expectContinued(before);
  expect(ok(await stack.destroy()).output).toContain("Final savepoint");
  proxy.close();
});

test("Pulumi in a pod, with that pod's account and no kubeconfig, runs a job through its life", async () => {
  const box = await sandbox("in-cluster");
  const { stack, kube, counter } = box;
  await grant(box, documentedRules());
  const env = Object.entries(stack.env).filter(([name]) => name.startsWith("PULUMI_"));
  const mounted = [`${labEnv.LAB}/bin`, `${labEnv.LAB}/project`, labEnv.PULUMI_HOME!, process.execPath];
  const container = {
    name: "pulumi",
    image: image("2.2"),
    command: ["sleep", "infinity"],
    workingDir: stack.folder,
    securityContext: { runAsUser: 0 },
    env: [...env, ["PATH", `${labEnv.LAB}/bin:${path.dirname(process.execPath)}:/usr/bin`]].map(([name, value]) => ({
      name,
      value,
    })),
    volumeMounts: mounted.map((mountPath, index) => ({ name: `lab-${index}`, mountPath })),
  };
  await kube.apply({
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: "deployer", labels: { harness: "deployer" } },
    spec: {
      serviceAccountName: "deployer",
      containers: [container],
      volumes: mounted.map((folder, index) => ({ name: `lab-${index}`, hostPath: { path: folder } })),
    },
  });
  await kube.kubectl("wait", "--for=condition=Ready", "pod/deployer", "--timeout=60s");
  const pulumi = (command: string) =>
    kube.kubectl("exec", "deployer", "--", "pulumi", command, "--yes", "--non-interactive");

  stack.write(application());
  await pulumi("up");
  const before = await counter.read();
  stack.write(application({ job: { args: ["second"] } }));
  expect(await pulumi("up")).toContain("will restart from a new savepoint, because job.args changed");
  await counter.expectContinued(before);
  expect(await pulumi("destroy")).toContain("Final savepoint");
});
