import { Kubernetes, TYPES } from "../../../sdk/clients/kubernetes";
import { ClusterClients } from "../../../sdk/status/clusterClients";
import { leaseInformer } from "../../../sdk/status/informer";
import { judge } from "../../../sdk/status/judge";
import { judgeOnce, waitUntil } from "../../../sdk/status/wait";
import { eventually, PATIENCE_MS } from "../support/eventually";
import { useApiServer } from "../support/fakeApiServer";
import { deployment, job, jobManagerWith, pod } from "../support/liveObjects";
import { goal } from "../support/observations";
import { useScratchDirectory } from "../support/scratchDirectory";

jest.setTimeout(PATIENCE_MS);

const api = useApiServer();
const scratch = useScratchDirectory();
const connect = (user = {}) => new Kubernetes({ kubeconfig: api().kubeconfig(user) });
const watchesAre = (count) => eventually(() => expect(api().watches.size).toBe(count));

describe("an informer", () => {
  let lease;
  afterEach(() => lease.release());

  async function start(kubernetes = connect()) {
    api().put(pod("old"));
    lease = leaseInformer(kubernetes, { type: TYPES.pod, namespace: "jobs", labelSelector: "component=jobmanager" });
    await lease.informer.started;
    return lease.informer;
  }

  function change() {
    api().put(pod("new"), pod("new", "taskmanager"));
    api().remove(pod("old"));
  }

  const seesTheChange = () =>
    eventually(() => {
      expect(lease.informer.items()).toEqual([pod("new")]);
      expect(lease.informer.problem).toBeUndefined();
    });

  test("lists once, and then follows changes by watching", async () => {
    expect((await start()).items()).toEqual([pod("old")]);
    change();
    await seesTheChange();
    expect(api().requests).toEqual(["list pods", "watch pods"]);
  });

  // https://github.com/apache/dolphinscheduler/pull/15054 and https://github.com/apache/dolphinscheduler/issues/17330
  test.each(["cleanly", "by a reset", "with 410 Gone"])("misses no change after a watch has ended %s", async (how) => {
    const informer = await start();
    await watchesAre(1);
    api().endWatches(how);
    change();
    const problems = new Set();
    await eventually(() => {
      problems.add(informer.problem);
      expect(api().watches.size).toBe(1);
    });
    await seesTheChange();
    // A problem would restart the clock of every grace period and of wait.stableFor.
    expect([...problems]).toEqual([undefined]);
  });

  test.each([410, 429, 500])("watches again after a watch was answered with %i", async (status) => {
    api().fail("watch pods", status);
    await start();
    await watchesAre(1);
    change();
    await seesTheChange();
  });

  test("says that it has a problem while lists fail with 429 and 5xx, and recovers", async () => {
    api().fail("list pods", 429, 503);
    expect((await start()).problem).toMatchObject({ status: 503 });
    change();
    await seesTheChange();
  });

  test("keeps its objects while the server restarts, and catches up", async () => {
    const informer = await start();
    await watchesAre(1);
    await api().stop();
    await eventually(() => expect(informer.problem?.message).toContain("ECONNREFUSED"));
    expect(informer.items()).toEqual([pod("old")]);
    change();
    await api().start();
    await seesTheChange();
  });

  const credential = (token) => JSON.stringify({ status: { token, expirationTimestamp: "2999-01-01T00:00:00Z" } });

  test.each([
    ["a token file", (token) => ({ tokenFile: scratch.write("token", `${token}\n`) })],
    ["a plugin", (token) => ({ exec: { command: "cat", args: [scratch.write("credential", credential(token))] } })],
  ])("renews an expired token from %s", async (_, issue) => {
    api().token = "first";
    await start(connect(issue("first")));
    await watchesAre(1);
    issue((api().token = "second"));
    api().endWatches("cleanly");
    change();
    await seesTheChange();
  });

  test("polls when it may not watch", async () => {
    api().forbidden.add("watch pods");
    await start();
    change();
    await seesTheChange();
    expect(api().count("watch pods")).toBe(1);
  });
});

describe("a wait", () => {
  function waitFor(kubernetes, name, onProgress = () => undefined) {
    const wanted = goal({ name, cluster: name });
    const options = { timeoutMs: PATIENCE_MS, stableForMs: 0, target: wanted.target, question: wanted, onProgress };
    const clients = new ClusterClients(kubernetes, {});
    return waitUntil(clients, { ...options, judge: (observation) => judge(observation, wanted) }).finally(() =>
      clients.close(),
    );
  }

  function run(name) {
    api().listeners.set(`${name}-jobmanager`, jobManagerWith([job()]));
    api().put(deployment(name), pod(name));
  }

  test.each([1, 100])("on %i jobs opens three watches, and closes them", async (count) => {
    const kubernetes = connect();
    const names = Array.from({ length: count }, (_, index) => `job${index}`);
    api().put(...names.map((name) => deployment(name)));
    const waits = names.map((name) => waitFor(kubernetes, name));
    await watchesAre(3);
    names.forEach(run);
    expect((await Promise.all(waits)).map(({ outcome }) => outcome.status)).toEqual(names.map(() => "passed"));
    expect(
      api()
        .requests.filter((request) => request.startsWith("watch"))
        .sort(),
    ).toEqual(["watch deployments", "watch events", "watch pods"]);
    await watchesAre(0);
  });

  test("outlasts a restart of the API server, during which the job came up", async () => {
    api().put(deployment());
    const onProgress = jest.fn();
    const wait = waitFor(connect(), "orders", onProgress);
    await watchesAre(3);
    await api().stop();
    await eventually(() => expect(onProgress).toHaveBeenCalledWith(expect.stringContaining("API cannot be reached")));
    run("orders");
    await api().start();
    expect((await wait).outcome).toEqual({ status: "passed", phase: "running" });
  });

  test("fails at once, naming the verb, when pods may not be listed", async () => {
    api().forbidden.add("list pods");
    const { outcome } = await waitFor(connect(), "orders");
    expect(outcome).toMatchObject({ status: "failed", phase: "unreachable", fault: { code: "api" } });
    expect(outcome.fault.details[0]).toContain('cannot list resource "pods" in the namespace "jobs"');
  });

  test("needs no right to events", async () => {
    api().forbidden.add("list events");
    run("orders");
    expect((await waitFor(connect(), "orders")).outcome.status).toBe("passed");
  });
});

test("one look at a cluster that is down says unreachable, not missing", async () => {
  await api().stop();
  const clients = new ClusterClients(connect(), {});
  const { condition } = await judgeOnce(clients, goal()).finally(() => clients.close());
  expect(condition.phase).toBe("unreachable");
});
