export type Path = readonly (string | number)[];

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

export function valueAt(tree: unknown, path: Path): unknown {
  return path.reduce<unknown>(
    (node, key) => (typeof node === "object" && node !== null ? (node as Record<string, unknown>)[key] : undefined),
    tree,
  );
}

/** The list at a path. What pod templates hold is not checked, so it may be anything, or unknown. */
export function listAt(tree: unknown, path: Path): unknown[] {
  const list = valueAt(tree, path);
  return Array.isArray(list) ? list : [];
}

/** A copy of the tree with one value replaced, or removed if it is undefined. */
export function withValueAt<T>(tree: T, [key, ...rest]: Path, value: unknown): T {
  if (key === undefined) return value as T;
  const child = withValueAt(valueAt(tree, [key]), rest, value);
  if (Array.isArray(tree)) return tree.toSpliced(Number(key), 1, ...(child === undefined ? [] : [child])) as T;
  const { [key]: _replaced, ...others } = (tree ?? {}) as Record<string, unknown>;
  return (child === undefined ? others : { ...tree, [key]: child }) as T;
}

/** Many `withValueAt` in one pass. Each path is one of the tree as it is given, and an outer edit wins over an inner. */
export function withEdits<T>(tree: T, edits: readonly { path: Path; value?: unknown }[]): T {
  const whole = edits.findLast(({ path }) => path.length === 0);
  if (whole || edits.length === 0) return (whole ? whole.value : tree) as T;
  const byKey = new Map<string, { path: Path; value?: unknown }[]>();
  for (const { path, value } of edits) {
    const own = byKey.get(String(path[0])) ?? [];
    byKey.set(String(path[0]), own);
    own.push({ path: path.slice(1), value });
  }
  const children = new Map<string, unknown>(Object.entries(tree ?? {}));
  for (const [key, own] of byKey) {
    const child = withEdits(children.get(key), own);
    if (child === undefined) children.delete(key);
    else children.set(key, child);
  }
  return (Array.isArray(tree) ? [...children.values()] : Object.fromEntries(children)) as T;
}

/** A copy of the tree with each value that is neither an array nor a plain object replaced. */
export function mapLeaves(tree: unknown, replace: (leaf: unknown, path: Path) => unknown, path: Path = []): unknown {
  if (Array.isArray(tree)) return tree.map((item, index) => mapLeaves(item, replace, [...path, index]));
  if (!isPlainObject(tree)) return replace(tree, path);
  return Object.fromEntries(Object.entries(tree).map(([key, item]) => [key, mapLeaves(item, replace, [...path, key])]));
}

/** Drops undefined values, which Pulumi cannot store. */
export function withoutUndefined<T>(tree: T): T {
  return JSON.parse(JSON.stringify(tree)) as T;
}

/** Pulumi shows an empty map or list as a change in every preview, so renderers leave them out. */
export function unlessEmpty<T extends object>(value: T | undefined): T | undefined {
  return value && Object.values(value).some((item) => item !== undefined) ? value : undefined;
}

export function overlaps(a: Path, b: Path): boolean {
  return a.slice(0, b.length).every((key, index) => key === b[index]);
}

/** A test for whether a path overlaps any of these, in a time that does not grow with their number. */
export function overlapsAny(paths: readonly Path[]): (path: Path) => boolean {
  const startsOf = (path: Path): string[] => [...path, ""].map((_, length) => JSON.stringify(path.slice(0, length)));
  const [whole, starts] = [new Set(paths.map((path) => JSON.stringify(path))), new Set(paths.flatMap(startsOf))];
  return (path) => starts.has(JSON.stringify(path)) || startsOf(path).some((start) => whole.has(start));
}

/** The path as one would write it in a program: `job.args[0]`, `flinkConfiguration["state.backend"]`. */
export function formatPath(path: Path): string {
  return path
    .map((key, index) => {
      if (typeof key === "number") return `[${key}]`;
      if (!/^[A-Za-z_$][\w$]*$/.test(key)) return `[${JSON.stringify(key)}]`;
      return index === 0 ? key : `.${key}`;
    })
    .join("");
}

/** Manifests and JSON spell an absent field as null. */
export function withoutNulls(tree: unknown): unknown {
  if (Array.isArray(tree)) return tree.map(withoutNulls);
  if (!isPlainObject(tree)) return tree;
  const present = Object.entries(tree).filter(([, value]) => value !== null && value !== undefined);
  return Object.fromEntries(present.map(([key, value]) => [key, withoutNulls(value)]));
}
