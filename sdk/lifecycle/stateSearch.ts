// Asks storage what the record cannot vouch for, and reads a restore's path while the old job still runs.
import { isSamePath, restoreFileOf } from "../storage/layout";
import { checkFailure, Failure } from "../status/failure";
import { pathOf, withState, type Launch, type RolloutRecord, type State } from "../record/record";
import { pendingRestore, settleRestore } from "../machine/restores";
import {
  isUnrecorded,
  mayHaveUnmarkedState,
  searchFor,
  withNewerState,
  withUnrecordedState,
} from "../machine/storedState";
import type { Desired } from "../machine/desired";
import type { NewVersion, World } from "./world";

interface Request {
  desired: Desired;
  version: Pick<NewVersion, "search">;
  /** The launch that Pulumi remembers, if its record is gone and nothing of it runs. */
  lost?: Launch;
}

const restoreLine = (from: string): string => `restore: { id: "<any new name>", from: ${JSON.stringify(from)} }`;

export function unknownStateFailure(state: State & { kind: "unknown" }, lost?: Launch): Failure {
  const last = pathOf(state.last);
  const choices = [
    `${restoreLine("latest")} to carry on from the newest state in storage`,
    `${restoreLine("empty")} to start without state`,
  ];
  const refresh = lost ? " Its objects are gone too, so run pulumi up --refresh." : "";
  const add = `add one of these.${refresh}\n    ${choices.join("\n    ")}`;
  if (state.mayRunElsewhere) {
    return new Failure({
      summary:
        "The job has no record here, but it has state in storage that no destroy left there, so it may still run somewhere else.",
      details: [`Its newest state is ${last}`],
      next: `Make sure that it does not, and ${add}`,
    });
  }
  return new Failure({
    summary: "The job is gone, and its newest state cannot be found. Starting it now could lose state.",
    details: [`Look for the newest of ${state.hint}`, ...(last ? [`The newest that is known is ${last}`] : [])],
    next: `When you have, ${add}`,
  });
}

function searchFailure(record: RolloutRecord, reasons: string[]): Failure {
  const last = pathOf(record.state.kind === "unknown" ? record.state.last : record.state);
  return new Failure({
    summary: "The job's storage cannot be searched, so whether it holds newer state to start from is not known.",
    details: [...reasons, ...(last ? [`The newest that is known is ${last}`] : [])],
    next: `Correct the cause, or say what to start from: ${restoreLine(last ?? "empty")}`,
  });
}

/** In a directory that others may share, state that bears no mark of this job is shown, and never chosen. */
async function newestOfAnyJob(record: RolloutRecord, { desired, version, lost }: Request): Promise<string | undefined> {
  const result = await version.search(searchFor(record, desired, lost, true));
  if ("failure" in result) throw searchFailure(record, result.failure);
  return result.found.newest?.path;
}

async function noLatestFailure(record: RolloutRecord, request: Request): Promise<Failure> {
  const { desired, lost } = request;
  const other = await newestOfAnyJob(record, request);
  const folders = searchFor(record, desired, lost).folders.map(({ path }) => path);
  return new Failure({
    summary:
      'restore.from is "latest", but storage holds no complete savepoint or checkpoint that is known to be this job\'s.',
    details: [
      ...new Set(folders.map((path) => `Looked in ${path}`)),
      ...(other ? [`The newest of any job there is ${other}`] : []),
    ],
    next: 'Give restore.from the whole path of its state, or "empty" to start without.',
  });
}

async function search(world: World, record: RolloutRecord, request: Request): Promise<RolloutRecord> {
  const { desired, version, lost } = request;
  const restore = pendingRestore(record, desired);
  const query = searchFor(record, desired, lost);
  if (query.folders.length === 0) return record;
  world.report.progress("looking for the job's state in storage");
  const result = await version.search(query);
  if ("found" in result) {
    const { found } = result;
    const other = mayHaveUnmarkedState(record, desired, found, lost)
      ? await newestOfAnyJob(record, request)
      : undefined;
    if (other && other !== found.newest?.path) {
      const hint = `its checkpoints. Other jobs may share their directory, in which the newest of all is ${other}`;
      return { ...withState(record, { kind: "unknown", hint }), launch: lost ? undefined : record.launch };
    }
    if (isUnrecorded(record, lost)) return withUnrecordedState(record, desired, found, lost);
    const next = withNewerState(record, found);
    if (next.state !== record.state) world.report.info(`Found newer state in storage: ${pathOf(next.state)}`);
    return next;
  }
  // The program itself says what to start from, so the search was only for the way back.
  if (restore && restore.from !== "latest") {
    world.report.warn(`The job's storage cannot be searched for newer state. ${result.failure.join(" ")}`);
    const last = record.state.kind === "unknown" ? record.state.last : record.state;
    return {
      ...withState(record, { kind: "unknown", hint: "the job's checkpoints and savepoints", last }),
      isUnverified: undefined,
    };
  }
  throw searchFailure(record, result.failure);
}

/** Returns the record of a job that is not running, with the newest state that it has. It writes nothing. */
export async function withStoredState(world: World, record: RolloutRecord, request: Request): Promise<RolloutRecord> {
  const { desired, lost } = request;
  const wantsLatest = pendingRestore(record, desired)?.from === "latest";
  const isDue = record.isUnverified || isUnrecorded(record, lost) || (wantsLatest && !pathOf(record.state));
  const keepsState = desired.upgradeMode !== "stateless";
  // A job that is created suspended needs no state yet, and may have no room for a pod.
  if (keepsState && desired.isSuspended && !wantsLatest && !lost && isUnrecorded(record))
    return { ...record, isUnsearched: true };
  const searched = keepsState && isDue ? await search(world, record, request) : record;
  const next = settleRestore({ ...searched, isUnverified: undefined, isUnsearched: undefined });
  const newest = next.state.kind === "unknown" ? next.state.last : next.state;
  if (pendingRestore(next, desired)?.from === "latest" && !pathOf(newest)) throw await noLatestFailure(next, request);
  return next;
}

export async function checkRestorePath(
  world: World,
  record: RolloutRecord,
  { desired, version }: Request,
): Promise<void> {
  const path = pendingRestore(record, desired)?.from;
  if (!path || path === "empty" || path === "latest") return;
  world.report.progress("reading the state to restore");
  const result = await version.search({ folders: [], paths: [path] });
  if ("found" in result && result.found.times.has(path)) return;
  const reason = "found" in result ? result.found.unreadable : result.failure;
  const known = [...(record.states ?? []).map(pathOf)].filter((one) => one && !isSamePath(one, path)).slice(-3);
  throw checkFailure(
    reason
      ? {
          summary: `The state to restore cannot be read: ${path}`,
          details: reason,
          next: 'Correct the path or the cause. To restore without this check, apply job.state: "suspended" first.',
        }
      : {
          summary: `There is no complete savepoint or checkpoint at ${path}`,
          details: known.map((one) => `The job has been stopped at ${one}`),
          next: "Correct the path, or remove the restore.",
        },
  );
}

/** So that a restore which is left in the program does not act again when the record is lost. */
export async function noteRestore(world: World, launch: Launch, { version }: Request): Promise<void> {
  if (launch.isSuspended || launch.upgradeMode === "stateless") return;
  for (const { id } of launch.restore?.restores ?? []) {
    const create = restoreFileOf(launch, id);
    const result = create && (await version.search({ folders: [], paths: [], create }));
    if (result && "failure" in result)
      world.report.warn(
        `The restore cannot be noted in storage, so remove it from the program once it has acted. ${result.failure.join(" ")}`,
      );
  }
}
