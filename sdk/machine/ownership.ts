// Takes and gives up a name. Whether it may be taken is for sdk/ownership to say.
import { adoptionOf, isActive, ownerOf } from "../record/ownership";
import { launchOf, stateOf } from "../record/progress";
import type { Adoption, Owner, RolloutRecord } from "../record/record";
import { done, type Decision } from "./decision";
import type { ClaimRequest, FinalizerRequest, ReleaseRequest } from "./request";
import { released, withState } from "./transitions";

/** The objects of a job that was deleted went with it, and their names may have been taken since. */
function withoutObjects(record: RolloutRecord): RolloutRecord {
  const { ownership, progress } = record;
  if (ownership.status !== "released" || progress.step !== "stopped") return record;
  const wasDeleted = progress.was !== undefined && progress.state.kind !== "high-availability";
  return wasDeleted ? { ...record, progress: { ...progress, wasDeleted } } : record;
}

export function withOwner(record: RolloutRecord, owner: Owner, adoption: Adoption | undefined): RolloutRecord {
  return {
    ...withoutObjects(record),
    ownership: { status: isActive(record) ? "active" : "reserved", owner, adoption },
  };
}

export function decideClaim(record: RolloutRecord, { owner: urn, resourceId, isRetained }: ClaimRequest): Decision {
  const { resourceIds, retained } = ownerOf(record) ?? {};
  const owner = {
    urn,
    resourceIds: { ...resourceIds, claim: resourceId ?? resourceIds?.claim },
    retained: isRetained ? retained : undefined,
  };
  return done(withOwner(record, owner, adoptionOf(record)));
}

export function decideFinalizer(record: RolloutRecord, { resourceId }: FinalizerRequest): Decision {
  const owner = ownerOf(record);
  if (!owner) return done(record);
  const resourceIds = { ...owner.resourceIds, finalizer: resourceId };
  return done(withOwner(record, { ...owner, resourceIds }, adoptionOf(record)));
}

const mayHaveState = (record: RolloutRecord): boolean =>
  stateOf(record).kind !== "none" || record.searchFor === "newer-state";

/** A job that is created under a name that the last one never got to move to must not start empty. */
function pointingTo(movingFrom: RolloutRecord | undefined, record: RolloutRecord): RolloutRecord {
  const target = launchOf(movingFrom)?.target;
  if (!movingFrom || !target || !mayHaveState(movingFrom)) return record;
  const hint = `the savepoints of "${target.name}" in namespace ${target.namespace}, which it was moving from`;
  return withState(record, { kind: "unknown", hint });
}

export function decideRelease(record: RolloutRecord, { movingFrom, isLeftToOthers }: ReleaseRequest): Decision {
  const kept = pointingTo(movingFrom, record);
  const isWorthKeeping = kept.progress.step !== "stopped" || mayHaveState(kept) || kept.restores.length > 0;
  return isWorthKeeping && !isLeftToOthers ? done(released(kept)) : { record, action: { do: "deleteRecord" } };
}
