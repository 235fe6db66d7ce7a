// Pulumi's own `transforms` and `transformations` options, which change a job's objects after the library has made them.
import { application, failed, JOB_MANAGERS, ok, sandbox, type Sandbox } from "../support";
import { useLibrary } from "../support/release";
import { expectContinued, expectOneCluster, WARM } from "../support/warm";
import { JOURNAL } from "../support/chaos";
import { runsOf } from "../support/journal";

/** `edit` is JavaScript that changes `pod`, the template of each Deployment. */
const transform = (edit: string) => `({ type, props, opts }) => {
  if (type !== "kubernetes:apps/v1:Deployment") return undefined;
  const pod = props.spec.template;
  ${edit};
  return { props, opts };
}`;
const labelled = (team: string) => transform(`pod.metadata.labels.team = "${team}"`);
const ofStack = (callback: string) => `pulumi.runtime.registerResourceTransform(${callback});`;

async function expectUpgraded(box: Sandbox, program: string, team: string | undefined): Promise<void> {
  const runs = runsOf(box).length;
  box.stack.write(program);
  expect(ok(await box.stack.preview()).output).toContain("will restart from a new savepoint");
  ok(await box.stack.up());
  expect(runsOf(box)).toHaveLength(runs + 1);
  expectContinued(box);
  expect((await box.kube.pods(JOB_MANAGERS)).map(({ metadata }) => metadata?.labels?.team)).toEqual([team]);
  ok(await box.stack.preview("--expect-no-changes"));
}

test("a change through them is checked, and reaches the pods with a savepoint", async () => {
  const box = await sandbox("transforms");
  const { stack, kube } = box;
  await useLibrary(stack, "release");
  // Kubernetes stores these in another spelling, and a launch moves the arguments.
  const respelt = transform(`const [main] = pod.spec.containers;
    main.resources.requests.cpu = "0.25";
    main.volumeMounts[0].readOnly = false;
    if (Array.isArray(main.args)) main.args.push("-D", "web.refresh-interval=2000");
    props.metadata.annotations.token = pulumi.secret("a")`);
  const program = ofStack(labelled("a")) + ofStack(respelt) + application(JOURNAL);
  stack.write(program);
  ok(await stack.up());
  const pods = await kube.podUids();

  await useLibrary(stack, "working tree");
  expect(ok(await stack.preview()).output).not.toContain("will restart");
  ok(await stack.up());
  expect(await kube.podUids()).toEqual(pods);

  const mistyped = transform(`pod.spec.containers[0].image += "x"`);
  stack.write(application({ ...JOURNAL, options: `{ transforms: [${mistyped}] }` }));
  failed(await stack.up(), "cannot be pulled", "Nothing has been stopped.");
  stack.write(ofStack(transform(`pod.metadata.labels.team = pulumi.secret("a")`)) + application(JOURNAL));
  failed(await stack.up(), "puts a secret where it is stored in plain text");
  expect(await kube.podUids()).toEqual(pods);

  const byClass = `(args) => k8s.apps.v1.Deployment.isInstance(args.resource) ? (${labelled("b")})(args) : undefined`;
  await expectUpgraded(box, application({ ...JOURNAL, options: `{ transformations: [${byClass}] }` }), "b");
  await expectUpgraded(box, ofStack(labelled("c")) + application({ ...JOURNAL, ...WARM }), "c");
  expect(await expectOneCluster(box)).not.toBe("counter");
  await expectUpgraded(box, application(JOURNAL), undefined);
});
