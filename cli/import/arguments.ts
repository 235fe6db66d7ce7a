// From a manifest of the Apache operator to a component's arguments.
import { pathInManifest, readManifest, type ManifestKind } from "../../policies/manifest";
import type { Edit } from "../../sdk/spec/findings";
import { nearestName, NO_SUCH_FIELD } from "../../sdk/spec/shapeFindings";
import { flattenConfiguration } from "../../sdk/spec/structuredValues";
import { isPlainObject, mapLeaves, withEdits, withoutUndefined, withValueAt, type Path } from "../../sdk/spec/tree";
import type { Kind } from "../../sdk/spec/types";
import type { Report } from "./remarks";
import { sent, textOf, Unquoted } from "./scalars";
import { mapShaped, takes, unknownFields, type Shape, type Shapes } from "./shapes";

export type Arguments = Record<string, unknown>;

function configurationText(leaf: unknown, path: Path, report: Report): unknown {
  if (!(leaf instanceof Unquoted)) return textOf(leaf) ?? leaf;
  const { text, value } = leaf;
  // Flink reads no "yes", so that only ever worked as the boolean that kubectl makes of it.
  const kept = typeof value === "boolean" ? String(value) : text;
  if (text.toLowerCase() !== String(value)) {
    report("note", path, `Without quotes, kubectl reads this differently from how it is written. Check the program.`);
  }
  return kept;
}

/** As dotted keys with text values, which is how components render it. */
export function flatConfiguration(configuration: unknown, report: Report): unknown {
  if (!isPlainObject(configuration)) return configuration;
  const texts = mapLeaves(configuration, (leaf, path) => configurationText(leaf, path, report), ["flinkConfiguration"]);
  const flat = new Map<string, unknown>();
  for (const [outer, nested] of Object.entries(texts as Arguments)) {
    for (const [key, value] of Object.entries(flattenConfiguration({ [outer]: nested }))) {
      if (flat.has(key)) report("warning", ["flinkConfiguration", key], "It is given twice. The last one counts.");
      flat.set(key, value);
    }
  }
  return flat.size > 0 ? Object.fromEntries(flat) : undefined;
}

/** A scalar as the type that its field has, where that loses nothing. */
function convert(scalar: unknown, shape: Shape): unknown {
  const [text, value] = [textOf(scalar), sent(scalar)];
  if (text === undefined || shape.types.length === 0) return value;
  const isNumeric = Number.isFinite(Number(text)) && String(Number(text)) === text;
  // In a pod, a port in quotes is a name.
  if (isNumeric && takes(shape, "number") && !takes(shape, "boolean") && !(shape.isOfPod && takes(shape, "string"))) {
    return Number(text);
  }
  // A field that takes every scalar makes text of it.
  if (takes(shape, "string") && (takes(shape, "boolean") || !takes(shape, typeof value))) return text;
  if (takes(shape, typeof value)) return value;
  return takes(shape, "boolean") && /^(true|false)$/.test(text) ? text === "true" : value;
}

export function argumentsOf(
  manifestKind: ManifestKind,
  manifest: { metadata: unknown; spec: Arguments },
  shapes: Shapes,
  report: Report,
): { kind: Kind; args: Arguments } {
  const { kind, args: read } = readManifest(manifestKind, manifest);
  const extras: Edit[] = [];
  const moveToExtraSpec = (path: Path, value: unknown, fields: string[]): void => {
    const intended = nearestName(String(path.at(-1)), fields);
    if (intended) report("warning", path, `${NO_SUCH_FIELD} Did you mean "${intended}"?`);
    else report("note", path, "The Apache operator has no such field, so it is taken for a vendor's (extraSpec).");
    extras.push({ path, value: mapLeaves(value, sent) });
  };

  const ofSpec = Object.keys(read).filter((key) => key !== "managedBy" && pathInManifest([key])[0] === "spec");
  for (const [key, value] of Object.entries(manifest.spec)) {
    if (!ofSpec.includes(key)) moveToExtraSpec([key], value, ofSpec);
  }
  const given = { ...read, flinkConfiguration: flatConfiguration(read.flinkConfiguration, report) };
  const args = mapShaped(given, shapes[kind], (value, shape, path) => {
    if (!isPlainObject(value)) return convert(value, shape);
    // extraSpec cannot reach into a list, and a pod passes any field on by itself.
    const canMove = path.length > 0 && !shape.isOfPod && path.every((key) => typeof key === "string");
    const moved = new Set(canMove ? unknownFields(value, shape) : []);
    for (const key of moved) moveToExtraSpec([...path, key], value[key], [...(shape.fields?.keys() ?? [])]);
    return Object.fromEntries(Object.entries(value).filter(([key]) => !moved.has(key)));
  }) as Arguments;

  const hasEmptyArgs = isPlainObject(args.job) && Array.isArray(args.job.args) && args.job.args.length === 0;
  const short = hasEmptyArgs ? withValueAt(args, ["job", "args"], undefined) : args;
  const extraSpec = withEdits(undefined, extras);
  return {
    kind,
    args: withoutUndefined({ ...short, mode: args.mode === "native" ? undefined : args.mode, extraSpec }),
  };
}
