import type { Kubernetes } from "../clients/kubernetes";
import type { Target } from "../spec/types";
import type { WaitOptions } from "../spec/wait";
import type { Question } from "./flinkProbe";
import { judge } from "./judge";
import type { Observation } from "./observation";
import { withObserver } from "./observer";
import { consider, type Outcome, type Waiting } from "./gracePeriod";
import type { Goal, Condition } from "./condition";

export interface Wait extends Pick<WaitOptions, "timeoutMs" | "stableForMs"> {
  place: Target;
  question: Question | false;
  judge(observation: Observation): Condition;
  onProgress(progress: string): void;
  onObservation?(observation: Observation): Promise<void>;
}

export interface WaitResult {
  outcome: Exclude<Outcome, { status: "pending" }>;
  observation: Observation;
}

export function waitUntil(kubernetes: Kubernetes, wait: Wait): Promise<WaitResult> {
  return withObserver(kubernetes, wait.place, async (observer) => {
    let waitingSoFar: Waiting = { startedAt: Date.now() };
    for (;;) {
      const observation = await observer.observe(wait.question, waitingSoFar.dueAt);
      await wait.onObservation?.(observation);
      const step = consider(waitingSoFar, wait.judge(observation), observation.now, wait);
      if (step.outcome.status !== "pending") return { outcome: step.outcome, observation };
      wait.onProgress(step.outcome.progress);
      waitingSoFar = step.waitingSoFar;
    }
  });
}

export interface Judged {
  condition: Condition;
  observation: Observation;
}

/** The condition at this moment. Only for a job that has just ended does it look again, until Flink says how. */
export function judgeOnce(kubernetes: Kubernetes, goal: Goal): Promise<Judged> {
  return withObserver(kubernetes, goal.place, async (observer) => {
    for (;;) {
      const observation = await observer.observe({ jobId: goal.jobId });
      const condition = judge(observation, goal);
      const isEnding = condition.status === "waiting" && ["finished", "failed"].includes(condition.phase);
      if (!isEnding) return { condition, observation };
    }
  });
}
