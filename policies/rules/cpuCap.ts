import { z } from "zod";
import { holdsUnknown } from "../../sdk/spec/marks";
import { isOmitted, when } from "../../sdk/spec/rules/rule";
import { cpuOf, limitFactor } from "../../sdk/spec/sizing";
import { isCluster, ROLES, type Role } from "../../sdk/spec/types";
import { defineRule } from "../rule";

export const cpuCap = defineRule({
  id: "cpu-cap",
  reason: "A pod that asks for too many cores is never scheduled, or crowds out others.",
  fix: "Use more, smaller TaskManagers. One without a CPU setting asks for a core for each slot.",
  reads: [],
  settings: { maxCpu: z.number().positive().default(32).describe("The highest limit of one pod, in cores.") },
  check: (spec, context, { maxCpu }) => {
    if (!isCluster(spec)) return [];
    const isKnown = (role: Role): boolean =>
      !holdsUnknown([spec[role]?.resource?.cpu, spec[role]?.resources]) &&
      !["resource.cpu", "resources"].some((field) => isOmitted(context, `${role}.${field}`));
    return ROLES.filter(isKnown).flatMap((role) => {
      const cores = Number((cpuOf(spec, role) * limitFactor(spec, role, "cpu")).toFixed(3));
      return when(cores > maxCpu, {
        path: [role],
        problem: `Each pod may take ${cores} cores, which is above the cap of ${maxCpu}.`,
        fix: "Lower its CPU.",
      });
    });
  },
});
