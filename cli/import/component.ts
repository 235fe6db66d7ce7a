// One resource, step by step, to one component.
import { pathInManifest } from "../../policies/manifest";
import { isPlainObject, valueAt, type Path } from "../../sdk/spec/tree";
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
  /** Whether a vendor's operator chooses the service account, so that the custom resource must name none. */
  hasVendorsAccount: boolean;
  remarks: Remark[];
  /** Takes a remark on an argument. */
  report: Report;
}

function sourceOf(path: Path): Path {
  return path[0] === "extraSpec" ? ["spec", ...path.slice(1)] : pathInManifest(path);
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
      where: resource.locate(isConverted ? [] : sourceOf(path)),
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
  const hasVendorsAccount =
    managedBy === "operator" && kind !== "sessionJob" && "extraSpec" in read && !("serviceAccount" in read);
  if (hasVendorsAccount) {
    report("note", ["serviceAccount"], "There is none, so a transform leaves the choice to the vendor's operator.");
  }
  if (managedBy === "operator" && isConverted) {
    report("note", [], "The program needs the Apache Flink operator. With --managed-by pulumi, it needs none.");
  } else if (managedBy === "operator") {
    reportDifferences(kind, read, spec, (level, path, text) => {
      if (!hasVendorsAccount || path[0] !== "serviceAccount") report(level, path, text);
    });
  }

  const managed = managedBy === "operator" ? read : withoutOperator(kind, read, report);
  const { args, podSecret } = withSecrets(managed, { mode: placeholders, scope }, report);
  return {
    kind,
    name: String(metadata.name),
    namespace: textOf(metadata.namespace),
    deploymentName: textOf(read.deploymentName),
    args: withPlaceholders(args, shapes[kind], { mode: placeholders, scope }, report),
    podSecret,
    hasVendorsAccount,
    remarks,
    report,
  };
}
