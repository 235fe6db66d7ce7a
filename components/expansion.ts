// What a component has become, once its arguments have resolved and its children are registered.
import type * as pulumi from "@pulumi/pulumi";
import type { SessionClusterSpec } from "../sdk/spec/types";
import type { DynamicChild } from "./dynamicChildren";
import type { ResolvedArguments } from "./resolvedArguments";

export interface Children {
  launchId: pulumi.Output<string>;
  /** Absent when the provider only writes files. */
  job?: DynamicChild<"Job">;
}

export interface Expansion extends ResolvedArguments, Children {
  cluster?: SessionClusterSpec;
}
