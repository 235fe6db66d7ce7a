// The second half of a rollout, which comes after the launch's objects have been applied.
import type { WaitRequest } from "../machine/request";
import { dueRollback } from "../machine/rollback";
import { traitsOf } from "../machine/traits";
import { pathOf } from "../record/launch";
import { ownerOf } from "../record/ownership";
import { isRejectedByOperator, liveOf } from "../record/progress";
import type { Live } from "../record/record";
import { digest } from "../spec/digest";
import type { Target } from "../spec/types";
import type { Clients } from "../status/clients";
import { formatFault, type Explanation, type Phase } from "../status/condition";
import { contextOf } from "./context";
import { reconcile, type Reconciled } from "./reconcile";
import { ownRecord } from "./records";
import { applyRetention } from "./retention";
import { rollBack } from "./rollback";
import { forgetStable, restoreStableSecret } from "./stableVersion";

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

function summaryOf({ record, observed: { endOfWait: end } }: Reconciled): Waited {
  const live = liveOf(record);
  if (!live) throw new TypeError("The wait has ended without a launch.");
  const { origin, isSuspended, isResumed, jobId, operatorUpgrade } = live.launch;
  const phase = end?.outcome.phase ?? phaseWithoutWait(live);
  // Only a wait learns what the operator has started it from. Until then the origin is an earlier launch's.
  if (operatorUpgrade && live.step === "unwatched") return { phase };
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
  const ended = await reconcile(context, own, { for: "wait", ...request });
  const { record, observed, fault } = ended;
  if (!fault) {
    if (!traitsOf({ target }).hostsJobs)
      await forgetStable(context, target, observed.endOfWait?.status.flink?.jobManager);
    const isRunning = summaryOf(ended).phase === "running";
    const undisposed = record.retention && isRunning ? await applyRetention(clients, target) : undefined;
    if (undisposed) clients.report.warn(formatFault(undisposed));
    clients.report.progress(summaryOf(ended).phase);
    return summaryOf(ended);
  }

  const { outcome, status } = observed.endOfWait ?? {};
  const live = liveOf(record);
  if (live && isRejectedByOperator(live)) await restoreStableSecret(clients.kubernetes, live.launch);
  const revision = dueRollback(record, status);
  if (!revision || outcome?.status !== "failed") return { ...summaryOf(ended), fault };
  const rolledBack = await rollBack(context, { target, record }, { owner, revision, fault: outcome.fault });
  return { ...summaryOf(rolledBack.waited ?? ended), fault: rolledBack.fault };
}

/** Whether the record shows that the last wait is no answer any more, although nothing in the program has changed. */
export async function isWaitDue(
  clients: Clients,
  target: Target,
  { resourceId, retained, options }: Pick<WaitRequest, "resourceId" | "retained" | "options">,
): Promise<boolean> {
  const record = await contextOf(clients).records.read(target);
  const owner = ownerOf(record);
  if (!record || !owner || owner.resourceIds.job !== resourceId) return true;
  const step = liveOf(record)?.step;
  const isRetainedAnew = retained !== undefined && digest(retained) !== digest(owner.retained);
  return step === "failed" || (step === "forgotten" && options.for !== "nothing") || isRetainedAnew;
}
