// What is lost when a role's pod template is merged over the common one.
import { isPlainObject, valueAt, type Path } from "../tree";
import type { Role } from "../types";
import { when, type Fault, type Rule } from "./rule";
import { itemsAt, MERGE_BY_NAME, ofBothRoles, READS, repeated, type Templates } from "./templates";

/** What tells one item of a list from another. */
function identityOf(item: unknown): string | undefined {
  const paths = [["name"], ["key"], ["configMapRef", "name"], ["secretRef", "name"], ["ip"]];
  return paths.map((path) => valueAt(item, path)).find((value) => typeof value === "string");
}

const byIdentity = (list: unknown[]): Map<string | undefined, unknown> =>
  new Map(list.map((item) => [identityOf(item), item]));

/** What a role's template takes from the common one or loses to it, which the merge does without a word. */
function lossFaults(role: Role, { common, own, merged, byName }: Templates): Fault[] {
  const walk = (base: unknown, over: unknown, result: unknown, path: Path): Fault[] => {
    if (isPlainObject(base) && isPlainObject(over))
      return Object.keys(over).flatMap((key) => walk(base[key], over[key], valueAt(result, [key]), [...path, key]));
    if (!Array.isArray(base) || !Array.isArray(over) || !Array.isArray(result)) return [];
    if (over.some((item, index) => !isPlainObject(item) && index < base.length && item !== base[index])) {
      const problem = `Lists merge by position, so the ${role} pods keep the first ${base.length} of the common podTemplate's items.`;
      return [{ path, problem, fix: "Give this list in only one of the two templates." }];
    }
    const isByName = byName && [...itemsAt(base), ...itemsAt(over)].every(({ name }) => name !== undefined);
    const [bases, results] = [byIdentity(base), byIdentity(result)];
    const lost = isByName
      ? [base, over].flatMap((list) => repeated(itemsAt(list), "name").map(({ name }) => String(name)))
      : base.flatMap((item) => (results.has(identityOf(item)) ? [] : (identityOf(item) ?? [])));
    const names = [...new Set(lost)].map((name) => JSON.stringify(name)).join(", ");
    return [
      ...when(lost.length > 0, {
        path,
        ...(isByName
          ? {
              problem: `Lists merge by name, so the ${role} pods keep only one of the items called ${names}.`,
              fix: "Give this list in only one of the two templates.",
            }
          : {
              problem: `Lists merge by position, so the ${role} pods lose ${names} of the common podTemplate.`,
              fix: `Repeat the common items first${over.every((item) => valueAt(item, ["name"])) ? `, or ${MERGE_BY_NAME}` : ""}.`,
            }),
      }),
      ...over.flatMap((item, index) => {
        const before: unknown = isByName ? bases.get(identityOf(item)) : base[index];
        const after: unknown = isByName ? results.get(identityOf(item)) : result[index];
        return identityOf(before) === identityOf(item) ? walk(before, item, after, [...path, index]) : [];
      }),
    ];
  };
  return walk(common, own, merged, [role, "podTemplate"]);
}

export const mergingRules: Rule[] = [
  {
    id: "templates-merge-whole",
    severity: "warning",
    reason:
      "A process's pod template is merged over the common one by position, which replaces the common one's items.",
    fix: `Repeat the common items, or ${MERGE_BY_NAME}.`,
    reads: READS,
    check: ofBothRoles((_spec, role, templates) => lossFaults(role, templates)),
  },
];
