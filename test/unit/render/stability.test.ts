// A job restarts when its revision changes, so nothing but a real change may change that.
import { stringify } from "yaml";
import { render, revisionOf } from "../../../sdk/render";
import { withLaunch } from "../../../sdk/render/launch";
import { livenessProbe } from "../../../sdk/render/livenessProbe";
import { renderStore } from "../../../sdk/render/store";
import { SecretValue } from "../../../sdk/spec/marks";
import { isPlainObject } from "../../../sdk/spec/tree";
import type { Kind } from "../../../sdk/spec/types";
import { CLUSTER_SHAPES, JOB, KINDS, rendered, revision, RICH, specOf, STORAGE, STORE, type Args } from "./rendering";

function reversed<T>(tree: T): T {
  if (Array.isArray(tree)) return tree.map(reversed) as T;
  if (!isPlainObject(tree)) return tree;
  return Object.fromEntries(
    Object.entries(tree)
      .map(([key, value]) => [key, reversed(value)])
      .reverse(),
  );
}

/** `emptyDir: {}` is the one empty map that means something. */
function emptyPaths(tree: unknown, path = ""): string[] {
  if (typeof tree !== "object" || tree === null || path.endsWith(".emptyDir")) return [];
  const entries = Object.entries(tree);
  return entries.length === 0 ? [path] : entries.flatMap(([key, value]) => emptyPaths(value, `${path}.${key}`));
}

const EMPTIES: Args = {
  ...{ labels: {}, annotations: {}, env: {}, plugins: [], flinkConfiguration: {}, logConfiguration: {} },
  podTemplate: { metadata: { labels: {}, annotations: {} } },
  jobManager: { resource: {} },
  taskManager: {},
  ingress: { template: "a.example.com", labels: {}, annotations: {}, tls: [] },
};

describe.each(CLUSTER_SHAPES)("%j", ({ kind, ...shape }) => {
  test("the order of keys changes nothing", () => {
    const args = { ...RICH, ...shape };
    expect(rendered(reversed(args), kind)).toEqual(rendered(args, kind));
    expect(revision(reversed(args), kind)).toBe(revision(args, kind));
  });

  test("has no empty map or list, which Pulumi would show as a change in every preview", () => {
    for (const args of [{}, RICH, EMPTIES]) expect(emptyPaths(rendered({ ...args, ...shape }, kind))).toEqual([]);
  });
});

describe("the revision", () => {
  const reactive = { mode: "standalone", storage: STORAGE, flinkConfiguration: { "scheduler-mode": "reactive" } };

  test("of a reactive job does not follow its replicas, and that of another job does", () => {
    const [two, five] = [{ taskManager: { replicas: 2 } }, { taskManager: { replicas: 5 } }];
    expect(rendered({ ...reactive, ...five }).taskManager?.spec?.replicas).toBe(5);
    expect(revision({ ...reactive, ...two })).toBe(revision({ ...reactive, ...five }));
    expect(revision({ mode: "standalone", ...two })).not.toBe(revision({ mode: "standalone", ...five }));
  });

  test.each<Args>([
    { labels: { team: "shop" } },
    { annotations: { note: "a" } },
    { wait: { timeout: "1 min" } },
    { ingress: { template: "a.example.com" } },
    { jobManager: { replicas: 2 } },
    { restore: { id: "a", from: "empty" } },
    { onDelete: "cancel" },
    { upgrade: { strategy: "warm" } },
    { job: { ...JOB, upgradeMode: "last-state" } },
  ])("ignores %j", (change) => {
    expect(revision({ storage: STORAGE, ...change })).toBe(revision({ storage: STORAGE }));
  });

  test.each<Args>([
    { image: "orders:2" },
    { env: { A: "b" } },
    { restartOn: ["a"] },
    { flinkConfiguration: { "a.b": "c" } },
    { taskManager: { podTemplate: { spec: { priorityClassName: "low" } } } },
    { job: { ...JOB, args: ["a"] } },
    { job: { ...JOB, state: "suspended" } },
  ])("follows %j under both managers", (change) => {
    for (const managedBy of ["pulumi", "operator"])
      expect(revision({ managedBy, ...change })).not.toBe(revision({ managedBy }));
  });

  test("of a session job follows its jar's content, and not its path", () => {
    const withJar = (path: string, sha256: string) => revision({ job: { jar: { path, sha256 } } }, "sessionJob");
    expect(withJar("a.jar", "1")).toBe(withJar("b.jar", "1"));
    expect(withJar("a.jar", "1")).not.toBe(withJar("a.jar", "2"));
  });
});

// A change to these snapshots restarts or replaces users' jobs when they upgrade the library. Do not update them lightly.
describe("the contract", () => {
  const AS_YAML = { sortMapEntries: true, lineWidth: 0, aliasDuplicateObjects: false };
  const launch = { id: "launch", jobId: "0".repeat(32), restoreFrom: "s3://state/savepoint-1" };
  const sessionJob = { job: { jarURI: "https://example.com/orders.jar", args: ["--topic", "orders"], parallelism: 2 } };

  test.each<[string, Kind, Args]>([
    ["a native application", "application", RICH],
    [
      "a standalone application on 1.18",
      "application",
      { mode: "standalone", flinkVersion: "1.18", storage: { claimName: "state" } },
    ],
    ["a session cluster", "sessionCluster", { flinkVersion: "1.20" }],
    ["a session job", "sessionJob", sessionJob],
    ["an operator's application", "application", { managedBy: "operator", storage: STORAGE, restartOn: ["a"] }],
    ["an operator's session job", "sessionJob", { ...sessionJob, cluster: { name: "shared", managedBy: "operator" } }],
    ...Object.entries(KINDS).map(([name, args]): [string, Kind, Args] => [
      `a ${name} application`,
      "application",
      args,
    ]),
    [
      "an operator's SQL session job",
      "sessionJob",
      { ...KINDS.sql, ...STORE, cluster: { name: "shared", managedBy: "operator" } },
    ],
  ])("%s", (_name, kind, args) => {
    const spec = specOf(args, kind);
    const objects = render(spec);
    expect(
      stringify({ revision: revisionOf(spec, objects), ...withLaunch(spec, objects, launch) }, AS_YAML),
    ).toMatchSnapshot();
  });

  test.each(["native", "standalone"])("what a warm launch makes of a %s application", (mode) => {
    const spec = specOf({ mode, env: { TOKEN: new SecretValue("a") }, metrics: { prometheus: { podMonitor: true } } });
    const warm = { ...launch, clusterId: "orders-abcdef", hasAppLabel: mode === "native" };
    const { jobManager, taskManager, podMonitor } = withLaunch(spec, render(spec), warm);
    expect(stringify({ jobManager, taskManager, podMonitor }, AS_YAML)).toMatchSnapshot();
  });

  test("the liveness probe that a launch adds", () => {
    expect(stringify(livenessProbe(8081), AS_YAML)).toMatchSnapshot();
  });

  test("an artifact store", () => {
    expect(stringify(renderStore({ name: "artifacts", namespace: "shop" }), AS_YAML)).toMatchSnapshot();
  });
});
