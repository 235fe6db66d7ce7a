// For this folder alone. Other folders use the named functions that are built on it.
import type * as pulumi from "@pulumi/pulumi";

/** What every Output has at run time, and Pulumi's own serializer reads. */
export interface OutputInternals {
  promise(withUnknowns: boolean): Promise<unknown>;
  isKnown: Promise<boolean>;
  isSecret: Promise<boolean>;
  allResources(): Promise<Set<pulumi.Resource>>;
}

export function internalsOf(output: pulumi.Output<unknown>): OutputInternals {
  return output as unknown as OutputInternals;
}
