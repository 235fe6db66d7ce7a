import { hasRun } from "../record/progress";
import type { Live } from "../record/record";
import type { WaitOptions } from "../spec/wait";
import type { Goal } from "../status/condition";
import { traitsOf } from "./traits";

/** What a launch is judged against. */
export function goalOf(live: Live, waitFor: WaitOptions["for"] = "running"): Goal {
  const { launch } = live;
  const until = waitFor === "nothing" ? "running" : waitFor;
  return {
    target: launch.target,
    until: launch.isSuspended ? "suspended" : until,
    launchId: launch.id,
    // The operator may have started the job again under another id, which its status has.
    jobId: traitsOf(launch).hasCustomResource ? undefined : launch.jobId,
    hasRun: hasRun(live),
    hasFinished: live.step === "finished",
    staleError: launch.operatorUpgrade?.error,
  };
}
