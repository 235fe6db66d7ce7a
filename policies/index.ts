// The package's `pulumi-flink/policies`: the rules, and what turns them into policies, for a pack of one's own.
export { correctnessPack, correctnessRules, productionPack, productionRules } from "./packs";
export { policiesOf } from "./policy";
export { defineRule, type PolicyRule } from "./rule";
export type { Exemption } from "./settings";
export type { Fault, RuleContext } from "../sdk/spec/rules/rule";
export type { Spec } from "../sdk/spec/types";
