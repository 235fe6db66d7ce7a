import type { Finding } from "../findings";
import type { Kind, Parsed, SessionClusterSpec, Spec } from "../types";

export interface RuleContext {
  /** The arguments before defaults. */
  given: Parsed<Kind>;
  /** A session job's cluster, where it is known. */
  cluster?: SessionClusterSpec;
}

export type Fault = Omit<Finding, "rule" | "severity">;

export interface Rule {
  /** Stable: users name it in exemptions. */
  id: string;
  severity: Finding["severity"];
  /** The arguments it reads, as dotted paths. It is skipped when one of them is unknown as a whole. */
  reads: readonly string[];
  check(spec: Spec, context: RuleContext): Fault[];
}

/** The fault, if the condition holds. */
export function when(condition: unknown, fault: Fault): Fault[] {
  return condition ? [fault] : [];
}
