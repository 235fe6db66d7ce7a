// The files that one operation downloads or builds on the machine that runs Pulumi.
import { createWriteStream } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { download, holdsClass, isZip } from "./jars";
import type { Kubernetes } from "./kubernetes";

export class TemporaryFiles {
  private folder?: Promise<string>;
  private count = 0;

  constructor(private readonly kubernetes: Kubernetes) {}

  private async newPath(): Promise<string> {
    this.folder ??= mkdtemp(join(tmpdir(), "pulumi-flink-"));
    return join(await this.folder, String(this.count++));
  }

  /** Returns the file's path. */
  async save(content: Readable): Promise<string> {
    const path = await this.newPath();
    await pipeline(content, createWriteStream(path));
    return path;
  }

  /** Returns the file's path, or nothing if what the URL serves is not a jar. */
  async downloadJar(url: string): Promise<string | undefined> {
    const path = await this.newPath();
    await download(this.kubernetes, url, path);
    return (await isZip(path)) ? path : undefined;
  }

  holdsClass(jar: string, className: string): Promise<boolean> {
    return holdsClass(jar, className);
  }

  async close(): Promise<void> {
    if (this.folder) await rm(await this.folder, { recursive: true, force: true });
  }
}

export type TemporaryFilesApi = Pick<TemporaryFiles, "save" | "downloadJar" | "holdsClass">;
