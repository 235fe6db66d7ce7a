// The second half of a rollout: waits for the launch whose objects have been applied, and records how that ended.
import { NO_STATE, pathOf, type Launch, type State } from "../record/launch";
import { hasRun, isLaunched, isOver, stateOf, wasSeenRunning } from "../record/progress";
import type { Live, RolloutRecord } from "../record/record";
import { done, fail, info, type Decision } from "./decision";
import { withLocations } from "./locations";
import { checkpointPath, hasNewerState, restoredState } from "./newestState";
import type { EndOfWait, LaunchStatus, Observed } from "./observed";
import type { WaitRequest } from "./request";
import { settleRestore } from "./restores";
import { FORGOTTEN_BATCH, withStateNote } from "./stateNote";
import { failed, withLaunchFields, withLive, withState } from "./transitions";

const OVERTAKEN = {
  summary: "The rollout of this version has not run, or another has overtaken it.",
  next: "Run pulumi up again, without --target.",
};

/** With the last of the owner's children in its stack, an adoption is over. */
function withJobResource(record: RolloutRecord, { resourceId, retained }: WaitRequest): RolloutRecord {
  const { ownership } = record;
  if (ownership.status === "released") return record;
  const { urn, resourceIds } = ownership.owner;
  const owner = { urn, resourceIds: { ...resourceIds, job: resourceId }, retained };
  return { ...record, ownership: { status: ownership.status, owner } };
}

function withStep(record: RolloutRecord, live: Live): RolloutRecord {
  return settleRestore({ ...withLive(record, live), hasEverRun: record.hasEverRun || hasRun(live) });
}

function unwatched(live: Live): Live {
  const { launch } = live;
  if (isOver(live)) return live;
  return { step: wasSeenRunning(live) || launch.isSuspended ? "ready" : "unwatched", launch };
}

function stepAfter(live: Live, { outcome }: EndOfWait): Live {
  const { launch } = live;
  if (outcome.status === "passed") return { step: outcome.phase === "finished" ? "finished" : "ready", launch };
  const failedWhileRunning = outcome.phase === "running" && !hasRun(live);
  return failed(failedWhileRunning ? { step: "ready", launch } : live, outcome.fault.code);
}

/** The state that the operator started the job from, or suspended it with. Only its status and Flink know. */
function originByOperator(launch: Launch, status: LaunchStatus): State | undefined {
  if (launch.upgradeMode === "stateless") return NO_STATE;
  const restored = launch.isSuspended ? undefined : restoredState(status);
  if (restored) return restored;
  const path = status.operator?.savepoint;
  return path && path !== launch.operatorUpgrade?.outdatedSavepoint ? { kind: "savepoint", path } : undefined;
}

function originInHaData(launch: Launch, { haOrigin }: EndOfWait): State | undefined {
  if (!haOrigin) return undefined;
  const { revision, outdatedSavepoint } = launch.operatorUpgrade ?? {};
  const path = checkpointPath(launch, haOrigin.jobId, haOrigin.checkpoint);
  return { kind: "checkpoint", path, revision, fallback: outdatedSavepoint ?? launch.restoreFrom };
}

/** `record` is at the step that the wait has ended with, and `before` is the step from before it. */
function withOperatorsOrigin(record: RolloutRecord, before: Live, after: Live, end: EndOfWait): RolloutRecord {
  const { launch } = after;
  const { operatorUpgrade } = launch;
  if (!operatorUpgrade || hasRun(before)) return record;
  const told = originByOperator(launch, end.status);
  const inHaData = hasRun(after) ? undefined : originInHaData(launch, end);
  const marked = inHaData
    ? withLive(record, withLaunchFields(after, { operatorUpgrade: { ...operatorUpgrade, isOriginKnown: true } }))
    : record;
  const origin = told ?? inHaData;
  if (!origin) return record;

  // A job that keeps its id deletes the checkpoint that it started from once it has one of its own.
  const isKept =
    told?.kind === "savepoint" || (told?.kind === "checkpoint" && end.status.jobId !== operatorUpgrade.jobId);
  const { revision } = operatorUpgrade;
  const stable = revision && isKept ? { revision, state: { ...told, revision } } : record.stable;
  return { ...withState(marked, origin), stable };
}

function afterWait(record: RolloutRecord, before: Live, end: EndOfWait): RolloutRecord {
  const { status } = end;
  const stepped = withLocations(stepAfter(before, end), status);
  const next = withOperatorsOrigin(withLive(record, stepped), before, stepped, end);
  const live = isLaunched(next.progress) ? next.progress : stepped;
  const { launch } = live;
  const learnt = {
    jobId: status.jobId ?? launch.jobId,
    hasOwnState: launch.hasOwnState || hasNewerState(status, launch.origin) || undefined,
    isBatch: launch.isBatch || status.flink?.job?.jobType === "BATCH" || undefined,
  };
  return withStep(next, withLaunchFields(live, learnt));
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

  if (request.options.for === "nothing") return done(withStep(record, unwatched(live)));
  if (live.step === "forgotten") return { record, action: { do: "done", fault: FORGOTTEN_BATCH } };
  return endOfWait
    ? conclude(record, live, endOfWait)
    : { record, action: { do: "wait", live, options: request.options } };
}
