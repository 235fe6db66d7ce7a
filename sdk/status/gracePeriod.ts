// Turns a series of conditions into the end of a wait: passed once stable, failed once a fault outlasts its grace.
import { formatDuration } from "../spec/units";
import type { WaitOptions } from "../spec/wait";
import { isUntimed, type Condition, type Fault, type Phase } from "./condition";

export interface Waiting {
  startedAt: number;
  /** What has been the case, and since when. */
  held?: { key: string; since: number };
  /** When the job will have been stable for long enough, if it stays so. */
  dueAt?: number;
}

export type Outcome =
  | { status: "passed"; phase: Phase }
  | { status: "failed"; phase: Phase; fault: Fault }
  | { status: "pending"; phase: Phase; progress: string };

export const TIMEOUT = "timeout";
const AT_FIRST_MS = 20_000;

function neededMsOf(
  { streak, leastStableMs = 0 }: Extract<Condition, { status: "ready" }>,
  stableForMs: number,
): number {
  return streak === undefined ? 0 : Math.max(stableForMs, leastStableMs);
}

function outcomeOf(condition: Condition, heldMs: number, stableForMs: number): Outcome {
  const { phase } = condition;
  if (condition.status === "waiting") return { status: "pending", phase, progress: condition.reason };
  if (condition.status === "ready") {
    const neededMs = neededMsOf(condition, stableForMs);
    if (heldMs >= neededMs) return { status: "passed", phase };
    return { status: "pending", phase, progress: `running; it must stay so for ${formatDuration(neededMs)}` };
  }
  const { fault } = condition;
  const grace = formatDuration(fault.graceMs);
  if (fault.atFirst && heldMs < Math.min(fault.graceMs, AT_FIRST_MS))
    return { status: "pending", phase, progress: fault.atFirst };
  if (heldMs < fault.graceMs) {
    return {
      status: "pending",
      phase,
      progress: [fault.summary, fault.details?.[0], `(giving it ${grace})`].filter(Boolean).join(" "),
    };
  }
  const summary = fault.graceMs > 0 ? `${fault.summary} That has not changed in ${grace}.` : fault.summary;
  return { status: "failed", phase, fault: { ...fault, summary } };
}

export function consider(
  waiting: Waiting,
  condition: Condition,
  now: number,
  { timeoutMs, stableForMs }: Pick<WaitOptions, "timeoutMs" | "stableForMs">,
): { waiting: Waiting; outcome: Outcome } {
  const key =
    condition.status === "failing"
      ? condition.fault.code
      : condition.status === "ready"
        ? `ready ${condition.streak}`
        : "waiting";
  const held = waiting.held?.key === key ? waiting.held : { key, since: now };
  const startedAt = isUntimed(condition) ? now : waiting.startedAt;
  let outcome = outcomeOf(condition, now - held.since, stableForMs);
  if (outcome.status === "pending" && now - startedAt >= timeoutMs) {
    const next = "Run pulumi up again to go on waiting, or raise wait.timeout.";
    const why = condition.status === "failing" ? condition.fault : { summary: outcome.progress, next };
    const summary = `Timed out after ${formatDuration(timeoutMs)}: ${why.summary}`;
    outcome = { status: "failed", phase: outcome.phase, fault: { ...why, code: TIMEOUT, summary, graceMs: 0 } };
  }
  const dueAt = condition.status === "ready" ? held.since + neededMsOf(condition, stableForMs) : undefined;
  return { waiting: { startedAt, held, dueAt }, outcome };
}
