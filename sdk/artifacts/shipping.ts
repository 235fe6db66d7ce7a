// Sends a job's local files to its store.
import { stat } from "node:fs/promises";
import { contentOf } from "../clients/archives";
import { hasStatus, messageOf } from "../clients/errors";
import { sha256Of } from "../clients/jars";
import { ChangedFileError, type StoreApi } from "../clients/store";
import { baseNameOf, localFilesOf, needsBundle, type LocalFile } from "../spec/files";
import { isJob, type JobSpec, type Spec } from "../spec/types";
import { MEBIBYTE } from "../spec/units";
import { waitOptionsOf } from "../spec/wait";
import type { Clients } from "../status/clients";
import { checkFailure, Failure } from "../status/failure";
import { changedSince, jobJarOf } from "./jobJar";
import { openStore } from "./storeServer";
import { formatUse, usesOf } from "./storeUses";
import { artifactReferencesOf } from "./references";

export function uploadProgress(what: string, sent: number, size: number): string {
  return `uploading ${what}: ${Math.floor((sent / (size || 1)) * 20) * 5}% of ${Math.ceil(size / MEBIBYTE)} MB`;
}

class Shipment {
  constructor(
    private readonly clients: Clients,
    private readonly store: StoreApi,
  ) {}

  private async send(file: LocalFile, name: string, what: string): Promise<void> {
    const path = file.isFolder ? await this.clients.files.save(await contentOf(file)) : file.path;
    const { size } = await stat(path);
    const onProgress = (sent: number): void => this.clients.report.progress(uploadProgress(what, sent, size));
    const upload = { content: await contentOf({ path }), size, sha256: file.sha256 ?? "", onProgress };
    await this.store.upload(`files/${name}`, upload).catch((error: unknown) => {
      throw error instanceof ChangedFileError ? changedSince(file) : error;
    });
  }

  /** A pod checks the digest of what it fetches, and the operator does not. So its jar is read back here. */
  async sendAll(spec: JobSpec, names: string[], isDoubted: boolean): Promise<void> {
    const present = new Set(await this.store.list("files"));
    const sendUnlessThere = async (file: LocalFile, name: string, what: string): Promise<void> => {
      const isTrusted = !isDoubted && spec.kind === "application";
      if (present.has(name) && (isTrusted || (await this.store.sha256Of(`files/${name}`)) === file.sha256)) return;
      await this.send(file, name, what);
      present.add(name);
    };
    if (spec.kind === "sessionJob" && needsBundle(spec)) {
      const { file: path } = await jobJarOf(this.clients, spec);
      return sendUnlessThere({ path, sha256: await sha256Of(path) }, names[0] ?? "", "the job's jars");
    }
    for (const { value } of localFilesOf(spec)) await sendUnlessThere(value, value.sha256 ?? "", baseNameOf(value));
  }
}

/** With `isDoubted`, the files that are there already are read back, and sent again if they differ. */
export async function shipFiles(clients: Clients, spec: Spec, isDoubted = false): Promise<void> {
  const references = artifactReferencesOf(spec);
  if (!references || !isJob(spec) || spec.job.state === "suspended") return;
  try {
    const store = await openStore(clients, references.store, waitOptionsOf(spec));
    // Before looking for the files, so that another job's clean-up cannot take one that was seen to be there.
    for (const use of usesOf(spec, "tried", references.files)) await store.touch(`uses/${formatUse(use)}`);
    await new Shipment(clients, store).sendAll(spec, references.files, isDoubted);
  } catch (error) {
    if (error instanceof Failure || hasStatus(error, 403)) throw error;
    throw checkFailure({
      summary: `The job's files cannot be sent to the artifact store "${references.store.name}".`,
      details: [messageOf(error)],
      next: "Check its pod and the free space on its volume, and run pulumi up again.",
    });
  }
}
