// Each Flink version's configuration keys, from the table that scripts/flink-options.js writes.
import table from "./flinkOptions.json";
import operatorTable from "./operatorOptions.json";
import type { Configuration } from "./types";
import { compareVersions, nearestKnownVersion } from "./versions";

/** For each key, what it is from a version on: a type, "=" and its current name, or null once it is gone. */
const HISTORIES: Readonly<Record<string, Readonly<Record<string, string | null>>>> = table;

export const FLINK_KEYS: readonly string[] = Object.keys(HISTORIES);

/** The types of the keys that operators from 1.6 on read. */
export const OPERATOR_TYPES: ReadonlyMap<string, string> = new Map(Object.entries(operatorTable));

export interface Option {
  /** The option's current name, which is another than the one asked for if that is an older one. */
  key: string;
  /** A Java class in lowercase, such as "duration", or an enum's values, each after a "|". */
  type: string;
}

function historyOf(key: string): [string, string | null][] {
  return Object.hasOwn(HISTORIES, key) ? Object.entries(HISTORIES[key] ?? {}) : [];
}

export function optionOf(key: string, version: string): Option | undefined {
  const meaning = historyOf(key).findLast(([since]) => compareVersions(since, version) <= 0)?.[1];
  if (!meaning) return undefined;
  return meaning.startsWith("=") ? optionOf(meaning.slice(1), version) : { key, type: meaning };
}

/** The first version that reads a key, and the first that no longer does. Absent if none ever did. */
export function lifeOf(key: string): { since: string; removedIn?: string } | undefined {
  const history = historyOf(key);
  const [first, last] = [history[0], history.at(-1)];
  return first && last && { since: first[0], removedIn: last[1] === null ? last[0] : undefined };
}

const OLDER_NAMES = FLINK_KEYS.filter((key) => historyOf(key).some(([, meaning]) => meaning?.startsWith("=")));
const olderNames = new Map<string, string[]>();

export function olderNamesOf(key: string, version: string): string[] {
  const id = `${key} ${version}`;
  if (!olderNames.has(id)) {
    olderNames.set(
      id,
      OLDER_NAMES.filter((other) => other !== key && optionOf(other, version)?.key === key),
    );
  }
  return olderNames.get(id) ?? [];
}

/** The entry that Flink reads for an option: the one under its current name, or else under an older one. */
export function entryOf(
  configuration: Configuration,
  name: string,
  version: string,
): { key: string; value: string } | undefined {
  const known = nearestKnownVersion(version);
  const current = optionOf(name, known)?.key;
  const key = current && [current, ...olderNamesOf(current, known)].find((one) => configuration[one]?.trim());
  return key ? { key, value: configuration[key]?.trim() ?? "" } : undefined;
}

/** A cluster reads these when it starts, and never from a job. */
export const READ_AT_CLUSTER_START =
  /^((job|task)manager\.memory\.(?!managed\.consumer)|taskmanager\.numberOfTaskSlots$|(metrics|traces|events)\.reporters?(\.|$)|containerized\.|env\.java\.|kubernetes\.((job|task)manager|container|pod-template-file)(\.|$))/;

/** Flink takes a map as one value, or as one key for each entry. */
export function isEntryOfMap(key: string): boolean {
  const isMap = (name: string): boolean =>
    OPERATOR_TYPES.get(name) === "map" || historyOf(name).some(([, type]) => type === "map");
  return [...key.matchAll(/\./g)].some(({ index }) => isMap(key.slice(0, index)));
}
