// Flink's memory model, to the byte. test/flink checks it against Flink's own calculator.
import { optionOf } from "./options";
import type { Configuration, Role } from "./types";
import { MEBIBYTE, parseFlinkSize, parseJavaNumber } from "./units";

export type MemoryPlan =
  /** Bytes of the whole process, and of each of its parts by the name that its keys have. */
  | { total: number; parts: Record<string, number> }
  /** Why Flink will not start. */
  | { refusal: string }
  /** The key whose value is not a size or fraction. */
  | { unreadable: string };

type Parts = Record<string, number>;

class Stop extends Error {
  constructor(readonly plan: MemoryPlan) {
    super();
  }
}

function demand(condition: boolean, refusal: string): void {
  if (!condition) throw new Stop({ refusal });
}

const mib = (bytes: number): string => `${Math.round(bytes / MEBIBYTE)} MiB`;
const sum = (parts: Parts): number => Object.values(parts).reduce((a, b) => a + b, 0);
const listed = (parts: Parts): string =>
  Object.entries(parts)
    .flatMap(([name, bytes]) => (bytes > 0 ? [`${name} ${mib(bytes)}`] : []))
    .join(", ");

/** Flink multiplies by the factor's decimal digits, which can differ by a byte from a floating-point product. */
function times(bytes: number, factor: number): number {
  const [digits = "", exponent = ""] = factor.toExponential().split("e");
  const scale = Math.max(0, digits.length - 2) - Number(exponent);
  const product = BigInt(bytes) * BigInt(digits.replace(".", ""));
  return Number(scale > 0 ? product / 10n ** BigInt(scale) : product * 10n ** BigInt(-scale));
}

/** A part whose size is a fraction of a total, kept between two bounds. */
interface Share {
  of(total: number): number;
  /** Its size when the other parts have this much. */
  beside(others: number): number;
  /** Its size when it gets what the others leave. */
  remainder(total: number, others: Parts): number;
}

class Settings {
  private readonly prefix: string;

  constructor(
    private readonly configuration: Configuration,
    private readonly role: Role,
    private readonly version: string,
  ) {
    this.prefix = `${role.toLowerCase()}.memory.`;
  }

  /** The value of a key that this version reads, under its current name or an older one. */
  read(key: string, parse: (text: string) => number | undefined): number | undefined {
    const names = [key, ...Object.keys(this.configuration)];
    const name = names.find((one) => this.configuration[one] && optionOf(one, this.version)?.key === key);
    if (name === undefined) return undefined;
    const value = parse(this.configuration[name] ?? "");
    if (value === undefined || !Number.isFinite(value)) throw new Stop({ unreadable: name });
    return value;
  }

  size(name: string): number | undefined {
    return this.read(`${this.prefix}${name}`, parseFlinkSize);
  }

  fraction(name: string): number | undefined {
    return this.read(`${this.prefix}${name}.fraction`, parseJavaNumber);
  }

  /** The size under the keys from before Flink 1.10. */
  legacyHeap(): number | undefined {
    const prefix = `${this.role.toLowerCase()}.heap`;
    const inMebibytes = (text: string): number | undefined => parseFlinkSize(`${text}m`);
    return this.read(`${prefix}.size`, parseFlinkSize) ?? this.read(`${prefix}.mb`, inMebibytes);
  }

  share(name: string, defaults: { fraction: number; min: number; max: number }): Share {
    const [min, max] = [this.size(`${name}.min`) ?? defaults.min, this.size(`${name}.max`) ?? defaults.max];
    const fraction = Math.fround(this.fraction(name) ?? defaults.fraction);
    demand(min <= max, `${name}.min (${mib(min)}) is above ${name}.max (${mib(max)})`);
    demand(fraction >= 0 && fraction < 1, `${name}.fraction must be at least 0 and below 1`);
    const bounded = (bytes: number): number => Math.min(max, Math.max(min, bytes));
    return {
      of: (total) => bounded(times(total, fraction)),
      beside: (others) => bounded(times(others, fraction / (1 - fraction))),
      remainder(total, others) {
        const left = rest(total, others);
        const bound = left < min ? `below its minimum of ${mib(min)}` : `above its maximum of ${mib(max)}`;
        demand(left === bounded(left), `${listed(others)} leave ${mib(left)} of ${mib(total)} to ${name}, ${bound}`);
        return left;
      },
    };
  }
}

function rest(total: number, parts: Parts): number {
  demand(sum(parts) <= total, `${listed(parts)} do not fit in ${mib(total)}`);
  return total - sum(parts);
}

/** How one role divides "Flink memory": the process without the JVM's metaspace and overhead. */
interface Divider {
  /** The total, if it is configured. */
  total?: number;
  /** Whether the parts are given fully enough to add up to a total. */
  isItemized: boolean;
  divide: (total: number | undefined) => Parts;
}

function jobManagerDivider(settings: Settings): Divider {
  const heap = settings.size("heap.size") ?? settings.legacyHeap();
  const givenOffHeap = settings.size("off-heap.size");
  const offHeap = givenOffHeap ?? 128 * MEBIBYTE;
  const divide = (total: number | undefined): Parts => {
    if (heap === undefined) {
      const left = total ?? 0;
      demand(left > offHeap, `Flink's own ${mib(left)} leave no heap beside off-heap ${mib(offHeap)}`);
      return { heap: left - offHeap, "off-heap": offHeap };
    }
    if (total !== undefined && givenOffHeap === undefined) return { heap, "off-heap": rest(total, { heap }) };
    const parts = { heap, "off-heap": offHeap };
    demand(sum(parts) === (total ?? sum(parts)), `${listed(parts)} do not add up to flink.size ${mib(total ?? 0)}`);
    return parts;
  };
  return { total: settings.size("flink.size"), isItemized: heap !== undefined, divide };
}

function networkShare(settings: Settings): Share {
  const buffers = settings.read("taskmanager.network.numberOfBuffers", parseJavaNumber);
  const hasBounds = [settings.size("network.min"), settings.size("network.max"), settings.fraction("network")];
  if (buffers === undefined || hasBounds.some((bound) => bound !== undefined)) {
    return settings.share("network", { fraction: 0.1, min: 64 * MEBIBYTE, max: Infinity });
  }
  const bytes = buffers * (settings.size("segment-size") ?? 32 * 1024);
  return settings.share("network", { fraction: 0, min: bytes, max: bytes });
}

function taskManagerDivider(settings: Settings): Divider {
  const [heap, managed] = [settings.size("task.heap.size"), settings.size("managed.size")];
  const divide = (total: number | undefined): Parts => {
    const fixed = {
      "framework.heap": settings.size("framework.heap.size") ?? 128 * MEBIBYTE,
      "framework.off-heap": settings.size("framework.off-heap.size") ?? 128 * MEBIBYTE,
      "task.off-heap": settings.size("task.off-heap.size") ?? 0,
      managed: managed ?? settings.share("managed", { fraction: 0.4, min: 0, max: Infinity }).of(total ?? 0),
    };
    const network = networkShare(settings);
    if (heap === undefined) {
      const others = { ...fixed, network: network.of(total ?? 0) };
      return { ...others, "task.heap": rest(total ?? 0, others) };
    }
    const others = { ...fixed, "task.heap": heap };
    return { ...others, network: total === undefined ? network.beside(sum(others)) : network.remainder(total, others) };
  };
  const total = settings.size("flink.size") ?? settings.legacyHeap();
  return { total, isItemized: heap !== undefined && managed !== undefined, divide };
}

function partsOf(settings: Settings, { total, isItemized, divide }: Divider): Parts {
  const process = settings.size("process.size");
  const metaspace = { "jvm-metaspace": settings.size("jvm-metaspace.size") ?? 256 * MEBIBYTE };
  const overhead = settings.share("jvm-overhead", { fraction: 0.1, min: 192 * MEBIBYTE, max: 1024 * MEBIBYTE });
  if (isItemized || total !== undefined) {
    const parts = { ...divide(total), ...metaspace };
    const bytes = process === undefined ? overhead.beside(sum(parts)) : overhead.remainder(process, parts);
    return { ...parts, "jvm-overhead": bytes };
  }
  demand(process !== undefined, "no size is given");
  const ofJvm = { ...metaspace, "jvm-overhead": overhead.of(process ?? 0) };
  const left = rest(process ?? 0, ofJvm);
  try {
    return { ...divide(left), ...ofJvm };
  } catch (error) {
    if (!(error instanceof Stop && "refusal" in error.plan)) throw error;
    throw new Stop({ refusal: `after ${listed(ofJvm)}, ${error.plan.refusal}` });
  }
}

/** `version` must be one whose options are known. */
export function planMemory(configuration: Configuration, role: Role, version: string): MemoryPlan {
  try {
    const settings = new Settings(configuration, role, version);
    const parts = partsOf(settings, (role === "jobManager" ? jobManagerDivider : taskManagerDivider)(settings));
    return { total: sum(parts), parts };
  } catch (error) {
    if (error instanceof Stop) return error.plan;
    throw error;
  }
}

const LARGEST_SUGGESTION = 1024 ** 2;

/** The smallest process size, in whole mebibytes, that the other keys allow. Absent if more memory does not help. */
export function smallestProcessSize(configuration: Configuration, role: Role, version: string): number | undefined {
  const key = `${role.toLowerCase()}.memory.process.size`;
  const fits = (size: number): boolean => "total" in planMemory({ ...configuration, [key]: `${size}m` }, role, version);
  if (!fits(LARGEST_SUGGESTION)) return undefined;
  let [tooSmall, enough] = [0, LARGEST_SUGGESTION];
  while (enough - tooSmall > 1) {
    const middle = Math.floor((tooSmall + enough) / 2);
    [tooSmall, enough] = fits(middle) ? [tooSmall, middle] : [middle, enough];
  }
  return enough;
}
