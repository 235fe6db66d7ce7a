// A session job's one jar, on the machine that runs Pulumi: its own, a download, or a bundle with its dependencies.
import { createWriteStream } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { mainClassOf, manifestEntry, nestedJarsOf, zipOf, type ZipEntry } from "../clients/archives";
import { messageOf } from "../clients/errors";
import { download, isZip, sha256Of } from "../clients/jars";
import { sqlStepsOf } from "../render/program";
import RUNNER from "../render/sqlRunner.json";
import { needsBundle, type FileSource, type LocalFile } from "../spec/files";
import type { SessionJobSpec } from "../spec/types";
import type { ClusterWorld } from "../lifecycle/clusterWorld";
import { checkFailure, type Failure } from "../status/failure";

export function changedSince({ path }: LocalFile): Failure {
  return checkFailure({ summary: `${path} has changed since this update began.`, next: "Run pulumi up again." });
}

/** Temporary files, until `close`. */
export class Scratch {
  private folder?: string;
  private count = 0;

  async newPath(): Promise<string> {
    this.folder ??= await mkdtemp(join(tmpdir(), "pulumi-flink-"));
    return join(this.folder, String(this.count++));
  }

  async save(content: Readable): Promise<string> {
    const path = await this.newPath();
    await pipeline(content, createWriteStream(path));
    return path;
  }

  async close(): Promise<void> {
    if (this.folder) await rm(this.folder, { recursive: true, force: true });
  }
}

async function fileOf(world: ClusterWorld, scratch: Scratch, source: FileSource, field: string): Promise<string> {
  if (typeof source !== "string") {
    if ((await sha256Of(source.path)) === source.sha256) return source.path;
    throw changedSince(source);
  }
  const file = await scratch.newPath();
  world.report.progress(`downloading ${field}`);
  await download(world.kubernetes, source, file).catch((error: unknown) => {
    throw checkFailure({
      summary: messageOf(error),
      next: `Correct ${field}. It must be reachable from here, or be a Service's name ending in .svc.`,
    });
  });
  if (await isZip(file)) return file;
  throw checkFailure({
    summary: `What ${field} serves is not a jar.`,
    next: "Check that the URL does not lead to a login page.",
  });
}

export interface JobJar {
  file: string;
  /** The jars that its classes are in. */
  parts: string[];
}

export async function jobJarOf(world: ClusterWorld, scratch: Scratch, spec: SessionJobSpec): Promise<JobJar> {
  const { jar, jarURI, dependencies = [] } = spec.job;
  const source = jar ?? jarURI;
  const own = source ? [await fileOf(world, scratch, source, "job.jarURI")] : [];
  const [main] = own;
  if (main && !needsBundle(spec)) return { file: main, parts: own };

  const parts = [...own];
  for (const [index, one] of dependencies.entries())
    parts.push(await fileOf(world, scratch, one, `job.dependencies[${index}]`));
  const steps = sqlStepsOf(spec);
  const jars = [
    ...parts,
    ...(main ? await nestedJarsOf(main) : []),
    ...(steps ? [Buffer.from(RUNNER.jar, "base64")] : []),
  ];
  const entries: ZipEntry[] = [
    manifestEntry(main ? await mainClassOf(main) : ""),
    ...(steps ? [{ name: "pulumiflink/steps", content: Buffer.from(`${steps.join("\0")}\0`) }] : []),
    ...jars.map((content, index) => ({ name: `lib/${index}.jar`, content })),
  ];
  return { file: await scratch.save(await zipOf(entries)), parts };
}
