import { storedFilesOf } from "../render/program";
import { digest } from "../spec/digest";
import { isJob, type Spec } from "../spec/types";
import type { JobName } from "./storeUses";

export interface StoreName {
  name: string;
  namespace: string;
}

/** The files that one version of a job has in a store. */
export interface ArtifactReferences {
  store: StoreName;
  job: JobName;
  files: string[];
}

export function artifactReferencesOf(spec: Spec): ArtifactReferences | undefined {
  if (!isJob(spec) || !spec.artifactStore) return undefined;
  const { name, namespace, artifactStore } = spec;
  const files = storedFilesOf(spec);
  const store = { name: artifactStore.name, namespace: artifactStore.namespace ?? namespace };
  return files.length > 0 ? { store, job: { namespace, name }, files } : undefined;
}

/** Whether the one takes the other's place in the store. */
export function isSameStoreAndJob(a: ArtifactReferences, b: ArtifactReferences | undefined): boolean {
  return digest([a.store, a.job]) === digest([b?.store, b?.job]);
}
