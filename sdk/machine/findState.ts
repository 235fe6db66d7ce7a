// Asks storage what the record cannot vouch for. What it finds is written only with the launch that starts from it.
import { fallbackOf, lastKnown, pathOf } from "../record/launch";
import { launchOf, stateOf } from "../record/progress";
import type { RolloutRecord } from "../record/record";
import type { Search } from "../render/searchPod";
import { isSameTarget } from "../spec/types";
import type { Explanation } from "../status/condition";
import { isSamePath } from "../storage/layout";
import type { Found, SearchResult } from "../storage/search";
import { info, progressLine, warn, type Decision, type Message } from "./decision";
import { hasWrittenNothing, withoutLeftBehind } from "./leftBehind";
import type { Observed } from "./observed";
import { canResume } from "./origin";
import { pendingRestore, settleRestore } from "./restores";
import { doubtedRestoreFault, noLatestFault, searchFault, unnotedRestoreFault } from "./stateFaults";
import {
  goneSavepointOf,
  isUnrecorded,
  mayHaveUnmarkedState,
  stateSearchOf,
  whereaboutsToSearch,
  withConfirmedState,
  withLostOrigin,
  withNewerState,
  withUnrecordedState,
  type StateRequest,
} from "./storedState";
import { traitsOf } from "./traits";
import { withoutLaunch, withState } from "./transitions";

type Unfinished = Pick<Decision, "action" | "messages"> & Pick<RolloutRecord, "doubtedRestores">;

/** Either the record with the newest state that the job has, or the search or failure that comes first. */
export type FoundState =
  { record: RolloutRecord; messages: Message[]; unfinished?: undefined } | { unfinished: Unfinished };

export function resultOf(search: Search, { searches }: Pick<Observed, "searches">): SearchResult | undefined {
  return searches.find((one) => JSON.stringify(one.search) === JSON.stringify(search))?.result;
}

const searching = (search: Search): FoundState => ({
  unfinished: { action: { do: "search", search }, messages: [progressLine("looking for the job's state in storage")] },
});

const failing = (fault: Explanation, doubtedRestores?: string[]): FoundState => ({
  unfinished: { action: { do: "fail", fault }, doubtedRestores },
});

export function decisionOf({ doubtedRestores, ...decision }: Unfinished, record: RolloutRecord): Decision {
  return { ...decision, record: doubtedRestores ? { ...record, doubtedRestores } : record };
}

/** In a directory that others may share, state that bears no mark of this job is shown, and never chosen. */
function withNewestOfAnyJob(
  record: RolloutRecord,
  request: StateRequest,
  observed: Observed,
  use: (path: string | undefined) => FoundState,
): FoundState {
  const search = stateSearchOf(record, request, true);
  const result = resultOf(search, observed);
  if (!result) return searching(search);
  return "found" in result ? use(result.found.newest?.path) : failing(searchFault(stateOf(record), result.failure));
}

const wantsLatest = (record: RolloutRecord, { desired }: StateRequest): boolean =>
  pendingRestore(record, desired)?.from === "latest";

const goneSavepointWarning = (path: string): Message =>
  warn(
    `The job's last known savepoint is gone from storage: ${path}. The newest state that is left may be older, so the job may repeat output that it has already written.`,
  );

/** Whether the next cluster cannot take over the HA data, which may point to a restored savepoint under a checkpoint's number. */
function losesHaData(record: RolloutRecord, { desired }: StateRequest): boolean {
  const old = launchOf(record);
  if (!old || !traitsOf(old).resumesFromHaData || !fallbackOf(stateOf(record))) return false;
  return !canResume(record, desired);
}

function withOwnState(record: RolloutRecord, request: StateRequest, stored: Found): FoundState {
  const whereabouts = whereaboutsToSearch(record, request);
  if (hasWrittenNothing(launchOf(record), whereabouts, stored))
    return withOwnState(settleRestore({ ...record, searchFor: undefined }), request, stored);

  const found = withoutLeftBehind(withLostOrigin(stored, request), record.restores.at(-1), whereabouts);
  const gone = wantsLatest(record, request) ? goneSavepointOf(record, request, found) : undefined;
  const warnings = gone ? [goneSavepointWarning(gone)] : [];
  if (isUnrecorded(record, request)) return { record: withUnrecordedState(record, request, found), messages: warnings };
  const newer = withNewerState(record, found);
  // A submission cannot take over HA data, so the path that was worked out from that has to be there.
  const needsPath =
    wantsLatest(record, request) || traitsOf(request.desired).isSubmitted || losesHaData(record, request);
  const next = needsPath ? withConfirmedState(newer, found) : newer;
  const path = next === record || gone ? undefined : pathOf(stateOf(next));
  const messages = path ? [info(`Found newer state in storage: ${path}`)] : warnings;
  return { record: next, messages };
}

/** Without a record, only storage knows whether a restore has acted. One that is added after a refusal has not. */
export function doubtedRestoresOf(record: RolloutRecord, request: StateRequest): string[] | undefined {
  if (!isUnrecorded(record) || request.isLost) return undefined;
  return record.doubtedRestores ?? request.desired.restores.map(({ id }) => id);
}

function afterFailedSearch(record: RolloutRecord, request: StateRequest, failure: string[]): FoundState {
  const restore = pendingRestore(record, request.desired);
  const doubtedRestores = doubtedRestoresOf(record, request);
  if (!restore || restore.from === "latest") return failing(searchFault(stateOf(record), failure), doubtedRestores);
  if (doubtedRestores?.includes(restore.id)) return failing(doubtedRestoreFault(failure), doubtedRestores);
  // The program itself says what to start from, so the search was only for the way back.
  const hint = "the job's checkpoints and savepoints";
  return {
    record: withState(record, { kind: "unknown", hint, last: lastKnown(stateOf(record)) }),
    messages: [warn(`The job's storage cannot be searched for newer state. ${failure.join(" ")}`)],
  };
}

function searchStorage(record: RolloutRecord, request: StateRequest, observed: Observed): FoundState {
  const search = stateSearchOf(record, request);
  if (search.folders.length === 0) return { record, messages: [] };
  const result = resultOf(search, observed);
  if (!result) return searching(search);
  if ("failure" in result) return afterFailedSearch(record, request, result.failure);

  const { found } = result;
  if (!mayHaveUnmarkedState(record, request, found)) return withOwnState(record, request, found);
  return withNewestOfAnyJob(record, request, observed, (newest) => {
    if (!newest || newest === found.newest?.path) return withOwnState(record, request, found);
    const hint = `its checkpoints. Other jobs may share their directory, in which the newest of all is ${newest}`;
    const unknown = withState(record, { kind: "unknown", hint });
    return { record: request.isLost ? withoutLaunch(unknown) : unknown, messages: [] };
  });
}

/** A restore that has acted under a previous name, or with an older library, has no file to show that. */
function mayActAgain(record: RolloutRecord, request: StateRequest, doubtedRestores: string[] = []): boolean {
  const [restore, state] = [pendingRestore(record, request.desired), stateOf(record)];
  if (!restore || state.kind !== "unknown") return false;
  const losesNothing = restore.from === "latest" || isSamePath(restore.from, pathOf(state.last));
  return !losesNothing && doubtedRestores.includes(restore.id);
}

/** For the record of a job that has stopped. */
export function findState(record: RolloutRecord, request: StateRequest, observed: Observed): FoundState {
  const { desired, isLost } = request;
  const keepsState = desired.upgradeMode !== "stateless";
  // A job that is created suspended needs no state yet, and may have no room for a pod.
  const isMoving = !isSameTarget(launchOf(record)?.target ?? desired.target, desired.target);
  const canWait = desired.isSuspended && isUnrecorded(record) && !wantsLatest(record, request) && !isLost && !isMoving;
  if (keepsState && canWait) return { record: { ...record, searchFor: "any-state" }, messages: [] };

  const lacksLatest =
    wantsLatest(record, request) && (!pathOf(stateOf(record)) || fallbackOf(stateOf(record)) !== undefined);
  const isDue =
    keepsState && (record.searchFor || isUnrecorded(record, request) || lacksLatest || losesHaData(record, request));
  const searched: FoundState = isDue ? searchStorage(record, request, observed) : { record, messages: [] };
  if (searched.unfinished) return searched;
  const doubtedRestores = isDue ? doubtedRestoresOf(record, request) : undefined;
  if (mayActAgain(searched.record, request, doubtedRestores))
    return failing(unnotedRestoreFault(stateOf(searched.record)), doubtedRestores);

  const settled = settleRestore({ ...searched.record, searchFor: undefined, doubtedRestores: undefined });
  if (!wantsLatest(settled, request) || pathOf(lastKnown(stateOf(settled)))) return { ...searched, record: settled };
  return withNewestOfAnyJob(record, request, observed, (newest) =>
    failing(noLatestFault(stateSearchOf(record, request), newest)),
  );
}
