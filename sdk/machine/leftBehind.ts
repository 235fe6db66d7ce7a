// Until a restored job has written state of its own, the newest in storage is what the restore has left behind.
// A restore's file is written just before the start, so its time tells the two apart.
import type { Launch } from "../record/launch";
import type { RolloutRecord } from "../record/record";
import { isCheckpointOf, restoreFilesIn, type Whereabouts } from "../storage/layout";
import type { Found } from "../storage/search";

type Restore = RolloutRecord["restores"][number];

/** When the job was started from the restore, if that was after the newest state was written. */
function laterStartFrom(restore: Restore, whereabouts: Whereabouts[], found: Found): number | undefined {
  const time = Math.max(0, ...restoreFilesIn(whereabouts, [restore]).map((file) => found.times.get(file) ?? 0));
  const { newest } = found;
  if (!newest) return undefined;
  // A cancelled run may write the file once more, long after the start.
  const isOfLastLaunch = whereabouts.some(({ jobIds = [] }) => jobIds.some((id) => isCheckpointOf(id, newest.path)));
  return time > newest.time && !isOfLastLaunch ? time : undefined;
}

/** For a launch whose restore is under way. Without the file's time, only a checkpoint under its job id is its own. */
export function hasWrittenNothing(launch: Launch | undefined, whereabouts: Whereabouts[], found: Found): boolean {
  if (!launch?.restore || !found.newest) return false;
  const { restore, jobId, operatorUpgrade } = launch;
  if (restore.lacksFile && jobId && !operatorUpgrade) return !isCheckpointOf(jobId, found.newest.path);
  return restore.restores.some((one) => laterStartFrom(one, whereabouts, found));
}

/** `restore` has acted. If the job has written nothing since, its newest state is what that names. */
export function withoutLeftBehind(found: Found, restore: Restore | undefined, whereabouts: Whereabouts[]): Found {
  const submittedAt = restore && laterStartFrom(restore, whereabouts, found);
  const from = restore?.from;
  if (!submittedAt || !from || from === "latest" || !found.newest) return found;
  return { ...found, submittedAt, newest: from === "empty" ? undefined : { ...found.newest, path: from } };
}
