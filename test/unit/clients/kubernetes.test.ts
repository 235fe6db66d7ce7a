import { readFileSync, truncateSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Flink } from "../../../sdk/clients/flink";
import { Kubernetes, kubernetesFor, named, TYPES } from "../../../sdk/clients/kubernetes";
import { PATIENCE_MS } from "../support/eventually";
import { answer, useApiServer } from "../support/fakeApiServer";
import { job, jobManagerWith, pod } from "../support/liveObjects";
import { useScratchDirectory } from "../support/scratchDirectory";

jest.setTimeout(PATIENCE_MS);

const api = useApiServer();
const scratch = useScratchDirectory();
const POD = named(TYPES.pod, "jobs", "orders-jobmanager");

const connect = (kubeconfig = api().kubeconfig()) => new Kubernetes({ kubeconfig }, [1, 1, 1]);

beforeEach(() => api().put(pod()));

describe("only a 404 means absent", () => {
  test("an object that is not there", async () => {
    expect(await connect().get(named(TYPES.pod, "jobs", "other"))).toBeUndefined();
    expect(api().count("get pods")).toBe(1);
  });

  // https://github.com/apache/streampark/issues/3618
  test.each([408, 429, 500, 503, 504])("a passing %i is retried, and a lasting one is an error", async (status) => {
    api().fail("get pods", status, status);
    expect(await connect().get(POD)).toMatchObject(POD);
    api().fail("get pods", status, status, status, status);
    await expect(connect().get(POD)).rejects.toThrow(`The Kubernetes API at ${api().url} failed: try again later`);
  });

  test("a server that is down is an error", async () => {
    await api().stop();
    await expect(connect().get(POD)).rejects.toMatchObject({
      status: 0,
      message: expect.stringContaining("ECONNREFUSED"),
    });
  });

  test("a refusal is an error at once, in the server's own words", async () => {
    api().forbidden.add("get pods");
    const message = 'pods is forbidden: User "tester" cannot get resource "pods" in the namespace "jobs"';
    await expect(connect().get(POD)).rejects.toMatchObject({ status: 403, message });
    expect(api().count("get pods")).toBe(1);
  });
});

test("equal connections share a client", () => {
  expect(kubernetesFor({ kubeconfig: "a" })).toBe(kubernetesFor({ kubeconfig: "a", context: undefined }));
  expect(kubernetesFor({ kubeconfig: "a" })).not.toBe(kubernetesFor({ kubeconfig: "a", context: "b" }));
});

describe("credentials", () => {
  const withPlugin = (script) =>
    api().kubeconfig({ exec: { apiVersion: "client.authentication.k8s.io/v1", command: "sh", args: ["-c", script] } });

  test("a plugin is told what is asked of it, and runs once for many requests", async () => {
    const calls = scratch.write("calls", "");
    const credential = JSON.stringify({ status: { token: "t", expirationTimestamp: "2999-01-01T00:00:00Z" } });
    const kubernetes = connect(withPlugin(`echo "$KUBERNETES_EXEC_INFO" >> '${calls}'; echo '${credential}'`));
    api().token = "t";
    await Promise.all(Array.from({ length: 20 }, () => kubernetes.get(POD)));
    expect(JSON.parse(readFileSync(calls, "utf8"))).toMatchObject({ apiVersion: "client.authentication.k8s.io/v1" });
  });

  test("a credential without an expiry is kept until the server refuses it", async () => {
    const calls = scratch.write("calls", "");
    const kubernetes = connect(
      withPlugin(`printf x >> '${calls}'; echo '{"status": {"token": "'$(cat '${calls}')'"}}'`),
    );
    for (const token of ["x", "x", "xx", "xx"]) {
      api().token = token;
      await kubernetes.get(POD);
    }
    expect(readFileSync(calls, "utf8")).toBe("xx");
  });

  test("a plugin that asks for it is told about the cluster", async () => {
    const info = scratch.write("info", "");
    const config = JSON.parse(
      withPlugin(`echo "$KUBERNETES_EXEC_INFO" > '${info}'; echo '{"status": {"token": "t"}}'`),
    );
    config.users[0].user.exec.provideClusterInfo = true;
    config.clusters[0].cluster.extensions = [
      { name: "client.authentication.k8s.io/exec", extension: { audience: "a" } },
    ];
    await connect(JSON.stringify(config)).get(POD);
    expect(JSON.parse(readFileSync(info, "utf8")).spec.cluster).toEqual({
      server: api().url,
      "insecure-skip-tls-verify": true,
      config: { audience: "a" },
    });
  });

  test("impersonation is sent with every kind of request, each group by itself", async () => {
    const user = { as: "ci", "as-uid": "7", "as-groups": ["a", "b"], "as-user-extra": { "example.com/team": ["x"] } };
    const kubernetes = connect(api().kubeconfig(user));
    api().listeners.set("orders-jobmanager", jobManagerWith([job()]));
    api().forbidden.add("get pods/proxy");
    await kubernetes.list({ type: TYPES.pod, namespace: "jobs" });
    await new Flink(kubernetes, { namespace: "jobs", pod: "orders-jobmanager", port: 8081 }).jobs();
    expect(api().requests).toEqual(["list pods", "get pods/proxy", "get pods/portforward"]);
    for (const headers of api().headers) {
      expect(headers).toMatchObject({
        "impersonate-user": ["ci"],
        "impersonate-uid": ["7"],
        "impersonate-group": ["a", "b"],
        "impersonate-extra-example.com%2fteam": ["x"],
      });
    }
  });

  test("a plugin that fails is quoted, and the server's address is known all the same", async () => {
    const kubernetes = connect(withPlugin("echo 'The SSO session has expired' >&2; exit 1"));
    await expect(kubernetes.get(POD)).rejects.toThrow('"tester" gets no credentials: The SSO session has expired');
    expect(await kubernetes.server()).toBe(api().url);
  });

  test("a token that stays wrong is an error", async () => {
    api().token = "right";
    await expect(connect(api().kubeconfig({ token: "wrong" })).get(POD)).rejects.toThrow("failed: Unauthorized");
  });

  test("a kubeconfig that could not be read is read again by the next request", async () => {
    const kubernetes = connect(scratch.write("half-written", "{"));
    await expect(kubernetes.get(POD)).rejects.toThrow("cannot be read");
    scratch.write("half-written", api().kubeconfig());
    expect(await kubernetes.get(POD)).toMatchObject(POD);
  });

  test("their renewal does not follow a switch of the current context", async () => {
    const kubernetes = connect(scratch.write("switched", api().kubeconfig({ token: "old" })));
    await kubernetes.get(POD);
    api().token = "new";
    scratch.write(
      "switched",
      api().kubeconfig({ token: "new" }).replace('"current-context":"fake"', '"current-context":"prod"'),
    );
    expect(await kubernetes.get(POD)).toMatchObject(POD);
  });

  test("are not sent to a plain HTTP address, such as kubectl proxy's", async () => {
    const kubeconfig = api().kubeconfig({ token: "t" }).replace(',"insecure-skip-tls-verify":true', "");
    expect(await connect(kubeconfig).get(POD)).toMatchObject(POD);
    expect(api().lastAuthorization).toBeUndefined();
  });
});

describe("Flink's REST API", () => {
  const flink = () => new Flink(connect(), { namespace: "jobs", pod: "orders-jobmanager", port: 8081 });
  const forbidProxy = () => api().forbidden.add("get pods/proxy").add("create pods/proxy").add("patch pods/proxy");

  beforeEach(() => api().listeners.set("orders-jobmanager", jobManagerWith([job()])));

  test("is reached through the pod proxy, and its 404 is its own", async () => {
    expect(await flink().jobs()).toEqual([job()]);
    expect(await flink().checkpoints("unknown")).toBeUndefined();
    expect(api().requests).toEqual(["get pods/proxy", "get pods/proxy"]);
  });

  test("is reached by port-forward where the proxy is forbidden, which is then not tried again", async () => {
    forbidProxy();
    const client = flink();
    expect(await client.jobs()).toEqual([job()]);
    expect(await client.jobs()).toEqual([job()]);
    expect(api().requests).toEqual(["get pods/proxy", "get pods/portforward", "get pods/portforward"]);
  });

  test("is reached with TLS once Flink has redirected, which is remembered for that pod alone", async () => {
    api().secured.add("orders-jobmanager");
    api().listeners.set("plain", jobManagerWith([]));
    const kubernetes = connect();
    const jobsOf = (pod) => new Flink(kubernetes, { namespace: "jobs", pod, port: 8081 }).jobs();
    expect([await jobsOf("orders-jobmanager"), await jobsOf("plain"), await jobsOf("orders-jobmanager")]).toEqual([
      [job()],
      [],
      [job()],
    ]);
    expect(api().count("get pods/proxy")).toBe(4);
  });

  test("where both are forbidden, the error names the verbs to grant", async () => {
    forbidProxy().add("get pods/portforward");
    await expect(flink().jobs()).rejects.toThrow(
      'grant "get" on pods/proxy, or "get" and "create" on pods/portforward',
    );
    await expect(flink().cancel("id")).rejects.toThrow('In namespace jobs, grant "patch" on pods/proxy');
  });

  test("the API server's 404 for a pod that has gone does not mean that the job has no checkpoints", async () => {
    api().fail("get pods/proxy", 404, 404);
    api().fail("get pods/portforward", 404);
    await expect(flink().checkpoints("id")).rejects.toMatchObject({ status: 0 });
  });

  test("a write that may have arrived is not sent again", async () => {
    api().fail("create pods/proxy", 504);
    await expect(flink().stopWithSavepoint("id", { triggerId: "trigger", format: "native" })).rejects.toMatchObject({
      status: 504,
    });
    expect(api().requests).toEqual(["create pods/proxy"]);
  });

  const MEGABYTE = 2 ** 20;

  test.each([
    ["the proxy", 300, () => undefined],
    ["port-forward", 100, forbidProxy],
  ])("a jar sent by %s (%i MB) arrives whole, with little of it in memory", async (_, megabytes, chooseRoute) => {
    chooseRoute();
    // As in a submission, a read comes first and settles the route.
    const client = flink();
    await client.jobs();
    const jar = scratch.write("large.jar", "");
    truncateSync(jar, megabytes * MEGABYTE);
    let [read, received, mostInFlight, announced] = [0, 0, 0, 0];
    api().listeners.set("orders-jobmanager", async (request, response) => {
      announced = Number(request.headers["content-length"]);
      // Takes nothing for as long as the sender goes on reading.
      for (let before = -1; before !== read; await sleep(100)) before = read;
      for await (const chunk of request) received += chunk.length;
      answer(response, 200, { filename: "/tmp/upload/1_job.jar" });
    });
    const id = await client.upload(jar, (sent) => {
      read = sent;
      mostInFlight = Math.max(mostInFlight, read - received);
    });
    expect([id, read, received]).toEqual(["1_job.jar", megabytes * MEGABYTE, announced]);
    // The kernel's socket buffers account for most of this.
    expect(mostInFlight).toBeLessThan(80 * MEGABYTE);
  });
});
