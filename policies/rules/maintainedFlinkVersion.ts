import { z } from "zod";
import { when } from "../../sdk/spec/rules/rule";
import { isCluster } from "../../sdk/spec/types";
import { compareVersions, MAINTAINED_VERSIONS } from "../../sdk/spec/versions";
import { defineRule } from "../rule";

export const maintainedFlinkVersion = defineRule({
  id: "maintained-flink-version",
  reason: "Flink fixes bugs and vulnerabilities only in its two newest releases and its long-term one.",
  fix: "Upgrade Flink.",
  reads: ["flinkVersion"],
  settings: {
    versions: z
      .array(z.string().regex(/^\d+\.\d+$/))
      .min(1)
      .default([...MAINTAINED_VERSIONS])
      .describe("The maintained versions. One that is newer than all of them passes too."),
  },
  check: (spec, _context, { versions }) => {
    if (!isCluster(spec) || versions.includes(spec.flinkVersion)) return [];
    return when(
      versions.some((version) => compareVersions(spec.flinkVersion, version) < 0),
      {
        path: ["flinkVersion"],
        value: spec.flinkVersion,
        problem: "This version no longer gets fixes.",
        fix: `Upgrade to ${versions.join(" or ")}.`,
      },
    );
  },
});
