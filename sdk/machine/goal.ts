import type { WaitOptions } from "../spec/wait";
import type { Goal } from "../status/condition";
import type { Launch } from "../record/record";

export function goalOf(launch: Launch, waitFor: WaitOptions["for"] = "running"): Goal {
  const { place, id, jobId, hasRun, hasFinished, isSuspended, handOver } = launch;
  return {
    place,
    until: isSuspended ? "suspended" : waitFor === "nothing" ? "running" : waitFor,
    launchId: id,
    jobId: place.managedBy === "pulumi" ? jobId : undefined,
    hasRun,
    hasFinished,
    staleError: handOver?.error,
  };
}
