// A restore acts once. It counts as used only when the job has run from it, so a bad one can be corrected or taken back.
import type { Fault } from "../status/condition";
import { pathOf, type Launch, type Restore, type RolloutRecord } from "../record/record";
import type { Desired } from "./desired";

type Restores = Pick<RolloutRecord, "restores" | "restoredFrom"> & Partial<Pick<RolloutRecord, "launch" | "step">>;

/** An id whose `from` is corrected while it is still under way acts again. Once it has acted, that is refused. */
export function hasActed({ restores, restoredFrom }: Restores, { id, from }: Restore): boolean {
  return restores.includes(id) && (!id.startsWith("restore:") || (restoredFrom?.[id] ?? from) === from);
}

export function pendingRestore(record: Restores, desired: Pick<Desired, "restores">): Restore | undefined {
  const { launch, step } = record;
  const underWay = step === "stopped" ? [] : (launch?.restore?.restores ?? []);
  const isUnderWay = ({ id, from }: Restore): boolean => underWay.some((one) => one.id === id && one.from === from);
  return desired.restores.find((restore) => !hasActed(record, restore) && !isUnderWay(restore));
}

export function withUsed(record: RolloutRecord, restores: readonly Restore[]): RolloutRecord {
  const unused = restores.filter((restore) => !hasActed(record, restore));
  if (unused.length === 0) return record;
  return {
    ...record,
    restores: [...new Set([...record.restores, ...unused.map(({ id }) => id)])],
    restoredFrom: { ...record.restoredFrom, ...Object.fromEntries(unused.map(({ id, from }) => [id, from])) },
  };
}

const hasRunFrom = (launch: Launch): boolean =>
  Boolean((launch.hasRun && !launch.isUnwatched) || launch.hasOwnState || launch.hasFinished);

/** After a wait or a stop. A launch that has stopped without ever running gives back the state from before its restore. */
export function settleRestore(record: RolloutRecord): RolloutRecord {
  const { launch, state, step } = record;
  if (!launch?.restore) return record;
  const settled = { ...record, launch: { ...launch, restore: undefined } };
  const hasMovedOn = step === "stopped" && state.kind !== "none" && pathOf(state) !== launch.restoreFrom;
  if (hasRunFrom(launch) || hasMovedOn)
    return { ...withUsed(settled, launch.restore.restores), earlierState: undefined };
  return step === "stopped" && !record.isUnverified ? { ...settled, state: launch.restore.before } : record;
}

/** `earlier` are those of the program that ran before, for a record that does not say what each one restored. */
export function reusedIdRefusal(
  record: RolloutRecord,
  desired: Pick<Desired, "restores">,
  earlier: readonly Restore[] = [],
): Pick<Fault, "summary" | "details" | "next"> | undefined {
  for (const { id, from } of desired.restores.filter(
    ({ id }) => id.startsWith("restore:") && record.restores.includes(id),
  )) {
    const before = record.restoredFrom?.[id] ?? earlier.find((one) => one.id === id)?.from ?? from;
    if (before === from) continue;
    return {
      summary: `The restore with the id "${id.slice("restore:".length)}" has acted already, so its new "from" would be ignored.`,
      details: [`It restored ${before}`],
      next: "Give it a new id to restore again, or remove it.",
    };
  }
  return undefined;
}
