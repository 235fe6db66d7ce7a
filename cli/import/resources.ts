// Picks the Flink resources out of documents and lists.
import { isDeepStrictEqual } from "node:util";
import { isWrittenByOperator } from "../../sdk/clients/fieldOwners";
import { LAUNCH_ANNOTATION } from "../../sdk/render/objects";
import { nearestName } from "../../sdk/spec/shapeFindings";
import { isPlainObject, listAt, mapLeaves, valueAt, withValueAt, type Path } from "../../sdk/spec/tree";
import type { Document } from "./documents";
import type { Remark } from "./remarks";
import { textOf } from "./scalars";
import { holdsHelmAction, UNRENDERED } from "./templates";

export const API_GROUPS = {
  FlinkDeployment: "flink.apache.org",
  FlinkSessionJob: "flink.apache.org",
  FlinkCluster: "flinkoperator.k8s.io",
};

const CANARY_LABEL = "flink.apache.org/canary";

/** The operator's other kinds. */
const WITHOUT_IMPORT: Record<string, string> = {
  FlinkBlueGreenDeployment:
    "No component runs two copies of a job. To run one, import its template as a FlinkDeployment.",
  FlinkStateSnapshot: "To take a savepoint from a program, use FlinkSavepoint.",
};

export interface Resource extends Document {
  kind: keyof typeof API_GROUPS;
  value: Record<string, unknown>;
}

const textAt = ({ value }: Document, ...path: Path): string | undefined => textOf(valueAt(value, path));

function itemsOf(document: Document): Document[] {
  const { value } = document;
  const isList = textAt(document, "kind")?.endsWith("List") && Array.isArray(valueAt(value, ["items"]));
  if (!isList && !Array.isArray(value)) return [document];
  const list = isList ? ["items"] : [];
  return listAt(value, list).flatMap((item, index) =>
    itemsOf({ value: item, locate: (path) => document.locate([...list, index, ...path]) }),
  );
}

function titleOf(document: Document): string {
  const name = textAt(document, "metadata", "name");
  return `${textAt(document, "kind")}${name === undefined ? "" : ` ${JSON.stringify(name)}`}`;
}

function reasonToSkip(document: Document): string | undefined {
  const [kind, apiVersion] = [textAt(document, "kind"), textAt(document, "apiVersion")];
  if (!isPlainObject(document.value) || kind === undefined) return "It has no kind, so it is not a Kubernetes object.";
  const title = titleOf(document);
  if (Object.hasOwn(WITHOUT_IMPORT, kind)) return `${title}. ${WITHOUT_IMPORT[kind]}`;
  if (!Object.hasOwn(API_GROUPS, kind)) {
    const intended = nearestName(kind.normalize("NFKC"), Object.keys(API_GROUPS));
    return intended && /^flink/i.test(kind.normalize("NFKC"))
      ? `${title}. Did you mean the kind "${intended}"?`
      : title;
  }
  const group = API_GROUPS[kind as Resource["kind"]];
  if (apiVersion?.startsWith(`${group}/`) === false) return `${title} is of ${apiVersion}, not of ${group}.`;
  if (textAt(document, "metadata", "annotations", LAUNCH_ANNOTATION)) return `${title} belongs to a Pulumi program.`;
  if (textAt(document, "metadata", "labels", CANARY_LABEL)?.toLowerCase() === "true")
    return `${title} is a canary, with which the operator tests itself. It runs nothing.`;
  if (textAt(document, "metadata", "deletionTimestamp")) return `${title} is being deleted.`;
  // Not only a controller: the operator marks a blue/green deployment as a mere owner of its two.
  const [kindOfOwner, owner] = ["kind", "name"].map((key) => textAt(document, "metadata", "ownerReferences", 0, key));
  const ownerTitle = `${kindOfOwner}${owner === undefined ? "" : ` ${JSON.stringify(owner)}`}`;
  return kindOfOwner && `${title} belongs to the ${ownerTitle}, and would be changed or deleted with it.`;
}

/** In quotes, a template is valid YAML. */
function refuseTemplate(resource: Resource): void {
  mapLeaves({ metadata: resource.value.metadata, spec: resource.value.spec }, (leaf, path) => {
    if (typeof leaf === "string" && holdsHelmAction(leaf)) throw new Error(`${resource.locate(path)}: ${UNRENDERED}`);
  });
}

/** A program that repeated the operator's "stateless" would drop a job's state although nobody has asked for that. */
function withoutDefaultMode(value: Resource["value"]): Resource["value"] {
  const path = ["job", "upgradeMode"];
  const isDefault =
    valueAt(value, ["spec", ...path]) === "stateless" && Array.isArray(valueAt(value, ["metadata", "managedFields"]));
  return isDefault && isWrittenByOperator(value, path) ? withValueAt(value, ["spec", ...path], undefined) : value;
}

export function findResources(documents: Document[]): { resources: Resource[]; remarks: Remark[] } {
  const byIdentity = new Map<string, Resource>();
  const remarks: Remark[] = [];
  for (const item of documents.flatMap(itemsOf)) {
    const where = item.locate([]);
    const reason = reasonToSkip(item);
    if (reason !== undefined) {
      remarks.push({ level: "skipped", where, text: reason });
      continue;
    }
    const resource = { ...item, kind: textAt(item, "kind") } as Resource;
    refuseTemplate(resource);
    const [name = where, namespace] = ["name", "namespace"].map((key) => textAt(item, "metadata", key));
    const identity = JSON.stringify([resource.kind === "FlinkSessionJob", namespace, name]);
    const earlier = byIdentity.get(identity);
    const repeated = `${titleOf(item)} is also at ${earlier?.locate([])}`;
    if (!earlier) byIdentity.set(identity, resource);
    else if (isDeepStrictEqual(earlier.value, item.value))
      remarks.push({ level: "skipped", where, text: `${repeated}.` });
    else
      throw new Error(`${where}: ${repeated}, with other content. Import one, or merge them with kubectl kustomize.`);
  }
  return {
    resources: [...byIdentity.values()].map((one) => ({ ...one, value: withoutDefaultMode(one.value) })),
    remarks,
  };
}
