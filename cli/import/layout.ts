// Lays values out as Prettier does. It knows only the few forms that an imported program has.
import { isPlainObject } from "../../sdk/spec/tree";
import { Call, Cast, Interpolation, Reference } from "./code";
import { keyLiteral, quoted, stringLiteral, templateLiteral, widthOf } from "./literals";

export const WIDTH = 120;
export const INDENT = "  ";
/** After a key this short, a line break would gain nothing. */
const SHORT_KEY = 4;
/** A call whose only argument is this short is moved down as a whole. */
const SHORT_ARGUMENT = WIDTH / 4;

const fits = (line: string): boolean => widthOf(line) <= WIDTH;

function isTable(items: unknown[]): boolean {
  const areObjects = items.every((item) => isPlainObject(item) && Object.keys(item).length > 1);
  return items.length > 1 && (areObjects || items.every((item) => Array.isArray(item) && item.length > 1));
}

function atom(value: unknown): string | undefined {
  if (typeof value === "string") return stringLiteral(value);
  if (value instanceof Reference) return value.name;
  if (value instanceof Interpolation) return templateLiteral(value.parts);
  return typeof value === "object" && value !== null ? undefined : JSON.stringify(value);
}

/** The value on one line. It holds a line break if it must not be on one. */
function flat(value: unknown): string {
  if (value instanceof Cast) return `${flat(value.value)} as never`;
  if (value instanceof Call) return `${value.callee}(${value.args.map(flatArgument).join(", ")})`;
  if (Array.isArray(value)) return isTable(value) ? "\n" : `[${value.map(flat).join(", ")}]`;
  if (!isPlainObject(value)) return atom(value) ?? "";
  const fields = Object.entries(value).map(([key, item]) => `${keyLiteral(key)}: ${flat(item)}`);
  // Settings with dotted keys read best one to a line.
  if (fields.length > 1 && Object.keys(value).some((key) => key.includes("."))) return "\n";
  return fields.length > 0 ? `{ ${fields.join(", ")} }` : "{}";
}

const flatArgument = (value: unknown): string => (typeof value === "string" ? quoted(value) : flat(value));

function filled(numbers: unknown[], indent: string): string[] {
  const lines: string[] = [];
  for (const item of numbers.map((number) => `${flat(number)},`)) {
    if (lines.length > 0 && fits(`${lines.at(-1)} ${item}`)) lines.push(`${lines.pop()} ${item}`);
    else lines.push(indent + item);
  }
  return lines;
}

function brokenCall({ callee, args }: Call, indent: string, before: string, after: string): string {
  const last = args.at(-1);
  const head = `${before}${callee}(${args.slice(0, -1).map(flatArgument).join(", ")}, `;
  const isObject = isPlainObject(last instanceof Cast ? last.value : last);
  if (isObject && fits(`${indent}${head}{`)) return broken(last, indent, head, `)${after}`);
  const inner = indent + INDENT;
  const lines = args.map((one) => (typeof one === "string" ? `${inner}${quoted(one)},` : layOut(one, inner, "", ",")));
  return [`${indent}${before}${callee}(`, ...lines, `${indent})${after}`].join("\n");
}

function broken(value: unknown, indent: string, before: string, after: string): string {
  if (value instanceof Cast) return broken(value.value, indent, before, ` as never${after}`);
  if (value instanceof Call) return brokenCall(value, indent, before, after);
  const inner = indent + INDENT;
  const block = (open: string, lines: string[], close: string): string =>
    indent + before + (lines.length > 0 ? [open, ...lines, indent + close].join("\n") : open + close) + after;
  if (Array.isArray(value)) {
    const areNumbers = value.every((item) => typeof item === "number");
    return block("[", areNumbers ? filled(value, inner) : value.map((item) => layOut(item, inner, "", ",")), "]");
  }
  if (!isPlainObject(value)) return indent + before + flat(value) + after;
  const fields = Object.entries(value).map(([key, item]) => field(keyLiteral(key), item, inner));
  return block("{", fields, "}");
}

function layOut(value: unknown, indent: string, before: string, after: string): string {
  const line = indent + before + flat(value) + after;
  return !line.includes("\n") && fits(line) ? line : broken(value, indent, before, after);
}

/** Whether a value that does not fit after its key starts on the next line. */
function movesDown(value: unknown, start: string): boolean {
  const inner = value instanceof Cast ? value.value : value;
  if (inner instanceof Call) {
    const isShort = inner.args.length === 1 && flatArgument(inner.args[0]).length <= SHORT_ARGUMENT;
    return isShort || !fits(`${start}${inner.callee}(`);
  }
  const text = atom(inner);
  if (text === undefined) return !fits(`${start}{`);
  if (text.startsWith("`") && !(value instanceof Cast)) return false;
  if (text.includes("\n")) return !fits(start + text.slice(0, text.indexOf("\n")));
  return typeof inner !== "number" && typeof inner !== "boolean";
}

function assignment(target: string, value: unknown, indent: string, end: string, mayMove = true): string {
  const start = `${indent}${target} `;
  const line = start + flat(value) + end;
  if (!line.includes("\n") && fits(line)) return line;
  if (mayMove && movesDown(value, start)) return `${indent}${target}\n${layOut(value, indent + INDENT, "", end)}`;
  return broken(value, indent, `${target} `, end);
}

function field(key: string, value: unknown, indent: string): string {
  return assignment(`${key}:`, value, indent, ",", widthOf(key) > SHORT_KEY);
}

export function declaration(variable: string, value: unknown): string {
  return assignment(`const ${variable} =`, value, "", ";");
}

/** A resource, with its arguments one to a line. */
export function construction(call: Call, variable?: string): string {
  return brokenCall(call, "", variable ? `const ${variable} = ` : "", ";");
}
