// Values of the right type that Flink refuses when it comes to use them, which is after the old job has stopped.
import { configurationOf, KEYS } from "../configuration";
import { entryOf, optionOf } from "../options";
import { nearestName } from "../shapeFindings";
import type { Configuration, Spec } from "../types";
import { parseFlinkDuration, parseFlinkSize, parseJavaNumber } from "../units";
import { NEWEST_VERSION } from "../versions";
import { atKey, clusterOf, effectiveConfiguration, isTrue, type Fault, type Rule } from "./rule";

/** An option's value in force, in lowercase. */
type Read = (key: string) => string | undefined;

interface Check {
  key: string;
  /** Whether Flink uses the option at all. */
  isUsed?: (read: Read) => boolean;
}

interface Range extends Check {
  /** `amountOf` gives another option's, in milliseconds or bytes where it has a unit. */
  allows(amount: number, amountOf: (key: string) => number | undefined): boolean;
  expected: string;
  fix?: string;
}

interface Choice extends Check {
  names: string[];
  /** Spellings that Flink takes too. */
  others?: string[];
}

const atLeast = (least: number, unit = ""): Pick<Range, "allows" | "expected"> => ({
  allows: (amount) => amount >= least,
  expected: `at least ${least}${unit}`,
});
const POSITIVE = { allows: (amount: number): boolean => amount > 0, expected: "above 0" };
const POSITIVE_OR_NONE = {
  allows: (amount: number): boolean => amount > 0 || amount === -1,
  expected: "above 0, or -1",
};

export const RESTART_STRATEGY = "restart-strategy.type";
const RETRIES = ["fixed-delay", "exponential-delay"];
const NO_RETRIES = ["disable", "off", "fixeddelay", "exponentialdelay"];

const isStrategy = (value: string | undefined, strategy: string): boolean =>
  value?.toLowerCase().replace("-", "") === strategy.replace("-", "");

const ofStrategy = (strategy: string, name: string): Check => ({
  key: `restart-strategy.${strategy}.${name}`,
  isUsed: (read) => isStrategy(read(RESTART_STRATEGY), strategy),
});
const ofRocksDb = (name: string): Check => ({
  key: `state.backend.rocksdb.${name}`,
  isUsed: (read) => read("state.backend.type") === "rocksdb",
});
const ofFeature = (feature: string, name: string): Check => ({
  key: `${feature}.${name}`,
  isUsed: (read) => isTrue(read(`${feature}.enabled`)),
});

const RANGES: Range[] = [
  {
    key: KEYS.checkpointInterval,
    ...atLeast(10, " ms"),
    fix: 'A number alone is milliseconds, so write it like "30 s". For no checkpoints, leave the key out.',
  },
  { key: "execution.checkpointing.timeout", ...atLeast(10, " ms") },
  {
    key: "execution.checkpointing.interval-during-backlog",
    allows: (amount, amountOf) => amount === 0 || amount >= Math.max(10, amountOf(KEYS.checkpointInterval) ?? 0),
    expected: "0, or at least the checkpoint interval",
  },
  { key: "execution.checkpointing.max-concurrent-checkpoints", ...atLeast(1) },
  {
    key: "execution.checkpointing.max-concurrent-checkpoints",
    isUsed: (read) =>
      isTrue(read("execution.checkpointing.unaligned.enabled")) &&
      read(KEYS.checkpointInterval) !== undefined &&
      read("execution.checkpointing.mode") !== "at_least_once",
    allows: (amount) => amount <= 1,
    expected: "1 while checkpoints are unaligned",
  },
  { key: "execution.checkpointing.tolerable-failed-checkpoints", ...atLeast(0) },
  { key: "parallelism.default", allows: (amount) => amount !== 0, expected: "above 0" },
  { key: "table.exec.resource.default-parallelism", ...POSITIVE_OR_NONE },
  { key: "pipeline.max-parallelism", allows: (amount) => amount > 0 && amount <= 32_768, expected: "from 1 to 32768" },
  { ...ofStrategy("fixed-delay", "attempts"), ...atLeast(0), fix: 'To restart without end, write "2147483647".' },
  { ...ofStrategy("failure-rate", "max-failures-per-interval"), ...POSITIVE },
  { ...ofStrategy("failure-rate", "failure-rate-interval"), ...POSITIVE },
  { ...ofStrategy("exponential-delay", "initial-backoff"), ...POSITIVE },
  {
    ...ofStrategy("exponential-delay", "max-backoff"),
    allows: (amount, amountOf) => amount >= (amountOf("restart-strategy.exponential-delay.initial-backoff") ?? 1000),
    expected: "at least the initial backoff, which is 1 s unless it is set",
  },
  { ...ofStrategy("exponential-delay", "backoff-multiplier"), allows: (amount) => amount > 1, expected: "above 1" },
  { ...ofStrategy("exponential-delay", "reset-backoff-threshold"), ...POSITIVE },
  { ...ofStrategy("exponential-delay", "attempts-before-reset-backoff"), ...POSITIVE },
  {
    ...ofStrategy("exponential-delay", "jitter-factor"),
    allows: (amount) => amount >= 0 && amount <= 1,
    expected: "from 0 to 1",
  },
  {
    key: "heartbeat.interval",
    allows: (amount, amountOf) => amount > 0 && amount <= (amountOf("heartbeat.timeout") ?? 50_000),
    expected: 'above 0, and at most "heartbeat.timeout", which is 50 s unless it is set',
  },
  {
    key: "heartbeat.timeout",
    isUsed: (read) => read("heartbeat.interval") === undefined,
    allows: (amount) => amount >= 10_000,
    expected: 'at least "heartbeat.interval", which is 10 s unless it is set',
  },
  { key: "heartbeat.rpc-failure-threshold", ...POSITIVE_OR_NONE },
  {
    key: "taskmanager.memory.segment-size",
    allows: (amount) => amount >= 4096 && Number.isInteger(Math.log2(amount)),
    expected: "a power of 2, and at least 4kb",
  },
  { key: "taskmanager.data.port", ...atLeast(0) },
  { ...ofFeature("taskmanager.network.memory.buffer-debloat", "samples"), ...POSITIVE },
  { ...ofFeature("taskmanager.network.memory.buffer-debloat", "target"), ...POSITIVE },
  { ...ofFeature("table.exec.mini-batch", "allow-latency"), ...POSITIVE },
  { ...ofFeature("table.exec.mini-batch", "size"), ...POSITIVE },
  {
    ...ofRocksDb("memory.write-buffer-ratio"),
    allows: (amount) => amount > 0 && amount < 1,
    expected: "between 0 and 1",
  },
  {
    ...ofRocksDb("memory.high-prio-pool-ratio"),
    allows: (amount) => amount >= 0 && amount < 1,
    expected: "from 0 to below 1",
  },
  ...["thread.num", "writebuffer.count", "writebuffer.number-to-merge", "writebuffer.size", "block.blocksize"].map(
    (name) => ({ ...ofRocksDb(name), ...POSITIVE }),
  ),
];

/** Options that are declared as any text. */
const CHOICES: Choice[] = [
  { key: RESTART_STRATEGY, names: [...RETRIES, "failure-rate", "none"], others: [...NO_RETRIES, "failurerate"] },
  { key: "cleanup-strategy.type", names: [...RETRIES, "none"], others: NO_RETRIES },
  { key: "jobmanager.execution.failover-strategy", names: ["region", "full"] },
  { key: "classloader.resolve-order", names: ["child-first", "parent-first"] },
  {
    key: "taskmanager.network.bind-policy",
    isUsed: (read) => read("taskmanager.host") === undefined,
    names: ["ip", "name"],
  },
  { key: "table.sql-dialect", names: ["default", "hive"] },
  {
    ...ofRocksDb("predefined-options"),
    names: ["DEFAULT", "SPINNING_DISK_OPTIMIZED", "SPINNING_DISK_OPTIMIZED_HIGH_MEM", "FLASH_SSD_OPTIMIZED"],
  },
];

/** Flink takes a name of the time zone database, and an offset only after "GMT". */
function isTimeZone(zone: string): boolean {
  if (/^(default|GMT([+-]\d\d?(:?\d\d)?)?|UTC|UCT|[CEMW]ET|PRC|ROK)$/.test(zone)) return true;
  try {
    const { timeZone } = new Intl.DateTimeFormat("en", { timeZone: zone }).resolvedOptions();
    const isMiscased = timeZone !== zone && timeZone.toLowerCase() === zone.toLowerCase();
    return !isMiscased && /^[A-Z](?![A-Z]{2}$)/.test(zone);
  } catch {
    return false;
  }
}

function rangeFaults(spec: Spec, configuration: Configuration, version: string): Fault[] {
  const own = configurationOf(spec);
  const read: Read = (key) => entryOf(configuration, key, version)?.value.toLowerCase();
  const amountOf = (key: string): number | undefined => {
    const [value, type] = [entryOf(configuration, key, version)?.value, optionOf(key, version)?.type];
    if (value === undefined) return undefined;
    const parse = type === "duration" ? parseFlinkDuration : type === "memorysize" ? parseFlinkSize : parseJavaNumber;
    return parse(value) ?? NaN;
  };
  const judge = ({ key, isUsed }: Check, complain: (value: string) => [string, string] | undefined): Fault[] => {
    const entry = entryOf(own, key, version);
    const complaint = entry && !entry.value.includes("$") && (isUsed?.(read) ?? true) && complain(entry.value);
    if (!complaint) return [];
    const isOwn = spec.flinkConfiguration?.[entry.key] !== undefined;
    const at = isOwn ? atKey(spec, entry.key) : { path: ["storage", "checkpointInterval"], value: entry.value };
    return [{ ...at, problem: complaint[0], fix: complaint[1] }];
  };

  return [
    ...RANGES.flatMap((range) =>
      judge(range, () => {
        // What cannot be read, or is not known yet, is not this rule's to judge.
        const amounts: (number | undefined)[] = [];
        const noted = (key: string): number | undefined => amounts[amounts.push(amountOf(key)) - 1];
        if (range.allows(noted(range.key) ?? NaN, noted) || amounts.includes(NaN)) return undefined;
        return [`Flink needs it to be ${range.expected}.`, range.fix ?? "Correct it, or remove the key."];
      }),
    ),
    ...CHOICES.flatMap(({ names, others = [], ...check }) =>
      judge(check, (value) => {
        // Only RocksDB's names, which are in capitals, are read with their case.
        if ([...names, ...others].some((name) => name === value || name === value.toLowerCase())) return undefined;
        const nearest = nearestName(value, names);
        return [`It must be one of ${names.join(", ")}.`, nearest ? `Did you mean "${nearest}"?` : "Use one of those."];
      }),
    ),
    ...judge({ key: "table.local-time-zone" }, (zone) =>
      isTimeZone(zone) ? undefined : ["Flink has no such time zone.", 'Write it like "Asia/Shanghai" or "GMT+08:00".'],
    ),
  ];
}

export const rangeRules: Rule[] = [
  {
    id: "values-are-in-range",
    severity: "error",
    reason: "Flink checks some values only when it starts the job, which is after the old one has stopped.",
    fix: "Use a value that the message allows.",
    reads: ["flinkVersion"],
    check: (spec, context) =>
      rangeFaults(
        spec,
        effectiveConfiguration(spec, context),
        clusterOf(spec, context)?.flinkVersion ?? NEWEST_VERSION,
      ),
  },
];
