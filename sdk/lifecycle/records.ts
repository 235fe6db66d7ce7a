// Reads the record that an operation starts from.
import { mayBeLost, mayRunUnrecorded } from "../machine/recover";
import type { RecoverRequest } from "../machine/request";
import { isOwnedBy, ownerOf } from "../record/ownership";
import { launchOf } from "../record/progress";
import { EMPTY_RECORD, type RolloutRecord } from "../record/record";
import type { Target } from "../spec/types";
import { Failure } from "../status/failure";
import type { Context } from "./context";
import { reconcile } from "./reconcile";

export async function ownRecord({ records }: Context, target: Target, owner: string): Promise<RolloutRecord> {
  const record = await records.read(target);
  if (record && isOwnedBy(record, owner)) return record;
  const summary = record
    ? `"${target.name}" now belongs to ${ownerOf(record)?.urn ?? "no resource"}.`
    : `The record of "${target.name}" is gone.`;
  throw new Failure({ summary, next: "Run pulumi up --refresh." });
}

/** The record, which is made anew if it is gone while something of the job is not. */
export async function recordOrRecovered(
  context: Context,
  request: Omit<RecoverRequest, "for">,
): Promise<RolloutRecord | undefined> {
  const { target, owner } = request;
  const found = await context.records.read(target);
  if (!mayRunUnrecorded(found, target, owner)) return found;
  // What the stack remembers is no newer than a record that is there.
  const remembered = mayBeLost(found, owner) ? request.remembered : {};
  const { record } = await reconcile(
    context,
    { target, record: found ?? EMPTY_RECORD },
    { for: "recover", ...request, remembered },
  );
  return launchOf(record) ? record : found;
}
