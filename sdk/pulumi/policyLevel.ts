import type { ReportViolation } from "@pulumi/policy";

/** From 1.21 on, @pulumi/policy takes a level for one violation. Its types do not say so. */
export function advise(report: ReportViolation, message: string): void {
  (report as unknown as (violation: object) => void)({ message, enforcementLevel: "advisory" });
}
