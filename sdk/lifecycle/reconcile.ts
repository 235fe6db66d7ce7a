// The one loop: decide, write the record, act. Nothing else writes a record.
import { decide } from "../machine/decide";
import { afterAction, changesJob, isEnding, type Action } from "../machine/decision";
import type { Observed, TargetRecord } from "../machine/observed";
import type { Request } from "../machine/request";
import { isActive } from "../record/ownership";
import type { RolloutRecord } from "../record/record";
import type { Explanation } from "../status/condition";
import { Failure } from "../status/failure";
import { perform } from "./actions";
import type { Context } from "./context";

export interface Reconciled {
  record: RolloutRecord;
  observed: Observed;
  /** What a wait has ended with. Any other fault is thrown. */
  fault?: Explanation;
}

async function changeOthers(
  context: Context,
  { others }: Extract<Action, { do: "changeOthers" }>,
  { previous }: Observed,
): Promise<Partial<Observed>> {
  const changed = new Map<RolloutRecord, RolloutRecord>();
  for (const other of others) changed.set(other.record, (await reconcile(context, other, other.request)).record);
  const current = previous.map(({ target, record }) => ({ target, record: changed.get(record) ?? record }));
  return { previous: current.filter(({ record }) => isActive(record)) };
}

/** `previous` are the owner's records under the names that the job is moving from. */
export async function reconcile(
  context: Context,
  { target, record: initial }: TargetRecord,
  request: Request,
  previous: TargetRecord[] = [],
): Promise<Reconciled> {
  const { clients, records } = context;
  const refuseIfChanged = (): Promise<void> => records.refuseIfChanged(target);
  let record = initial;
  let observed: Observed = { now: 0, newId: "", previous, searches: [], submissions: [], haDataClearedAt: [] };
  let isRecordFresh = false;
  for (;;) {
    const decision = decide(record, request, { ...observed, now: clients.now(), newId: clients.newId() });
    const { action, messages = [], noted } = decision;
    const fault = isEnding(action) && "fault" in action ? action.fault : undefined;

    // These come first, so that an upgrade's savepoint is shown even if it cannot be written down.
    for (const { level, text } of messages) clients.report[level](text);
    const writing = decision.record === record ? Promise.resolve(false) : records.write(target, decision.record);
    // A fault matters more than the note of it.
    const isWritten = await (fault ? writing.catch(() => false) : writing);
    record = decision.record;

    if (action.do === "fail") throw new Failure(action.fault);
    if (action.do === "deleteRecord") await records.delete(target);
    if (isEnding(action)) return { record, observed, fault };

    // A write fails if another run has got in between. Without a fresh one, that has to be asked.
    isRecordFresh ||= isWritten;
    if (changesJob(action) && !isRecordFresh) await refuseIfChanged();
    isRecordFresh &&= action.do === "continue";
    const found = await (action.do === "changeOthers"
      ? changeOthers(context, action, observed)
      : perform(context, action, observed, refuseIfChanged));
    observed = { ...afterAction(observed, action), ...noted, ...found };
  }
}
