import type { Target } from "../spec/types";
import type { Phase } from "./phase";

export type { Phase };

/** What a wait is for. */
export interface Goal {
  target: Target;
  until: "running" | "checkpoint" | "finished" | "suspended";
  /** The launch that must be the live one. Absent when any will do. */
  launchId?: string;
  jobId?: string;
  /** When the wait for it began. */
  since?: number;
  /** Whether this launch has been seen running, so that its absence is a loss and not a slow start. */
  hasRun?: boolean;
  /** Whether this launch is known to have ended well. Flink forgets that in time. */
  hasFinished?: boolean;
  /** The mark of the operator's error from before this launch. Its errors do not say which spec they are about. */
  staleError?: string;
}

export interface Fault {
  /** Names the kind of fault. A grace period runs for as long as this stays the same. */
  code: string;
  summary: string;
  /** The root cause, and a few lines of log. */
  details?: string[];
  next: string;
  /** For how long the fault may last before the wait fails: 0, unless it can heal. */
  graceMs: number;
  /** What the progress says at first, for a fault that a healthy start passes through too. */
  atFirst?: string;
}

/** What a message says of a fault. */
export type Explanation = Pick<Fault, "summary" | "details" | "next">;

export type Condition =
  | {
      status: "ready";
      phase: Phase;
      /** Changes when the job restarts, also if nobody saw it down. Absent when there is nothing to be stable. */
      streak?: string;
      /** For how long it must stay ready at least, whatever `wait.stableFor` says. */
      leastStableMs?: number;
    }
  | {
      status: "waiting";
      phase: Phase;
      reason: string;
      /** For something that has a timeout of its own. The wait's timeout begins anew after it. */
      isUntimed?: boolean;
    }
  | { status: "failing"; phase: Phase; fault: Fault };

export function waiting(reason: string, phase: Phase = "starting"): Condition {
  return { status: "waiting", phase, reason };
}

export const isUntimed = (condition: Condition): boolean =>
  condition.status === "waiting" && Boolean(condition.isUntimed);

export function failing(fault: Fault, phase: Phase = "failed"): Condition {
  return { status: "failing", phase, fault };
}

/** How long each fault that can heal is given. */
export const GRACE_MS = {
  /** A registry or a Secret that is a moment late. */
  brief: 5000,
  /** A cluster autoscaler looks at pending pods every 10 s. */
  scheduling: 20_000,
  /** A volume being made, a single restart, a failover, the restart of an API server. */
  recovery: 60_000,
  /** The operator's pass over a changed resource. */
  operator: 20_000,
};

export function formatFault({ summary, details = [], next }: Explanation): string {
  return [summary, ...details.map((line) => `    ${line}`), `  Next: ${next}`].join("\n");
}

export function isDown(phase: Phase): boolean {
  return phase === "failed" || phase === "missing";
}
