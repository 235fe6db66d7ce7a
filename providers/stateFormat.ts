// Pulumi's state keeps the field names of its format. Only this folder and the components know them:
// `place` is a target, `trouble` is drift, `surroundings` are a wait's inputs, and `holding` is artifact references.
import type { ArtifactReferences } from "../sdk/artifacts/references";

/** The version of the shapes that the dynamic resources keep in Pulumi's state. */
export const STATE_FORMAT = 1;

export interface StoredReferences extends Omit<ArtifactReferences, "job"> {
  holder: ArtifactReferences["job"];
}

export function storedReferences(references: ArtifactReferences | undefined): StoredReferences | undefined {
  return references && { store: references.store, holder: references.job, files: references.files };
}

export function referencesIn({ store, holder, files }: StoredReferences): ArtifactReferences {
  return { store, job: holder, files };
}
