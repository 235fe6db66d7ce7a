// Unquoted YAML scalars. Kubernetes' tools read YAML 1.1, in which 0644 is octal and "yes" is true.

/** An unquoted number or boolean. Only its field can tell whether 1.20 is meant as 1.2 or as "1.20". */
export class Unquoted {
  constructor(
    readonly text: string,
    readonly value: number | boolean,
  ) {}
}

const NULL = /^(~|null|Null|NULL|)$/;
const TRUE = /^(y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const FALSE = /^(n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const NUMBER = /^[-+]?(0x[\da-f]+|0o[0-7]+|0b[01]+|(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?)$/i;

function numberIn(text: string): number | undefined {
  const digits = /^[-+.\d]/.test(text) ? text.replaceAll("_", "") : "";
  if (!NUMBER.test(digits)) return undefined;
  const size = Number(digits.replace(/^[-+]/, "").replace(/^0([0-7]+)$/, "0o$1"));
  // A larger one would lose digits.
  if (size > Number.MAX_SAFE_INTEGER) return undefined;
  return digits.startsWith("-") ? 0 - size : size;
}

export function readUnquoted(text: string): Unquoted | string | null {
  if (NULL.test(text)) return null;
  const value = TRUE.test(text) ? true : FALSE.test(text) ? false : numberIn(text);
  return value === undefined ? text : new Unquoted(text, value);
}

/** A scalar as it was written. */
export function textOf(scalar: unknown): string | undefined {
  if (scalar instanceof Unquoted) return scalar.text;
  const isScalar = typeof scalar === "string" || typeof scalar === "number" || typeof scalar === "boolean";
  return isScalar ? String(scalar) : undefined;
}

/** A scalar as kubectl would send it. */
export function sent(scalar: unknown): unknown {
  return scalar instanceof Unquoted ? scalar.value : scalar;
}
