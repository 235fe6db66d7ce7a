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
  const selector = (hasAppLabel = false): pulumi.Output<Record<string, string>> =>
    outputOf(hasAppLabel ? appSelector(spec.name) : podSelector(application), resources);
  if (application.managedBy !== "pulumi" || application.mode !== "native") return selector();
  const known = await knownValueOf(launch);
  if (known) return selector(known.hasAppLabel);
  // Outside a preview the rollout has failed, and what selects the pods that run on must not change.
  return pulumi.runtime.isDryRun() ? selector(isWarm(spec)) : launch.apply(() => selector());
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
