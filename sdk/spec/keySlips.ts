// The real key that an unknown one is a slip of. A key that is near none is someone else's, and gets no answer.
import { distance } from "fastest-levenshtein";
import { FLINK_KEYS, isEntryOfMap, lifeOf, OPERATOR_TYPES, optionOf } from "./options";

/** Under these, plugins, connectors, the operator's plugins and users make up the keys. */
const OPEN_PREFIXES =
  /^(containerized|(metrics|traces|events)\.reporter|external-resource|fs\.(s3|gs|oss|azure)\w*|table\.exec\.(hive|iceberg)|kubernetes\.operator\.(job\.autoscaler|plugins|default-configuration|metrics\.reporter))\./;

/** What people put before a key, beside another of Flink's own first parts. */
const WRAPPERS = ["flink", "flinkconfiguration", "conf", "config"];
const LONGEST_KEY = 120;

interface Index {
  keys: Set<string>;
  firstParts: Set<string>;
  byLength: Map<number, string[]>;
  bySpelling: Map<string, string>;
  /** Each key under what is left of it without one of its parts. */
  byRemainder: Map<string, string>;
}

const partsOf = (key: string): string[] => key.toLowerCase().split(".");
const firstPartOf = (key: string): string => key.split(".", 1)[0] ?? "";
const spellingOf = (parts: string[]): string => parts.join("").replace(/[-_]/g, "");

/** The last part stays, as it is what tells a key from its neighbours. */
const remaindersOf = (parts: string[]): string[][] =>
  parts.length > 2 ? parts.slice(1).map((_, index) => parts.toSpliced(index, 1)) : [];

const indexes = new Map<string, Index>();

function indexOf(version: string): Index {
  const known = indexes.get(version);
  if (known) return known;
  const isCurrent = (key: string): number => Number(optionOf(key, version)?.key === key);
  // Of two keys in one place the later counts, which is to be an option's current name.
  const keys = [...OPERATOR_TYPES.keys(), ...FLINK_KEYS.filter((key) => optionOf(key, version))].sort(
    (a, b) => isCurrent(a) - isCurrent(b),
  );
  const lengths = [...new Set(keys.map((key) => key.length))];
  const index = {
    keys: new Set(keys),
    firstParts: new Set(keys.map(firstPartOf)),
    byLength: new Map(lengths.map((length) => [length, keys.filter((key) => key.length === length)])),
    bySpelling: new Map(keys.map((key) => [spellingOf(partsOf(key)), key])),
    byRemainder: new Map(keys.flatMap((key) => remaindersOf(partsOf(key)).map((parts) => [parts.join("."), key]))),
  };
  indexes.set(version, index);
  return index;
}

function byLetters(key: string, { byLength }: Index): string | undefined {
  const given = key.toLowerCase();
  const prefix = `${firstPartOf(given)}.`;
  let nearest: { real: string; steps: number } | undefined;
  for (let length = key.length - 4; length <= key.length + 4; length++) {
    for (const real of byLength.get(length) ?? []) {
      // Outside Flink's own prefixes, only the smallest slips count, and "kafka" is none of "akka".
      if (real[0] !== given[0]) continue;
      const allowed = real.startsWith(prefix) ? Math.min(4, key.length / 6) : Math.min(2, (key.length - 4) / 6);
      const steps = Math.abs(length - key.length) > allowed ? Infinity : distance(given, real.toLowerCase());
      if (steps <= allowed && steps < (nearest?.steps ?? Infinity)) nearest = { real, steps };
    }
  }
  return nearest?.real;
}

/** A key with a part too many, a part too few, or the first part of another family. */
function byParts(key: string, { firstParts, bySpelling, byRemainder }: Index): string | undefined {
  const parts = partsOf(key);
  const [first = "", ...rest] = parts;
  const isFlinks = firstParts.has(first);
  const shorter = isFlinks ? remaindersOf(parts) : WRAPPERS.includes(first) && rest.length > 1 ? [rest] : [];
  return [
    ...shorter.map((remainder) => bySpelling.get(spellingOf(remainder))),
    // Two parts, such as "sink.parallelism", are too likely to be a job's own.
    parts.length > 2 || isFlinks || first.startsWith("checkpoint") ? byRemainder.get(parts.join(".")) : undefined,
    isFlinks && rest.length > 1 ? byRemainder.get(rest.join(".")) : undefined,
  ].find(Boolean);
}

export function intendedKey(key: string, version: string): string | undefined {
  const index = indexOf(version);
  if (key.length > LONGEST_KEY || index.keys.has(key) || lifeOf(key)) return undefined;
  if (OPEN_PREFIXES.test(key) || isEntryOfMap(key)) return undefined;
  return (
    index.bySpelling.get(spellingOf(partsOf(key.replace(/^-D/, "")))) ?? byLetters(key, index) ?? byParts(key, index)
  );
}
