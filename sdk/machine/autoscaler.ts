// The operator forgets what its autoscaler has chosen when a custom resource is deleted, so a launch carries that over.
import type { Launch } from "../record/launch";
import { hasRun } from "../record/progress";
import type { Live } from "../record/record";
import { PARALLELISM_OVERRIDES } from "../spec/autoscaler";
import { unlessEmpty } from "../spec/tree";
import type { Desired } from "./desired";
import type { LaunchStatus } from "./observed";
import { withLaunchFields } from "./transitions";

/** What the removed resource's autoscaler had chosen, unless the desired version turns it off or resets it. */
export function choicesToKeep(old: Launch | undefined, { autoscaler }: Desired): Record<string, string> | undefined {
  const isReset = autoscaler?.resetNonce !== undefined && autoscaler.resetNonce !== old?.autoscaler?.resetNonce;
  return autoscaler && !isReset ? old?.autoscaler?.choices : undefined;
}

/** The operator asks its autoscaler only after the first deployment, and would then restart the job. */
export function withChosenParallelism(launch: Launch, choices: Record<string, string> | undefined): Launch {
  const overrides = choices?.parallelismOverrides;
  return overrides
    ? { ...launch, configuration: { ...launch.configuration, [PARALLELISM_OVERRIDES]: overrides } }
    : launch;
}

/** Once the job has run and the autoscaler holds its choices, it supplies the same, and must be able to take it back. */
export function withoutChosenParallelism(live: Live, { operator }: LaunchStatus): Live {
  const { [PARALLELISM_OVERRIDES]: overrides, ...rest } = live.launch.configuration ?? {};
  return overrides && hasRun(live) && operator?.autoscaler
    ? withLaunchFields(live, { configuration: unlessEmpty(rest) })
    : live;
}
