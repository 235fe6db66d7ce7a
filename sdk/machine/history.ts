// Writes the history from the changes that the machine makes to a record, so that both are stored in one write.
import type { HistoryEntry } from "../record/history";
import { pathOf, type Launch } from "../record/launch";
import { isLiveStep, launchOf, liveOf, stateOf } from "../record/progress";
import type { Live, RolloutRecord } from "../record/record";
import type { Explanation } from "../status/condition";
import { done, type Decision } from "./decision";
import type { Observed } from "./observed";
import type { NoteFailureRequest, Request, RolloutRequest } from "./request";

const KEPT_ENTRIES = 20;

const OUTCOMES: Record<Live["step"], HistoryEntry["outcome"]> = {
  submitting: "unfinished",
  starting: "unfinished",
  unwatched: "unwatched",
  forgotten: "unwatched",
  ready: "succeeded",
  finished: "finished",
  failed: "failed",
};

const causeOf = ({ summary, details }: Explanation): HistoryEntry["cause"] => ({ summary, details });

function withEntry(record: RolloutRecord, entry: Omit<HistoryEntry, "number">): RolloutRecord {
  const { history = [] } = record;
  const number = (history.at(-1)?.number ?? 0) + 1;
  return { ...record, history: [...history, { number, ...entry }].slice(-KEPT_ENTRIES) };
}

function actionOf(
  before: RolloutRecord,
  launch: Pick<Launch, "rollback" | "restore" | "isSuspended">,
): HistoryEntry["action"] {
  if (launch.rollback) return "rollback";
  if (launch.restore) return "restore";
  if (launch.isSuspended) return "suspend";
  const last = before.history?.findLast(({ launchId, action }) => launchId !== undefined || action === "destroy");
  const wasDestroyed = last?.action === "destroy";
  const hasNeverStarted = !last && !launchOf(before);
  return wasDestroyed || hasNeverStarted || launchOf(before)?.isSuspended ? "start" : "upgrade";
}

/** Pulumi's state has a failed version's arguments already, so its second try seems to change nothing. */
function changesOf(
  { history }: RolloutRecord,
  { desired, changed = [] }: Pick<RolloutRequest, "desired" | "changed">,
): string[] | undefined {
  if (changed.length > 0) return changed;
  const earlier = history?.findLast(({ revision }) => revision === desired.revision);
  return earlier?.outcome === "failed" || earlier?.outcome === "unfinished" ? earlier.changed : undefined;
}

/** A job that was down already has no gap to measure. */
const stopTimeOf = ({ status, now }: Observed): number | undefined =>
  status?.flink?.job?.state === "RUNNING" ? now : undefined;

function withStopTime(before: RolloutRecord, after: RolloutRecord, observed: Observed): RolloutRecord {
  const [wasLive, isLive] = [isLiveStep(before.progress), isLiveStep(after.progress)];
  if (wasLive === isLive) return after;
  return { ...after, stopAskedAt: wasLive ? stopTimeOf(observed) : undefined };
}

function withLaunchEntry(
  before: RolloutRecord,
  after: RolloutRecord,
  launch: Launch,
  request: RolloutRequest,
  observed: Observed,
): RolloutRecord {
  const failed = launch.rollback && before.history?.findLast(({ launchId }) => launchId);
  const ownStop = launch.operatorUpgrade ? stopTimeOf(observed) : before.stopAskedAt;
  return withEntry(after, {
    at: observed.now,
    action: actionOf(before, launch),
    launchId: launch.id,
    revision: launch.revision,
    version: request.desired.versionName,
    changed: launch.rollback ? undefined : changesOf(before, request),
    state: launch.operatorUpgrade ? undefined : launch.origin,
    // The job has done no useful work since the stop of the upgrade that failed.
    stoppedAt: failed ? failed.stoppedAt : ownStop,
    outcome: "unfinished",
  });
}

/** How a launch has ended stays as it is once it has succeeded. What happens to the job later is no part of its rollout. */
function withOutcome(before: RolloutRecord, { record, action }: Decision, { endOfWait }: Observed): RolloutRecord {
  const [old, live] = [liveOf(before), liveOf(record)];
  const entry = record.history?.find(({ launchId }) => launchId !== undefined && launchId === live?.launch.id);
  if (!live || !entry || entry.outcome === "succeeded" || entry.outcome === "finished") return record;
  if (live.step === old?.step && !endOfWait) return record;

  const outcome = OUTCOMES[live.step];
  const fault = "fault" in action && action.fault ? causeOf(action.fault) : entry.cause;
  const isOriginKnown = outcome === "succeeded" || pathOf(live.launch.origin) !== pathOf(old?.launch.origin);
  const ended: HistoryEntry = {
    ...entry,
    outcome,
    state: isOriginKnown ? live.launch.origin : entry.state,
    runningAt: outcome === "succeeded" ? (entry.runningAt ?? endOfWait?.runningAt) : undefined,
    cause: outcome === "failed" ? fault : undefined,
  };
  return { ...record, history: record.history?.map((one) => (one === entry ? ended : one)) };
}

/** A warm upgrade's gap ends before its wait begins. */
function withHandoverTime(before: RolloutRecord, after: RolloutRecord, { runningAt }: Observed): RolloutRecord {
  if (!runningAt || !before.heldCluster || after.heldCluster) return after;
  const launchId = launchOf(after)?.id;
  return { ...after, history: after.history?.map((one) => (one.launchId === launchId ? { ...one, runningAt } : one)) };
}

function withDestroyEntry(before: RolloutRecord, after: RolloutRecord, now: number): RolloutRecord {
  if (before.progress.step === "stopped" || after.progress.step !== "stopped") return after;
  const entry = { at: now, action: "destroy", state: stateOf(after), outcome: "succeeded" } as const;
  return withEntry({ ...after, stopAskedAt: undefined }, entry);
}

/** The decision's record, with what the decision adds to its history. */
export function withHistory(
  before: RolloutRecord,
  decision: Decision,
  request: Request,
  observed: Observed,
): RolloutRecord {
  const record = withHandoverTime(before, withStopTime(before, decision.record, observed), observed);
  const launch = launchOf(record);
  if (request.for === "delete") return withDestroyEntry(before, record, observed.now);
  if (request.for === "rollout" && launch && launch.id !== launchOf(before)?.id)
    return withLaunchEntry(before, record, launch, request, observed);
  const isPartOfRollout = request.for === "rollout" || request.for === "wait";
  return isPartOfRollout ? withOutcome(before, { ...decision, record }, observed) : record;
}

/** For a rollout that has failed before it launched anything. A pipeline that tries again and again fills one entry. */
export function decideNoteFailure(record: RolloutRecord, request: NoteFailureRequest, { now }: Observed): Decision {
  const { desired, fault, hasStoppedJob } = request;
  const last = record.history?.at(-1);
  const isRepeated = last && !last.launchId && last.revision === desired.revision;
  const earlier = isRepeated ? { ...record, history: record.history?.slice(0, -1) } : record;
  return done(
    withEntry(earlier, {
      at: now,
      action: actionOf(record, desired),
      revision: desired.revision,
      version: desired.versionName,
      changed: changesOf(record, request),
      outcome: hasStoppedJob ? "failed" : "refused",
      cause: causeOf(fault),
    }),
  );
}
