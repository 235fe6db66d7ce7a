import { configurationOf } from "../configuration";
import type { Finding } from "../findings";
import { withSqlSettings, type SqlSetting } from "../sqlSettings";
import { effectiveUpgradeMode, stateDefaultsOf } from "../stateDefaults";
import { overlaps, type Path } from "../tree";
import { isCluster, type ClusterSpec, type Configuration, type Kind, type Parsed, type Spec } from "../types";

export interface RuleContext {
  /** The arguments before defaults. */
  given: Parsed<Kind>;
  /** The cluster that a session job names, where it is known. A manifest may name an application by mistake. */
  cluster?: ClusterSpec;
  /** Arguments of the resource or of its cluster that are unknown, or too wrong to read. */
  omitted: readonly Path[];
  /** The faults that left arguments out of the spec. */
  unread: readonly Finding[];
  /** Whether this is a hand-written custom resource, to which this library adds no defaults. */
  isManifest?: boolean;
  /** Whether a transform may change the objects, and so mend what looks like a fault in a pod. */
  isTransformed?: boolean;
  /** What the user says that the operator's own configuration holds. */
  operatorConfiguration?: Configuration;
  /** @internal The settings of a SQL script, while a rule runs with them. */
  sqlSettings?: readonly SqlSetting[];
}

/** A severity here is for a case that is less certain than the rule's others. */
export type Fault = Omit<Finding, "rule" | "severity"> & { severity?: "warning" };

export interface Rule {
  /** Stable: users name it in exemptions. */
  id: string;
  severity: Finding["severity"];
  /** One line on what goes wrong without it. */
  reason: string;
  /** One line on what to do. Each fault has a more exact fix of its own. */
  fix: string;
  /** The arguments it reads, as dotted paths. It is skipped when one of them is unknown as a whole. */
  reads: readonly string[];
  /** Whether some of its faults come with edits that are safe to make unasked. */
  hasRemedy?: boolean;
  /** @internal Whether it runs only once. Other rules run again, with a SQL script's settings as arguments. */
  ignoresScript?: boolean;
  check(spec: Spec, context: RuleContext): Fault[];
}

/** In `reads`: the rule needs to know all defaults, which a vendor's operator has more of. */
export const OPERATOR_DEFAULTS = "operatorConfiguration";
/** In `reads`: the arguments that `effectiveConfiguration` comes from. */
export const WHOLE_CONFIGURATION = ["storage", "flinkConfiguration", OPERATOR_DEFAULTS];
export const POD_TEMPLATES = ["podTemplate", "jobManager.podTemplate", "taskManager.podTemplate"];

export function isOmitted({ omitted }: Pick<RuleContext, "omitted">, dotted: string): boolean {
  return omitted.some((path) => overlaps(path, dotted.split(".")));
}

/** The fault, if the condition holds. */
export function when(condition: unknown, fault: Fault): Fault[] {
  return condition ? [fault] : [];
}

/** The cluster that this is, or that it runs on. */
export function clusterOf(spec: Spec, context: RuleContext): ClusterSpec | undefined {
  return isCluster(spec) ? spec : context.cluster;
}

/** The configuration in force: a job's own, over its cluster's, over the operator's. */
export function effectiveConfiguration(spec: Spec, context: RuleContext): Configuration {
  const inherited = !isCluster(spec) && context.cluster ? configurationOf(context.cluster) : {};
  const configuration = { ...context.operatorConfiguration, ...inherited, ...configurationOf(spec) };
  return context.sqlSettings ? withSqlSettings(configuration, context.sqlSettings) : configuration;
}

/** With what this library adds when it starts a job that keeps state. */
export function launchConfiguration(spec: Spec, context: RuleContext): Configuration {
  const isAdded = !context.isManifest && (spec.kind === "sessionCluster" || effectiveUpgradeMode(spec) !== "stateless");
  return { ...(isAdded && stateDefaultsOf(spec)), ...effectiveConfiguration(spec, context) };
}

/** Where a fault in a configuration key is. */
export function atKey(spec: Spec, key: string): Pick<Fault, "path" | "value"> {
  return { path: ["flinkConfiguration", key], value: spec.flinkConfiguration?.[key] };
}

export const isTrue = (value: string | undefined): boolean => value?.trim().toLowerCase() === "true";
export const isFalse = (value: string | undefined): boolean => value?.trim().toLowerCase() === "false";
