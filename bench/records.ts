// When the counter counted, by its journal.
import { runsOf, type Run } from "../test/support/journal";
import type { Sandbox } from "../test/support/sandbox";
import { eventually } from "../test/support/shell";
import { secondsBetween } from "./command";

/** Waits for the first start of the job after this time. */
export const runAfter = (box: Sandbox, time: number): Promise<Run> =>
  eventually("the counter to count", () => runsOf(box).find(({ from }) => from > time), 180, 200);

/** From the last record of the old job to the first of the new, for an upgrade that began at this time. */
export async function gapAfter(box: Sandbox, time: number): Promise<number> {
  const next = await runAfter(box, time);
  const old = runsOf(box).findLast(({ from }) => from <= time);
  if (!old || next.first !== old.last + 1)
    throw new Error(`The count went from ${old?.last} to ${next.first}, so this was no savepoint upgrade.`);
  return secondsBetween(old.to, next.from);
}

/** Whether the run that was under way at this time still is. It writes ten records a second. */
export function hasRunSince(box: Sandbox, time: number): boolean {
  return runsOf(box).some(({ from, to }) => from < time && to > Date.now() - 1000);
}
