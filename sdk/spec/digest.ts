import { createHash, scryptSync } from "node:crypto";
import { isPlainObject } from "./tree";

function canonicalJson(value: unknown): string {
  const sorted = (_key: string, node: unknown): unknown =>
    isPlainObject(node) ? Object.fromEntries(Object.entries(node).sort(([a], [b]) => (a < b ? -1 : 1))) : node;
  return JSON.stringify(value ?? null, sorted);
}

/** A short fingerprint that does not depend on the order of keys. */
export function digest(value: unknown): string {
  return createHash("sha256").update(canonicalJson(value)).digest("hex").slice(0, 16);
}

/** A fingerprint of secrets. It is stored in the open, so it is salted and slow to guess from. */
export function secretDigest(value: unknown, salt: string): string {
  return scryptSync(canonicalJson(value), `pulumi-flink/${salt}`, 8).toString("hex");
}
