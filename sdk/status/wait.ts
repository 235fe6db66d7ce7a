import type { ClusterTarget } from "../spec/types";
import type { WaitOptions } from "../spec/wait";
import type { Clients } from "./clients";
import type { Condition, Goal } from "./condition";
import { Failure } from "./failure";
import type { Question } from "./flinkProbe";
import { consider, type Outcome, type Waiting } from "./gracePeriod";
import { judge, judgeApiProblem } from "./judge";
import type { Observation } from "./observation";

export interface Wait extends Pick<WaitOptions, "timeoutMs" | "stableForMs"> {
  target: ClusterTarget;
  question: Question | false;
  judge(observation: Observation): Condition | Promise<Condition>;
  onProgress(progress: string): void;
}

export interface WaitResult {
  outcome: Exclude<Outcome, { status: "pending" }>;
  observation: Observation;
}

export async function waitUntil(clients: Pick<Clients, "observe" | "now">, wait: Wait): Promise<WaitResult> {
  let waiting: Waiting = { startedAt: clients.now() };
  for (;;) {
    const observation = await clients.observe(wait.target, wait.question, waiting.dueAt);
    const step = consider(waiting, await wait.judge(observation), observation.now, wait);
    if (step.outcome.status !== "pending") return { outcome: step.outcome, observation };
    wait.onProgress(step.outcome.progress);
    waiting = step.waiting;
  }
}

/** An observation that can be acted on. It outwaits an API server that is away, and throws if that stays so. */
export async function observeReliably(
  clients: Clients,
  target: ClusterTarget,
  question: Question | false,
): Promise<Observation> {
  const startedAt = clients.now();
  for (;;) {
    const observation = await clients.observe(target, question);
    const condition = observation.apiProblem && judgeApiProblem(observation.apiProblem);
    if (condition?.status !== "failing") return observation;
    if (observation.now - startedAt >= condition.fault.graceMs) throw new Failure(condition.fault);
    clients.report.progress(condition.fault.summary);
  }
}

export interface Judged {
  condition: Condition;
  observation: Observation;
}

/** The condition at this moment. Only for a job that has just ended does it look again, until Flink says how. */
export async function judgeOnce(clients: Pick<Clients, "observe">, goal: Goal): Promise<Judged> {
  for (;;) {
    const observation = await clients.observe(goal.target, { jobId: goal.jobId });
    const condition = judge(observation, goal);
    const isEnding = condition.status === "waiting" && ["finished", "failed"].includes(condition.phase);
    if (!isEnding) return { condition, observation };
  }
}
