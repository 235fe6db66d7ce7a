import { jobDefaults, KEYS, lookUp } from "../sdk/spec/configuration";
import { clusterOf, effectiveConfiguration, type RuleContext } from "../sdk/spec/rules/rule";
import { holdsUnknown } from "../sdk/spec/marks";
import { isJob, type Spec } from "../sdk/spec/types";
import { parseDuration } from "../sdk/spec/units";

/** Whether a streaming job is configured to take checkpoints. Absent for anything else, and where it cannot be told. */
export function takesCheckpoints(spec: Spec, context: RuleContext): boolean | undefined {
  if (!isJob(spec)) return undefined;
  const configuration = { ...jobDefaults(spec), ...effectiveConfiguration(spec, context) };
  const mode = configuration["execution.runtime-mode"] ?? "";
  if (holdsUnknown(mode) || /batch/i.test(mode) || spec.wait?.for === "finished") return undefined;
  const interval = lookUp(configuration, KEYS.checkpointInterval);
  if (interval !== undefined) return parseDuration(interval) !== 0;
  return clusterOf(spec, context) ? false : undefined;
}
