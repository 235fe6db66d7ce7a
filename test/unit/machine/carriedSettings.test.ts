// What a launch adds to Flink's configuration because of the launch before it.
import { choicesToKeep, withChosenParallelism, withoutChosenParallelism } from "../../../sdk/machine/autoscaler";
import { desiredOf, newLaunch } from "../../../sdk/machine/desired";
import { render } from "../../../sdk/render";
import { withLaunch } from "../../../sdk/render/launch";
import { application, STORAGE } from "../spec/arguments";

function launched(args, id = "0123456789abcdef", change = (launch) => launch) {
  const { spec } = application({ ...STORAGE, ...args });
  const launch = change(newLaunch(desiredOf(spec, "v1"), id));
  return { launch, desired: desiredOf(spec, "v1"), objects: withLaunch(spec, render(spec), launch) };
}

describe("with ZooKeeper's high availability", () => {
  const flinkConfiguration = { "high-availability.type": "zookeeper", "high-availability.zookeeper.quorum": "zk:2181" };
  const clusterIdOf = (deployment) =>
    deployment.spec.template.spec.containers[0].args.find((arg) => arg.startsWith("high-availability.cluster-id="));

  test("each launch of an application has a cluster id of its own, in all its pods", () => {
    const [first, second] = ["aaaaaaaaaaaa", "bbbbbbbbbbbb"].map(
      (id) => launched({ flinkConfiguration, mode: "standalone" }, id).objects,
    );
    expect([first.jobManager, first.taskManager, second.jobManager].map(clusterIdOf)).toEqual(
      ["aaaaaaaaaaaa", "aaaaaaaaaaaa", "bbbbbbbbbbbb"].map((id) => `high-availability.cluster-id=orders-${id}`),
    );
  });

  test("the program's own id is how it begins", () => {
    const { objects } = launched({
      flinkConfiguration: { ...flinkConfiguration, "high-availability.cluster-id": "/shop" },
    });
    expect(clusterIdOf(objects.jobManager)).toBe("high-availability.cluster-id=/shop-0123456789ab");
  });

  test("a launch from before, and any with Kubernetes' high availability, keeps the configured id", () => {
    const earlier = launched({ flinkConfiguration }, undefined, (launch) => ({ ...launch, configuration: undefined }));
    expect([earlier, launched({})].map(({ objects }) => clusterIdOf(objects.jobManager))).toEqual([
      undefined,
      undefined,
    ]);
  });
});

describe("the autoscaler's choices", () => {
  const KEY = "pipeline.jobvertex-parallelism-overrides";
  const choices = { parallelismOverrides: "abc:4" };
  const scaled = { managedBy: "operator", flinkConfiguration: { "job.autoscaler.enabled": true } };
  const withNonce = (autoscalerResetNonce) => ({ ...scaled, job: { autoscalerResetNonce } });

  test.each([
    ["are kept", scaled, choices],
    ["are kept with the nonce that has acted", withNonce(1), choices],
    ["are dropped by a new nonce", withNonce(2), undefined],
    ["are dropped with the autoscaler", { managedBy: "operator" }, undefined],
  ])("%s", (_, args, expected) => {
    expect(choicesToKeep({ autoscaler: { choices, resetNonce: 1 } }, launched(args).desired)).toEqual(expected);
  });

  test("are in the new resource until its job has run", () => {
    const { launch, objects } = launched(scaled, undefined, (one) => withChosenParallelism(one, choices));
    expect(objects.resource.spec.flinkConfiguration[KEY]).toBe("abc:4");
    const after = (step, operator = { autoscaler: { choices } }) =>
      withoutChosenParallelism({ step, launch }, { operator }).launch.configuration?.[KEY];
    expect([after("starting"), after("ready", {}), after("ready")]).toEqual(["abc:4", "abc:4", undefined]);
  });
});
