import { hasHighAvailability, KEYS } from "../../sdk/spec/configuration";
import { launchConfiguration, when, WHOLE_CONFIGURATION } from "../../sdk/spec/rules/rule";
import { isCluster } from "../../sdk/spec/types";
import { defineRule } from "../rule";

export const highAvailability = defineRule({
  id: "high-availability",
  reason: "Without high availability, a JobManager that restarts forgets its jobs and their newest checkpoints.",
  fix: "Add storage, or set high-availability.type and high-availability.storageDir.",
  reads: WHOLE_CONFIGURATION,
  check: (spec, context) =>
    when(isCluster(spec) && !hasHighAvailability(launchConfiguration(spec, context)), {
      path: context.isManifest ? ["flinkConfiguration", KEYS.haType] : ["storage", "highAvailability"],
      problem: "High availability is off.",
      fix: context.isManifest
        ? `Set it to "kubernetes", and set "${KEYS.haDirectory}".`
        : "Add storage, and leave this on.",
    }),
});
