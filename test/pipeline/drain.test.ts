// The pipeline on two nodes, each of which is drained in turn.
import { eventually, ok, sandbox } from "../support";
import { addSecondNode, NODES, removeSecondNode, spreadOverNodes } from "../support/lab";
import { Orders } from "../support/orders";
import { asApplication } from "../support/pipeline";

const FLINK_PODS = "component in (jobmanager,taskmanager)";

afterAll(removeSecondNode);

test("no order is lost or doubled when either node is drained, at rest or in an upgrade", async () => {
  const { needs, program, cluster } = asApplication();
  const box = await sandbox("drain", needs);
  const { stack, kube } = box;
  const orders = await Orders.start(box);
  await addSecondNode("pipeline");
  const nodes = async () => [...new Set((await kube.pods(FLINK_PODS)).map(({ spec }) => spec?.nodeName))].sort();
  // The broker and the producer keep nothing when their pods go, so they stay.
  const drain = (node: string) => kube.kubectl("drain", node, "--pod-selector", FLINK_PODS, "--delete-emptydir-data");
  const write = (version: number) =>
    stack.write(program({ podTemplate: spreadOverNodes(cluster), job: { args: orders.args({ version }) } }));

  write(0);
  const { jobId } = ok(await stack.up()).outputs;
  expect(await nodes()).toEqual(NODES);
  for (const node of NODES) {
    await drain(node);
    await eventually(
      "the job to run again",
      async () => (await kube.runningJobs(cluster)).includes(String(jobId)),
      240,
    );
    await orders.verify(0);
    expect(await nodes()).toEqual(NODES.filter((one) => one !== node));
    await kube.kubectl("uncordon", node);
  }
  expect(ok(await stack.refresh()).changes).toEqual({});

  write(1);
  const update = stack.spawnUp();
  await update.waitForOutput(/Starting from savepoint[^]*TaskManager/, 240);
  const [{ spec }] = await kube.pods("component=jobmanager");
  await drain(spec!.nodeName!);
  const { outputs } = ok(await update.result);
  expect(await kube.runningJobs(cluster)).toEqual([outputs.jobId]);
  await orders.verify(1);
});
