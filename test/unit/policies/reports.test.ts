// Failures that users of other tools have reported, each with the report's address.
import { parse as parseYaml } from "yaml";
import { render } from "../../../sdk/render";
import { SecretValue } from "../../../sdk/spec/marks";
import * as ours from "../spec/arguments";
import { cluster, correctness, deployment, JOB, production, sessionJob, STATE, withKeys, type Report } from "./pack";

const only = (policy: string, text: string) => [
  expect.objectContaining({ policy, message: expect.stringContaining(text) }),
];
const rulesOf = ({ findings }: ReturnType<typeof ours.application>) => findings.map(({ rule }) => rule);
const levels = (reports: Report[]) => reports.map(({ level }) => level);

// https://github.com/apache/flink-statefun/pull/157 and https://github.com/apache/streampark/issues/3330
test("500m leaves a JobManager 52 MiB, which is less than its off-heap memory", () => {
  const text = "Flink's own 52 MiB leave no heap beside off-heap 128 MiB";
  expect(correctness(deployment({ jobManager: ours.memory("500m") }))).toEqual(only("memory-fits", text));
  expect(correctness(deployment({ taskManager: ours.memory("512m") }))).toEqual(only("memory-fits", '"982m"'));
  expect(rulesOf(ours.application(ours.keys({ "jobmanager.memory.process.size": "500m" })))).toEqual(["memory-fits"]);
});

// https://github.com/xinzhuxiansheng/blog-notes/issues/7 and https://github.com/lyft/flinkk8soperator/issues/268
test("an argument with # is refused where it would be cut, and arrives whole elsewhere", () => {
  const args = ["--p", "a#b", `it's "quoted"; twice`];
  expect(correctness(deployment({ flinkVersion: "v1_20", job: { ...JOB, args } }))).toEqual(
    only("arguments-reach-main", "args[1]"),
  );
  const { spec, findings } = ours.application({ job: { args } });
  const configuration = parseYaml(render(spec).configMap?.data?.["config.yaml"] ?? "");
  expect([findings, parseYaml(configuration["$internal.application.program-args"])]).toEqual([[], args]);
});

// https://github.com/bitnami/charts/issues/25457
test.each([
  ["1.18", "flink-conf.yaml"],
  ["1.19", "config.yaml"],
])("Flink %s gets each key once, in %s", (version, file) => {
  const own = { "blob.server.port": 7000, "jobmanager.rpc.address": "x", taskmanager: { "memory.process.size": "2g" } };
  const { data = {} } = render(ours.application({ ...ours.on(version), ...ours.keys(own) }).spec).configMap ?? {};
  const keys = data[file]
    .trim()
    .split("\n")
    .map((line) => line.split(": ")[0]);
  expect(keys).toEqual([...new Set(keys)]);
  expect(keys).toEqual(expect.arrayContaining(["blob.server.port", "taskmanager.memory.process.size"]));
});

// https://github.com/GoogleCloudPlatform/flink-on-k8s-operator/issues/250
test("a keystore's password is flagged in a manifest, and kept out of a component's objects", () => {
  const key = "security.ssl.rest.keystore-password";
  expect(production(withKeys({ [key]: "hunter2" }))).toEqual(
    only("no-plain-text-secrets", "even if it is a Pulumi secret"),
  );
  const { spec, findings } = ours.application({
    ...ours.OPERATOR,
    ...ours.keys({ [key]: new SecretValue("hunter2") }),
  });
  expect(findings).toEqual([]);
  expect(JSON.stringify(render(spec))).toMatch(/^(?!.*hunter2).*secretKeyRef/);
});

// https://github.com/DataLinkDC/dinky/issues/1115
test("a name with underscores fails in preview", () => {
  expect(correctness(deployment({}, { name: "flinksql_test_2" }))).toEqual(only("valid-name", '"flinksql-test-2"'));
  expect(rulesOf(ours.application({ name: "flinksql_test_2" }))).toEqual(["valid-name"]);
});

// FLINK-35892
test("a cluster that takes no submissions is a fault of its job, and no rule asks for that setting", () => {
  const closed = { "web.submit.enable": "false" };
  const reports = correctness([cluster({ flinkConfiguration: { ...STATE, ...closed } }), sessionJob()]);
  expect(reports).toEqual(only("cluster-takes-the-job", "POST request not allowed"));
  expect(rulesOf(ours.sessionJob({}, ours.keys(closed)))).toEqual(["cluster-takes-the-job"]);
  expect(production([cluster(), sessionJob()])).toEqual([]);
});

// https://github.com/apache/flink-kubernetes-operator/pull/1104
test("a jar that the operator's list excludes names the setting, which the resource itself cannot change", () => {
  const allowed = { "kubernetes.operator.user.artifacts.allowed-schemes": "https;s3" };
  const job = sessionJob({ jarURI: "s3://b/j.jar" }, { flinkConfiguration: allowed });
  expect(correctness(job)).toEqual(only("operator-may-fetch-the-jar", "allowed-schemes"));
  expect(correctness(job, { "operator-may-fetch-the-jar": { operatorConfiguration: allowed } })).toEqual([]);
  const remote = (flinkVersion: string) => deployment({ flinkVersion, job: { ...JOB, jarURI: "s3://b/j.jar" } });
  expect([levels(correctness(remote("v1_18"))), levels(correctness(remote("v1_19")))]).toEqual([["mandatory"], []]);
});

// https://github.com/DataLinkDC/dinky/issues/1117
test("native mode under the default account is flagged, and a component brings an account of its own", () => {
  expect(correctness(deployment({ serviceAccount: "default" }))).toEqual(
    only("service-account-has-rights", "Forbidden"),
  );
  const { role, roleBinding } = render(ours.application({ namespace: "jobs" }).spec);
  expect(role?.rules).toContainEqual(
    expect.objectContaining({ resources: ["pods"], verbs: expect.arrayContaining(["create", "watch"]) }),
  );
  expect(roleBinding?.subjects).toEqual([{ kind: "ServiceAccount", name: "orders", namespace: "jobs" }]);
});
