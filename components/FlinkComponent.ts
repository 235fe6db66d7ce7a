import * as pulumi from "@pulumi/pulumi";
import { restUrlOf } from "../sdk/render/objects";
import type { Finding } from "../sdk/spec/findings";
import { webUrlOf } from "../sdk/spec/ingress";
import { CLASS_NAMES, isCluster, type Kind, type SessionClusterSpec } from "../sdk/spec/types";
import type { CommonArgs } from "./args/common";
import type { JobComponentArgs } from "./args/job";
import { formerUrnsOf } from "../sdk/pulumi/aliases";
import { resolveArguments } from "./resolvedArguments";
import { registerChildren } from "./children";
import { declareAliases, declareCluster, declaredClusterOf, declareJob } from "./declared";
import type { Children, Expansion } from "./expansion";
import { inPreviewQueue } from "./previewQueue";
import { untilRegistered } from "../sdk/pulumi/registration";
import { FlinkArtifactStore } from "./FlinkArtifactStore";
import { FlinkRolloutGroup } from "./FlinkRolloutGroup";
import { maskSecrets, outputOf } from "../sdk/pulumi/inputs";
import { untilChildrenExist } from "../sdk/pulumi/lateChildren";

type Arguments = CommonArgs & Pick<Partial<JobComponentArgs>, "rolloutGroup" | "artifactStore">;

/** The arguments that are data, which is what Pulumi stores and policies see. */
function dataOf({ transform, rolloutGroup, ...data }: Arguments = {}): object {
  const { artifactStore: store } = data;
  if (!(store instanceof FlinkArtifactStore)) return data;
  return { ...data, artifactStore: { name: store.name, namespace: store.namespace } };
}

function groupFindings(kind: Kind, group: unknown): Finding[] {
  if (group === undefined || (group instanceof FlinkRolloutGroup && kind !== "sessionCluster")) return [];
  const [problem, fix] =
    kind === "sessionCluster"
      ? ["Only jobs take part in a group, and a session cluster is not a job.", "Set it on the FlinkSessionJob."]
      : ["It must be a FlinkRolloutGroup.", 'Make one with new FlinkRolloutGroup("name", { maxConcurrent: 2 }).'];
  return [{ rule: "shape", severity: "error", path: ["rolloutGroup"], problem, fix }];
}

/** What `FlinkApplication`, `FlinkSessionCluster` and `FlinkSessionJob` have in common. */
export abstract class FlinkComponent extends pulumi.ComponentResource {
  /** The name in Kubernetes. */
  readonly name: pulumi.Output<string>;
  /** The namespace. */
  readonly namespace: pulumi.Output<string>;
  /** The URL of Flink's REST API inside the Kubernetes cluster. Resolves once the wait has passed. */
  readonly restUrl: pulumi.Output<string>;
  /** The URL of the web UI, if the cluster has an `ingress`. Resolves once the wait has passed. */
  readonly webUrl: pulumi.Output<string | undefined>;

  /**
   * Which children exist depends on the arguments' values, so they are registered once those have resolved.
   * @internal
   */
  readonly expansion: Promise<Expansion>;

  /** @internal */
  constructor(
    kind: Kind,
    name: string,
    args: Arguments,
    options: pulumi.ComponentResourceOptions = {},
    on?: FlinkComponent,
  ) {
    const type = `flink:index:${CLASS_NAMES[kind]}`;
    super(type, name, maskSecrets(dataOf(args)), options);
    const { transform, rolloutGroup } = args ?? {};
    if (kind === "sessionCluster") declareCluster(args?.name ?? name, this);
    else declareJob(name);
    const aliased = formerUrnsOf(type, name, options);
    if (options.aliases) declareAliases(aliased);
    const expand = async (): Promise<Expansion> => {
      const host = await on?.expansion;
      const cluster = host?.spec as SessionClusterSpec | undefined;
      const findings = groupFindings(kind, rolloutGroup);
      const hasDependencies = [options.dependsOn ?? []].flat().length > 0;
      const draft = { kind, name, args: dataOf(args), transform, cluster: host, findings, hasDependencies };
      const resolved = await resolveArguments(this, draft);
      const { retainOnDelete } = options;
      const formerUrns = await aliased;
      const named = host ?? (await declaredClusterOf(resolved.spec, resolved.settings.provider));
      const parent = { component: this, name, formerUrns, retainOnDelete, cluster: named, queue: rolloutGroup?.queue };
      const register = (): Promise<Children> => registerChildren(parent, resolved);
      const children = pulumi.runtime.isDryRun()
        ? untilRegistered(this).then(() => inPreviewQueue(register))
        : register();
      return { ...resolved, ...(await children), cluster };
    };
    this.expansion = expand();

    this.name = this.atOnce(({ spec }) => spec.name);
    this.namespace = this.atOnce(({ spec }) => spec.namespace);
    this.restUrl = this.afterWait(({ spec, cluster }) => restUrlOf(spec, cluster));
    this.webUrl = this.afterWait(({ spec, cluster }) =>
      isCluster(spec) ? webUrlOf(spec) : cluster && webUrlOf(cluster),
    );
  }

  /** @internal */
  protected override initialize(): Promise<void> {
    return untilChildrenExist(() => this.expansion);
  }

  /** @internal */
  protected fromExpansion<T>(read: (expansion: Expansion) => pulumi.Output<T>): pulumi.Output<T> {
    return pulumi.output(this.expansion.then(read)) as pulumi.Output<T>;
  }

  /** @internal */
  protected atOnce<T>(read: (expansion: Expansion) => T): pulumi.Output<T> {
    return this.fromExpansion((expansion) => outputOf(read(expansion), expansion.resources));
  }

  private afterWait<T>(read: (expansion: Expansion) => T): pulumi.Output<T> {
    return this.fromExpansion((expansion) => {
      const value = outputOf(read(expansion), expansion.resources);
      return expansion.job?.id.apply(() => value) ?? value;
    });
  }

  /** @internal */
  protected registerOutputsWith(own: pulumi.Inputs): void {
    const { name, namespace, restUrl, webUrl } = this;
    this.registerOutputs({ name, namespace, restUrl, webUrl, ...own });
  }
}
