// One resource, step by step, to one component.
import { isDeepStrictEqual } from "node:util";
import { pathInManifest } from "../../policies/manifest";
import { isPlainObject, valueAt, withValueAt, type Path } from "../../sdk/spec/tree";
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
  /** Whether resources that show no sign of being live are adopted too. */
  adopt?: boolean;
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

/** A manifest may or may not be running somewhere, but what a server has printed is. */
export function isAdopted({ kind, value }: Resource, { managedBy, adopt }: Omit<Options, "shapes">): boolean {
  const isLive = valueAt(value, ["metadata", "uid"]) !== undefined;
  return managedBy === "operator" && kind !== "FlinkCluster" && (adopt === true || isLive);
}

/** The operator writes this where the TaskManagers' replicas decide. */
function withoutZeroParallelism(args: Arguments): Arguments {
  const isUnset = valueAt(args, ["job", "parallelism"]) === 0 && valueAt(args, ["taskManager", "replicas"]);
  return isUnset ? withValueAt(args, ["job", "parallelism"], undefined) : args;
}

export function componentOf(resource: Resource, options: Options, scope: Scope): Component {
  const { managedBy, placeholders, shapes } = options;
  const adopts = isAdopted(resource, options);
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
  const { kind, args: written } = argumentsOf(manifestKind, { metadata, spec }, shapes, report);
  const read = withoutZeroParallelism(written);
  if (resource.value.status && !adopts && valueAt(read, ["job", "initialSavepointPath"])) {
    const text = "The job has run since, and would go back to this state. Name its newest savepoint instead.";
    report("warning", ["job", "initialSavepointPath"], text);
  }
  const hasVendorsAccount =
    managedBy === "operator" && kind !== "sessionJob" && "extraSpec" in read && !("serviceAccount" in read);
  if (hasVendorsAccount) {
    report(
      "note",
      ["serviceAccount"],
      "The manifest names no service account, so where its language has transforms, the program has one that leaves the choice to the vendor's operator.",
    );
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
  if (adopts && !isDeepStrictEqual(args, managed)) {
    const text =
      "Moving a secret out of the resource restarts it, so a preview refuses to adopt. Adopt with the value as it is (config.require), and make it secret afterwards.";
    report("warning", [], text);
  }
  return {
    kind,
    name: String(metadata.name),
    namespace: textOf(metadata.namespace),
    deploymentName: textOf(read.deploymentName),
    args: withPlaceholders(
      { ...args, ...(adopts && { adopt: true }) },
      shapes[kind],
      { mode: placeholders, scope },
      report,
    ),
    podSecret,
    hasVendorsAccount,
    remarks,
    report,
  };
}
