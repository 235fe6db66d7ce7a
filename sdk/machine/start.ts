// Launches the desired version of a job that has stopped and is gone.
import { describeState, lastKnown, pathOf, withoutHaData, type Launch, type State } from "../record/launch";
import { launchOf, liveOf, stateOf } from "../record/progress";
import type { RolloutRecord } from "../record/record";
import { isSameTarget, type ClusterTarget, type Target } from "../spec/types";
import { isSamePath, jobIdFor } from "../storage/layout";
import { choicesToKeep, withChosenParallelism } from "./autoscaler";
import { CONTINUE, fail, info, observe, warn, type Decision, type Message } from "./decision";
import { newLaunch, type Desired } from "./desired";
import { decisionOf, doubtedRestoresOf, findState } from "./findState";
import type { Observed } from "./observed";
import { canResume, stateToStartFrom } from "./origin";
import type { RolloutRequest } from "./request";
import { writeRestoreFiles } from "./restoreFiles";
import { hasActed, pendingRestore } from "./restores";
import { rollbackRefusal, rollsBackTo } from "./rollback";
import { unknownStateFault } from "./stateFaults";
import { mayBeOtherSubmission, submitting } from "./submit";
import { traitsOf } from "./traits";
import { activated, withState } from "./transitions";

function announcement(record: RolloutRecord, desired: Desired, origin: State): Message[] {
  const newest = lastKnown(stateOf(record));
  const newestState = newest && pathOf(newest) ? describeState(newest) : undefined;
  if (origin.kind === "none") {
    if (!newestState) return [];
    return [warn(`Starting from empty state, as the program says. The job's last state was ${newestState}.`)];
  }
  const starting = info(`${desired.isSuspended ? "Suspended at" : "Starting from"} ${describeState(origin)}`);
  const goesBack = pendingRestore(record, desired) && newestState && !isSamePath(pathOf(newest), pathOf(origin));
  if (goesBack) {
    const text = `The restore leaves the job's newest state behind, so the job may repeat output that it has already written. That state is ${newestState}.`;
    return [starting, warn(text)];
  }
  if (liveOf(record)?.step !== "finished") return [starting];
  return [
    starting,
    warn(
      "The last version ran to its end, and Flink keeps no state of a finished job. The output of that run is written again.",
    ),
  ];
}

function isSameSubmission(old: Launch | undefined, desired: Desired, origin: State): boolean {
  return old?.revision === desired.revision && old.restoreFrom === pathOf(origin) && !mayBeOtherSubmission(old);
}

function launchFrom(record: RolloutRecord, desired: Desired, origin: State, id: string, lacksFile: boolean): Launch {
  const { progress } = record;
  const old = launchOf(record);
  const isResumed = origin.kind === "high-availability";
  const isSubmissionOpen = progress.step === "stopped" && progress.isSubmissionOpen;
  const reusesJobId = isSubmissionOpen && old?.target.cluster === desired.target.cluster;
  const jobId = isResumed || reusesJobId ? old?.jobId : jobIdFor(desired.target, id);
  const restores = desired.restores.filter((restore) => !hasActed(record, restore));
  return {
    ...newLaunch(desired, id, { jobId, restoreFrom: isResumed ? old?.restoreFrom : pathOf(origin) }),
    origin,
    reusesJobId: reusesJobId || undefined,
    isSameSubmission: (reusesJobId && isSameSubmission(old, desired, origin)) || undefined,
    isResumed: isResumed || undefined,
    restore:
      restores.length > 0
        ? { restores, before: withoutHaData(stateOf(record)), lacksFile: lacksFile || undefined }
        : undefined,
  };
}

/** A JobManager starts every job that it finds in its HA data, beside the one that it was given. */
function targetsWithHaData(record: RolloutRecord, desired: Desired, { isRemoved }: Observed): ClusterTarget[] {
  const launch = launchOf(record);
  const old = launch && { ...launch.target, clusterId: launch.clusterId };
  const wasKept = old && stateOf(record).kind === "high-availability";
  const wasJustRemoved = old && isRemoved && isSameTarget(old, desired.target);
  // A job whose record and Deployment are both gone has had nobody to clear it.
  const mayBeLeftOver = traitsOf(desired).resumesFromHaData && !wasJustRemoved;
  return [...(wasKept ? [old] : []), ...(mayBeLeftOver ? [desired.target] : [])];
}

function nextTargetToClear(record: RolloutRecord, desired: Desired, observed: Observed): ClusterTarget | undefined {
  const isCleared = (target: Target): boolean => observed.haDataClearedAt.some((one) => isSameTarget(one, target));
  return targetsWithHaData(record, desired, observed).find((one) => !isCleared(one));
}

/** What the search has found is written only with the launch. So each decision before that keeps `record`, and not `found.record`. */
export function start(record: RolloutRecord, request: RolloutRequest, observed: Observed): Decision {
  const { desired } = request;
  const found = findState(record, request, observed);
  if (found.unfinished) return decisionOf(found.unfinished, record);
  const chosen = stateToStartFrom(found.record, desired);
  if (chosen.kind === "unknown") {
    // The restore that the user adds after this is known to be new.
    const doubtedRestores = doubtedRestoresOf(record, request);
    return fail(doubtedRestores ? { ...record, doubtedRestores } : record, unknownStateFault(chosen, request.isLost));
  }

  const refusal = rollbackRefusal(found.record, desired, chosen);
  if (refusal) return fail(record, refusal);

  const old = launchOf(found.record);
  const held = record.heldCluster ? observed.hold?.launch : undefined;
  const mayResume = old && chosen.kind === "high-availability" && canResume(found.record, desired);
  if (mayResume && !observed.status) return observe(record, old);
  const isResumed = mayResume && observed.status?.haCheckpoint !== undefined;
  const target = isResumed ? undefined : nextTargetToClear(found.record, desired, observed);
  if (target) return { record, action: { do: "clearHaData", target, heldCluster: record.heldCluster } };

  const files = writeRestoreFiles(found.record, desired, observed);
  if ("action" in files) return { record, action: files.action };

  const origin = isResumed ? chosen : withoutHaData(chosen);
  const choices = choicesToKeep(launchOf(record), desired);
  const launch = {
    ...withChosenParallelism(launchFrom(found.record, desired, origin, observed.newId, files.lacksFile), choices),
    ...(held && { id: held.id, jobId: held.jobId, clusterId: held.clusterId, configuration: held.configuration }),
    rollsBackTo: rollsBackTo(found.record, desired, observed),
  };
  const fieldManager = traitsOf(desired).hasCustomResource && !request.isResourceGone && launchOf(record)?.fieldManager;
  if (fieldManager && !observed.isCreatedSuspended)
    return { record, action: { do: "createSuspended", launch, fieldManager, choices } };

  const listed = activated(withState(found.record, origin));
  const messages = [...found.messages, ...announcement(found.record, desired, origin), ...files.messages];
  if (traitsOf(desired).isSubmitted && !desired.isSuspended) return submitting(listed, launch, messages);
  const starting: RolloutRecord = { ...listed, progress: { step: "starting", launch } };
  return { record: starting, action: held ? CONTINUE : { do: "awaitApply" }, messages };
}
