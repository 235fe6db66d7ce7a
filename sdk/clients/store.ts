// The side of a FlinkArtifactStore that takes writes: WebDAV, by port-forward.
import { createHash } from "node:crypto";
import { Readable } from "node:stream";
import { ApiError, hasStatus } from "./errors";
import type { Kubernetes } from "./kubernetes";
import { portForward, type HttpRequest, type HttpResponse, type PodPort } from "./tunnel";

const TIMEOUT_MS = 60_000;

export interface Upload {
  content: Readable;
  size: number;
  sha256: string;
  onProgress: (sent: number) => void;
}

/** The file is not what it was when its digest was taken. */
export class ChangedFileError extends Error {}

/** Holds back the last piece until the digest is known to match, as the server keeps only a body that is whole. */
async function* verified({ content, size, sha256, onProgress }: Upload): AsyncGenerator<Buffer> {
  const hash = createHash("sha256");
  let [held, sent] = [Buffer.alloc(0) as Buffer, 0];
  for await (const piece of content as AsyncIterable<Buffer>) {
    if (sent + held.length >= size && piece.length > 0) throw new ChangedFileError();
    if (held.length > 0) yield held;
    onProgress((sent += held.length));
    hash.update((held = piece));
  }
  if (hash.digest("hex") !== sha256) throw new ChangedFileError();
  yield held;
}

export class StoreClient {
  constructor(
    private readonly kubernetes: Kubernetes,
    private readonly target: PodPort,
  ) {}

  private async request(method: string, path: string, more: Partial<HttpRequest> = {}): Promise<HttpResponse> {
    const request = { method, path: `/${path}`, timeoutMs: TIMEOUT_MS, ...more };
    const response = await portForward(this.kubernetes, this.target, request).catch((error: unknown) => {
      if (!hasStatus(error, 403)) throw error;
      const grant = `In namespace ${this.target.namespace}, it needs "get" and "create" on pods/portforward.`;
      throw new ApiError(403, `This user may not write to the artifact store. ${grant}`);
    });
    if (response.status < 300 || response.status === 404) return response;
    throw new Error(
      `It answers HTTP ${response.status}${response.status >= 500 ? ", as when its volume is full" : ""}.`,
    );
  }

  async list(folder: string): Promise<string[]> {
    const { status, body } = await this.request("GET", `${folder}/`);
    return status === 404 ? [] : (JSON.parse(body) as { name: string }[]).map(({ name }) => name);
  }

  async touch(path: string): Promise<void> {
    await this.request("PUT", path, { headers: { "content-length": 0 } });
  }

  async upload(path: string, upload: Upload): Promise<void> {
    let refusal: unknown;
    const body = (): Readable =>
      Readable.from(verified(upload), { objectMode: false }).on("error", (error) => (refusal ??= error));
    await this.request("PUT", path, { headers: { "content-length": upload.size }, body }).catch((error: unknown) => {
      throw refusal instanceof ChangedFileError ? refusal : error;
    });
  }

  /** Of what the store really holds. */
  async sha256Of(path: string): Promise<string> {
    const hash = createHash("sha256");
    await this.request("GET", path, { onData: (piece) => hash.update(piece) });
    return hash.digest("hex");
  }

  async move(from: string, to: string): Promise<void> {
    await this.request("MOVE", from, { headers: { destination: `/${to}`, overwrite: "T" } });
  }

  async remove(path: string): Promise<void> {
    await this.request("DELETE", path);
  }
}

export type StoreApi = Pick<StoreClient, keyof StoreClient>;
