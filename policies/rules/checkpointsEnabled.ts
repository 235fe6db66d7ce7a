import { KEYS } from "../../sdk/spec/configuration";
import { atKey, when, WHOLE_CONFIGURATION } from "../../sdk/spec/rules/rule";
import { takesCheckpoints } from "../checkpoints";
import { defineRule } from "../rule";

export const checkpointsEnabled = defineRule({
  id: "checkpoints-enabled",
  reason: "A streaming job without checkpoints loses its state, and by default stops, at its first failure.",
  fix: "Add storage, or set execution.checkpointing.interval and a checkpoint directory.",
  reads: [...WHOLE_CONFIGURATION, "job.upgradeMode"],
  check: (spec, context) =>
    when(takesCheckpoints(spec, context) === false, {
      ...atKey(spec, KEYS.checkpointInterval),
      problem: "No checkpoints are configured, so the job takes none unless its code turns them on.",
      fix: `${context.isManifest ? "Set it" : "Add storage, or set it"}, such as to "1 min".`,
    }),
});
