import { readFileSync } from "node:fs";
import * as http from "node:http";
import * as net from "node:net";
import { download } from "../../../sdk/clients/jars";
import { Kubernetes, named, TYPES } from "../../../sdk/clients/kubernetes";
import { proxyFor } from "../../../sdk/clients/proxy";
import { PATIENCE_MS } from "../support/eventually";
import { listen, useApiServer } from "../support/fakeApiServer";
import { pod } from "../support/liveObjects";
import { useScratchDirectory } from "../support/scratchDirectory";

jest.setTimeout(PATIENCE_MS);

test.each([
  ["https://api.example.com", "", true],
  ["http://api.example.com", "", false],
  ["https://localhost:6443", "", false],
  ["https://127.0.0.2", "", false],
  ["https://[::1]", "", false],
  ["https://api.example.com", "*", false],
  ["https://api.example.com", "other, Example.com", false],
  ["https://api.example.com", "*.example.com", false],
  ["https://example.com", ".example.com", true],
  ["https://notexample.com", "example.com,", true],
  ["https://example.com:6443", "example.com:443", true],
  ["https://example.com", "example.com:443", false],
  ["https://10.96.0.1", "10.0.0.0/8", false],
  ["https://11.0.0.1", "10.0.0.0/8,10.0.0.0/99,10.0.0.0/", true],
  ["https://[fd00::1]", "fd00::/8", false],
  ["https://[fd00::1]:6443", "fd00::1", false],
])("%s with NO_PROXY=%s goes through HTTPS_PROXY: %s", (url, no_proxy, isProxied) => {
  expect(proxyFor(new URL(url), { HTTPS_PROXY: "proxy:3128", no_proxy })).toBe(
    isProxied ? "http://proxy:3128" : undefined,
  );
});

describe("a server that only the proxy can reach", () => {
  const [api, scratch] = [useApiServer(), useScratchDirectory()];
  const environment = process.env;
  const proxy = http
    .createServer(({ url }, response) => response.end(`the jar at ${url}`))
    .on("connect", (_, socket) => {
      const upstream = net.connect(Number(new URL(api().url).port), "127.0.0.1");
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      for (const [from, to] of [
        [socket, upstream],
        [upstream, socket],
      ])
        from.on("error", () => to.destroy()).pipe(to);
    });
  beforeAll(async () => {
    process.env = { ...environment, HTTP_PROXY: `http://127.0.0.1:${await listen(proxy)}`, NO_PROXY: "none" };
  });
  afterAll(() => {
    process.env = environment;
    proxy.close().closeAllConnections();
  });

  test("answers reads and lists", async () => {
    api().put(pod());
    const kubernetes = new Kubernetes({ kubeconfig: api().kubeconfig().replace(api().url, "http://api.invalid") }, []);
    expect(await kubernetes.get(named(TYPES.pod, "jobs", "orders-jobmanager"))).toBeDefined();
    expect((await kubernetes.list({ type: TYPES.pod, namespace: "jobs" })).items).toHaveLength(1);
  });

  test("serves a jar", async () => {
    const file = scratch.write("job.jar", "");
    await download(undefined, "http://jars.invalid/job.jar", file);
    expect(readFileSync(file, "utf8")).toBe("the jar at http://jars.invalid/job.jar");
  });
});
