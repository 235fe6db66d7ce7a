// A job that quotes its secrets, as `status` and the providers of `up` and `refresh` report it.
import { formatReport } from "../../../cli/statusTable";
import { Flink } from "../../../sdk/clients/flink";
import { Kubernetes } from "../../../sdk/clients/kubernetes";
import { operateOnCluster } from "../../../providers/operation";
import { flinkStatus } from "../../../sdk/listing/flinkStatus";
import { ClusterClients } from "../../../sdk/status/clusterClients";
import { errorMark, hasError } from "../../../sdk/status/operatorStatus";
import { judgeOnce } from "../../../sdk/status/wait";
import { operatorGoal } from "../support/observations";
import { PATIENCE_MS } from "../support/eventually";
import { answer, useApiServer } from "../support/fakeApiServer";
import { containerIn, customResource, deployment, exception, job, jobManagerWith } from "../support/liveObjects";
import { NOW, operatorError, operatorStatus, pod } from "../support/liveObjects";

jest.setTimeout(PATIENCE_MS);

const api = useApiServer();
const MARKER = Array.from({ length: 100 }, (_, index) => `marker${index}`.padEnd(8, "x")).join("");
const TRACE = `java.lang.IllegalStateException: bad key ${MARKER} for orders\n\tat com.shop.Parse.map(Parse.java:12)`;
const CLEANED = ["IllegalStateException: bad key [secret] for orders", "  at com.shop.Parse.map(Parse.java:12)"];
const OUTLINE = ["IllegalStateException", CLEANED[1]];
const STARTED = { startedAt: new Date(NOW - 60_000).toISOString() };
const VARIABLE = { env: [{ name: "A", valueFrom: { secretKeyRef: { name: "db", key: "a" } } }] };

function secret(value = MARKER, metadata = {}) {
  const data = { a: Buffer.from(value).toString("base64") };
  return { kind: "Secret", metadata: { name: "db", namespace: "jobs", ...metadata }, data };
}

function jobManager(main: object = VARIABLE, more = {}, status = {}) {
  const running = { containerStatuses: [{ name: "flink-main-container", state: { running: STARTED } }] };
  const spec = { containers: [{ name: "flink-main-container", ...main }], ...more };
  return { ...pod("orders", "jobmanager", { ...running, ...status }), spec };
}

function runFailing(trace: string, ...objects: object[]) {
  const exceptions = [trace, trace, trace].map((text) => exception(text));
  api().listeners.set("orders-jobmanager", jobManagerWith([job({ state: "RESTARTING", exceptions })]));
  api().put(deployment("orders", { args: ["kubernetes-application"] }), ...objects);
}

async function cause() {
  const report = await flinkStatus({ kubeconfig: api().kubeconfig() });
  expect(JSON.stringify(report) + formatReport(report)).not.toMatch(/marker/);
  return report.jobs[0].cause;
}

test.each([
  ["a variable", jobManager()],
  ["envFrom", jobManager({ envFrom: [{ secretRef: { name: "db" } }] })],
  ["a volume", jobManager({}, { volumes: [{ name: "v", secret: { secretName: "db" } }] })],
  ["a projection", jobManager({}, { volumes: [{ name: "v", projected: { sources: [{ secret: { name: "db" } }] } }] })],
  ["an init container", jobManager({}, { initContainers: [{ name: "flink-secrets", ...VARIABLE }] })],
  ["a plain variable", jobManager({ env: [{ name: "DB_PASS", value: MARKER }] })],
  ["a plain argument", jobManager({ args: ["--", "--password", MARKER] })],
])("a long secret from %s is taken out before the message is cut", async (_, holder) => {
  runFailing(TRACE, holder, secret());
  expect((await cause()).details).toEqual(CLEANED);
});

test("so is one that only native TaskManagers had, which are gone", async () => {
  const metadata = { name: "flink-config-orders", namespace: "jobs", labels: { app: "orders" } };
  const data = { "taskmanager-pod-template.yaml": JSON.stringify({ spec: { containers: [VARIABLE] } }) };
  const holder = jobManager({}, { volumes: [{ name: "pod-template-volume" }] });
  runFailing(TRACE, holder, secret(), { kind: "ConfigMap", metadata, data });
  expect((await cause()).details).toEqual(CLEANED);
});

test("a crashed pod's log is cleaned", async () => {
  api().logs.set("orders-jobmanager", `starting\n${TRACE}\n`);
  const crashed = containerIn({ terminated: { ...STARTED, exitCode: 1 } }, { restartCount: 2 });
  api().put(deployment(), jobManager(VARIABLE, {}, crashed), secret());
  expect((await cause()).details).toEqual(CLEANED);
});

test("the operator's error is cleaned, though the operator has cut it and no pod is left", async () => {
  const error = operatorError("DeploymentFailedException", `bad key ${MARKER.slice(0, 300)}`);
  const spec = { job: {}, podTemplate: { spec: { containers: [VARIABLE] } } };
  api().put(customResource({ spec, status: operatorStatus({ error, reconciliation: "UPGRADING" }) }), secret());
  expect((await cause()).details).toEqual(["DeploymentFailedException: bad key [secret]"]);
});

test("an error from before an update may quote what a Secret held before it, though the new pods have the new value", async () => {
  const error = operatorError("DeploymentFailedException", `bad key ${MARKER}`);
  const resource = customResource({ status: operatorStatus({ error, reconciliation: "UPGRADING" }) });
  Object.assign(resource.metadata, { creationTimestamp: new Date(NOW - 900_000).toISOString() });
  api().put(resource, jobManager(), secret("another", { creationTimestamp: new Date(NOW - 90_000).toISOString() }));
  const clients = new ClusterClients(new Kubernetes({ kubeconfig: api().kubeconfig() }), {});
  const { condition } = await judgeOnce(clients, operatorGoal({ staleError: errorMark(error) }));
  await clients.close();
  expect(condition.fault.details).toEqual([
    "DeploymentFailedException",
    expect.stringContaining("held for earlier pods"),
  ]);
});

describe("where a secret is not known, only the type and place are shown, and how to get the rest", () => {
  const how = "To read it: kubectl logs -n jobs -l app=orders --all-containers --tail=500";
  const changed = { managedFields: [{ fieldsV1: { "f:data": {} }, time: new Date(NOW).toISOString() }] };
  const FORMER = 'what Secret "db" held when the pods started';

  test.each([
    ["without the right", 'Secret "db", which this user may not get', () => api().forbidden.add("get secrets")],
    ["when the read fails", 'Secret "db", which cannot be read', () => api().fail("get secrets", 500, 500)],
    ["when it has changed", FORMER, () => api().put(secret("another", changed))],
    ["when it is gone", FORMER, () => api().remove(secret())],
  ])("%s", async (_, why, spoil) => {
    runFailing(TRACE, jobManager(), secret());
    spoil();
    expect((await cause()).details).toEqual([...OUTLINE, `The rest is left out, as it may quote ${why}. ${how}`]);
  });

  test("and the fault is judged as it would be otherwise", async () => {
    const frame = "at org.apache.flink.Checkpoints.load(Checkpoints.java:9)";
    runFailing(
      `java.lang.IllegalStateException: Cannot map checkpoint/savepoint state ${MARKER}\n\t${frame}`,
      jobManager(),
    );
    api().forbidden.add("get secrets");
    const details = ["IllegalStateException", `  ${frame}`, expect.stringContaining(how)];
    expect(await cause()).toMatchObject({ code: "state-does-not-fit", details });
  });

  test("but a new label on the Secret hides nothing", async () => {
    const labelled = { managedFields: [{ fieldsV1: { "f:metadata": {} }, time: new Date(NOW).toISOString() }] };
    runFailing(TRACE, jobManager(), secret(MARKER, labelled));
    expect((await cause()).details).toEqual(CLEANED);
  });
});

test("no Secret is read for a healthy job, and a job without one needs no right to", async () => {
  api().listeners.set("orders-jobmanager", jobManagerWith([job()]));
  api().put(deployment("orders", { args: ["kubernetes-application"] }), jobManager());
  expect(await cause()).toBeUndefined();
  runFailing("java.io.IOException: full", jobManager({}));
  expect((await cause()).details).toEqual(["IOException: full"]);
  expect(api().count("get secrets")).toBe(0);
});

describe("a provider", () => {
  const props = () => ({ format: 1, owner: "urn", connection: { kubeconfig: api().kubeconfig() } });

  test("cleans an error of Flink's that nothing has caught", async () => {
    api().put(jobManager(), secret());
    api().listeners.set("orders-jobmanager", (_, response) => answer(response, 500, { errors: [TRACE] }));
    const flink = new Flink(new Kubernetes(props().connection), {
      namespace: "jobs",
      pod: "orders-jobmanager",
      port: 1,
    });
    const { message } = await operateOnCluster(props(), () => flink.jobs()).catch((error) => error);
    expect(message).toContain(CLEANED[0]);
    expect(message).not.toMatch(/marker/);
  });

  test("cleans any other of the program's secrets, also cut short", async () => {
    const work = () => Promise.reject(new Error(`no: ${MARKER.slice(0, 400)}…`));
    expect((await operateOnCluster({ ...props(), secrets: [MARKER] }, work).catch((error) => error)).message).toBe(
      "no: [secret]…",
    );
  });
});

test("a record knows the operator's error again without keeping its text", () => {
  const error = operatorError("DeploymentFailedException", MARKER);
  expect(errorMark(error)).not.toMatch(/marker/);
  expect(hasError({ status: { error } }, errorMark(error))).toBe(true);
  expect(hasError({ status: { error: operatorError("DeploymentFailedException", "other") } }, errorMark(error))).toBe(
    false,
  );
});
