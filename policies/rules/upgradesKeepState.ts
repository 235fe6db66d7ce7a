import { upgradeModeOf } from "../../sdk/spec/configuration";
import { when } from "../../sdk/spec/rules/rule";
import { effectiveUpgradeMode } from "../../sdk/spec/stateDefaults";
import { isJob } from "../../sdk/spec/types";
import { takesCheckpoints } from "../checkpoints";
import { defineRule } from "../rule";

export const upgradesKeepState = defineRule({
  id: "upgrades-keep-state",
  reason: "A job that takes checkpoints and has stateless upgrades drops that state with every change.",
  fix: 'Set job.upgradeMode to "savepoint" or "last-state".',
  reads: ["storage", "flinkConfiguration", "job.upgradeMode"],
  check: (spec, context) =>
    when(
      isJob(spec) &&
        (context.isManifest ? upgradeModeOf(spec) : effectiveUpgradeMode(spec)) === "stateless" &&
        takesCheckpoints(spec, context),
      {
        path: ["job", "upgradeMode"],
        value: "stateless",
        problem: "The job takes checkpoints, and starts empty after every change.",
        fix: 'Use "savepoint" or "last-state".',
      },
    ),
});
