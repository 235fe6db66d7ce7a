import { configurationOf } from "./configuration";
import { isAutoscalerSwitch } from "./fieldEffects";
import type { Configuration, Spec } from "./types";

export const PARALLELISM_OVERRIDES = "pipeline.jobvertex-parallelism-overrides";

/** `inherited` is the configuration of a session job's cluster. */
export function isAutoscaled(spec: Spec, inherited: Configuration = {}): boolean {
  const entries = Object.entries({ ...inherited, ...configurationOf(spec) });
  return entries.some(([key, value]) => isAutoscalerSwitch(key) && value.trim().toLowerCase() === "true");
}
