// HTTP to a pod or Service, through the API server: by its proxy, or by port-forward where the proxy cannot be used.
import * as http from "node:http";
import * as https from "node:https";
import { Duplex, PassThrough, type Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import * as tls from "node:tls";
import { valueAt } from "../spec/tree";
import { ApiError, messageOf, parseJson } from "./errors";
import { withTimeout, type Session } from "./session";

/** What a request needs of the Kubernetes client. */
interface ApiServer {
  session(): Promise<Session>;
  server(): Promise<string>;
  renewCredentials(): void;
}

export interface PodPort {
  namespace: string;
  pod: string;
  port: number;
}

export interface HttpRequest {
  method: string;
  path: string;
  headers?: Record<string, string | number>;
  /** A function, so that a stream can be sent again by another route. */
  body?: () => Readable;
  /** Takes the answer piece by piece, which is then not kept. */
  onData?: (piece: Buffer) => void;
  /** Takes over an answer that is no error, with its headers. */
  onSuccess?: (incoming: http.IncomingMessage) => Promise<void>;
  /** How long the connection may be silent. */
  timeoutMs: number;
  signal?: AbortSignal;
}

export interface HttpResponse {
  status: number;
  body: string;
}

export type Route = (kubernetes: ApiServer, target: PodPort, request: HttpRequest) => Promise<HttpResponse>;

/** What Flink answers plain HTTP with when it has TLS. */
export const MOVED_TO_TLS = 301;

function send(outgoing: http.ClientRequest, { body, timeoutMs }: HttpRequest): Promise<http.IncomingMessage> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => outgoing.destroy(new Error(`no answer in ${timeoutMs / 1000} s`)), timeoutMs);
    outgoing.on("response", (incoming) => resolve(incoming.on("data", () => timer.refresh()).pause()));
    outgoing.on("error", (error) => reject(new ApiError(0, messageOf(error))));
    outgoing.on("close", () => clearTimeout(timer));
    if (!body) return void outgoing.end();
    const source = body();
    pipeline(source, outgoing).catch(reject);
    source.on("data", () => timer.refresh());
  });
}

/** A request to the API server itself, with its credentials, whose answer is streamed. */
export async function requestFromApiServer(kubernetes: ApiServer, request: HttpRequest): Promise<http.IncomingMessage> {
  const { config, readAgents } = await kubernetes.session();
  const url = new URL((await kubernetes.server()).replace(/\/$/, "") + request.path);
  const options: https.RequestOptions = {
    method: request.method,
    headers: { ...request.headers },
    signal: request.signal,
  };
  await config.applyToHTTPSOptions(options);
  options.agent = readAgents.like(options);
  return send((url.protocol === "http:" ? http : https).request(url, options), request);
}

export async function read(incoming: http.IncomingMessage, { onData, onSuccess }: HttpRequest): Promise<HttpResponse> {
  const status = incoming.statusCode ?? 0;
  try {
    if (onSuccess && status < 400 && status !== MOVED_TO_TLS)
      return await onSuccess(incoming).then(() => ({ status, body: "" }));
    if (onData) for await (const piece of incoming) onData(piece as Buffer);
    return { status, body: onData ? "" : await text(incoming) };
  } catch (error) {
    throw new ApiError(0, messageOf(error));
  }
}

export const proxy =
  (scheme: "http" | "https"): Route =>
  async (kubernetes, { namespace, pod, port }, request) => {
    const path = `/api/v1/namespaces/${namespace}/pods/${scheme}:${pod}:${port}/proxy${request.path}`;
    const response = await read(await requestFromApiServer(kubernetes, { ...request, path }), request);
    if (response.status === 401) kubernetes.renewCredentials();
    // The API server's own failures are Status objects or plain text; Flink's are JSON of its own.
    const json = response.status >= 400 ? parseJson(response.body) : {};
    if (json !== undefined && valueAt(json, ["kind"]) !== "Status") return response;
    throw new ApiError(response.status, json ? messageOf(json) : response.body.slice(0, 200));
  };

/** What is used of the `ws` package's class, whose types the Kubernetes client does not install. */
interface WebSocket {
  OPEN: number;
  readyState: number;
  bufferedAmount: number;
  on(event: "close", listener: () => void): void;
  close(): void;
}

/** With `secure`, the connection has TLS. */
export async function portForward(
  kubernetes: ApiServer,
  { namespace, pod, port }: PodPort,
  request: HttpRequest,
  secure?: tls.ConnectionOptions,
): Promise<HttpResponse> {
  const { config, library } = await kubernetes.session();
  const [toPod, fromPod, errors] = [new PassThrough(), new PassThrough(), new PassThrough()];
  const opened: unknown = await withTimeout(
    new library.PortForward(config).portForward(namespace, pod, [port], fromPod, errors, toPod),
  ).catch((error: unknown) => {
    throw new ApiError(Number(/response: (\d{3})/.exec(messageOf(error))?.[1] ?? 0), messageOf(error));
  });
  const socket = typeof opened === "function" ? undefined : (opened as WebSocket);
  socket?.on("close", () => fromPod.end());
  errors.on("data", (message: Buffer) => message.length > 0 && fromPod.destroy(new Error(String(message))));
  // The library sends whatever it is given at once, so a large upload is held back here.
  const isBackedUp = (): boolean => socket?.readyState === socket?.OPEN && (socket?.bufferedAmount ?? 0) >= 2 ** 22;
  const resumeWhenSent = (): void => void (isBackedUp() ? setTimeout(resumeWhenSent, 5) : toPod.resume());
  toPod.on("data", () => {
    if (!isBackedUp()) return;
    toPod.pause();
    resumeWhenSent();
  });
  try {
    const { method, path, headers, signal } = request;
    const plain = Duplex.from({ writable: toPod, readable: fromPod });
    const createConnection = (): Duplex => (secure ? tls.connect({ ...secure, socket: plain }) : plain);
    return await read(await send(http.request({ method, path, headers, signal, createConnection }), request), request);
  } finally {
    socket?.close();
  }
}
