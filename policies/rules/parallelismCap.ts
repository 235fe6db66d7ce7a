import { z } from "zod";
import { when } from "../../sdk/spec/rules/rule";
import { parallelismAt } from "../../sdk/spec/rules/slots";
import { isJob } from "../../sdk/spec/types";
import { defineRule } from "../rule";

export const parallelismCap = defineRule({
  id: "parallelism-cap",
  reason: "Parallelism decides how many pods a job starts, so one wrong digit can fill a cluster.",
  fix: "Lower job.parallelism or taskManager.replicas.",
  reads: ["taskManager.replicas"],
  settings: { maxParallelism: z.int().positive().default(1024).describe("The highest parallelism of one job.") },
  check: (spec, _context, { maxParallelism }) => {
    if (!isJob(spec)) return [];
    const { parallelism, ...at } = parallelismAt(spec);
    return when(parallelism > maxParallelism, {
      ...at,
      problem: `A parallelism of ${parallelism} is above the cap of ${maxParallelism}.`,
      fix: "Lower it.",
    });
  },
});
