import { z } from "zod";
import { isOmitted, when } from "../../sdk/spec/rules/rule";
import { hasMemory, limitFactor, processMemory } from "../../sdk/spec/sizing";
import { isCluster, ROLES } from "../../sdk/spec/types";
import { MEBIBYTE, parseMemory } from "../../sdk/spec/units";
import { defineRule } from "../rule";

export const memoryCap = defineRule({
  id: "memory-cap",
  reason: "A pod that asks for too much memory is never scheduled, or crowds out others.",
  fix: "Use more, smaller TaskManagers.",
  reads: [],
  settings: {
    maxMemory: z
      .string()
      .refine(parseMemory, 'Write it like "16g"')
      .default("64g")
      .describe("The highest limit of one pod."),
  },
  check: (spec, context, { maxMemory }) => {
    if (!isCluster(spec)) return [];
    return ROLES.filter((role) => hasMemory(spec, role) && !isOmitted(context, `${role}.resources`)).flatMap((role) => {
      const bytes = Number(processMemory(spec, role)) * limitFactor(spec, role, "memory");
      return when(bytes > Number(parseMemory(maxMemory)), {
        path: [role],
        problem: `Each pod may take ${Math.ceil(bytes / MEBIBYTE)} MiB, which is above the cap of ${maxMemory}.`,
        fix: "Lower its memory.",
      });
    });
  },
});
