// What a delete does: the final savepoint, and a line that says how to get the state back.
import { digest } from "../spec/digest";
import { finalFolderOf } from "../storage/layout";
import { activeJobs, listJobs, lookAfterFailover, mayRun } from "./clusterRollout";
import { Failure } from "../status/failure";
import type { RolloutRecord } from "../record/record";
import { clearAway, stopJob } from "./stop";
import type { World } from "./world";

export interface TeardownOptions {
  onDelete?: "savepoint" | "cancel";
  timeoutMs: number;
}

function whatRemains({ state, isUnverified }: RolloutRecord): string | undefined {
  if (isUnverified || state.kind === "unknown")
    return "The job was already gone, so no savepoint was taken. A job of this name in this namespace looks for its newest state in storage.";
  if (state.kind === "none") return undefined;
  const restore = `restore: { id: "after-delete-${digest(state.path).slice(0, 6)}", from: ${JSON.stringify(state.path)} }`;
  const kept =
    state.kind === "high-availability"
      ? "The JobManager was down, so no savepoint was taken. The newest checkpoint is kept"
      : `Final ${state.kind}`;
  return `${kept}: ${state.path}\nA job of this name in this namespace starts from it by itself. Anywhere else, add\n  ${restore}`;
}

async function tearDownCluster(world: World, record: RolloutRecord): Promise<RolloutRecord> {
  const { launch } = record;
  if (!launch) return record;
  const sight = await lookAfterFailover(world, launch);
  const jobs = activeJobs(launch, sight);
  if (jobs.length > 0) {
    const summary = "The session cluster still runs jobs, which deleting it would end.";
    throw new Failure({
      summary,
      details: listJobs(jobs, await world.readJobRecords(launch.place)),
      next: "Stop them, or destroy the stacks they belong to, first.",
    });
  }
  const stopped: RolloutRecord = { ...record, step: "stopped" };
  await world.writeRecord(launch.place, stopped);
  if (launch.place.managedBy === "operator") {
    await world.deleteCustomResource(launch.place);
    return stopped;
  }
  await world.removePods(launch.place);
  // If the cluster was down, its HA data may be the only pointer to its jobs' checkpoints.
  const keepsJobs = !sight.flink && (await world.readJobRecords(launch.place)).some(mayRun);
  if (!keepsJobs) await world.clearHighAvailability(launch.place);
  return stopped;
}

/** Does nothing more if it has been done before. Returns the record as it is afterwards. */
export async function tearDown(
  world: World,
  record: RolloutRecord,
  { onDelete, timeoutMs }: TeardownOptions,
): Promise<RolloutRecord> {
  const { launch } = record;
  if (launch?.place.kind === "sessionCluster")
    return record.step === "stopped" ? record : tearDownCluster(world, record);
  const isStateful = launch?.upgradeMode !== "stateless";
  // Cancelling a stateful job still keeps its newest checkpoint.
  const mode =
    (onDelete ?? (isStateful ? "savepoint" : "cancel")) === "savepoint"
      ? "savepoint"
      : isStateful
        ? "last-state"
        : "stateless";
  const restores = [...record.restores, ...(launch?.restore?.restores.map(({ id }) => id) ?? [])];
  const finalFolder = launch && finalFolderOf(launch.place, restores);
  const stopped = await stopJob(world, record, { mode, isForced: true, timeoutMs, finalFolder });
  const cleared = stopped.step === "stopped" ? await clearAway(world, stopped) : stopped;
  const remains = whatRemains(cleared);
  if (remains && stopped.step !== record.step) world.report.info(remains);
  // Pulumi does not know of a custom resource that a killed run applied, and the operator would go on running it.
  if (stopped.step === "stopped" && launch?.place.managedBy === "operator" && !launch.isRemoved)
    await world.deleteCustomResource(launch.place);
  return cleared;
}
