// Why Flink cannot read a value as a list or a map.
import { isMap, isScalar, isSeq, parseDocument } from "yaml";

export type StructureFault = "quoting" | "too few colons" | "too many colons" | "repeated key";

/** The items between separators. Absent if a quote is not closed, or has more after it. */
function itemsOf(text: string, separator: string): string[] | undefined {
  const quoted = `'((?:[^']|'')*)'(?!')|"((?:[^"]|"")*)"(?!")`;
  const token = new RegExp(`\\s+|(${separator})|${quoted}|([^\\s'"][^${separator}]*)|(['"])`, "g");
  const items: string[] = [];
  let last: "start" | "separator" | "item" = "start";
  for (const [, mark, single, double, bare, unclosed] of text.matchAll(token)) {
    const item = single?.replaceAll("''", "'") ?? double?.replaceAll('""', '"') ?? bare?.trim();
    if (unclosed || (item !== undefined && last === "item")) return undefined;
    if (item !== undefined || (mark && last === "separator")) items.push(item ?? "");
    if (item !== undefined || mark) last = mark ? "separator" : "item";
  }
  return items;
}

function yamlOf(text: string): unknown {
  const { errors, contents } = parseDocument(text, { uniqueKeys: false });
  return errors.length > 0 ? undefined : contents;
}

/** `readsYaml` says whether Flink tries the value as YAML first. */
export function mapFault(text: string, readsYaml: boolean): StructureFault | undefined {
  const node = readsYaml && yamlOf(text);
  if (isMap(node) && node.items.every(({ value }) => value && !(isScalar(value) && value.value === null)))
    return undefined;
  const pairs = itemsOf(text, ",")?.map((item) => itemsOf(item, ":"));
  if (!pairs || pairs.includes(undefined)) return "quoting";
  const wrong = pairs.find((pair) => pair?.length !== 2);
  if (wrong) return wrong.length > 2 ? "too many colons" : "too few colons";
  return new Set(pairs.map((pair) => pair?.[0])).size < pairs.length ? "repeated key" : undefined;
}

export function listFault(text: string, readsYaml: boolean, holdsMaps: boolean): StructureFault | undefined {
  if (readsYaml && isSeq(yamlOf(text))) return undefined;
  const items = itemsOf(text, ";");
  if (!items) return "quoting";
  return holdsMaps ? items.map((item) => mapFault(item, readsYaml)).find(Boolean) : undefined;
}
