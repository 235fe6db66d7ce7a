// Marks what the types would refuse, so that a manifest with a fault still gives a program that compiles.
import { nearestName, NO_SUCH_FIELD } from "../../sdk/spec/shapeFindings";
import { isPlainObject } from "../../sdk/spec/tree";
import type { Arguments } from "./arguments";
import { Call, Cast, Code } from "./code";
import type { Report } from "./remarks";
import { mapShaped, takes, unknownFields, type Shape } from "./shapes";

const TYPE_NAMES: Record<string, string> = { array: "a list", object: "an object", boolean: "true or false" };

function typeOf(value: unknown): string {
  if (value instanceof Code) return "string";
  return Array.isArray(value) ? "array" : value === null ? "null" : typeof value;
}

/** The rules report the faults outside pods. */
export function withCasts(args: Arguments, shape: Shape, report: Report): unknown {
  return mapShaped(args, shape, (value, own, path) => {
    if (value instanceof Call && value.callee !== "config.requireSecret") return value;
    const unknown = unknownFields(value, own);
    const isMistyped = !takes(own, typeOf(value));
    const missing = (isPlainObject(value) && own.required?.filter((key) => !(key in value))) || [];
    if (own.isOfPod) {
      for (const key of missing) report("warning", [...path, key], "Kubernetes requires it. Add it.");
      const types = own.types.map((type) => TYPE_NAMES[type] ?? `a ${type}`).join(" or ");
      if (isMistyped) report("warning", path, `Kubernetes takes only ${types} here. Change it to that type.`);
      for (const key of unknown) {
        const intended = nearestName(key, [...(own.fields?.keys() ?? [])]);
        const fix = intended ? `Did you mean "${intended}"?` : "Check its indentation.";
        report("warning", [...path, key], `${NO_SUCH_FIELD} ${fix}`);
      }
    }
    const isRefused = isMistyped || missing.length + unknown.length > 0 || own.choices?.includes(value) === false;
    return isRefused ? new Cast(value) : value;
  });
}
