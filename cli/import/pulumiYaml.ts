// Writes a program in Pulumi YAML, as a whole Pulumi.yaml.
import { Document, visit } from "yaml";
import { isPlainObject, mapLeaves } from "../../sdk/spec/tree";
import { CLASS_NAMES } from "../../sdk/spec/types";
import { ConfigRead, Interpolation, Placeholder, Reference, SecretName } from "./code";
import type { Declaration, Writer } from "./declaration";
import { Names } from "./scope";

const TYPES = { require: "string", requireSecret: "string", requireNumber: "integer", requireBoolean: "boolean" };

/** Pulumi fills in `${name}` in every key and value. */
const literal = (text: string): string => text.replaceAll("$", () => "$$");

/** Pulumi's parser takes some of these for line breaks, and refuses the others. */
const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** In version 1.1, some of whose spellings Pulumi's parser still takes for numbers and dates. */
function yamlOf(value: object): string {
  const document = new Document(value, { version: "1.1", aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, scalar) {
      if (String(scalar.value).match(UNPRINTABLE)) scalar.type = "QUOTE_DOUBLE";
    },
  });
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return document.toString({ lineWidth: 0, directives: false }).replace(UNPRINTABLE, escaped);
}

function readsIn(declarations: Declaration[]): (ConfigRead | Placeholder)[] {
  const reads: (ConfigRead | Placeholder)[] = [];
  mapLeaves(
    declarations.map(({ args }) => args),
    (leaf) => {
      for (const part of leaf instanceof Interpolation ? leaf.parts : [leaf])
        if (part instanceof ConfigRead || part instanceof Placeholder) reads.push(part);
    },
  );
  return reads;
}

/** A key has one type and one default, however often it is read. */
function configOf(declarations: Declaration[]): Map<string, object> {
  const readsByKey = new Map<string, (ConfigRead | Placeholder)[]>();
  for (const read of readsIn(declarations)) if (!readsByKey.get(read.key)?.push(read)) readsByKey.set(read.key, [read]);
  const entries = [...readsByKey].map(([key, reads]): [string, object] => {
    const methods = reads.flatMap((read) => (read instanceof ConfigRead ? read.method : []));
    const fallbacks = new Set(reads.map((read) => (read instanceof Placeholder ? read.fallback : undefined)));
    const type = methods.map((method) => TYPES[method]).find((one) => one !== "string") ?? "string";
    const secret = methods.includes("requireSecret") || undefined;
    return [key, { type, secret, default: fallbacks.size === 1 ? [...fallbacks][0] : undefined }];
  });
  return new Map(entries);
}

function expressionOf(value: unknown, keyOf: Map<string | undefined, string>): unknown {
  const inner = (item: unknown): unknown => expressionOf(item, keyOf);
  if (typeof value === "string") return literal(value);
  if (value instanceof ConfigRead || value instanceof Placeholder) return `\${${value.key}}`;
  if (value instanceof SecretName) return `\${${keyOf.get(value.variable)}.metadata.name}`;
  if (value instanceof Reference) return `\${${keyOf.get(value.name)}}`;
  if (value instanceof Interpolation) return value.parts.map(inner).join("");
  if (Array.isArray(value)) return value.map(inner);
  if (!isPlainObject(value)) return value;
  const call = Object.keys(value).find((key) => /^fn::/i.test(key));
  if (call)
    throw new Error(
      `Pulumi YAML would run the key ${JSON.stringify(call)} as a function. Rename it, or choose another language.`,
    );
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [literal(key), inner(item)]));
}

export const writePulumiYaml: Writer = (declarations) => {
  const config = configOf(declarations);
  // Resources and configuration share their names.
  const names = new Names();
  for (const taken of ["pulumi", ...config.keys()]) names.claim(taken);
  const keyed = declarations.map((one) => ({ ...one, key: names.claim(one.pulumiName.replace(/[^\w-]|^$/g, "_")) }));
  const keyOf = new Map(keyed.map(({ variable, key }) => [variable, key]));
  const resources = keyed.map(({ key, kind, pulumiName, args, hasVendorsAccount, report }): [string, object] => {
    const text =
      "Pulumi YAML has no transforms, so the library makes a service account. To use the vendor's, name it here.";
    if (hasVendorsAccount) report("warning", ["serviceAccount"], text);
    const type = kind === "secret" ? "kubernetes:core/v1:Secret" : `flink:${CLASS_NAMES[kind]}`;
    return [
      key,
      { type, name: key === pulumiName ? undefined : literal(pulumiName), properties: expressionOf(args, keyOf) },
    ];
  });
  const project = {
    name: "flink-jobs",
    runtime: "yaml",
    config: config.size > 0 ? Object.fromEntries(config) : undefined,
  };
  return yamlOf({ ...project, resources: Object.fromEntries(resources) });
};
