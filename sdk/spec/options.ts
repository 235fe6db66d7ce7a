// Each Flink version's configuration keys, from the table that scripts/flink-options.js writes.
import { distance } from "fastest-levenshtein";
import table from "./flinkOptions.json";
import { compareVersions } from "./versions";

/** For each key, what it is from a version on: a type, "=" and its current name, or null once it is gone. */
const HISTORIES: Readonly<Record<string, Readonly<Record<string, string | null>>>> = table;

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

export function olderNamesOf(key: string, version: string): string[] {
  return Object.keys(HISTORIES).filter((other) => other !== key && optionOf(other, version)?.key === key);
}

/** A cluster reads these when it starts, and never from a job. */
export const READ_AT_CLUSTER_START =
  /^((job|task)manager\.memory\.(?!managed\.consumer)|taskmanager\.numberOfTaskSlots$|(metrics|traces|events)\.reporters?(\.|$)|containerized\.|env\.java\.|kubernetes\.((job|task)manager|container|pod-template-file)(\.|$))/;

/** Under these, plugins, connectors, the operator and users make up the keys. */
const OPEN_PREFIXES =
  /^(containerized|(metrics|traces|events)\.reporter|external-resource|kubernetes\.operator|job\.autoscaler|fs\.(s3|gs|oss|azure)\w*|table\.exec\.(hive|iceberg))\./;

function isEntryOfMap(key: string): boolean {
  const parts = key.split(".");
  return parts.some((_, length) => historyOf(parts.slice(0, length).join(".")).some(([, type]) => type === "map"));
}

const firstPart = (key: string): string => key.split(".", 1)[0] ?? "";

/** The real key that an unknown one is a slip of. A key that is near none is someone else's, and gets no answer. */
export function intendedKey(key: string, version: string): string | undefined {
  if (lifeOf(key) || OPEN_PREFIXES.test(key) || isEntryOfMap(key)) return undefined;
  const given = key.toLowerCase();
  const near = Object.keys(HISTORIES).flatMap((real) => {
    // Outside Flink's own prefixes, only the smallest slips count.
    const allowed =
      firstPart(given) === firstPart(real) ? Math.min(4, key.length / 6) : Math.min(2, (key.length - 4) / 6);
    if (Math.abs(real.length - key.length) > allowed) return [];
    const steps = distance(given, real.toLowerCase());
    return steps <= allowed && optionOf(real, version) ? [{ real, steps }] : [];
  });
  return near.sort((a, b) => a.steps - b.steps)[0]?.real;
}
