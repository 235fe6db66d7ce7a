// Stops the job that a record names, and records its newest state.
import { hasEnded } from "../clients/flinkTypes";
import { pathOf, type Launch, type State } from "../record/launch";
import { isOver, liveOf, stateOf } from "../record/progress";
import type { RolloutRecord } from "../record/record";
import type { SavepointFormat } from "../spec/stateDefaults";
import { formatDuration } from "../spec/units";
import { savepointsIn } from "../storage/layout";
import { CONTINUE, fail, info, progressLine, warn, type Decision, type RunningJob } from "./decision";
import { withLocations } from "./locations";
import { hasNewerState, newestOf } from "./newestState";
import { isInHaData, type LaunchStatus, type Observed, type StopAttempt } from "./observed";
import { settleRestore } from "./restores";
import { stoppedAt } from "./stopped";
import { FAILOVER_MS, nextStopStep, type Stopping, type StopStep } from "./stopStep";
import { traitsOf } from "./traits";
import { asStopped, failed, withLaunchFields, withLive } from "./transitions";

export interface StopOptions extends Pick<Stopping, "mode" | "isForced" | "staysDown" | "needsNoState"> {
  timeoutMs: number;
  /** For a version that has failed. Its savepoint would commit its output, if it could take one. */
  takesNoSavepoint?: boolean;
  /** Over the launch's own. */
  format?: SavepointFormat;
  /** For a delete: the folder that marks its savepoint as the job's last. */
  finalFolder?: string;
}

/** All that one decision of a stop goes by. */
interface Stop extends Stopping, StopOptions {
  record: RolloutRecord;
  observed: Observed;
  attempt: StopAttempt;
}

/** The fault of a job that a delete could not reach. */
export const LEFT_BEHIND = "left-behind";

/** A request that Flink has refused for this long is not one that came at a bad moment. */
const REFUSED_MS = 10_000;

const KEPT_FROM_RECOVERING =
  "The JobManager was lost during the savepoint. Flink could repeat output if it recovered the job, so the job stays " +
  "down until this run or the next starts it from its newest state.";

const triggerOf = ({ progress }: RolloutRecord): string | undefined =>
  progress.step === "savepointing" ? progress.triggerId : undefined;

/** Takes back a stop that has not stopped the job. */
const leftRunning = ({ record, live }: Stop): RolloutRecord => ({ ...record, progress: live });

/** A savepoint that has failed is no state of the launch's own, and must not make its restore count as used. */
function withoutFailedSavepoint(stop: Stop): RolloutRecord {
  const { record, live, status } = stop;
  if (!live.launch.restore || hasNewerState(status, live.launch.origin)) return leftRunning(stop);
  return { ...record, progress: withLaunchFields(live, { hasOwnState: undefined }) };
}

function observeJob(record: RolloutRecord, launch: Launch, { isRemoved }: Observed): Decision {
  return { record, action: { do: "observe", launch, triggerId: triggerOf(record), isRemoved } };
}

function ended(record: RolloutRecord, attempt: StopAttempt, outcome: StopAttempt["outcome"]): Decision {
  return { record, action: CONTINUE, noted: { stop: { ...attempt, outcome } } };
}

const outcomeFrom = (step: Stopping["step"]): StopAttempt["outcome"] =>
  step === "stopped" ? "found-stopped" : "stopped";

function recordStop(stop: Stop, state: State): Decision {
  const { record, status, step, attempt } = stop;
  const { savepoint, job } = status.flink ?? {};
  // A delete prints its savepoint with more to it.
  const isAnnounced = savepoint?.status === "done" && !stop.finalFolder;
  const wasSeenToEnd = savepoint?.status === "done" || (job !== undefined && hasEnded(job));
  return {
    ...ended(stoppedAt(state, record, stop), { ...attempt, wasSeenToEnd }, outcomeFrom(step)),
    messages: isAnnounced ? [info(`Stopped with savepoint ${pathOf(state)}`)] : [],
  };
}

function refusalByFlink(stop: Stop, summary: string): Decision | undefined {
  const { refusal } = stop.observed;
  if (!refusal || refusal.lastAt - refusal.firstAt < REFUSED_MS) return undefined;
  const next = "Correct the cause, and run this again. The job has been left running.";
  return fail(leftRunning(stop), { summary, details: refusal.cause, next });
}

function timeout({ record, observed, attempt, timeoutMs }: Stop, doing: string): Decision | undefined {
  if (observed.now <= attempt.deadline) return undefined;
  return fail(record, {
    summary: `The job has not stopped in ${formatDuration(timeoutMs)}: still ${doing}.`,
    next: "Run this again to pick up from here, or raise wait.timeout.",
  });
}

/** Flink stops the job when the savepoint completes, whoever still waits, and has a timeout of its own for it. */
function extended(attempt: StopAttempt, now: number): StopAttempt {
  return { ...attempt, deadline: Math.max(attempt.deadline, now + FAILOVER_MS) };
}

function askForSavepoint(stop: Stop, job: RunningJob): Decision {
  const { record, live, observed, attempt } = stop;
  const isRepeated = stop.step === "savepointing";
  const givenUp =
    refusalByFlink(stop, "Flink refuses to stop the job with a savepoint.") ?? timeout(stop, "asking Flink to stop it");
  if (isRepeated && givenUp) return givenUp;

  const { launch } = live;
  const triggerId = triggerOf(record) ?? observed.newId;
  const directory = [savepointsIn(launch.locations)?.replace(/\/+$/, ""), stop.finalFolder].filter(Boolean).join("/");
  const request = { triggerId, directory, format: stop.format ?? launch.savepointFormat };
  const was = withLaunchFields(live, { hasOwnState: true });
  return {
    record: { ...record, progress: { step: "savepointing", was, triggerId } },
    action: { do: "savepoint", launch, job, request },
    messages: [progressLine("taking a savepoint")],
    noted: { stop: isRepeated ? attempt : extended(attempt, observed.now) },
  };
}

function askToCancel(stop: Stop, job: RunningJob): Decision {
  const { record, live, status, observed } = stop;
  const isRepeated = stop.step === "cancelling";
  const givenUp =
    refusalByFlink(stop, "Flink refuses to cancel the job.") ?? timeout(stop, "asking Flink to cancel it");
  if (isRepeated && givenUp) return givenUp;

  const was = withLaunchFields(live, {
    jobId: job.jobId,
    hasOwnState: live.launch.hasOwnState || hasNewerState(status, live.launch.origin) || undefined,
    fieldManager: status.operator?.fieldManager ?? live.launch.fieldManager,
    autoscaler: status.operator?.autoscaler ?? live.launch.autoscaler,
  });
  const cancelling: RolloutRecord = { ...record, progress: { step: "cancelling", was } };
  const removal = removeBeforeCancelling(cancelling, observed);
  return (
    removal ?? {
      record: cancelling,
      action: { do: "cancel", launch: was.launch, job },
      messages: [progressLine("cancelling the job")],
    }
  );
}

/** Once its custom resource is gone, such a job is asked after by its id, like one that never had any. */
function removeBeforeCancelling(record: RolloutRecord, { isRemoved }: Observed): Decision | undefined {
  if (record.progress.step !== "cancelling" || isRemoved) return undefined;
  const { launch } = record.progress.was;
  if (!traitsOf(launch).isCancelledByRemoval) return undefined;
  return { record, action: { do: "remove", launch, haData: "keep" }, messages: [progressLine("cancelling the job")] };
}

function take(step: StopStep, stop: Stop): Decision {
  const { record, live, attempt } = stop;
  switch (step.do) {
    case "savepoint":
      return askForSavepoint(stop, step.job);
    case "cancel":
      return askToCancel(stop, step.job);
    case "remove-graph":
      return {
        record,
        action: { do: "removeGraph", launch: live.launch },
        messages: [warn(KEPT_FROM_RECOVERING)],
      };
    case "await-job-manager":
      // If it recovers the job after all, that gets its full time to run before a new savepoint.
      return {
        ...take({ do: "wait", reason: "waiting for the JobManager" }, stop),
        noted: { stop: { ...attempt, startedAt: stop.observed.now } },
      };
    case "wait":
      return (
        timeout(stop, step.reason) ?? {
          ...observeJob(record, live.launch, stop.observed),
          messages: [progressLine(step.reason)],
        }
      );
    case "stopped":
      return recordStop(stop, step.state);
    case "give-up-savepoint":
      return {
        record: withoutFailedSavepoint(stop),
        action: CONTINUE,
        messages: [
          warn(`The job is too broken for a savepoint, so its newest checkpoint is used. ${step.cause.join(" ")}`),
        ],
        noted: { stop: { ...attempt, isSavepointGivenUp: true } },
      };
    case "refuse":
      return fail(hasSavepointFailed(stop) ? leftRunning(stop) : record, step.fault);
    case "leave": {
      // As a fault, so that the next `up` looks at the job even if the program has not changed.
      const marked = live.step === "submitting" || isOver(live) ? record : withLive(record, failed(live, LEFT_BEHIND));
      return { ...ended(marked, attempt, "left"), messages: [warn(step.fault.summary)] };
    }
  }
}

function hasSavepointFailed({ step, status }: Pick<Stop, "step" | "status">): boolean {
  return step === "savepointing" && status.flink?.savepoint?.status === "failed";
}

/** A job that finished while it was asked to stop, and shows no savepoint or checkpoint, has not just run to its end. */
function withoutUntoldStop({ progress }: RolloutRecord, status: LaunchStatus): LaunchStatus {
  const { flink } = status;
  const isUntold = flink?.job?.state === "FINISHED" && flink.isFinal && !newestOf(flink.checkpoints);
  if (progress.step !== "savepointing" || !isUntold) return status;
  return { ...status, flink: { ...flink, job: undefined, savepoint: undefined } };
}

/** What the stop has at hand once it has begun, and has observed the job. */
type Begun = Pick<Stop, "record" | "live" | "status" | "observed" | "attempt">;

function goOn(
  { record, live: recorded, status: seen, observed, attempt: earlier }: Begun,
  options: StopOptions,
): Decision {
  const { now } = observed;
  const { step } = record.progress;
  const status = withoutUntoldStop(record, seen);
  const live = withLaunchFields(withLocations(recorded, status), { origin: stateOf(record) });
  const hasFailed = hasSavepointFailed({ step, status });
  // A killed run's savepoint may have failed for a cause that has since been corrected.
  if (hasFailed && triggerOf(record) === earlier.inheritedTriggerId)
    return { record: { ...record, progress: live }, action: CONTINUE };

  const failedAt = hasFailed ? (earlier.failedAt ?? now) : undefined;
  const isSavepointRunning = status.flink?.savepoint?.status === "in-progress";
  const attempt = { ...(isSavepointRunning ? extended(earlier, now) : earlier), failedAt };
  const stop: Stop = {
    ...options,
    record,
    step,
    live,
    status,
    observed,
    attempt,
    waitedMs: now - attempt.startedAt,
    failedForMs: now - (failedAt ?? now),
    isSavepointGivenUp: attempt.isSavepointGivenUp ?? options.takesNoSavepoint,
  };
  return { noted: { stop: attempt }, ...take(nextStopStep(stop), stop) };
}

/** A job that was recorded as stopped can be back: its JobManager has recovered, or the operator has restarted it. */
function isBack(status: LaunchStatus): boolean {
  const job = status.flink?.job;
  return isInHaData(status) || (job !== undefined && !hasEnded(job));
}

function begin(record: RolloutRecord, { timeoutMs }: StopOptions, { now, status }: Observed): Decision {
  const attempt = { startedAt: now, deadline: now + timeoutMs, inheritedTriggerId: triggerOf(record) };
  const launch = liveOf(record)?.launch;
  const { progress } = record;
  if (progress.step === "stopped") {
    if (!launch || progress.wasDeleted) return ended(record, attempt, "found-stopped");
    const mayBeBack = !traitsOf(launch).resumesFromHaData || progress.state.kind === "high-availability";
    if (mayBeBack && !status) return { record, action: { do: "observe", launch } };
    if (!mayBeBack || (status && !isBack(status))) return ended(settleRestore(record), attempt, "found-stopped");
  }
  // Nothing was started for it, so the recorded state is still the newest.
  const wasCreatedSuspended = launch?.isSuspended && !launch.operatorUpgrade;
  if (wasCreatedSuspended) return ended(settleRestore(asStopped(record)), attempt, outcomeFrom(progress.step));
  return { record, action: CONTINUE, noted: { stop: attempt } };
}

/** Absent once the stop has an outcome. The record is then at "stopped", unless a delete had to leave the job. */
export function stop(record: RolloutRecord, options: StopOptions, observed: Observed): Decision | undefined {
  const { stop: attempt, status } = observed;
  if (!attempt) return begin(record, options, observed);
  const live = liveOf(record);
  if (attempt.outcome || !live) return undefined;
  const removal = removeBeforeCancelling(record, observed);
  if (removal) return removal;
  if (!status) return observeJob(record, live.launch, observed);
  return goOn({ record, live, status, observed, attempt }, options);
}
