import type { Finding } from "../findings";
import { holdsUnknown } from "../marks";
import { overlaps, type Path } from "../tree";
import type { Spec } from "../types";
import { configurationRules } from "./configuration";
import { jobRules } from "./job";
import { managerRules } from "./manager";
import { nameRules } from "./names";
import type { Rule, RuleContext } from "./rule";
import { stateRules } from "./state";
import { valueRules } from "./values";
import { versionRules } from "./version";

export const RULES: readonly Rule[] = [
  ...nameRules,
  ...versionRules,
  ...valueRules,
  ...configurationRules,
  ...managerRules,
  ...jobRules,
  ...stateRules,
];

export function checkRules(spec: Spec, context: RuleContext, omitted: readonly Path[]): Finding[] {
  const canRun = (rule: Rule): boolean =>
    !rule.reads.some((read) => omitted.some((path) => overlaps(path, read.split("."))));
  return RULES.filter(canRun).flatMap((rule) =>
    rule
      .check(spec, context)
      .filter((fault) => !holdsUnknown(fault.value))
      .map((fault) => ({ ...fault, rule: rule.id, severity: rule.severity })),
  );
}
