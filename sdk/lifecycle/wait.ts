// The second half of a rollout, which comes after the launch's objects have been applied.
import type { EndOfWait } from "../machine/observed";
import type { WaitRequest } from "../machine/request";
import { pathOf } from "../record/launch";
import { ownerOf } from "../record/ownership";
import { liveOf } from "../record/progress";
import type { Live } from "../record/record";
import { digest } from "../spec/digest";
import type { Target } from "../spec/types";
import type { Clients } from "../status/clients";
import type { Explanation, Phase } from "../status/condition";
import { contextOf } from "./context";
import { reconcile } from "./reconcile";
import { ownRecord } from "./records";

export interface Waited {
  phase: Phase;
  jobId?: string;
  restoredFrom?: string;
  lastSavepoint?: string;
  /** Present if the goal was not reached. */
  fault?: Explanation;
}

function phaseWithoutWait({ step, launch }: Live): Phase {
  if (launch.isSuspended) return "suspended";
  return step === "forgotten" ? "missing" : "starting";
}

function summaryOf(live: Live, end: EndOfWait | undefined): Waited {
  const { origin, isSuspended, isResumed, jobId } = live.launch;
  const phase = end?.outcome.phase ?? phaseWithoutWait(live);
  const lastSavepoint = origin.kind === "savepoint" ? origin.path : undefined;
  if (isSuspended) return { phase, lastSavepoint };
  const restoredFrom = isResumed ? end?.status.flink?.checkpoints?.restored?.external_path : pathOf(origin);
  return { phase, jobId, restoredFrom: restoredFrom ?? undefined, lastSavepoint };
}

export async function waitForLaunch(
  clients: Clients,
  target: Target,
  owner: string,
  request: Omit<WaitRequest, "for">,
): Promise<Waited> {
  const context = contextOf(clients);
  const own = { target, record: await ownRecord(context, target, owner) };
  const { record, observed, fault } = await reconcile(context, own, { for: "wait", ...request });
  const live = liveOf(record);
  if (!live) throw new TypeError("The wait has ended without a launch.");
  const waited = summaryOf(live, observed.endOfWait);
  if (!fault) clients.report.progress(waited.phase);
  return { ...waited, fault };
}

/** Whether the record shows that the last wait is no answer any more, although nothing in the program has changed. */
export async function isWaitDue(
  clients: Clients,
  target: Target,
  { resourceId, retained, options }: Pick<WaitRequest, "resourceId" | "retained" | "options">,
): Promise<boolean> {
  const record = await contextOf(clients).records.read(target);
  const owner = ownerOf(record);
  if (!record || owner?.resourceIds.job !== resourceId) return true;
  const step = liveOf(record)?.step;
  const isRetainedAnew = retained !== undefined && digest(retained) !== digest(owner.retained);
  return step === "failed" || (step === "forgotten" && options.for !== "nothing") || isRetainedAnew;
}
