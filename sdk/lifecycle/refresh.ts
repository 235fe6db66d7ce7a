// What a refresh finds. It changes nothing, and never waits.
import { goalOf } from "../machine/goal";
import { traitsOf } from "../machine/traits";
import { isActive } from "../record/ownership";
import { liveOf } from "../record/progress";
import type { Target } from "../spec/types";
import type { Clients } from "../status/clients";
import { formatFault, isDown, type Condition, type Phase } from "../status/condition";
import { judgeOnce } from "../status/wait";
import { contextOf } from "./context";

/** How the recorded launch is doing at this moment. Absent if there is none, or its record cannot be read. */
async function conditionOf(clients: Clients, target: Target): Promise<Condition | undefined> {
  const record = await contextOf(clients)
    .records.read(target)
    .catch(() => undefined);
  // A name that the job has moved from still has its last launch.
  const live = record && isActive(record) ? liveOf(record) : undefined;
  return live && (await judgeOnce(clients, goalOf(live))).condition;
}

/** Whether the job has ended or is gone, so that the next `up` has to look after it. */
export async function hasDrift(clients: Clients, claimed: Target[]): Promise<boolean> {
  const conditions = await Promise.all(claimed.map((target) => conditionOf(clients, target)));
  return conditions.some((condition) => condition && isDown(condition.phase));
}

/** The same refresh then drops it from Pulumi's state. */
export async function isCustomResourceGone(clients: Clients, target: Target): Promise<boolean> {
  return (
    Boolean(traitsOf({ target }).hasCustomResource) && !(await contextOf(clients).drivers.of(target).exists(target))
  );
}

export async function refreshedPhase(clients: Clients, target: Target, last: Phase): Promise<Phase> {
  const condition = await conditionOf(clients, target);
  // Flink forgets a finished job.
  if (last === "finished" && condition?.phase === "missing") return last;
  if (condition?.status === "failing" && isDown(condition.phase))
    clients.report.warn(formatFault({ ...condition.fault, next: "Run pulumi up to bring it back." }));
  return condition?.phase ?? "unreachable";
}
