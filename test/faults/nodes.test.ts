// Nodes that come and go, and a registry that is not always there.
import { setTimeout as sleep } from "node:timers/promises";
import { application, eventually, GOOD, image, JOB_MANAGERS, ok, sandbox } from "../support";
import { addSecondNode, labEnv, NODES, removeSecondNode, spreadOverNodes } from "../support/lab";
import { run } from "../support/shell";

afterAll(removeSecondNode);

// The lab's node never shuts down, so the pod that it would leave behind is written by hand.
test("a pod that a node's shutdown left behind fails no upgrade, and holds up no suspension", async () => {
  const { stack, kube } = await sandbox("nodes");
  stack.write(application());
  ok(await stack.up());

  const { app, component, type } = (await kube.pods(JOB_MANAGERS))[0].metadata?.labels ?? {};
  const container = { name: "flink-main-container", image: image("2.2") };
  await kube.apply({
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: "counter-left", labels: { app, component, type } },
    spec: { schedulingGates: [{ name: "example.com/never" }], containers: [container] },
  });
  const ended = { ...container, imageID: "", ready: false, restartCount: 1, state: { terminated: { exitCode: 143 } } };
  const status = { phase: "Failed", reason: "Terminated", containerStatuses: [ended] };
  await kube.kubectl("patch", "pod", "counter-left", "--subresource=status", "-p", JSON.stringify({ status }));

  stack.write(application({ job: { args: ["v2"] } }));
  expect(ok(await stack.up()).outputs.phase).toBe("running");
  stack.write(application({ job: { args: ["v2"], state: "suspended" }, wait: { timeout: "1 min" } }));
  expect(ok(await stack.up()).outputs.phase).toBe("suspended");
  expect((await kube.pods(JOB_MANAGERS)).map(({ metadata }) => metadata?.name)).toEqual(["counter-left"]);
});

test("the wait outlasts a node that is being added, and a pull that fails there", async () => {
  const { stack, kube, namespace } = await sandbox("nodes");
  // Nothing listens on this port of the node.
  const pulled = `127.0.0.1:5000/${namespace}:2.2.1`;
  const ctr = (...args: string[]) =>
    run("ctr", ["--address", `${labEnv.LAB_RUN}/node-2/containerd.sock`, "--namespace", "k8s.io", ...args]);
  const podTemplate = { spec: { nodeSelector: { "kubernetes.io/hostname": NODES[1] } } };
  stack.write(application({ image: pulled, flinkVersion: "2.2", podTemplate, upgrade: { check: false } }));
  const update = stack.spawnUp();
  const { metadata } = await eventually("the pod that searches storage", async () => (await kube.pods())[0]);
  await kube.apply({
    apiVersion: "v1",
    kind: "Event",
    metadata: { name: "scale-up" },
    involvedObject: { kind: "Pod", name: metadata?.name, namespace: metadata?.namespace, uid: metadata?.uid },
    reason: "TriggeredScaleUp",
    lastTimestamp: new Date(),
  });
  await update.waitForOutput(/waits for a node that is being added/);
  // Longer than a pod may be unschedulable without a word from an autoscaler.
  await sleep(21_000);

  await addSecondNode("2.2");
  await eventually("a failed pull", async () => (await kube.kubectl("get", "events")).includes("connection refused"));
  // Longer than an image that does not exist is waited for.
  await sleep(8000);
  await ctr("images", "tag", image("2.2"), pulled);
  const { outputs } = ok(await update.result.finally(() => ctr("images", "rm", pulled)));
  expect(await kube.runningJobs("counter")).toEqual([outputs.jobId]);
});

test("the pods of a ReadWriteOnce claim stay on one node, and move together", async () => {
  const { stack, kube, counter } = await sandbox("nodes");
  await addSecondNode("2.2");
  const nodes = async () => [...new Set((await kube.pods()).map(({ spec }) => spec?.nodeName))];
  const up = async (accessMode: string, version: string) => {
    const [storage, podTemplate] = [{ ...GOOD.storage, accessMode }, spreadOverNodes("counter")];
    stack.write(application({ storage, podTemplate, job: { args: [version] } }));
    ok(await stack.up());
    return nodes();
  };
  expect(await up("ReadWriteMany", "1")).toHaveLength(2);
  const [node, ...others] = await up("ReadWriteOnce", "1");
  expect(others).toEqual([]);

  const before = await counter.read();
  await kube.kubectl("cordon", node!);
  expect(await up("ReadWriteOnce", "2")).toEqual(NODES.filter((one) => one !== node));
  await counter.expectContinued(before);
});
