import { Secret, unknownCheckingProxy } from "@pulumi/policy";
import { secretsPreservingProxy } from "@pulumi/policy/secret";
import { applyRemedy } from "../../../sdk/pulumi/policyProps";
import { mapLeaves, withValueAt, type Path } from "../../../sdk/spec/tree";
import { application, both, cluster, deployment, JOB, sessionJob, STATE, withKeys } from "./pack";

const pod = {
  spec: {
    volumes: [{ name: "data-1", emptyDir: {} }],
    containers: [
      {
        name: "flink-main-container",
        env: [{ name: "ENABLE_BUILT_IN_PLUGINS", value: "flink-s3-fs-presto-2.2.1.jar" }],
        volumeMounts: [{ name: "data-1", mountPath: "/data" }],
      },
    ],
  },
};
const KEYS = { ...STATE, "state.savepoints.dir": "file:///data/s", "taskmanager.memory.managed.size": "10m" };
const FULL = { podTemplate: pod, flinkConfiguration: KEYS, job: { ...JOB, entryClass: "a.Main", args: ["a"] } };

// Each is wrong somewhere in a way of its own, for which a rule has a fix that builds on the value.
const VALUES = [
  "/marker77/x",
  "http://marker77.svc/latest.jar",
  "marker77/flink:1.18",
  7710771,
  "7710771Gi",
  `Marker77_${"long".repeat(40)}`,
];

test.each([
  ["a deployment", deployment(FULL), []],
  ["a session job", sessionJob(), [cluster()]],
])("no message on %s prints a value, as any may have been a Pulumi secret", (_, resource, others) => {
  const paths: Path[] = [];
  mapLeaves(resource.props, (_leaf, path) => path.length > 1 && paths.push(path));
  const messages = paths.flatMap((path) =>
    VALUES.flatMap((value) => both([...others, { ...resource, props: withValueAt(resource.props, path, value) }])),
  );
  expect(messages.length).toBeGreaterThan(paths.length);
  expect(messages.map(({ message }) => message).filter((message) => /marker|7710771/i.test(message))).toEqual([]);
});

test("a fix that builds on the value leaves it out, or gives way to the rule's", () => {
  const messages = (resource) => both(resource).map(({ message }) => message);
  expect(messages(withKeys({ "state.checkpoints.dir": "hunter/2" }))).toContainEqual(
    expect.stringMatching(/^spec.flinkConfiguration\["state.checkpoints.dir"\]: .* "s3:\/\/…\/checkpoints"\.$/),
  );
  expect(messages({ ...deployment({}, { name: "Hunter_2" }), name: "orders" }).join()).not.toMatch(/…|hunter/i);
});

test("a component's values are printed, but for what looks like a secret", () => {
  const job = { ...JOB, jarURI: `https://ci:hunter2@example.com/latest.jar?${"hunter2".repeat(30)}` };
  const messages = both(application({ job })).map(({ message }) => message);
  expect(messages).toContainEqual(expect.stringContaining('"https://ci:[secret]@example.com/latest.jar?[secret]"'));
  expect(messages.join()).not.toContain("hunter");
});

test("a secret that a remedy moves to another key stays a secret", () => {
  const keys = { old: new Secret("hunter2"), kept: new Secret("2Gi") };
  const props = unknownCheckingProxy(secretsPreservingProxy({ keys }));
  applyRemedy(props, ["keys", "old"], [{ path: ["keys", "new"], value: "hunter2" }, { path: ["keys", "old"] }]);
  applyRemedy(props, ["keys", "kept"], [{ path: ["keys", "kept"], value: "2g" }]);
  expect(keys).toStrictEqual({ new: new Secret("hunter2"), kept: new Secret("2g") });
});
