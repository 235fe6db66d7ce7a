import fc from "fast-check";
import { formatErrors, formatFinding } from "../../../sdk/spec/findings";
import { SecretValue, UNKNOWN } from "../../../sdk/spec/marks";
import { SCHEMAS } from "../../../sdk/spec/schema";
import { formatPath, isPlainObject, withValueAt, type Path } from "../../../sdk/spec/tree";
import type { Kind } from "../../../sdk/spec/types";
import { application, JAR, keys, memory, on, OPERATOR, parse, sessionJob, STORAGE, type Args } from "./arguments";

const messages = ({ findings }: ReturnType<typeof parse>) => findings.map(formatFinding);

describe("shape", () => {
  test("all faults come at once, each with its path, value and fix", () => {
    const { findings } = application({
      name: "Orders",
      imagePullPolicy: "always",
      taskmanager: {},
      jobManager: memory("500m"),
      job: { parallelism: "4", args: "--topic orders" },
    });
    expect(formatErrors('FlinkApplication "orders"', findings).split("\n")).toEqual([
      'FlinkApplication "orders" has 6 invalid arguments:',
      '  - imagePullPolicy = "always": It must be one of "Always", "IfNotPresent", "Never". Did you mean "Always"?',
      '  - job.args = "--topic orders": It must be a list. Write each item on its own, in [ ].',
      '  - job.parallelism = "4": It must be a number. Write it without quotes: 4.',
      '  - taskmanager = {}: There is no such field. Did you mean "taskManager"?',
      expect.stringMatching(/^ {2}- name = "Orders": .* Set name: "orders"/),
      expect.stringMatching(/^ {2}- jobManager.resource.memory = "500m": .* at least "577m"/),
    ]);
  });

  test.each([
    [{ flinkVersion: 1.2 }, 'flinkVersion = 1.2: It must be a string. Write it in quotes, such as "1.20"'],
    [{ jobManager: { resource: { memory: 2048 } } }, 'Write it in quotes: "2048"'],
    [{ job: { parallelism: 1.5 } }, "It must be a whole number"],
    [{ ingress: {} }, "ingress.template: It is required"],
    [{ env: { A: { secretKeyRef: { name: "a", kye: "b", key: "b" } } } }, 'Did you mean "key"?'],
    [{ podTemplate: { spec: { containers: [{ image: "x" }] } } }, "podTemplate.spec.containers[0].name"],
    [{ storage: { claimName: "c", bucket: "b" } }, "The fields here are directory, claimName"],
    [{ emrReleaseLabel: "x" }, "extraSpec"],
    [{ transforms: {} }, 'Did you mean "transform"?'],
    [{ mode: "standalon", ...keys({ "scheduler-mode": "reactive" }) }, 'Did you mean "standalone"?'],
    [{ managedBy: "Operator", ...keys({ "job.autoscaler.enabled": true }) }, 'Did you mean "operator"?'],
  ])("%j is one fault", (args, text) => {
    expect(messages(application(args))).toEqual([expect.stringContaining(text)]);
  });

  test("a missing job hides no other fault", () => {
    const { findings } = parse("application", { ...on("2.2"), name: "Orders" });
    expect(findings.map(({ path }) => formatPath(path))).toEqual(["job", "name"]);
  });

  test("a job on a session cluster points to the other components", () => {
    expect(messages(parse("sessionCluster", { ...on("2.2"), job: {} }))[0]).toContain("FlinkApplication");
  });

  test("a long value is cut", () => {
    expect(messages(application({ namespace: "x".repeat(5000) }))[0].length).toBeLessThan(300);
  });
});

describe("defaults", () => {
  test("come from the resource and the image", () => {
    expect(parse("application", { image: "flink:1.20.5-java17", job: { jarURI: JAR } }).spec).toMatchObject({
      ...{ name: "orders", namespace: "default", managedBy: "pulumi", mode: "native", flinkVersion: "1.20" },
    });
  });

  test("deploymentName means the operator", () => {
    const { spec } = parse("sessionJob", { deploymentName: "shared", job: { jarURI: "https://example.com/j.jar" } });
    expect(spec).toMatchObject({ cluster: "shared", managedBy: "operator" });
  });

  test("nested configuration becomes dotted text", () => {
    const { spec } = application(keys({ my: { count: 2, on: true, list: ["a;b", "c"] } }));
    expect(spec.flinkConfiguration).toEqual({ "my.count": "2", "my.on": "true", "my.list": "'a;b';c" });
  });

  test("operatorConfiguration leaves the spec as it was", () => {
    expect(application({ ...OPERATOR, operatorConfiguration: { a: "b" } }).spec).toEqual(application(OPERATOR).spec);
  });
});

describe("secrets", () => {
  const withSecret = (value: string) =>
    application({ env: { TOKEN: new SecretValue(value) }, ...keys({ "s3.secret-key": new SecretValue(value) }) });

  test("leave only references in the spec", () => {
    const { spec, secrets } = withSecret("hunter2");
    expect(secrets).toEqual({ "env.TOKEN": "hunter2", "config.s3.secret-key": "hunter2" });
    expect(spec).toMatchObject({ env: { TOKEN: { secretKeyRef: { name: "orders-secrets", key: "env.TOKEN" } } } });
    expect(JSON.stringify(spec)).not.toContain("hunter2");
  });

  test("change the spec when they change", () => {
    expect(withSecret("a").spec).toEqual(withSecret("a").spec);
    expect(withSecret("a").spec.secrets).not.toBe(withSecret("b").spec.secrets);
  });

  test("that are refused appear in no finding", () => {
    const secret = new SecretValue("hunter2");
    const result = application({ image: secret, unheardOf: { a: secret }, job: { parallelism: secret } });
    expect(result.findings.filter(({ rule }) => rule === "secret-delivery")).toHaveLength(3);
    expect(JSON.stringify(result)).not.toContain("hunter2");
  });
});

const FULL = {
  ...OPERATOR,
  ...{ name: "orders", namespace: "jobs", image: "flink:1.20.5", flinkVersion: "1.20", labels: { team: "a" } },
  ...keys({
    "taskmanager.numberOfTaskSlots": "2",
    "taskmanager.memory.managed.size": "0",
    "pipeline.max-parallelism": "4",
    "state.checkpoints.dir": "file:///data/checkpoints",
    "state.savepoints.dir": "s3://bucket/savepoints",
    "high-availability.type": "kubernetes",
    "high-availability.storageDir": "file:///data/ha",
    "kubernetes.operator.deployment.rollback.enabled": "true",
    "job.autoscaler.enabled": "true",
    "job.autoscaler.utilization.target": "0.3",
    "job.autoscaler.utilization.max": "0.4",
  }),
  plugins: ["s3-fs-presto"],
  ingress: { template: "{{name}}.example.com" },
  jobManager: { replicas: 2, resources: { requests: { memory: "1Gi" }, limits: { memory: "2Gi" } } },
  taskManager: { replicas: 2, resource: { cpu: 1, memory: "900m" } },
  podTemplate: {
    spec: {
      containers: [{ name: "flink-main-container", volumeMounts: [{ name: "data", mountPath: "/data" }] }],
      volumes: [{ name: "data", persistentVolumeClaim: { claimName: "state" } }],
    },
  },
  job: { jarURI: JAR, parallelism: 4, args: ["a"], upgradeMode: "savepoint" },
};

function pathsIn(tree: unknown, path: Path = []): Path[] {
  const entries = Array.isArray(tree) ? [...tree.entries()] : isPlainObject(tree) ? Object.entries(tree) : [];
  return entries.flatMap(([key, item]) => [[...path, key], ...pathsIn(item, [...path, key])]);
}

describe("unknown values", () => {
  const DECIDES_CHILDREN = ["managedBy", "ingress", "job"];

  test("are no fault, wherever they are, unless they decide which resources exist", () => {
    expect(messages(parse("application", FULL))).toEqual([]);
    const faulted = pathsIn(FULL).flatMap((path) => {
      const found = messages(parse("application", withValueAt(FULL, path, UNKNOWN)));
      return found.length > 0 ? [[formatPath(path), found]] : [];
    });
    expect(faulted).toEqual(DECIDES_CHILDREN.map((field) => [field, [expect.stringContaining("decides which")]]));
  });

  test("skip only the rules that need them", () => {
    const result = application({
      name: "Orders",
      image: UNKNOWN,
      flinkConfiguration: UNKNOWN,
      jobManager: memory("1m"),
    });
    expect(result.findings.map(({ rule }) => rule)).toEqual(["valid-name"]);
    expect(result.omitted).toEqual([["flinkConfiguration"]]);
    const { findings } = application({ jobManager: memory("500m"), ...keys({ "my.topic": UNKNOWN }) });
    expect(findings.map(({ rule }) => rule)).toEqual(["memory-fits"]);
  });

  test("do not hide a misspelt field", () => {
    expect(messages(application({ storge: { directory: UNKNOWN } }))).toEqual([
      'storge: There is no such field. Did you mean "storage"?',
    ]);
  });

  test("in a cluster are no fault of its jobs", () => {
    const job = { job: { upgradeMode: "savepoint", parallelism: 8 } };
    expect(messages(sessionJob(job, { flinkConfiguration: UNKNOWN }))).toEqual([]);
    expect(messages(sessionJob(job, { ...STORAGE, mode: "standalone", taskManager: { replicas: UNKNOWN } }))).toEqual(
      [],
    );
  });
});

test("any value in any place gives findings, not an exception", () => {
  const junk = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom(UNKNOWN, NaN, -1, 1e30, [[]], [null], ""));
  const edits = fc.array(fc.tuple(fc.constantFrom(...pathsIn(FULL)), junk), { minLength: 1, maxLength: 3 });
  const kinds = fc.constantFrom(...(Object.keys(SCHEMAS) as Kind[]));
  const property = fc.property(kinds, edits, (kind, changes) => {
    const deepestFirst = changes.toSorted(([a], [b]) => b.length - a.length);
    const args = deepestFirst.reduce<Args>((all, [path, value]) => withValueAt(all, path, value), FULL);
    expect(messages(parse(kind, args)).join()).not.toMatch(new RegExp(`undefined|${UNKNOWN}`));
  });
  fc.assert(property, { numRuns: 400, seed: 1 });
});
