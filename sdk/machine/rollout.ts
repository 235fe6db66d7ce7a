// Brings a job from whatever its record says to the desired version. Each stage answers only while it has work left.
import type { Launch } from "../record/launch";
import { adoptionOf, isActive } from "../record/ownership";
import { isLiveStep, launchOf, liveOf } from "../record/progress";
import type { RolloutRecord } from "../record/record";
import { withoutChosenParallelism } from "./autoscaler";
import { check } from "./check";
import { CONTINUE, fail, observe, type Decision } from "./decision";
import { inPlaceFields, newLaunch } from "./desired";
import { markStorage } from "./markStorage";
import { moveIn } from "./move";
import { withEndNoted } from "./newestState";
import type { Observed } from "./observed";
import { upgradeByOperator } from "./operatorUpgrade";
import { recallRestores } from "./recallRestores";
import { withRememberedOrigin } from "./recover";
import { refusalOf } from "./refusals";
import { stopAndRemove } from "./remove";
import type { LastRollout, RolloutRequest } from "./request";
import { isJobDown, restartReasonOf } from "./restartReason";
import { withUsed } from "./restores";
import { keepStableVersion, rollbackRefusal } from "./rollback";
import { start } from "./start";
import { mayBeOtherSubmission, submit } from "./submit";
import { traitsOf } from "./traits";
import { activated, withLaunchFields, withLive } from "./transitions";
import { hold } from "./warm";

/** A record of format 1 may lack the restart revision, which the arguments of the last rollout give. */
export function withRestartRevision(record: RolloutRecord, last: LastRollout | undefined): RolloutRecord {
  const live = liveOf(record);
  const { revision, restartRevision } = last?.revisions ?? {};
  if (!live || !restartRevision || live.launch.restartRevision || live.launch.revision !== revision) return record;
  return withLive(record, withLaunchFields(live, { restartRevision }));
}

/** What comes first in the rollout of a job and of a session cluster alike. */
export function prepare(record: RolloutRecord, request: RolloutRequest, observed: Observed): Decision | undefined {
  if (observed.isChecked) return undefined;
  const { desired, last, isLost } = request;
  const usedRestores = isLost && last && !isActive(record) ? last.restores : [];
  const withOrigin = withRememberedOrigin(withUsed(record, usedRestores), last?.live.launch);
  const completed = withRestartRevision(withOrigin, last);
  if (completed !== record) return { record: completed, action: CONTINUE };

  const refusal = refusalOf(record, desired, last);
  if (refusal) return fail(record, refusal);
  // Even a job that has died meanwhile is left for the next run, when its objects are in the stack.
  const isAdoptedAsItRuns = adoptionOf(record)?.keepsLaunch && launchOf(record);
  return isAdoptedAsItRuns ? { record, action: { do: "awaitApply" } } : undefined;
}

function hasArrived(launch: Launch, { status }: Observed): boolean {
  return status?.flink?.job !== undefined && !mayBeOtherSubmission(launch);
}

/** Keeps the launch, or leaves the upgrade to the operator. Absent if the job has to be stopped from here. */
function withoutStop(record: RolloutRecord, request: RolloutRequest, observed: Observed): Decision | undefined {
  const { progress } = record;
  const { status } = observed;
  if (!isLiveStep(progress) || observed.stop || observed.previous.length > 0) return undefined;
  if (!status) return observe(record, progress.launch);
  if (progress.step === "submitting") {
    const { launch } = progress;
    if (!hasArrived(launch, observed)) return undefined;
    return { record: withLive(record, { step: "starting", launch }), action: CONTINUE };
  }

  const reason = restartReasonOf(record, request.desired, (live) => isJobDown(live, status));
  if (reason === "version" || reason === "restartNonce")
    return upgradeByOperator(record, progress, request.desired, status, observed);
  if (reason) return undefined;
  const kept = withLaunchFields(
    withoutChosenParallelism(withEndNoted(progress, status), status),
    inPlaceFields(request.desired),
  );
  return { record: activated(withLive(record, kept)), action: { do: "awaitApply" } };
}

/** The stable version has run, so only a submission has something to get ready: its jar. */
function checkRollback(record: RolloutRecord, { desired }: RolloutRequest, observed: Observed): Decision | undefined {
  if (observed.isChecked || !traitsOf(desired).isSubmitted) return undefined;
  return { record, action: { do: "check", launch: newLaunch(desired, observed.newId) } };
}

function decideRollback(record: RolloutRecord, request: RolloutRequest, observed: Observed): Decision {
  const refusal = observed.stop ? undefined : rollbackRefusal(record, request.desired);
  if (refusal) return fail(record, refusal);
  return (
    submit(record, observed) ??
    checkRollback(record, request, observed) ??
    stopAndRemove(record, request.desired, observed) ??
    start(record, request, observed)
  );
}

export function decideRollout(record: RolloutRecord, request: RolloutRequest, observed: Observed): Decision {
  if (request.desired.rollback) return decideRollback(record, request, observed);
  return (
    submit(record, observed) ??
    prepare(record, request, observed) ??
    recallRestores(record, request.desired, observed) ??
    withoutStop(record, request, observed) ??
    check(record, request, observed) ??
    markStorage(record, request.desired, observed) ??
    keepStableVersion(record, request.desired, observed) ??
    hold(record, request.desired, observed) ??
    stopAndRemove(record, request.desired, observed) ??
    moveIn(record, request, observed) ??
    start(record, request, observed)
  );
}
