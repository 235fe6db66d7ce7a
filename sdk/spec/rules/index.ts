import type { Finding } from "../findings";
import { holdsUnknown } from "../marks";
import type { Spec } from "../types";
import { configurationRules } from "./configuration";
import { directoryRules } from "./directories";
import { fileSystemRules } from "./fileSystems";
import { ignoredKeyRules } from "./ignoredKeys";
import { jobRules } from "./job";
import { kindRules } from "./kinds";
import { managerRules } from "./manager";
import { memoryRules } from "./memory";
import { mergingRules } from "./merging";
import { metricsRules } from "./metrics";
import { nameRules } from "./names";
import { operatorRules } from "./operator";
import { optionRules } from "./options";
import { podRules } from "./pods";
import { rangeRules } from "./ranges";
import { isOmitted, type Rule, type RuleContext } from "./rule";
import { scriptFaults } from "./script";
import { secretRules } from "./secrets";
import { serviceMeshRules } from "./serviceMesh";
import { settingRules } from "./settings";
import { shapeRules } from "./shape";
import { slotRules } from "./slots";
import { sqlRules } from "./sql";
import { stateRules } from "./state";
import { valueRules } from "./values";
import { versionRules } from "./version";
import { warmRules } from "./warm";

export const RULES: readonly Rule[] = [
  ...shapeRules,
  ...nameRules,
  ...versionRules,
  ...valueRules,
  ...memoryRules,
  ...configurationRules,
  ...secretRules,
  ...optionRules,
  ...rangeRules,
  ...ignoredKeyRules,
  ...settingRules,
  ...podRules,
  ...serviceMeshRules,
  ...mergingRules,
  ...managerRules,
  ...warmRules,
  ...operatorRules,
  ...jobRules,
  ...kindRules,
  ...sqlRules,
  ...metricsRules,
  ...slotRules,
  ...stateRules,
  ...directoryRules,
  ...fileSystemRules,
];

export function checkRule(rule: Rule, spec: Spec, context: RuleContext): Finding[] {
  if (rule.reads.some((read) => isOmitted(context, read))) return [];
  const faults = rule.check(spec, context);
  return [...faults, ...scriptFaults(rule, spec, context, faults)]
    .filter(({ value, problem, fix }) => !holdsUnknown([value, problem, fix]))
    .map((fault) => ({ ...fault, rule: rule.id, severity: fault.severity ?? rule.severity }));
}
