// Writes a program in Python.
import { isPlainObject } from "../../sdk/spec/tree";
import { CLASS_NAMES } from "../../sdk/spec/types";
import { ConfigRead, Interpolation, Placeholder, Reference, SecretName, type ConfigMethod } from "./code";
import type { Declaration, Writer } from "./declaration";
import { WIDTH } from "./layout";
import { mapShaped, type Shape } from "./shapes";

const INDENT = "    ";
const KEYWORDS = ["exec", "for", "from"];
const METHODS: Record<ConfigMethod, string> = {
  require: "require",
  requireNumber: "require_int",
  requireBoolean: "require_bool",
  requireSecret: "require_secret",
};

const WITHOUT_ACCOUNT = `def without_service_account(args: pulumi.ResourceTransformArgs):
    if not args.type_.startswith("kubernetes:flink.apache.org/"):
        return None
    args.props["spec"].pop("serviceAccount", None)
    return pulumi.ResourceTransformResult(args.props, args.opts)`;

/** As Pulumi's generator names a property: `jarURI` is `jar_uri`, and `targetWWNs` is `target_wwns`. */
export function pythonName(property: string): string {
  const name = property.replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z](?!s$)[a-z])/g, "_").toLowerCase();
  return KEYWORDS.includes(name) ? `${name}_` : name;
}

/** Each capital counts, so that no two variables become one. */
const variableName = (name: string): string => name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);

function escape(text: string): string {
  const hex = (character: string): string => (character.codePointAt(0) ?? 0).toString(16);
  return JSON.stringify(text)
    .slice(1, -1)
    .replace(/[\p{C}\p{Zl}\p{Zp}]/gu, (one) =>
      one.length > 1 ? `\\U${hex(one).padStart(8, "0")}` : `\\u${hex(one).padStart(4, "0")}`,
    );
}

const quoted = (text: string): string => `"${escape(text)}"`;

/** Text of several lines, such as SQL or a logging file, keeps them. */
function stringLiteral(text: string): string {
  return text.trim().includes("\n") ? `"""\\\n${text.split("\n").map(escape).join("\n")}"""` : quoted(text);
}

function atom(value: unknown): string {
  if (value instanceof ConfigRead) return `config.${METHODS[value.method]}(${quoted(value.key)})`;
  if (value instanceof Placeholder) return value.name;
  if (value instanceof SecretName) return `${variableName(value.variable)}.metadata.name`;
  if (value instanceof Reference) return variableName(value.name);
  if (value instanceof Interpolation) {
    const inText = (part: string): string => escape(part).replace(/[{}]/g, "$&$&");
    return `f"${value.parts.map((part) => (typeof part === "string" ? inText(part) : `{${part.name}}`)).join("")}"`;
  }
  if (typeof value === "boolean") return value ? "True" : "False";
  return typeof value === "string" ? stringLiteral(value) : Number.isFinite(value) ? String(value) : "None";
}

/** Absent for what is neither a list nor a dictionary. */
function itemsOf(value: unknown): [open: string, items: [before: string, item: unknown][], close: string] | undefined {
  if (Array.isArray(value)) return ["[", value.map((item) => ["", item]), "]"];
  return isPlainObject(value)
    ? ["{", Object.entries(value).map(([key, item]) => [`${quoted(key)}: `, item]), "}"]
    : undefined;
}

function flat(value: unknown): string {
  const [open, items, close] = itemsOf(value) ?? [];
  return items ? `${open}${items.map(([before, item]) => before + flat(item)).join(", ")}${close}` : atom(value);
}

function layOut(value: unknown, indent: string, before: string): string {
  const line = `${indent}${before}${flat(value)},`;
  const [open, items, close] = itemsOf(value) ?? [];
  if (!items?.length || (line.length <= WIDTH && !line.includes("\n"))) return line;
  const lines = items.map(([key, item]) => layOut(item, indent + INDENT, key));
  return [`${indent}${before}${open}`, ...lines, `${indent}${close},`].join("\n");
}

/** The keys of a map, and those that are no property, stay as they are. */
function withPythonNames(args: object, shape: Shape): object {
  return mapShaped(args, shape, (value, { fields }) => {
    if (!fields || !isPlainObject(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [fields.has(key) ? pythonName(key) : key, item]),
    );
  }) as object;
}

function statementOf({ kind, pulumiName, variable, args, hasVendorsAccount }: Declaration, shape?: Shape): string {
  const Class = kind === "secret" ? "k8s.core.v1.Secret" : `flink.${CLASS_NAMES[kind]}`;
  const named: [string, unknown][] = Object.entries(shape ? withPythonNames(args, shape) : args);
  return [
    `${variable ? `${variableName(variable)} = ` : ""}${Class}(`,
    `${INDENT}${quoted(pulumiName)},`,
    ...named.map(([key, value]) => layOut(value, INDENT, `${pythonName(key)}=`)),
    ...(hasVendorsAccount ? [`${INDENT}opts=pulumi.ResourceOptions(transforms=[without_service_account]),`] : []),
    ")",
  ].join("\n");
}

function placeholderStatement({ name, key, fallback }: Placeholder): string {
  const read = fallback === undefined ? `require(${quoted(key)})` : `get(${quoted(key)}, ${quoted(fallback)})`;
  return `${name} = config.${read}`;
}

export const writePython: Writer = (declarations, { usesConfig, placeholders }, shapes) => {
  const hasTransform = declarations.some(({ hasVendorsAccount }) => hasVendorsAccount);
  const imports = [
    ...(usesConfig || hasTransform ? ["import pulumi"] : []),
    "import pulumi_flink as flink",
    ...(declarations.some(({ kind }) => kind === "secret") ? ["import pulumi_kubernetes as k8s"] : []),
  ];
  const configuration = ["config = pulumi.Config()", ...[...placeholders.values()].map(placeholderStatement)];
  const blocks = [
    imports.join("\n"),
    ...(usesConfig ? [configuration.join("\n")] : []),
    ...(hasTransform ? [`\n${WITHOUT_ACCOUNT}\n`] : []),
    ...declarations.map((one) => statementOf(one, one.kind === "secret" ? undefined : shapes[one.kind])),
  ];
  return `${blocks.join("\n\n")}\n`;
};
