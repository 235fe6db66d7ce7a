export const MEBIBYTE = 1024 ** 2;

const MILLISECONDS: [RegExp, number][] = [
  [/^(|ms|millis?|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(m|min|minutes?)$/, 60_000],
  [/^(h|hours?)$/, 3_600_000],
  [/^(d|days?)$/, 86_400_000],
];

/** Milliseconds of a duration as Flink writes it, such as "90 s" or "5min". */
export function parseDuration(text: string): number | undefined {
  const match = /^(\d+)\s*([a-z]*)$/.exec(text.trim().toLowerCase());
  const unit = match && MILLISECONDS.find(([pattern]) => pattern.test(match[2] ?? ""));
  return unit ? Number(match[1]) * unit[1] : undefined;
}

const ISO_DURATION = /^\+?P(?=.)(?:(\d+)D)?(?:T(?=.)(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d{0,9})?)S)?)?$/i;

/** Whole milliseconds of a value that Flink reads, which takes more units than this library's own arguments do. */
export function parseFlinkDuration(text: string, readsIso = true): number | undefined {
  const [, amount, unit = ""] = /^(\d+)\s*(µs|ns|(?:micro|nano)(?:second)?s?)$/i.exec(text) ?? [];
  if (amount) return Math.floor(Number(amount) / (/^n/i.test(unit) ? 1e6 : 1e3));
  const iso = readsIso ? ISO_DURATION.exec(text) : null;
  if (!iso) return parseDuration(text);
  const units = [86_400_000, 3_600_000, 60_000, 1000];
  return Math.floor(units.reduce((sum, milliseconds, index) => sum + milliseconds * Number(iso[index + 1] ?? 0), 0));
}

/** A number as Java reads it. */
export function parseJavaNumber(text: string): number | undefined {
  const match = /^([+-]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?|Infinity))[fFdD]?$/.exec(text.trim());
  return match ? Number(match[1]) : undefined;
}

export function formatDuration(milliseconds: number): string {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  if (milliseconds > 0 && milliseconds < 2000) return `${Math.round(milliseconds / 100) / 10} s`;
  if (seconds < 120) return `${seconds} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  return seconds < 172_800 ? `${Math.round(seconds / 3600)} h` : `${Math.round(seconds / 86_400)} d`;
}

const FLINK_SIZES = [
  /^(|b|bytes)$/,
  /^(kb?|kibibytes)$/,
  /^(mb?|mebibytes)$/,
  /^(gb?|gibibytes)$/,
  /^(tb?|tebibytes)$/,
];

/** Bytes of a size as Flink reads it: a whole number and a binary unit, such as "2048m". */
export function parseFlinkSize(text: string): number | undefined {
  const match = /^(\d+)\s*([a-z]*)$/.exec(text.trim().toLowerCase());
  const power = match ? FLINK_SIZES.findIndex((pattern) => pattern.test(match[2] ?? "")) : -1;
  return match && power >= 0 ? Number(match[1]) * 1024 ** power : undefined;
}

/** The number in a Kubernetes quantity, such as "1.5Gi" or "200m". */
export function parseQuantity(text: string): number | undefined {
  const match = /^(\d+(?:\.\d*)?|\.\d+)(?:([eE][+-]?\d+)|(m|k|[MGTP])|([KMGTP])i)?$/.exec(text.trim());
  if (!match) return undefined;
  const [, number = "", exponent = "", decimal, binary] = match;
  if (binary) return Number(number) * 1024 ** ("KMGTP".indexOf(binary) + 1);
  if (decimal === "m") return Number(number) / 1000;
  return Number(number + exponent) * 1000 ** (decimal ? "kMGTP".indexOf(decimal) + 1 : 0);
}

/** Bytes of the memory in `resource` or `resources`. As in the operator, Flink's units come first, so "1g" is binary and "1.5g" decimal. */
export function parseMemory(text: string): number | undefined {
  const quantity = text.replace(/\s/g, "").toUpperCase().replace(/B$/, "").replace(/I$/, "i").replace(/K$/, "k");
  const bytes = parseFlinkSize(text) ?? parseQuantity(quantity);
  return bytes === undefined ? undefined : Math.floor(bytes);
}

export function formatFlinkSize(bytes: number): string {
  return bytes % MEBIBYTE === 0 ? `${bytes / MEBIBYTE}m` : `${bytes}b`;
}
