// Flink's syntax for lists and maps inside one configuration value.
import { SecretValue } from "./marks";
import { isPlainObject } from "./tree";
import type { Configuration } from "./types";

export function formatList(items: readonly string[]): string {
  return items.map((item) => (/[;'"]|^\s|\s$|^$/.test(item) ? `'${item.replaceAll("'", "''")}'` : item)).join(";");
}

function split(text: string, separator: string): string[] {
  const item = new RegExp(`\\s*(?:'((?:[^']|'')*)'|"((?:[^"]|"")*)"|([^${separator}]+))\\s*(?:${separator}|$)`, "g");
  return [...text.matchAll(item)].map(
    ([, single, double, bare]) => single?.replaceAll("''", "'") ?? double?.replaceAll('""', '"') ?? (bare ?? "").trim(),
  );
}

export function parseList(text: string | undefined): string[] {
  const flow = /^\s*\[(.*)\]\s*$/s.exec(text ?? "");
  return flow ? split(flow[1] ?? "", ",") : split(text ?? "", ";");
}

export function parseMap(text: string | undefined): Record<string, string> {
  const entries = split((text ?? "").replace(/^\s*\{(.*)\}\s*$/s, "$1"), ",").map((entry): [string, string] => {
    const [key = "", ...value] = split(entry, ":");
    return [key, value.join(":")];
  });
  return Object.fromEntries(entries);
}

export function withPrefix(configuration: Configuration, prefix: string): Configuration {
  const entries = Object.entries(configuration).filter(([key]) => key.startsWith(prefix));
  return Object.fromEntries(entries.map(([key, value]) => [key.slice(prefix.length), value]));
}

/** A map-valued key, which Flink takes as one value or as one key per entry. */
export function mapSetting(configuration: Configuration, key: string): Configuration {
  return { ...parseMap(configuration[key]), ...withPrefix(configuration, `${key}.`) };
}

/** Nested configuration as dotted keys, with lists in Flink's syntax. */
export function flattenConfiguration(tree: Record<string, unknown>, prefix = ""): Record<string, unknown> {
  const entries = Object.entries(tree).flatMap(([key, value]): [string, unknown][] => {
    if (isPlainObject(value) && !("secretKeyRef" in value)) {
      return Object.entries(flattenConfiguration(value, `${prefix}${key}.`));
    }
    if (!Array.isArray(value) || value.some(isPlainObject)) return [[prefix + key, value]];
    const list = formatList(value.map((item) => String(item instanceof SecretValue ? item.reveal() : item)));
    return [[prefix + key, value.some((item) => item instanceof SecretValue) ? new SecretValue(list) : list]];
  });
  return Object.fromEntries(entries);
}
