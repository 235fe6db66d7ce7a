// Storage outranks the record. What is asked of it before a start, and what follows from its answer.
import { fallbackOf, lastKnown, NO_STATE, pathOf, type KnownState, type Launch, type Restore } from "../record/launch";
import { sharesRecord } from "../record/names";
import { isActive } from "../record/ownership";
import { hasRun, launchOf, liveOf, stateOf } from "../record/progress";
import type { Live, RolloutRecord } from "../record/record";
import type { Search } from "../render/searchPod";
import { isSameTarget } from "../spec/types";
import { TIMEOUT } from "../status/gracePeriod";
import { POD_CANNOT_START } from "../status/judgePods";
import {
  foldersOf,
  hadRestoreActed,
  isCheckpointOf,
  isFinalSavepointOf,
  isSamePath,
  isUnmarked,
  restoreFileOf,
  restoreFilesIn,
  startFileOf,
  type Whereabouts,
} from "../storage/layout";
import type { Found } from "../storage/search";
import type { Desired } from "./desired";
import type { RolloutRequest } from "./request";
import { withUsed } from "./restores";
import { traitsOf } from "./traits";
import { withoutLaunch, withState } from "./transitions";

export type StateRequest = Pick<RolloutRequest, "desired" | "last" | "isLost" | "claimed">;

/** The launch that the stack remembers, if its record is gone and nothing of it runs. */
function lostLaunch({ last, isLost }: Omit<StateRequest, "desired">): Live | undefined {
  return isLost ? last?.live : undefined;
}

/** After a move, that lies in the folders of the previous name. */
function lostOrigin(request: StateRequest): string[] {
  const path = lostLaunch(request)?.launch.restoreFrom;
  return path ? [path] : [];
}

/** Until a job whose record is lost has written state of its own, its newest is what it started from. */
export function withLostOrigin(found: Found, request: StateRequest): Found {
  const [path = ""] = lostOrigin(request);
  const time = found.times.get(path) ?? 0;
  return time > (found.newest?.time ?? 0) ? { ...found, newest: { path, time } } : found;
}

/** Whether the record knows nothing of what the job may have left in storage. */
export function isUnrecorded(record: RolloutRecord, { isLost }: Pick<StateRequest, "isLost"> = {}): boolean {
  if (record.searchFor === "any-state") return true;
  // A move that was interrupted leaves a record with state, and no launch yet.
  const knowsNothing = !launchOf(record) && !pathOf(stateOf(record));
  return !isActive(record) && (Boolean(isLost) || knowsNothing);
}

/** A job may have got to run after a wait that ended with one of these. */
const MAY_HEAL = [TIMEOUT, "rest", ...POD_CANNOT_START, "too-few-slots", "no-task-managers"];

/** A version that never got to run has written nothing, and its directories may be why. */
function whereaboutsOf(live: Live, desired: Desired): Whereabouts {
  const { target, locations, jobId, hasOwnState, operatorUpgrade } = live.launch;
  const neverRan = live.step === "failed" && !hasRun(live) && !MAY_HEAL.includes(live.fault);
  const mayHaveWritten = !neverRan || hasOwnState || operatorUpgrade || !isSameTarget(target, desired.target);
  return { target, locations: mayHaveWritten ? locations : desired.locations, jobIds: [jobId, operatorUpgrade?.jobId] };
}

function knownPaths(record: RolloutRecord): string[] {
  const paths = [lastKnown(stateOf(record)), ...record.states].map(pathOf);
  return [...new Set([...paths, fallbackOf(stateOf(record)), launchOf(record)?.restoreFrom])].filter(
    (path) => path !== undefined,
  );
}

/** Where high availability keeps the graph of a submitted job, if that folder is the job's alone. A launch's id may follow. */
function graphsOf({ target, haClusterId = target.name, locations: { highAvailability } }: Desired): string | undefined {
  const isOwn = target.kind === "application" && highAvailability?.includes(`/${target.namespace}`);
  return isOwn ? `${highAvailability}/${haClusterId}` : undefined;
}

/** A submitted job may have run under such a name in an update that failed. No object is left to show that. */
function claimedSince({ desired, last, isLost, claimed = [] }: StateRequest): Whereabouts[] {
  if (!isLost || !last || !traitsOf(desired).isSubmitted) return [];
  const { namespace, cluster } = desired.target;
  return claimed
    .filter((target) => target.namespace === namespace && target.cluster === cluster)
    .filter((target) => !isSameTarget(target, desired.target) && !isSameTarget(target, last.live.launch.target))
    .map((target) => ({ target, locations: desired.locations }));
}

export function whereaboutsToSearch(record: RolloutRecord, request: StateRequest): Whereabouts[] {
  const { desired } = request;
  const hasNoRecord = isUnrecorded(record, request);
  const last = (hasNoRecord && lostLaunch(request)) || liveOf(record);
  // What lies under a new name is not from the job that is moving there.
  const isMoving = last !== undefined && !hasNoRecord && !sharesRecord(last.launch.target, desired.target);
  return [...(last ? [whereaboutsOf(last, desired)] : []), ...claimedSince(request), ...(isMoving ? [] : [desired])];
}

/** `ofAnyJob` also looks at the state of others that share the job's directories. */
export function stateSearchOf(record: RolloutRecord, request: StateRequest, ofAnyJob = false): Search {
  const { desired } = request;
  const whereabouts = whereaboutsToSearch(record, request);
  const folders = whereabouts.flatMap((one) => foldersOf(one, ofAnyJob));
  const restores = [...record.restores.slice(-1), ...(launchOf(record)?.restore?.restores ?? [])];
  const search = {
    folders: [...new Map(folders.map((one) => [one.path + one.pattern, one])).values()],
    paths: knownPaths(record),
    files: restoreFilesIn(whereabouts, restores),
  };
  if (!isUnrecorded(record, request)) return search;
  const files = [
    ...new Set([
      ...search.files,
      ...restoreFilesIn([desired], desired.restores),
      ...[startFileOf(desired) ?? []].flat(),
    ]),
  ];
  const paths = [...new Set([...search.paths, ...lostOrigin(request)])];
  return { ...search, paths, files, graphs: graphsOf(desired) };
}

export function stateAt(path: string, revision?: string): KnownState {
  return { kind: /\/chk-\d+$/.test(path) ? "checkpoint" : "savepoint", path, revision };
}

/** For a job that has stopped unseen: whatever is newer than all that the record knows, it has written since. */
export function withNewerState(record: RolloutRecord, { newest, times }: Found): RolloutRecord {
  if (!newest) return record;
  const isAtLeastAsNew = (path: string): boolean =>
    isSamePath(path, newest.path) || (times.get(path) ?? 0) > newest.time;
  if (knownPaths(record).some(isAtLeastAsNew)) return record;

  const { jobId, revision } = launchOf(record) ?? {};
  const recorded = lastKnown(stateOf(record));
  const isRecordedGone = recorded?.kind === "savepoint" && !times.has(recorded.path);
  // Without that savepoint's time, what is left in storage may well be older.
  if (isRecordedGone && !isCheckpointOf(jobId, newest.path)) {
    const hint = `its savepoints and checkpoints, as ${recorded.path} is gone`;
    return withState(record, { kind: "unknown", hint, last: stateAt(newest.path) });
  }
  return withState(record, stateAt(newest.path, revision));
}

/** For a restore to "latest", which asks for the newest state that is there. */
export function withConfirmedState(record: RolloutRecord, { newest, times }: Found): RolloutRecord {
  const state = stateOf(record);
  const fallback = fallbackOf(state);
  if (!fallback || times.has(pathOf(state) ?? "")) return record;
  // The fallback may lie under a previous name, where no folder is searched.
  const isFallbackNewer = (times.get(fallback) ?? 0) > (newest?.time ?? 0);
  // What the record lists is from before the last launch, even if a restore has gone back past it.
  const isSuperseded = times.has(fallback) && record.states.some((one) => isSamePath(pathOf(one), newest?.path));
  const path = isFallbackNewer || isSuperseded ? fallback : newest?.path;
  return path ? withState(record, stateAt(path)) : record;
}

/** The last savepoint that the record or the stack knows, if it has left storage and the job has written nothing after it. */
export function goneSavepointOf(
  record: RolloutRecord,
  request: StateRequest,
  { newest, times }: Found,
): string | undefined {
  const lost = lostLaunch(request)?.launch;
  const known = lost?.restoreFrom ? stateAt(lost.restoreFrom) : lastKnown(stateOf(record));
  if (known?.kind !== "savepoint" || times.has(known.path)) return undefined;
  return isCheckpointOf((lost ?? launchOf(record))?.jobId, newest?.path ?? "") ? undefined : known.path;
}

function withoutStoredState(record: RolloutRecord, lost: Launch | undefined): RolloutRecord {
  const hadState = lost !== undefined && lost.upgradeMode !== "stateless";
  const hint = "the folders that it had before. Its present ones hold no state";
  return withState(record, hadState ? { kind: "unknown", hint } : NO_STATE);
}

/** For a name without a record. Only a delete's savepoint shows that the job does not run somewhere else. */
export function withUnrecordedState(record: RolloutRecord, request: StateRequest, found: Found): RolloutRecord {
  const { desired } = request;
  const { newest, times, submittedAt = 0 } = found;
  const lost = lostLaunch(request)?.launch;
  // The record of a name that the job never got to move to says where its state is.
  if (stateOf(record).kind === "unknown" && !lost) return record;
  const fresh = lost ? withoutLaunch(record) : record;
  if (!newest) return withoutStoredState(fresh, lost);

  const names = [desired.target, launchOf(fresh)?.target ?? desired.target];
  const wasDeleted = names.some((target) => isFinalSavepointOf(target, newest.path)) && submittedAt <= newest.time;
  // A restore's file only says that it was begun. That will do for a job that is not started without being told anyway.
  const wasBegun = (id: string): boolean => (times.get(restoreFileOf(desired, id) ?? "") ?? Infinity) <= newest.time;
  const hasActed = ({ id }: Restore): boolean => hadRestoreActed(newest.path, id) || (!wasDeleted && wasBegun(id));
  const known = withUsed(fresh, desired.restores.filter(hasActed));
  const state = stateAt(newest.path);
  if (wasDeleted) return { ...withState(known, state), hasEverRun: true };
  if (!lost && isSamePath(desired.initialSavepointPath, newest.path)) return withState(known, NO_STATE);
  return withState(known, { kind: "unknown", hint: newest.path, last: state, mayRunElsewhere: true });
}

/** Whether the job may have written under an id that nobody knows, so that the newest state of any job may be its own. */
export function mayHaveUnmarkedState(record: RolloutRecord, request: StateRequest, { newest, times }: Found): boolean {
  const launch = launchOf(record);
  if (!isUnrecorded(record, request)) return launch !== undefined && !launch.jobId && isUnmarked(launch);
  const lost = lostLaunch(request);
  if (lost) return isUnmarked(lost.launch);
  const startFile = startFileOf(request.desired);
  if (!startFile) return false;
  const wasStartedBefore = times.has(startFile) && record.startFile !== startFile;
  return newest !== undefined || wasStartedBefore;
}
