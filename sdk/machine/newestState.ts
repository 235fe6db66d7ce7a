// The newest state of a launch that has stopped or cannot be reached.
import type { Checkpoint, Checkpoints } from "../clients/flinkTypes";
import { wasStopped } from "../status/judgeJob";
import { pathOf, type Launch, type State } from "../record/record";
import type { Sight } from "../lifecycle/world";

const isUsable = ({ external_path: path, discarded }: Checkpoint): boolean =>
  !discarded && Boolean(path?.includes("/"));

export function newestOf(checkpoints: Checkpoints | undefined): Checkpoint | undefined {
  const { savepoint, completed, restored } = checkpoints ?? {};
  return [savepoint, completed, restored].flatMap((one) => one ?? []).sort((a, b) => b.id - a.id)[0];
}

/** Whether the job has a checkpoint that is not the recorded state. */
export function hasNewerState(checkpoints: Checkpoints | undefined, recorded: State): boolean {
  const newest = newestOf(checkpoints);
  return newest !== undefined && newest.external_path !== pathOf(recorded);
}

export function hasRunToItsEnd({ flink }: Sight): boolean {
  return flink?.job?.state === "FINISHED" && flink.isFinal && !wasStopped(flink);
}

function unknown({ locations, jobId }: Launch, sight: Sight, recorded: State): State {
  const last = recorded.kind === "unknown" ? recorded.last : pathOf(recorded) ? recorded : undefined;
  const id = sight.jobId ?? jobId ?? "<job id>";
  const places = [
    locations.checkpoints && `${locations.checkpoints}/${id}/chk-*`,
    locations.savepoints && `${locations.savepoints}/savepoint-${id.slice(0, 6)}-*`,
  ];
  return { kind: "unknown", hint: places.filter(Boolean).join(" or ") || "the job's checkpoint directory", last };
}

/** For a job that Flink still lists. `recorded` is what it was started from. */
export function stateOfEndedJob(launch: Launch, sight: Sight, recorded: State): State {
  const { flink } = sight;
  // Flink keeps nothing of a job that has run to its end, so its newest state is what it started from.
  if (hasRunToItsEnd(sight)) return recorded;
  const newest = newestOf(flink?.checkpoints);
  // Flink's statistics start anew with each JobManager, so a job that failed while recovering shows none, nor one that had
  // ended before and is listed without tasks.
  if (!newest)
    return flink?.job?.state === "FAILED" || (launch.hasRun && flink?.job?.tasks.total === 0)
      ? stateOfVanishedJob(launch, sight, recorded)
      : withOperators(launch, sight, recorded);
  if (!isUsable(newest)) return unknown(launch, sight, recorded);
  if (newest === flink?.checkpoints?.restored && newest.external_path === pathOf(recorded)) return recorded;
  return {
    kind: newest.is_savepoint ? "savepoint" : "checkpoint",
    path: newest.external_path ?? "",
    revision: launch.revision,
  };
}

/** The savepoint that the operator took for this launch, if it took one. */
function operatorsSavepoint(launch: Launch, { operator }: Sight): string | undefined {
  if (operator?.isSuspended) return operator.savepoint;
  const isFresh = !launch.hasRun && !launch.hasOwnState && operator?.savepoint !== launch.handOver?.outdatedSavepoint;
  return isFresh ? operator?.savepoint : undefined;
}

function withOperators(launch: Launch, sight: Sight, recorded: State): State {
  const path = operatorsSavepoint(launch, sight);
  return path ? { kind: "savepoint", path } : recorded;
}

export function checkpointPath({ locations }: Launch, jobId: string | undefined, number: number): string {
  return `${locations.checkpoints}/${jobId}/chk-${number}`;
}

/** For a job that Flink cannot tell about. An outcome is never inferred from disappearance. */
export function stateOfVanishedJob(launch: Launch, sight: Sight, recorded: State): State {
  // The operator's status keeps an old savepoint while the job runs on, and through a last-state upgrade.
  if (sight.haCheckpoint !== undefined && launch.locations.checkpoints) {
    return {
      kind: "high-availability",
      path: checkpointPath(launch, sight.jobId, sight.haCheckpoint),
      fallback: sight.operator?.savepoint ?? launch.restoreFrom,
    };
  }
  const path = operatorsSavepoint(launch, sight);
  if (path) return { kind: "savepoint", path };
  if (launch.hasFinished || launch.isBatch) return recorded;
  // Storage is asked in any case. A job that was seen to run well must have left something there.
  const hasRunWell = launch.hasRun && !launch.isUnwatched && sight.flink?.job?.state !== "FAILED";
  // After a hand-over, the record's state is that of some earlier launch.
  const isOutdated = hasRunWell || launch.hasOwnState || (launch.handOver && !launch.isOriginRecorded);
  return isOutdated ? unknown(launch, sight, recorded) : recorded;
}

/** Whether Flink itself has said what the newest state of a job is that has stopped. */
export function isToldByFlink(sight: Sight, state: State): boolean {
  const { job, savepoint, checkpoints } = sight.flink ?? {};
  if (savepoint?.status === "done" || state.kind === "high-availability") return true;
  const isWhole = newestOf(checkpoints) !== undefined || (job?.state === "CANCELED" && job.tasks.total > 0);
  return state.kind !== "unknown" && isWhole;
}
