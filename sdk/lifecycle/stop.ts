// Stops the job that a record names, and records its newest state.
import { hasEnded, type SavepointRequest } from "../clients/flinkTypes";
import type { SavepointFormat } from "../spec/stateDefaults";
import { formatDuration } from "../spec/units";
import { rootCause } from "../status/javaErrors";
import { savepointsIn } from "../storage/layout";
import { Failure } from "../status/failure";
import { withLocations } from "./locations";
import { hasNewerState, hasRunToItsEnd, isToldByFlink, stateOfVanishedJob } from "../machine/newestState";
import { pathOf, withState, writerOf, type Launch, type RolloutRecord, type State } from "../record/record";
import { settleRestore } from "../machine/restores";
import { isForgottenBatch } from "./rolloutDecision";
import { decideStop, FAILOVER_MS, withoutUntoldStop, type StopRequest } from "./stopDecision";
import type { Sight, World } from "./world";

export interface StopOptions extends StopRequest {
  timeoutMs: number;
  /** Over the launch's own. */
  format?: SavepointFormat;
  /** For a delete: the folder that marks its savepoint as the job's last. */
  finalFolder?: string;
}

/** A request that Flink has refused for this long is not one that came at a bad moment. */
const REFUSED_MS = 10_000;

function stoppedRecord(
  record: RolloutRecord,
  launch: Launch,
  state: State,
  sight: Sight,
  { mode }: StopRequest,
): RolloutRecord {
  // A version that has run well before is still the one to go back to, and from its newest state.
  const wroteEarlier = writerOf(state) !== undefined && writerOf(state) === writerOf(record.earlierState);
  const ranWell = (launch.hasRun && !launch.fault) || wroteEarlier;
  const wasForgotten = record.step === "launched" && isForgottenBatch(launch, sight);
  // After a hand-over, the state that a finished job started from may be known only to storage.
  const hasFinished = launch.hasFinished || launch.isBatch || hasRunToItsEnd(sight);
  const isKnown = mode === "stateless" || (hasFinished ? !launch.handOver : isToldByFlink(sight, state));
  return {
    ...withState(record, state),
    step: "stopped",
    isUnverified: !isKnown || undefined,
    triggerId: undefined,
    earlierState: state.kind === "none" ? undefined : ranWell ? state : record.earlierState,
    isSubmissionOpen: record.step === "submitting" && !sight.flink?.job ? true : undefined,
    launch: {
      ...launch,
      jobId: sight.jobId ?? launch.jobId,
      hasFinished: launch.hasFinished || hasRunToItsEnd(sight) || undefined,
      isForgotten: wasForgotten || undefined,
    },
  };
}

/** The record keeps Pulumi's field manager, under which the custom resource is made anew. */
export async function removeCustomResource(world: World, record: RolloutRecord): Promise<RolloutRecord> {
  const place = record.launch?.place;
  const fieldManager =
    place?.managedBy === "operator" && !record.launch?.isRemoved && (await world.fieldManagerOf(place));
  if (!place || !fieldManager) return record;
  const next = { ...record, fieldManager };
  await world.writeRecord(place, next);
  world.report.progress("removing the old custom resource");
  await world.deleteCustomResource(place);
  return next;
}

/**
 * The operator submits a cancelled session job again, in last-state mode without its state. So such a job is cancelled
 * by removing its custom resource, and is from then on asked after by its id, like one that never had any.
 */
function isCancelledByRemoval({ step, launch }: RolloutRecord): boolean {
  return step === "cancelling" && launch?.place.kind === "sessionJob" && launch.place.managedBy === "operator";
}

function withoutOperator(launch: Launch): Launch {
  return { ...launch, place: { ...launch.place, managedBy: "pulumi" } };
}

/** A job that was recorded as stopped can be back: its JobManager has recovered, or the operator has restarted it. */
async function isBack(world: World, { state }: RolloutRecord, launch: Launch): Promise<boolean> {
  if (launch.place.managedBy === "pulumi" && launch.place.kind === "application" && state.kind !== "high-availability")
    return false;
  const { flink, haCheckpoint } = await world.look(launch);
  return haCheckpoint !== undefined || (flink?.job !== undefined && !hasEnded(flink.job));
}

function savepointRequest(launch: Launch, triggerId: string, { format, finalFolder }: StopOptions): SavepointRequest {
  const directory = [savepointsIn(launch.locations)?.replace(/\/+$/, ""), finalFolder].filter(Boolean).join("/");
  return { triggerId, directory, format: format ?? launch.savepointFormat };
}

/** Returns the record as it is afterwards: at step "stopped", unless a forced stop had to leave the job. */
export async function stopJob(world: World, initial: RolloutRecord, options: StopOptions): Promise<RolloutRecord> {
  if (!initial.launch || initial.launch.isRemoved) return initial;
  let { launch } = initial;
  let record = initial;
  if (record.step === "stopped" && !(await isBack(world, record, launch))) return settleRestore(record);
  const write = async (next: RolloutRecord): Promise<RolloutRecord> => {
    await world.writeRecord(launch.place, next);
    launch = next.launch ?? launch;
    return (record = next);
  };
  // Nothing was started for it, so the recorded state is still the newest.
  if (launch.isSuspended && !launch.handOver) return write(settleRestore({ ...record, step: "stopped" }));

  const startedAt = world.now();
  let deadline = startedAt + options.timeoutMs;
  let lastTriggerId = initial.triggerId;
  let hasSavepointFailed = false;
  let failedAt: number | undefined;
  let refusedAt: number | undefined;
  const noteRefusal = (words: string | void, { secrets }: Sight): string[] | undefined => {
    refusedAt = words ? (refusedAt ?? world.now()) : undefined;
    return words && world.now() - (refusedAt ?? 0) >= REFUSED_MS ? rootCause(words, secrets) : undefined;
  };
  const refuse = async (summary: string, details: string[]): Promise<never> => {
    await write({ ...record, step: "launched", triggerId: undefined });
    throw new Failure({
      summary,
      details,
      next: "Correct the cause, and run this again. The job has been left running.",
    });
  };
  for (;;) {
    if (isCancelledByRemoval(record)) record = await removeCustomResource(world, record);
    const seen = await world.look(isCancelledByRemoval(record) ? withoutOperator(launch) : launch, record.triggerId);
    const sight = withoutUntoldStop(record, seen);
    launch = withLocations(launch, sight);
    // A killed run's savepoint may have failed for a cause that has since been corrected.
    if (sight.flink?.savepoint?.status === "failed" && record.triggerId === initial.triggerId)
      await write({ ...record, step: "launched", triggerId: undefined });
    const waitedMs = world.now() - startedAt;
    failedAt = sight.flink?.savepoint?.status === "failed" ? (failedAt ?? world.now()) : undefined;
    const failedForMs = world.now() - (failedAt ?? world.now());
    const decision = decideStop(record, launch, sight, { ...options, waitedMs, hasSavepointFailed, failedForMs });
    switch (decision.action) {
      case "stopped":
        if (sight.flink?.savepoint?.status === "done" && !options.finalFolder)
          world.report.info(`Stopped with savepoint ${pathOf(decision.state)}`);
        return write(settleRestore(stoppedRecord(record, launch, decision.state, sight, options)));
      case "leave":
        world.report.warn(decision.refusal.summary);
        // As a fault, so that the next `up` looks at the job even if the program has not changed.
        return write({ ...record, launch: { ...launch, fault: "left-behind" } });
      case "refuse":
        if (sight.flink?.savepoint?.status === "failed")
          await write({ ...record, step: "launched", triggerId: undefined });
        throw new Failure(decision.refusal);
      case "give-up-savepoint":
        world.report.warn(
          `The job is too broken for a savepoint, so its newest checkpoint is used. ${decision.cause.join(" ")}`,
        );
        hasSavepointFailed = true;
        await write({ ...record, step: "launched", triggerId: undefined });
        break;
      case "savepoint": {
        const triggerId = record.triggerId ?? world.newId();
        await write({ ...record, step: "savepointing", triggerId, launch: { ...launch, hasOwnState: true } });
        world.report.progress("taking a savepoint");
        const request = savepointRequest(launch, triggerId, options);
        const refusal = noteRefusal(await world.stopWithSavepoint(launch, decision.job, request), sight);
        if (refusal) await refuse("Flink refuses to stop the job with a savepoint.", refusal);
        break;
      }
      case "cancel": {
        const hasOwnState = launch.hasOwnState || hasNewerState(sight.flink?.checkpoints, record.state) || undefined;
        const cancelled = { ...launch, jobId: decision.job.jid, hasOwnState };
        await write({ ...record, step: "cancelling", triggerId: undefined, launch: cancelled });
        world.report.progress("cancelling the job");
        if (isCancelledByRemoval(record)) record = await removeCustomResource(world, record);
        const refusal = noteRefusal(await world.cancel(launch, decision.job), sight);
        if (refusal) await refuse("Flink refuses to cancel the job.", refusal);
        break;
      }
      case "wait":
        world.report.progress(decision.reason);
    }
    // Flink stops the job when the savepoint completes, whoever still waits, and has a timeout of its own for it.
    const isSavepointing = sight.flink?.savepoint?.status === "in-progress";
    if (isSavepointing || record.triggerId !== lastTriggerId) deadline = Math.max(deadline, world.now() + FAILOVER_MS);
    lastTriggerId = record.triggerId;
    if (world.now() > deadline) {
      const doing =
        decision.action === "wait"
          ? decision.reason
          : `asking Flink to ${decision.action === "cancel" ? "cancel" : "stop"} it`;
      const summary = `The job has not stopped in ${formatDuration(options.timeoutMs)}: still ${doing}.`;
      throw new Failure({ summary, next: "Run this again to pick up from here, or raise wait.timeout." });
    }
  }
}

/** Removes what is left of a stopped application or cluster that Pulumi manages. */
export async function clearAway(world: World, record: RolloutRecord): Promise<RolloutRecord> {
  const { launch, state } = record;
  if (launch?.place.kind !== "application" || launch.place.managedBy !== "pulumi" || launch.isRemoved) return record;
  world.report.progress("removing the old pods");
  await world.removePods(launch.place);
  const keepsCheckpoints = state.kind === "high-availability";
  await world.clearHighAvailability(launch.place, keepsCheckpoints ? launch.jobId : undefined);
  if (!keepsCheckpoints) return record;

  // A job that could not be reached may have run on until now, and each checkpoint deletes the one before.
  const sight = await world.look(launch);
  if (sight.haCheckpoint === undefined) return record;
  const next = withState(record, stateOfVanishedJob(launch, sight, state));
  await world.writeRecord(launch.place, next);
  return next;
}
