// All that can be found out before the stop: whether the new version can run, and whether its state can be read.
import { isFullyRunning } from "../clients/flinkTypes";
import { pathOf } from "../record/launch";
import { launchOf } from "../record/progress";
import type { RolloutRecord } from "../record/record";
import type { Search } from "../render/searchPod";
import type { Explanation } from "../status/condition";
import { beforeTheStop } from "../status/failure";
import { isSamePath } from "../storage/layout";
import type { SearchResult } from "../storage/search";
import { fail, progressLine, type Decision } from "./decision";
import { newLaunch, type Desired } from "./desired";
import { decisionOf, findState, resultOf } from "./findState";
import type { Observed } from "./observed";
import { rehearsalOf } from "./rehearsal";
import type { RolloutRequest } from "./request";
import { pendingRestore, restoredCheckpointOf, restoreFilesOf, settleRestore } from "./restores";
import { restoreFileFault } from "./stateFaults";
import { isUnrecorded } from "./storedState";
import { asStopped } from "./transitions";

const SUSPEND_FIRST =
  'To restore without this check, apply job.state: "suspended" first, and set upgrade: { check: false }.';
const SHOWN_STATES = 3;

function mayBeRunning(record: RolloutRecord): boolean {
  const launch = launchOf(record);
  return launch !== undefined && record.progress.step !== "stopped" && !launch.isSuspended;
}

/** One pod reads the restore's path and writes its file, so that neither can fail once the job is down. */
function restoreSearches(record: RolloutRecord, desired: Desired): Search[] {
  const from = pendingRestore(record, desired)?.from;
  if (!from) return [];
  const paths = from === "empty" || from === "latest" ? [] : [from];
  const [first, ...others] = restoreFilesOf(record, desired);
  if (paths.length === 0 && !first) return [];
  return [{ folders: [], paths, create: first }, ...others.map((create) => ({ folders: [], paths: [], create }))];
}

function restoreFault(record: RolloutRecord, { paths }: Search, result: SearchResult): Explanation | undefined {
  const [path] = paths;
  if (path === undefined) return "found" in result ? undefined : restoreFileFault(result.failure, SUSPEND_FIRST);
  if ("found" in result && result.found.times.has(path)) return undefined;
  const details = "found" in result ? result.found.unreadable : result.failure;
  if (details) {
    const summary = `The state to restore cannot be read: ${path}`;
    return { summary, details, next: `Correct the path or the cause. ${SUSPEND_FIRST}` };
  }
  const others = record.states.map(pathOf).filter((one) => !isSamePath(one, path));
  return {
    summary: `There is no complete savepoint or checkpoint at ${path}`,
    details: others.slice(-SHOWN_STATES).map((one) => `The job has been stopped at ${one}`),
    next: "Correct the path, or remove the restore.",
  };
}

/** Each new checkpoint deletes the oldest. A job that is failing takes none, and may need this to get out of it. */
function ownCheckpointFault(record: RolloutRecord, desired: Desired, { status }: Observed): Explanation | undefined {
  const job = status?.flink?.job;
  const path = job && isFullyRunning(job) && restoredCheckpointOf(job.jid, record, desired);
  if (!path) return undefined;
  return beforeTheStop({
    summary: `The state to restore is a checkpoint of the running job, which Flink may delete before the job starts from it: ${path}`,
    next: 'Remove the restore, and apply job.state: "suspended" with job.upgradeMode: "last-state". Then restore one of the checkpoints that pulumi-flink savepoints lists.',
  });
}

function readRestore(
  record: RolloutRecord,
  running: RolloutRecord,
  desired: Desired,
  observed: Observed,
): Decision | undefined {
  for (const search of restoreSearches(running, desired)) {
    const result = resultOf(search, observed);
    if (!result)
      return { record, action: { do: "search", search }, messages: [progressLine("reading the state to restore")] };
    const fault = restoreFault(running, search, result);
    if (fault) return fail(record, beforeTheStop(fault));
  }
  return undefined;
}

function readStorage(record: RolloutRecord, request: RolloutRequest, observed: Observed): Decision | undefined {
  const running = [record, ...observed.previous.map((one) => one.record)].find(mayBeRunning);
  if (running) return readRestore(record, running, request.desired, observed);
  if (observed.previous.length > 0 || !isUnrecorded(record, request)) return undefined;
  const { unfinished } = findState(settleRestore(asStopped(record)), request, observed);
  return unfinished && decisionOf(unfinished, record);
}

export function check(record: RolloutRecord, request: RolloutRequest, observed: Observed): Decision | undefined {
  if (observed.stop) return undefined;
  const fault = ownCheckpointFault(record, request.desired, observed);
  if (fault) return fail(record, fault);
  const reading = readStorage(record, request, observed);
  if (observed.isChecked) return reading;
  // Storage is read beside the check, whose faults explain more and so come first.
  const search = reading?.action.do === "search" ? reading.action.search : undefined;
  const launch = newLaunch(request.desired, observed.newId, { jobId: observed.newId });
  const [previous] = observed.previous;
  const rehearsal = previous
    ? rehearsalOf(previous.record, request.desired)
    : rehearsalOf(record, request.desired, observed.status);
  // With no job and no state to protect, the check pod would only delay the start.
  const { upgradeMode, isCheckedByWait } = request.desired;
  const skipsCheckPod = !launchOf(record) && !previous && upgradeMode === "stateless" && isCheckedByWait;
  return { record, action: { do: "check", launch, skipsCheckPod, search, rehearsal }, messages: reading?.messages };
}
