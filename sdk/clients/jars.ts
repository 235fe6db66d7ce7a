// Jars on the machine that runs Pulumi. Jars are streamed, never held in memory.
import { createHash } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { open } from "node:fs/promises";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { valueAt } from "../spec/tree";
import { messageOf } from "./errors";
import type { Kubernetes } from "./kubernetes";
import { proxyFor } from "./proxy";
import { requestFromApiServer } from "./tunnel";

const DOWNLOAD_TIMEOUT_MS = 60_000;

export async function sha256Of(file: string | Readable): Promise<string> {
  const hash = createHash("sha256");
  await pipeline(typeof file === "string" ? createReadStream(file) : file, hash);
  return hash.digest("hex");
}

/** Whether the file ends in a zip directory. Its start may be anything, such as a launch script. */
export async function isZip(file: string): Promise<boolean> {
  const handle = await open(file);
  try {
    const { size } = await handle.stat();
    const length = Math.min(size, 2 ** 16 + 22);
    const { buffer } = await handle.read(Buffer.alloc(length), 0, length, size - length);
    return buffer.includes("PK\x05\x06", 0, "latin1");
  } finally {
    await handle.close();
  }
}

/** Whether the jar has an entry for the class. A zip file holds its entries' names uncompressed. */
export async function holdsClass(file: string, className: string): Promise<boolean> {
  const entry = Buffer.from(`${className.replaceAll(".", "/")}.class`);
  let window = Buffer.alloc(0);
  for await (const chunk of createReadStream(file, { highWaterMark: 2 ** 20 })) {
    window = Buffer.concat([window.subarray(-entry.length), chunk as Buffer]);
    if (window.includes(entry)) return true;
  }
  return false;
}

async function openUrl(kubernetes: Kubernetes, url: URL): Promise<{ status: number; body: Readable }> {
  const [, service, namespace] = /^([^.]+)\.([^.]+)\.svc(?:\.cluster\.local)?$/.exec(url.hostname) ?? [];
  if (service) {
    // A Service's name resolves only inside the cluster.
    const port = url.port || (url.protocol === "https:" ? 443 : 80);
    const path = `/api/v1/namespaces/${namespace}/services/${url.protocol}${service}:${port}/proxy${url.pathname}${url.search}`;
    const body = await requestFromApiServer(kubernetes, { method: "GET", path, timeoutMs: DOWNLOAD_TIMEOUT_MS });
    return { status: body.statusCode ?? 0, body };
  }
  const credentials =
    url.username && Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString("base64");
  // Node's own fetch knows no proxies. This one is loaded on first use, as it is large.
  const { fetch, ProxyAgent } = await import("undici");
  const proxy = proxyFor(url);
  const response = await fetch(url.origin + url.pathname + url.search, {
    dispatcher: proxy ? new ProxyAgent({ uri: proxy, proxyTunnel: false }) : undefined,
    headers: credentials ? { authorization: `Basic ${credentials}` } : {},
  });
  return { status: response.status, body: Readable.from(response.body ?? []) };
}

export async function download(kubernetes: Kubernetes, uri: string, file: string): Promise<void> {
  const url = new URL(uri);
  try {
    const { status, body } = await openUrl(kubernetes, url);
    await pipeline(body, createWriteStream(file));
    if (status !== 200) throw new Error(`HTTP ${status}`);
  } catch (error) {
    // Without the query and user, which may hold credentials.
    throw new Error(
      `${url.origin}${url.pathname} cannot be downloaded: ${messageOf(valueAt(error, ["cause"]) ?? error)}.`,
      { cause: error },
    );
  }
}
