// In a preview, the outputs of a dynamic resource that is to change are the inputs that its `check` returned.
import type * as pulumi from "@pulumi/pulumi";
import { knownValueOf } from "./inputs";

/** In a preview, whether the resource's outputs are from `check` and not from an earlier run. `output` is no input of it. */
export async function hasCheckedOutputs(output: pulumi.Output<object>): Promise<boolean> {
  return !(await knownValueOf(output));
}
