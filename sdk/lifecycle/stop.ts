// Stops the job that a record names, and records its newest state.
import { formatDuration } from "../spec/units";
import { Failure } from "./failure";
import type { Launch, RolloutRecord, State } from "./record";
import { decideStop, type StopRequest } from "./stopDecision";
import type { Sight, World } from "./world";

export interface StopOptions extends StopRequest {
  timeoutMs: number;
}

function stoppedRecord(record: RolloutRecord, launch: Launch, state: State, sight: Sight): RolloutRecord {
  const ranWell = launch.hasRun && !launch.fault;
  return {
    ...record,
    step: "stopped",
    state,
    triggerId: undefined,
    earlierState: state.kind === "none" ? undefined : ranWell ? state : record.earlierState,
    isSubmissionOpen: record.step === "submitting" && !sight.flink?.job ? true : undefined,
    launch: { ...launch, jobId: sight.jobId ?? launch.jobId },
  };
}

/** Returns the record as it is afterwards: at step "stopped", unless a forced stop had to leave the job. */
export async function stopJob(world: World, initial: RolloutRecord, options: StopOptions): Promise<RolloutRecord> {
  const { launch } = initial;
  let record = initial;
  if (!launch || record.step === "stopped") return record;
  const write = async (next: RolloutRecord): Promise<RolloutRecord> => {
    await world.writeRecord(launch.place, next);
    return (record = next);
  };
  // Nothing was started for it, so the recorded state is still the newest.
  if (launch.isSuspended && !launch.handOver) return write({ ...record, step: "stopped" });

  const startedAt = world.now();
  let hasSavepointFailed = false;
  for (;;) {
    const sight = await world.look(launch, record.triggerId);
    const waitedMs = world.now() - startedAt;
    const decision = decideStop(record, launch, sight, { ...options, waitedMs, hasSavepointFailed });
    switch (decision.action) {
      case "stopped":
        return write(stoppedRecord(record, launch, decision.state, sight));
      case "leave":
        world.report.warn(decision.refusal.summary);
        return record;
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
        if (record.step !== "savepointing") await write({ ...record, step: "savepointing", triggerId });
        world.report.progress("taking a savepoint");
        await world.stopWithSavepoint(launch, decision.job, triggerId);
        break;
      }
      case "cancel":
        if (record.step !== "cancelling") await write({ ...record, step: "cancelling", triggerId: undefined });
        world.report.progress("cancelling the job");
        await world.cancel(launch, decision.job);
        break;
      case "wait":
        world.report.progress(decision.reason);
    }
    if (waitedMs > options.timeoutMs) {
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
export async function clearAway(world: World, { launch, state }: RolloutRecord): Promise<void> {
  if (launch?.place.kind !== "application" || launch.place.managedBy !== "pulumi") return;
  world.report.progress("removing the old pods");
  await world.removePods(launch.place);
  await world.clearHighAvailability(launch.place, state.kind === "high-availability" ? launch.jobId : undefined);
}
