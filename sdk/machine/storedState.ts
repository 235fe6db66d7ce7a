// Storage outranks the record. What is asked of it before a start, and what follows from its answer. Pure.
import type { Search } from "../render/searchPod";
import {
  foldersOf,
  hadRestoreActed,
  isFinalSavepointOf,
  isSamePath,
  isUnmarked,
  restoreFileOf,
  type Whereabouts,
} from "../storage/layout";
import type { Found } from "../storage/search";
import {
  pathOf,
  sharesRecord,
  withState,
  type Launch,
  type Restore,
  type RolloutRecord,
  type State,
} from "../record/record";
import { withUsed } from "./restores";
import type { Desired } from "./desired";

/** `lost` is the launch that Pulumi remembers, if its record is gone and nothing of it runs. */
export function isUnrecorded({ launch, isHome, isUnsearched }: RolloutRecord, lost?: Launch): boolean {
  return Boolean(isUnsearched) || (!isHome && (!launch || lost !== undefined));
}

/** A version that never got to run has written nothing, and its directories may be why. */
function whereaboutsOf(launch: Launch | undefined, desired: Desired): Whereabouts[] {
  if (!launch) return [];
  const mayHaveWritten = launch.hasRun || launch.hasOwnState || launch.handOver || !launch.fault;
  const jobIds = [launch.jobId, launch.handOver?.jobId];
  return [{ place: launch.place, locations: mayHaveWritten ? launch.locations : desired.locations, jobIds }];
}

function knownPaths({ state, states = [], launch }: RolloutRecord): string[] {
  const last = state.kind === "unknown" ? state.last : state;
  return [...new Set([last, ...states].map(pathOf).concat(launch?.restoreFrom))].flatMap((path) => path ?? []);
}

/** `ofAnyJob` also looks at the state of others that share the job's directories. */
export function searchFor(record: RolloutRecord, desired: Desired, lost?: Launch, ofAnyJob = false): Search {
  const { place, locations } = desired;
  // What lies under a new name is not from the job that is moving there.
  const isMoving =
    record.launch !== undefined && !isUnrecorded(record, lost) && !sharesRecord(record.launch.place, place);
  const all = [
    ...whereaboutsOf((isUnrecorded(record, lost) && lost) || record.launch, desired),
    ...(isMoving ? [] : [{ place, locations }]),
  ];
  const folders = new Map(all.flatMap((one) => foldersOf(one, ofAnyJob)).map((one) => [one.path + one.pattern, one]));
  const hasGraphs = place.kind === "application" && locations.highAvailability?.includes(`/${place.namespace}`);
  return {
    folders: [...folders.values()],
    paths: knownPaths(record),
    files: isUnrecorded(record, lost)
      ? desired.restores.flatMap(({ id }) => restoreFileOf(desired, id) ?? [])
      : undefined,
    graphs: hasGraphs && isUnrecorded(record, lost) ? `${locations.highAvailability}/${place.name}` : undefined,
  };
}

const stateAt = (path: string, revision?: string): State => ({
  kind: /\/chk-\d+$/.test(path) ? "checkpoint" : "savepoint",
  path,
  revision,
});

/** For a job that has stopped unseen: whatever is newer than all that the record knows, it has written since. */
export function withNewerState(record: RolloutRecord, { newest, times }: Found): RolloutRecord {
  const verified = { ...record, isUnverified: undefined };
  if (!newest) return verified;
  const isNewer = !knownPaths(record).some(
    (path) => isSamePath(path, newest.path) || (times.get(path) ?? 0) > newest.time,
  );
  return isNewer ? withState(verified, stateAt(newest.path, record.launch?.revision)) : verified;
}

/** For a name without a record. Only a delete's savepoint shows that the job does not run somewhere else. */
export function withUnrecordedState(
  record: RolloutRecord,
  desired: Desired,
  { newest, times, submittedAt = 0 }: Found,
  lost?: Launch,
): RolloutRecord {
  // The record of a name that the job never got to move to says where its state is.
  if (record.state.kind === "unknown" && !lost) return record;
  const fresh = {
    ...record,
    launch: lost ? undefined : record.launch,
    isUnverified: undefined,
    isUnsearched: undefined,
  };
  if (!newest) {
    const hint = "the folders that it had before. Its present ones hold no state";
    return lost && lost.upgradeMode !== "stateless"
      ? { ...fresh, state: { kind: "unknown", hint } }
      : { ...fresh, state: { kind: "none" } };
  }
  const state = stateAt(newest.path);
  const hasActed = ({ id }: Restore): boolean =>
    hadRestoreActed(newest.path, id) || (times.get(restoreFileOf(desired, id) ?? "") ?? Infinity) <= newest.time;
  const known = withUsed(fresh, desired.restores.filter(hasActed));
  if (isFinalSavepointOf(desired.place, newest.path) && submittedAt <= newest.time)
    return { ...withState(known, state), hasEverRun: true };
  if (!lost && isSamePath(desired.initialSavepointPath, newest.path)) return { ...known, state: { kind: "none" } };
  return withState(known, { kind: "unknown", hint: newest.path, last: state, mayRunElsewhere: true });
}

/** Whether the job may have written under an id that nobody knows, so that the newest state of any job may be its own. */
export function mayHaveUnmarkedState(
  record: RolloutRecord,
  desired: Desired,
  { newest }: Found,
  lost?: Launch,
): boolean {
  if (!isUnrecorded(record, lost))
    return record.launch !== undefined && !record.launch.jobId && isUnmarked(record.launch);
  return lost ? isUnmarked(lost) : newest !== undefined && isUnmarked(desired);
}
