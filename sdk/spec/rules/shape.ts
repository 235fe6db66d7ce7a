// These faults are found while the arguments are read. As rules, they have an id and a place in the packs like any other.
import { holdsUnknown } from "../marks";
import type { Rule } from "./rule";

function foundWhileReading(id: string, reason: string, fix: string): Rule {
  return {
    id,
    severity: "error",
    reason,
    fix,
    reads: [],
    check: (_spec, { unread }) =>
      unread
        .filter(({ rule }) => rule === id)
        // The fault stands whatever an unknown part of the value turns out to be.
        .map((fault) => ({
          ...fault,
          severity: undefined,
          value: holdsUnknown(fault.value) ? undefined : fault.value,
        })),
  };
}

export const shapeRules: Rule[] = [
  foundWhileReading(
    "shape",
    "A field that is misspelt, missing or of the wrong type cannot take effect.",
    "Use the name or type that the message suggests.",
  ),
  foundWhileReading(
    "secret-delivery",
    "A secret outside a cluster's env and flinkConfiguration would be stored in plain text.",
    "Move it to env, or mark it as not secret with pulumi.unsecret().",
  ),
];
