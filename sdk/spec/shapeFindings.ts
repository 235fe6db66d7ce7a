// Turns zod's issues into findings that name the fix.
import { closest, distance } from "fastest-levenshtein";
import { z } from "zod";
import type { Finding } from "./findings";
import { valueAt, type Path } from "./tree";

export const NO_SUCH_FIELD = "There is no such field.";

const TYPE_NAMES: Record<string, string> = {
  string: "a string",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "an object",
  record: "an object",
};

export function nearestName(given: string, names: readonly string[]): string | undefined {
  const lowered = names.map((name) => name.toLowerCase());
  const nearest = lowered.length > 0 ? closest(given.toLowerCase(), lowered) : "";
  const isNear = distance(given.toLowerCase(), nearest) <= Math.max(2, given.length / 3);
  return isNear ? names[lowered.indexOf(nearest)] : undefined;
}

function objectsIn(schema: unknown): z.ZodObject[] {
  if (schema instanceof z.ZodObject) return [schema];
  if (schema instanceof z.ZodOptional) return objectsIn(schema.unwrap());
  if (schema instanceof z.ZodArray) return objectsIn(schema.element);
  if (schema instanceof z.ZodPipe) return objectsIn(schema.in);
  if (schema instanceof z.ZodUnion) return schema.options.flatMap(objectsIn);
  return schema instanceof z.ZodRecord ? objectsIn(schema.valueType) : [];
}

function fieldsAt(schema: unknown, [key, ...rest]: Path): string[] {
  const [object] = objectsIn(schema);
  if (!object) return [];
  if (key === undefined) return Object.keys(object.shape);
  // A key that is not a field is an index or a key of a map, which objectsIn has already stepped through.
  return fieldsAt(Object.hasOwn(object.shape, key) ? object.shape[key] : object, rest);
}

function fixForUnknownField(key: string, path: Path, fields: string[], handledElsewhere: readonly string[]): string {
  const nearest = nearestName(key, path.length === 0 ? [...fields, ...handledElsewhere] : fields);
  if (nearest) return `Did you mean "${nearest}"?`;
  if (path.length > 0) return `The fields here are ${fields.join(", ")}.`;
  if (key === "job")
    return "A cluster with a job of its own is a FlinkApplication; for a shared one, add a FlinkSessionJob.";
  return "Remove it, or put it in extraSpec if it is a vendor's field of the custom resource.";
}

function fixForType(expected: string[], value: unknown, path: Path): string {
  if (path.at(-1) === "flinkVersion") return 'Write it in quotes, such as "1.20": as a number, 1.20 is 1.2.';
  if (expected.includes("string") && typeof value === "number") return `Write it in quotes: "${value}".`;
  if (expected.includes("array") && typeof value === "string") return "Write each item on its own, in [ ].";
  const isNumeric = typeof value === "string" && /^\d+$/.test(value);
  if (isNumeric && expected.includes("number")) return `Write it without quotes: ${value}.`;
  return value === undefined ? "Add it." : "Change it to that type.";
}

function expectedTypes(issue: z.core.$ZodIssue): string[] {
  if (issue.code === "invalid_union") return issue.errors.flat().flatMap(expectedTypes);
  return issue.code === "invalid_type" && issue.path.length === 0 ? [issue.expected] : [];
}

export function shapeFindings(
  schema: z.ZodType,
  args: unknown,
  issues: readonly z.core.$ZodIssue[],
  handledElsewhere: readonly string[],
): Finding[] {
  const explain = (issue: z.core.$ZodIssue, parent: Path): Finding[] => {
    const path = [...parent, ...(issue.path as (string | number)[])];
    const value = valueAt(args, path);
    const finding = (problem: string, fix: string): Finding => ({
      rule: "shape",
      severity: "error",
      path,
      value,
      problem,
      fix,
    });

    if (issue.code === "unrecognized_keys") {
      return issue.keys.map((key) => ({
        ...finding(NO_SUCH_FIELD, fixForUnknownField(key, path, fieldsAt(schema, path), handledElsewhere)),
        path: [...path, key],
        value: valueAt(value, [key]),
      }));
    }
    if (issue.code === "invalid_value") {
      const allowed = issue.values.map(String);
      const nearest = nearestName(String(value), allowed);
      const fix = nearest ? `Did you mean "${nearest}"?` : "Use one of those.";
      return [finding(`It must be one of "${allowed.join('", "')}".`, fix)];
    }
    if (issue.code === "invalid_union") {
      const rightType = issue.errors.find((inner) => inner.flatMap(expectedTypes).length === 0);
      if (rightType) return rightType.flatMap((inner) => explain(inner, path));
    }
    const expected = issue.code === "invalid_type" ? [issue.expected] : expectedTypes(issue);
    if (expected.length === 0) return [finding(`${issue.message}.`, "Correct the value.")];
    const types = [...new Set(expected.map((type) => TYPE_NAMES[type] ?? type))].join(" or ");
    const problem = value === undefined ? `It is required, as ${types}.` : `It must be ${types}.`;
    return [finding(problem, fixForType(expected, value, path))];
  };
  return issues.flatMap((issue) => explain(issue, []));
}
