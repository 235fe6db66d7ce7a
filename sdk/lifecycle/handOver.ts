// Leaves an upgrade to the operator.
import { isFullyRunning } from "../clients/flinkTypes";
import { formatDuration } from "../spec/units";
import { errorMark } from "../status/operatorStatus";
import { GRACE_MS } from "../status/condition";
import { checkFailure } from "../status/failure";
import type { Launch } from "../record/record";
import { newLaunch, wouldSkipSavepoint } from "./rolloutDecision";
import type { Desired } from "../machine/desired";
import type { NewVersion, Sight, World } from "./world";

function nextLaunch(world: World, desired: Desired, old: Launch, sight: Sight): Launch {
  const job = sight.flink?.job;
  const outdatedSavepoint = sight.operator?.isSuspended ? undefined : sight.operator?.savepoint;
  const isUntouched = old.handOver && !(job && isFullyRunning(job)) && !old.hasRun;
  return {
    ...newLaunch(desired, world.newId(), old),
    handOver: {
      error: errorMark(sight.operator?.error),
      jobId: sight.jobId,
      revision: old.hasRun && !old.fault ? old.revision : undefined,
      outdatedSavepoint: isUntouched ? old.handOver?.outdatedSavepoint : outdatedSavepoint,
    },
  };
}

async function awaitOperator(world: World, desired: Desired, old: Launch): Promise<void> {
  const startedAt = world.now();
  while (wouldSkipSavepoint(desired, await world.look(old))) {
    if (world.now() - startedAt > GRACE_MS.recovery)
      throw checkFailure({
        summary: `In ${formatDuration(GRACE_MS.recovery)} the operator has not seen that the job runs, so it would upgrade it without a savepoint.`,
        next: 'Check that the operator is running and can reach the JobManager, or set job.upgradeMode: "last-state" to go on from the newest checkpoint.',
      });
    world.report.progress("waiting for the operator to see that the job runs, so that it takes a savepoint");
  }
}

/** Returns the new version's launch, once its spec may be applied. */
export async function handOver(
  world: World,
  { desired, version }: { desired: Desired; version: NewVersion },
  old: Launch,
  sight: Sight,
): Promise<Launch> {
  const next = nextLaunch(world, desired, old, sight);
  await version.check(next);
  if (wouldSkipSavepoint(desired, sight)) await awaitOperator(world, desired, old);
  return next;
}
