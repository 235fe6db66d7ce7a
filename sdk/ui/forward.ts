// Passes one request on to whichever JobManager is ready at that moment, and its answer back.
import { createReadStream, createWriteStream } from "node:fs";
import { mkdtemp, rm, stat } from "node:fs/promises";
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { hasStatus, messageOf } from "../clients/errors";
import type { Kubernetes } from "../clients/kubernetes";
import { requestFromPod } from "../clients/routes";
import type { HttpRequest } from "../clients/tunnel";
import type { ClusterPods } from "../status/clusterPods";
import { restPortOf } from "../status/flinkProbe";
import { isReady, ofComponent } from "../status/observation";
import { quote } from "../status/quote";
import { refusalOf } from "./guard";

const READ_TIMEOUT_MS = 20_000;
/** Flink answers a submission only when `main()` has run. */
const WRITE_TIMEOUT_MS = 300_000;

/** No others, since the API server would act on some, such as Impersonate-User. */
const REQUEST_HEADERS = ["accept", "content-type", "if-modified-since"];
/** Without those by which Flink lets every web site read its answers. */
const ANSWER_HEADERS = [
  ...["content-type", "content-length", "content-encoding", "content-disposition"],
  ...["cache-control", "expires", "last-modified"],
];

function pick(headers: IncomingHttpHeaders, names: string[]): Record<string, string> {
  return Object.fromEntries(names.flatMap((name) => (headers[name] ? [[name, String(headers[name])]] : [])));
}

function page(response: ServerResponse, status: number, ...paragraphs: string[]): void {
  if (response.headersSent) return void response.destroy();
  response.writeHead(status, {
    "content-type": "text/plain; charset=utf-8",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
    ...(status === 503 && { refresh: "2", "retry-after": "2" }),
  });
  response.end(`${paragraphs.join("\n\n")}\n`);
}

type Body = Pick<HttpRequest, "body" | "headers">;

/** A body may have to be sent again by another route, and a jar is too large to keep in memory. */
async function withBody(request: IncomingMessage, use: (body: Body) => Promise<void>): Promise<void> {
  const { "content-length": length = "0", "transfer-encoding": encoding } = request.headers;
  if (length === "0" && !encoding) return use({});
  const folder = await mkdtemp(join(tmpdir(), "pulumi-flink-ui-"));
  try {
    const file = join(folder, "body");
    await pipeline(request, createWriteStream(file));
    await use({ body: () => createReadStream(file), headers: { "content-length": (await stat(file)).size } });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

export class Forwarder {
  private lastNote?: string;

  constructor(
    private readonly kubernetes: Kubernetes,
    private readonly pods: ClusterPods,
    private readonly note: (text: string) => void,
  ) {}

  handle(request: IncomingMessage, response: ServerResponse): void {
    const refusal = refusalOf(request);
    if (refusal) return page(response, refusal.status, refusal.text);
    withBody(request, (body) => this.forward(request, body, response)).catch((error: unknown) =>
      page(response, 500, `The request could not be passed on: ${messageOf(error)}`),
    );
  }

  private noteOnce(text: string): void {
    if (text !== this.lastNote) this.note(text);
    this.lastNote = text;
  }

  private async forward(request: IncomingMessage, { body, headers }: Body, response: ServerResponse): Promise<void> {
    const { method = "GET", url: path = "/" } = request;
    const left = new AbortController();
    response.on("close", () => response.writableFinished || left.abort());
    const outgoing: HttpRequest = {
      method,
      path,
      body,
      headers: { ...pick(request.headers, REQUEST_HEADERS), ...headers },
      timeoutMs: method === "GET" ? READ_TIMEOUT_MS : WRITE_TIMEOUT_MS,
      signal: left.signal,
      onSuccess: (answer) => {
        response.writeHead(answer.statusCode ?? 200, pick(answer.headers, ANSWER_HEADERS));
        // An answer that breaks off ends the browser's connection too. It cannot be begun again.
        return pipeline(answer, response).catch(() => undefined);
      },
    };

    let reason = this.pods.problem?.message;
    // Always the oldest first, as an uploaded jar stays on one pod's disk. A standby answers by asking the leader.
    for (const pod of ofComponent(this.pods.items(), "jobmanager").filter(isReady)) {
      try {
        const answer = await requestFromPod(this.kubernetes, restPortOf(pod), outgoing);
        if (!response.headersSent)
          response.writeHead(answer.status, { "content-type": "application/json" }).end(answer.body);
        return this.noteOnce(`Requests go to JobManager pod ${pod.metadata?.name}.`);
      } catch (error) {
        if (left.signal.aborted) return;
        reason = quote(messageOf(error), undefined).join();
        if (hasStatus(error, 403)) {
          this.noteOnce(reason);
          return page(response, 403, reason);
        }
        // A write that may have arrived is not sent again.
        if (method !== "GET")
          return page(response, 502, "The JobManager did not answer, but it may have acted on the request.", reason);
      }
    }
    this.noteOnce("No JobManager answers at the moment. The web UI comes back when one does.");
    const text = "No JobManager answers at the moment, as in a failover, an upgrade or a suspension.";
    page(response, 503, `${text} This page reloads by itself.`, ...(reason ? [`The last error was: ${reason}`] : []));
  }
}
