// One resource, step by step, to one component.
import { pathInManifest } from "../../policies/manifest";
import { isPlainObject, valueAt } from "../../sdk/spec/tree";
import type { Kind, Manager } from "../../sdk/spec/types";
import { argumentsOf, type Arguments } from "./arguments";
import { convertFlinkCluster } from "./flinkCluster";
import { metadataOf } from "./metadata";
import { withPlaceholders, type PlaceholderMode } from "./placeholders";
import { about, type Remark, type Report } from "./remarks";
import type { Resource } from "./resources";
import { reportDifferences } from "./roundTrip";
import { textOf } from "./scalars";
import type { Scope } from "./scope";
import { withSecrets, type PodSecret } from "./secrets";
import type { Shapes } from "./shapes";
import { withoutOperator } from "./withoutOperator";

export interface Options {
  managedBy: Manager;
  placeholders: PlaceholderMode;
  shapes: Shapes;
}

export interface Component {
  kind: Kind;
  /** As the manifest has them, with any placeholders. */
  name: string;
  namespace?: string;
  deploymentName?: string;
  /** Data, with Code among it. */
  args: Arguments;
  podSecret?: PodSecret;
  remarks: Remark[];
  /** Takes a remark on an argument. */
  report: Report;
}

export function componentOf(resource: Resource, { managedBy, placeholders, shapes }: Options, scope: Scope): Component {
  const remarks: Remark[] = [];
  const isConverted = resource.kind === "FlinkCluster";
  const reportOnManifest: Report = (level, path, text) =>
    void remarks.push({ level, where: resource.locate(path), text: about(path, text) });
  // A FlinkCluster has other fields than the program.
  const report: Report = (level, path, text) =>
    void remarks.push({
      level,
      where: resource.locate(isConverted ? [] : pathInManifest(path)),
      text: about(path, text),
    });

  const metadata = metadataOf(resource.value, reportOnManifest);
  const given = resource.value.spec;
  if (!isPlainObject(given)) {
    throw new Error(
      `${resource.locate(["spec"])}: This ${resource.kind} has no fields under "spec". Check its indentation.`,
    );
  }
  const spec = isConverted ? convertFlinkCluster(String(metadata.name), given, reportOnManifest) : given;
  const manifestKind = resource.kind === "FlinkSessionJob" ? resource.kind : "FlinkDeployment";
  const { kind, args: read } = argumentsOf(manifestKind, { metadata, spec }, shapes, report);
  if (resource.value.status && valueAt(read, ["job", "initialSavepointPath"])) {
    const text = "The job has run since, and would go back to this state. Name its newest savepoint instead.";
    report("warning", ["job", "initialSavepointPath"], text);
  }
  if (managedBy === "operator" && !isConverted) reportDifferences(kind, read, spec, report);

  const managed = managedBy === "operator" ? read : withoutOperator(kind, read, report);
  const { args, podSecret } = withSecrets(managed, { mode: placeholders, scope }, report);
  return {
    kind,
    name: String(metadata.name),
    namespace: textOf(metadata.namespace),
    deploymentName: textOf(read.deploymentName),
    args: withPlaceholders(args, shapes[kind], { mode: placeholders, scope }, report),
    podSecret,
    remarks,
    report,
  };
}
