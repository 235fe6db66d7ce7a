// The second half of a rollout: waits for the launch whose objects have been applied, and records how that ended.
import { pathOf } from "../record/launch";
import { hasRun, isLaunched, isOver, liveOf, stateOf, wasSeenRunning } from "../record/progress";
import type { Live, RolloutRecord } from "../record/record";
import { TIMEOUT } from "../status/gracePeriod";
import { done, fail, info, type Decision } from "./decision";
import { withLocations } from "./locations";
import { hasNewerState } from "./newestState";
import type { EndOfWait, LaunchStatus, Observed } from "./observed";
import { withOperatorsOrigin } from "./operatorOrigin";
import type { WaitRequest } from "./request";
import { settleRestore } from "./restores";
import { FORGOTTEN_BATCH, withStateNote } from "./stateNote";
import { failed, withLaunchFields, withLive } from "./transitions";

const OVERTAKEN = {
  summary: "This version of the job has not been started, or another update has replaced it since.",
  next: "Run pulumi up again, without --target.",
};

/** With the last of the owner's children in its stack, an adoption is over. */
function withJobResource(record: RolloutRecord, { resourceId, retained, retention }: WaitRequest): RolloutRecord {
  const { ownership } = record;
  if (ownership.status === "released" || !resourceId) return record;
  const { urn, resourceIds } = ownership.owner;
  const owner = { urn, resourceIds: { ...resourceIds, job: resourceId }, retained };
  return { ...record, ownership: { status: ownership.status, owner }, retention };
}

function withStep(record: RolloutRecord, live: Live): RolloutRecord {
  const settled = live.step === "failed" ? live : withLaunchFields(live, { rollsBackTo: undefined });
  return settleRestore({ ...withLive(record, settled), hasEverRun: record.hasEverRun || hasRun(live) });
}

function unwatched(live: Live): Live {
  const { launch } = live;
  if (isOver(live)) return live;
  return { step: wasSeenRunning(live) || launch.isSuspended ? "ready" : "unwatched", launch };
}

function stepAfter(live: Live, { outcome }: EndOfWait): Live {
  const { launch } = live;
  if (outcome.status === "passed")
    return { step: outcome.phase === "finished" ? "finished" : "ready", launch: { ...launch, isUnproven: undefined } };
  // A restore whose job cannot write a checkpoint has not acted, and can still be taken back.
  const mayCountAsRun = outcome.fault.code === TIMEOUT || !launch.restore;
  const failedWhileRunning = outcome.phase === "running" && !hasRun(live) && mayCountAsRun;
  return failed(failedWhileRunning ? { step: "ready", launch } : live, outcome.fault.code);
}

function withWhatFlinkSaid(live: Live, status: LaunchStatus): Live {
  const { launch } = live;
  return withLaunchFields(live, {
    jobId: status.jobId ?? launch.jobId,
    hasOwnState: launch.hasOwnState || hasNewerState(status, launch.origin) || undefined,
    isBatch: launch.isBatch || status.flink?.job?.jobType === "BATCH" || undefined,
  });
}

function afterWait(record: RolloutRecord, before: Live, end: EndOfWait): RolloutRecord {
  const after = withLocations(stepAfter(before, end), end.status);
  const stepped = withLive(record, after);
  const learnsOrigin = before.launch.operatorUpgrade !== undefined && !hasRun(before);
  const next = learnsOrigin ? withOperatorsOrigin(stepped, after, end) : stepped;
  return withStep(next, withWhatFlinkSaid(liveOf(next) ?? after, end.status));
}

/** Once the program's own wait has passed with it, it is simply the version that runs. */
function withoutRollback(live: Live): Live {
  return withLaunchFields(live, { rollback: undefined });
}

function conclude(record: RolloutRecord, before: Live, end: EndOfWait): Decision {
  const after = afterWait(record, before, end);
  const origin = stateOf(after);
  const isNewSavepoint = origin.kind === "savepoint" && origin.path !== pathOf(before.launch.origin);
  const messages = isNewSavepoint ? [info(`Stopped with savepoint ${origin.path}`)] : [];
  if (end.outcome.status === "passed") return { ...done(after), messages };

  const { fault } = end.outcome;
  // An API server that is away can take no note of that, and it says nothing about the job.
  const isAboutJob = fault.code !== "api";
  return { record: isAboutJob ? after : record, action: { do: "done", fault: withStateNote(fault, after) }, messages };
}

export function decideWait(recorded: RolloutRecord, request: WaitRequest, { endOfWait }: Observed): Decision {
  const { progress } = recorded;
  if (!isLaunched(progress) || progress.launch.id !== request.launchId) return fail(recorded, OVERTAKEN);
  const live = withLaunchFields(progress, { program: progress.launch.program ?? request.program });
  const record = withLive(withJobResource(recorded, request), live);

  if (request.options.for === "nothing") return done(withStep(record, unwatched(withoutRollback(live))));
  if (live.step === "forgotten") return { record, action: { do: "done", fault: FORGOTTEN_BATCH } };
  if (!endOfWait) return { record, action: { do: "wait", live, options: request.options } };
  const isProgramsOwn = request.resourceId !== undefined && endOfWait.outcome.status === "passed";
  return conclude(record, isProgramsOwn ? withoutRollback(live) : live, endOfWait);
}
