import { storedFilesOf } from "../render/program";
import { isJob, type Spec } from "../spec/types";
import type { StoreName } from "./storeServer";
import type { JobName } from "./storeUses";

/** The files that one version of a job has in a store. */
export interface ArtifactReferences {
  store: StoreName;
  holder: JobName;
  files: string[];
}

export function artifactReferencesOf(spec: Spec): ArtifactReferences | undefined {
  if (!isJob(spec) || !spec.artifactStore) return undefined;
  const { name, namespace, artifactStore } = spec;
  const files = storedFilesOf(spec);
  const store = { name: artifactStore.name, namespace: artifactStore.namespace ?? namespace };
  return files.length > 0 ? { store, holder: { namespace, name }, files } : undefined;
}
