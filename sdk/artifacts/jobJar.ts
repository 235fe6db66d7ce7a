// A session job's one jar, on the machine that runs Pulumi: its own, a download, or a bundle with its dependencies.
import { mainClassOf, manifestEntry, nestedJarsOf, zipOf, type ZipEntry } from "../clients/archives";
import { messageOf } from "../clients/errors";
import { sha256Of } from "../clients/jars";
import { sqlStepsOf } from "../render/program";
import RUNNER from "../render/sqlRunner.json";
import { needsBundle, type FileSource, type LocalFile } from "../spec/files";
import type { SessionJobSpec } from "../spec/types";
import type { Clients } from "../status/clients";
import { checkFailure, type Failure } from "../status/failure";

export function changedSince({ path }: LocalFile): Failure {
  return checkFailure({ summary: `${path} has changed since this update began.`, next: "Run pulumi up again." });
}

async function fileOf(clients: Clients, source: FileSource, field: string): Promise<string> {
  if (typeof source !== "string") {
    if ((await sha256Of(source.path)) === source.sha256) return source.path;
    throw changedSince(source);
  }
  clients.report.progress(`downloading ${field}`);
  const file = await clients.files.downloadJar(source).catch((error: unknown) => {
    throw checkFailure({
      summary: messageOf(error),
      next: `Correct ${field}. It must be reachable from here, or be a Service's name ending in .svc.`,
    });
  });
  if (file) return file;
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

export async function jobJarOf(clients: Clients, spec: SessionJobSpec): Promise<JobJar> {
  const { jar, jarURI, dependencies = [] } = spec.job;
  const source = jar ?? jarURI;
  const own = source ? [await fileOf(clients, source, "job.jarURI")] : [];
  const [main] = own;
  if (main && !needsBundle(spec)) return { file: main, parts: own };

  const parts = [...own];
  for (const [index, one] of dependencies.entries())
    parts.push(await fileOf(clients, one, `job.dependencies[${index}]`));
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
  return { file: await clients.files.save(await zipOf(entries)), parts };
}
