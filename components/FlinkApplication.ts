import * as pulumi from "@pulumi/pulumi";
import { serviceAccountNameOf } from "../sdk/render/account";
import { appSelector, podSelector } from "../sdk/render/objects";
import { knownValueOf, outputOf } from "../sdk/pulumi/inputs";
import { isWarm, type ApplicationSpec } from "../sdk/spec/types";
import type { ClusterArgs } from "./args/cluster";
import type { JobComponentArgs } from "./args/job";
import type { Expansion } from "./expansion";
import { FlinkJob } from "./FlinkJob";

/** The arguments of a `FlinkApplication`. They include every field of a `FlinkDeployment`'s `spec`. */
export interface FlinkApplicationArgs extends ClusterArgs, JobComponentArgs {}

/** It goes by the pods that run, which a change of the strategy leaves as they are. */
async function podSelectorOf({ spec, launch, resources }: Expansion): Promise<pulumi.Output<Record<string, string>>> {
  const application = spec as ApplicationSpec;
  const mayHaveAppLabel = application.managedBy === "pulumi" && application.mode === "native";
  const { hasAppLabel } = mayHaveAppLabel ? ((await knownValueOf(launch)) ?? { hasAppLabel: isWarm(spec) }) : {};
  return outputOf(hasAppLabel ? appSelector(spec.name) : podSelector(application), resources);
}

/** A job with a Flink cluster of its own. */
export class FlinkApplication extends FlinkJob {
  /** The service account that the pods run as. */
  readonly serviceAccountName: pulumi.Output<string>;
  /** The labels that select all of the application's pods. */
  readonly podSelector: pulumi.Output<Record<string, string>>;

  constructor(name: string, args: FlinkApplicationArgs, opts?: pulumi.ComponentResourceOptions) {
    super("application", name, args, opts);
    this.serviceAccountName = this.atOnce(({ spec }) => serviceAccountNameOf(spec as ApplicationSpec));
    this.podSelector = this.fromExpansion((expansion) => pulumi.output(podSelectorOf(expansion)));
    this.registerOutputsWith({ serviceAccountName: this.serviceAccountName, podSelector: this.podSelector });
  }
}
