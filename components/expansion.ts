// What a component has become, once its arguments have resolved and its children are registered.
import type * as pulumi from "@pulumi/pulumi";
import type { LaunchParameters } from "../sdk/render/launchEdit";
import type { SessionClusterSpec } from "../sdk/spec/types";
import type { DynamicChild } from "./dynamicChildren";
import type { ResolvedArguments } from "./resolvedArguments";

export interface Children {
  launch: pulumi.Output<LaunchParameters>;
  /** Absent when the provider only writes files. */
  job?: DynamicChild<"Job">;
}

export interface Expansion extends ResolvedArguments, Children {
  cluster?: SessionClusterSpec;
}
