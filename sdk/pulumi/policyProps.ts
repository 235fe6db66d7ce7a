// A policy gets a resource's inputs through a proxy that throws when an unknown value is read.
import { Secret, UnknownValueError } from "@pulumi/policy";
import type { Edit } from "../spec/findings";
import { UNKNOWN } from "../spec/marks";
import { isPlainObject, valueAt, type Path } from "../spec/tree";

type Tree = Record<string | number, unknown>;

function read(tree: unknown, key: string | number): unknown {
  try {
    return (tree as Tree)[key];
  } catch (error) {
    if (error instanceof UnknownValueError) return UNKNOWN;
    throw error;
  }
}

/** Plain data, with UNKNOWN for each unknown value, so that one of them stops only the rules that need it. */
export function plainCopy(props: unknown): unknown {
  if (typeof props !== "object" || props === null) return props;
  if (Array.isArray(props)) return Array.from({ length: props.length }, (_, index) => plainCopy(read(props, index)));
  // An asset.
  if (!isPlainObject(props)) return UNKNOWN;
  return Object.fromEntries(Object.keys(props).map((key) => [key, plainCopy(read(props, key))]));
}

/** Only in a remediation can this be told, and only past the proxy, which unwraps what is read. */
function isSecretAt(props: Tree, path: Path): boolean {
  const parent = valueAt(props, path.slice(0, -1)) ?? {};
  return Object.getOwnPropertyDescriptor(parent, path.at(-1) ?? "")?.value instanceof Secret;
}

/** In place, because only the proxy knows which of the other values are secret. */
function applyEdit(props: Tree, { path, value }: Edit): void {
  const parent = path.slice(0, -1).reduce<Tree>((node, key) => {
    node[key] ??= {};
    return node[key] as Tree;
  }, props);
  const key = path.at(-1) ?? "";
  if (value === undefined) delete parent[key];
  else parent[key] = value;
}

/** Corrects the value at `source`. If that is a secret and moves to another key, it is one there too. */
export function applyRemedy(props: Tree, source: Path, edits: Edit[]): void {
  const isSecret = isSecretAt(props, source);
  for (const { path, value } of edits) {
    const needsMark = isSecret && value !== undefined && !isSecretAt(props, path);
    applyEdit(props, { path, value: needsMark ? new Secret(value) : value });
  }
}
