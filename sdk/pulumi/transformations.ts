import type * as pulumi from "@pulumi/pulumi";
import { listAt } from "../spec/tree";

/** Those of Node's older option that will run for a resource with these options, in order. */
export function transformationsOf({
  parent,
  transformations = [],
}: pulumi.ResourceOptions): pulumi.ResourceTransformation[] {
  return [...transformations, ...(listAt(parent, ["__transformations"]) as pulumi.ResourceTransformation[])];
}
