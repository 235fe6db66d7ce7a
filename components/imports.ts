// What an adoption changes about a component's children: those that exist are imported.
import * as pulumi from "@pulumi/pulumi";
import type { Connection } from "../sdk/clients/connection";
import { kubernetesFor } from "../sdk/clients/kubernetes";
import type { Adopted } from "../sdk/ownership/adoption";
import { adoptionOf } from "../sdk/record/ownership";
import { RecordStore } from "../sdk/record/recordStore";
import { PATCH_FORCE, type Objects } from "../sdk/render/objects";
import { withValueAt } from "../sdk/spec/tree";
import type { Target } from "../sdk/spec/types";
import type { DynamicChild } from "./dynamicChildren";
import { knownValueOf } from "../sdk/pulumi/inputs";
import { hasCheckedOutputs } from "../sdk/pulumi/previewOutputs";

export interface Imports extends Partial<Adopted> {
  restAddress?: string;
}

/** An object that is still marked for import could never be replaced, so the mark lasts only until the adoption is done. */
export async function importsOf(
  claim: DynamicChild<"Claim">,
  target: Target,
  connection: Connection,
): Promise<Imports> {
  const [adopted, restAddress] = await Promise.all([knownValueOf(claim.adopted), knownValueOf(claim.restAddress)]);
  const isDue =
    adopted &&
    (pulumi.runtime.isDryRun()
      ? await hasCheckedOutputs(claim.claimed)
      : adoptionOf(await new RecordStore(kubernetesFor(connection)).read(target)));
  return { ...(isDue && adopted), restAddress };
}

export function withImports(objects: Objects, { imports = [], restAddress }: Imports): Objects {
  const needsAddress = restAddress && objects.restService && !objects.restService.spec?.clusterIP;
  const addressed = needsAddress ? withValueAt(objects, ["restService", "spec", "clusterIP"], restAddress) : objects;
  // In a preview the fields still have their former owners, with whom a changed label would conflict.
  const forced = pulumi.runtime.isDryRun() ? imports : [];
  return forced.reduce((all, part) => {
    const annotations = all[part]?.metadata?.annotations ?? {};
    if (!all[part] || typeof annotations !== "object") return all;
    return withValueAt(all, [part, "metadata", "annotations"], { ...annotations, ...PATCH_FORCE });
  }, addressed);
}
