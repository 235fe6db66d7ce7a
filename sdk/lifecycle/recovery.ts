// A record that someone has deleted, rebuilt from what Pulumi's state remembers of it.
import { EMPTY_RECORD, type Launch, type RolloutRecord } from "./record";
import type { Restore } from "./wish";

/** The launch counts as having run, so that its state is asked of Flink and never assumed. */
export function recoveredRecord(record: RolloutRecord, launch: Launch, restores: Restore[]): RolloutRecord {
  return {
    ...EMPTY_RECORD,
    owner: record.owner,
    holders: record.holders,
    isHome: true,
    step: "launched",
    launch: { ...launch, hasRun: true },
    state: launch.restoreFrom ? { kind: "savepoint", path: launch.restoreFrom } : { kind: "none" },
    hasEverRun: true,
    restores: restores.map(({ id }) => id),
  };
}
