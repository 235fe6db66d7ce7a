// A Kubernetes API server on loopback: get, list, create, watch, logs, rights, tokens, and both ways to a pod's port.
import * as http from "node:http";
import * as net from "node:net";
import { json } from "node:stream/consumers";
import { createWebSocketStream, WebSocketServer } from "ws";

const PATH =
  /^\/(?:api|apis\/[^/]+)\/[^/]+(?:\/namespaces\/(?<namespace>[^/]+))?(?:\/(?<plural>[^/]+))?(?:\/(?<name>[^/]+))?(?:\/(?<sub>[^/]+))?(?<rest>.*)$/;
const VERBS = { GET: "get", POST: "create", PATCH: "patch", DELETE: "delete" };

const pluralOf = ({ kind }) => `${kind.toLowerCase()}s`;
const keyOf = (object) => `${pluralOf(object)}/${object.metadata.namespace}/${object.metadata.name}`;

function hasLabels(labels = {}, selector) {
  return (selector.match(/[^,(]+(\([^)]*\))?/g) ?? []).every((term) => {
    const [key, ...values] = term.split(/ in \(|[=,)]/).filter(Boolean);
    return values.length === 0 ? key in labels : values.includes(labels[key]);
  });
}

function isIn(object, { plural, namespace, selector }) {
  const isInNamespace = !namespace || object.metadata.namespace === namespace;
  return pluralOf(object) === plural && isInNamespace && hasLabels(object.metadata.labels, selector);
}

function parse(request) {
  const url = new URL(request.url, "http://localhost");
  const { namespace, plural = "", name, sub, rest } = PATH.exec(url.pathname)?.groups ?? {};
  const collectionVerb = url.searchParams.has("watch") ? "watch" : "list";
  const verb = request.method === "GET" && !name ? collectionVerb : VERBS[request.method];
  const [selector, version] = ["labelSelector", "resourceVersion"].map((key) => url.searchParams.get(key) ?? "");
  const resource = sub ? `${plural}/${sub}` : plural;
  return { namespace, plural, name, sub, verb, resource, selector, version, rest: rest + url.search };
}

export function answer(response, status, body) {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

const failure = (code, message) => ({ kind: "Status", apiVersion: "v1", status: "Failure", code, message });

export function listen(server, port = 0): Promise<number> {
  return new Promise((resolve) => server.listen(port, "127.0.0.1", () => resolve(server.address().port)));
}

export class FakeApiServer {
  /** Each request, as "<verb> <resource>". */
  requests: string[] = [];
  /** Requests, written the same way, that are refused. */
  forbidden = new Set<string>();
  /** The only token that is accepted. Without one, anybody is. */
  token?: string;
  lastAuthorization?: string;
  /** Of each request, with every line of a repeated header. */
  headers: NodeJS.Dict<string[]>[] = [];
  hasOperator = true;
  /** What listens in each pod, by its name. */
  listeners = new Map<string, http.RequestListener>();
  /** The pods whose port has TLS, which only the proxy is able to speak here. */
  secured = new Set<string>();
  /** Each pod's log, or what answers the requests for it. */
  logs = new Map<string, string | http.RequestListener>();
  watches = new Set<{ scope; response }>();
  private port = 0;
  private objects = new Map();
  private history = [];
  private failures: { request: string; status: number }[] = [];
  private sockets = new Set<net.Socket>();
  private server = http
    .createServer((request, response) => void this.serve(request, response))
    .on("upgrade", (request, socket, head) => this.forward(request, socket, head))
    .on("connection", (socket) => this.sockets.add(socket));

  get url() {
    return `http://127.0.0.1:${this.port}`;
  }

  /** After a stop, on the same port and with the same objects. */
  async start() {
    this.port = await listen(this.server, this.port);
  }

  async stop() {
    for (const socket of this.sockets) socket.destroy();
    await new Promise((resolve) => this.server.close(resolve));
  }

  kubeconfig(user = {}) {
    return JSON.stringify({
      "current-context": "fake",
      clusters: [{ name: "fake", cluster: { server: this.url, "insecure-skip-tls-verify": true } }],
      users: [{ name: "tester", user }],
      contexts: [{ name: "fake", context: { cluster: "fake", user: "tester", namespace: "jobs" } }],
    });
  }

  put(...objects) {
    for (const object of objects) {
      this.announce(this.objects.has(keyOf(object)) ? "MODIFIED" : "ADDED", object);
      this.objects.set(keyOf(object), object);
    }
  }

  remove(object) {
    this.objects.delete(keyOf(object));
    this.announce("DELETED", object);
  }

  /** Answers the next such requests with these statuses, one each. */
  fail(request, ...statuses) {
    this.failures.push(...statuses.map((status) => ({ request, status })));
  }

  count(request) {
    return this.requests.filter((one) => one === request).length;
  }

  endWatches(how: "cleanly" | "by a reset" | "with 410 Gone") {
    const gone = JSON.stringify({ type: "ERROR", object: failure(410, "too old resource version") });
    for (const { response } of this.watches) {
      if (how === "by a reset") response.destroy();
      else response.end(how === "cleanly" ? "" : `${gone}\n`);
    }
    this.watches.clear();
  }

  private announce(type, object) {
    this.history.push({ type, object });
    for (const watch of this.watches) this.tell(watch, [{ type, object }]);
  }

  private tell({ scope, response }, events) {
    for (const event of events) if (isIn(event.object, scope)) response.write(`${JSON.stringify(event)}\n`);
  }

  private refusal(request, { verb, resource, namespace }) {
    const asked = `${verb} ${resource}`;
    this.requests.push(asked);
    this.headers.push(request.headersDistinct);
    this.lastAuthorization = request.headers.authorization;
    if (this.token && this.lastAuthorization !== `Bearer ${this.token}`) return failure(401, "Unauthorized");
    if (this.forbidden.has(asked)) {
      const where = namespace ? `in the namespace "${namespace}"` : "at the cluster scope";
      return failure(403, `${resource} is forbidden: User "tester" cannot ${verb} resource "${resource}" ${where}`);
    }
    if (!this.hasOperator && request.url.startsWith("/apis/flink.apache.org"))
      return failure(404, "the server could not find the requested resource");
    const index = this.failures.findIndex((one) => one.request === asked);
    return index < 0 ? undefined : failure(this.failures.splice(index, 1)[0].status, "try again later");
  }

  private async serve(request, response) {
    const scope = parse(request);
    const refusal = this.refusal(request, scope);
    if (refusal) return answer(response, refusal.code, refusal);
    if (scope.sub === "proxy") {
      const listener = this.listeners.get(scope.name.split(":")[1]);
      if (this.secured.has(scope.name.split(":")[1]) && scope.name.startsWith("http:"))
        return void response.writeHead(301).end();
      if (!listener) return answer(response, 503, failure(503, "error trying to reach service: connection refused"));
      return listener(Object.assign(request, { url: scope.rest }), response);
    }
    if (scope.sub === "log") {
      const log = this.logs.get(scope.name);
      if (typeof log === "function") return log(request, response);
      return response.writeHead(200, { "content-type": "text/plain" }).end(log);
    }
    if (scope.verb === "create") {
      const object = await json(request);
      this.put(object);
      return answer(response, 201, object);
    }
    if (scope.verb === "watch") {
      const watch = { scope, response };
      response.on("close", () => this.watches.delete(watch)).flushHeaders();
      this.watches.add(watch);
      return this.tell(watch, this.history.slice(Number(scope.version)));
    }
    const items = [...this.objects.values()].filter((object) => isIn(object, scope));
    const metadata = { resourceVersion: String(this.history.length) };
    if (scope.verb === "list") return answer(response, 200, { apiVersion: "v1", kind: "List", metadata, items });
    const object = items.find((item) => item.metadata.name === scope.name);
    answer(response, object ? 200 : 404, object ?? failure(404, `${scope.plural} "${scope.name}" not found`));
  }

  /** Port-forward: each message starts with its channel's number, and each channel with the port's. */
  private forward(request, socket, head) {
    const scope = parse(request);
    const listener = this.listeners.get(scope.name);
    const status = this.refusal(request, scope)?.code ?? (listener ? undefined : 502);
    if (status) return socket.end(`HTTP/1.1 ${status} ${http.STATUS_CODES[status]}\r\n\r\n`);
    new WebSocketServer({ noServer: true }).handleUpgrade(request, socket, head, async (webSocket) => {
      const channels = createWebSocketStream(webSocket, { readableObjectMode: true, readableHighWaterMark: 1 });
      const pod = http.createServer(listener);
      const toPod = net.connect(await listen(pod), "127.0.0.1");
      for (const channel of [0, 1]) webSocket.send(Buffer.from([channel, 0x91, 0x1f]));
      toPod.on("data", (data) => webSocket.send(Buffer.concat([Buffer.from([0]), data])));
      toPod.on("drain", () => channels.resume()).on("error", () => webSocket.close());
      channels.on("data", (message) => toPod.write(message.subarray(1)) || channels.pause());
      channels.on("error", () => toPod.destroy());
      webSocket.on("close", () => pod.close().closeAllConnections());
    });
  }
}

/** Gives each test of a file a new server, through the function that it returns. */
export function useApiServer(): () => FakeApiServer {
  let server;
  beforeEach(() => (server = new FakeApiServer()).start());
  afterEach(() => server.stop());
  return () => server;
}
