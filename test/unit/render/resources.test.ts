import { render } from "../../../sdk/render";
import { wholePod } from "../../../sdk/render/pods";
import { resourcesOf } from "../../../sdk/render/resources";
import { addedVolumesOf, mayBeAdded } from "../../../sdk/spec/addedVolumes";
import { SecretValue } from "../../../sdk/spec/marks";
import { mainContainerOf } from "../../../sdk/spec/podTemplates";
import { valueAt } from "../../../sdk/spec/tree";
import type { ApplicationSpec } from "../../../sdk/spec/types";
import { renderJobManager } from "../../../sdk/render/deployments";
import { application, keys, OPERATOR, type Args } from "../spec/arguments";

const specOf = (args: Args) => application(args).spec as ApplicationSpec;
const sized = (resources: object, args: Args = {}) => specOf({ taskManager: { resources }, ...args });
const taskManagerOf = (resources: object) =>
  valueAt(render(sized(resources, OPERATOR)).resource, ["spec", "taskManager"]);

test.each([
  ["2048m", 2048],
  ["2048M", 2048],
  ["4G", 4096],
  ["4 gb", 4096],
  ["1.5Gi", 1536],
  ["2147483648", 2048],
])("%s of memory in resources is %d MiB under both managers", (memory, mebibytes) => {
  expect(resourcesOf(sized({ requests: { memory } }), "taskManager").requests?.memory).toBe(`${mebibytes}Mi`);
  expect(taskManagerOf({ limits: { memory } })).toEqual({ resource: { memory: `${mebibytes}m` } });
});

test("a limit in other units than its request is the size that it says", () => {
  const spec = sized({ requests: { memory: "2048m" }, limits: { memory: "3Gi" } });
  expect(resourcesOf(spec, "taskManager").limits?.memory).toBe("3072Mi");
});

test("the operator is given the resources that its own field has no room for", () => {
  const resources = {
    requests: { "ephemeral-storage": "1Gi" },
    limits: { "ephemeral-storage": "9Gi", "nvidia.com/gpu": "1" },
  };
  expect(taskManagerOf(resources)).toEqual({
    resource: { memory: "1728m" },
    podTemplate: { spec: { containers: [{ name: "flink-main-container", resources }] } },
  });
  expect(taskManagerOf({ requests: resources.requests })).toEqual({
    resource: { memory: "1728m", ephemeralStorage: "1Gi" },
  });
});

test("the rules know each volume that is added to a pod", () => {
  const spec = specOf({
    storage: { claimName: "state" },
    plugins: ["s3-fs-presto"],
    job: { jarURI: "https://example.com/job.jar", dependencies: ["https://example.com/driver.jar"] },
    ...keys({ "kubernetes.secrets": "tls:/tls", "my.password": new SecretValue("hunter2") }),
  });
  const pod = renderJobManager(spec).spec?.template;
  const added = addedVolumesOf(spec, "jobManager").map(({ name, mountPath }) => ({ name, mountPath }));
  expect(mainContainerOf(pod)?.volumeMounts).toEqual(
    expect.arrayContaining(added.map((one) => expect.objectContaining(one))),
  );
  const names = [pod, wholePod(spec, "taskManager")].flatMap((one) => one?.spec?.volumes ?? []).map(({ name }) => name);
  expect(names.filter((name) => !mayBeAdded(name, spec) && !added.some((one) => one.name === name))).toEqual([]);
});
