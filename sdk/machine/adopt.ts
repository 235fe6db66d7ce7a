// Gives a job or cluster that already runs the record that it would have had, had its new owner started it.
import { NO_STATE, type Launch, type State } from "../record/launch";
import { adoptionOf } from "../record/ownership";
import { liveOf } from "../record/progress";
import { EMPTY_RECORD, type Live, type RolloutRecord } from "../record/record";
import { done, observe, type Decision } from "./decision";
import { inPlaceFields, newLaunch, type Desired } from "./desired";
import { restoredState, unknownState } from "./newestState";
import type { LaunchStatus, Observed } from "./observed";
import { withOwner } from "./ownership";
import type { AdoptRequest } from "./request";
import { withUsed } from "./restores";
import { activated, withLaunchFields, withLive } from "./transitions";

/** What a job that this library did not start was started from. It is never assumed to have been nothing. */
export function originOf(launch: Launch, wasDeployed: boolean, status: LaunchStatus): State {
  const { upgradeMode, restoreFrom } = launch;
  if (upgradeMode === "stateless") return NO_STATE;
  if (!wasDeployed) return restoreFrom ? { kind: "savepoint", path: restoreFrom, isInitial: true } : NO_STATE;
  const { operator, flink } = status;
  if (operator?.isSuspended && operator.savepoint) return { kind: "savepoint", path: operator.savepoint };
  const wouldFlinkKnow =
    flink?.checkpoints?.completed || flink?.job?.state === "RUNNING" || flink?.job?.jobType === "BATCH";
  return restoredState(status) ?? (wouldFlinkKnow ? NO_STATE : unknownState(launch, status));
}

function launchOfResource(desired: Desired, { resource }: AdoptRequest, id: string): Launch {
  return {
    ...newLaunch(desired, id, { restoreFrom: resource?.initialSavepointPath }),
    jobId: resource?.jobId,
    redeployNonce: resource?.redeployNonce,
    // The operator has suspended it, so its status and HA data say where the state is.
    operatorUpgrade: resource?.wasDeployed && desired.isSuspended ? {} : undefined,
  };
}

export function decideAdopt(record: RolloutRecord, request: AdoptRequest, { status, newId }: Observed): Decision {
  const { desired, adoption } = request;
  const owner = { urn: request.owner, resourceIds: { claim: request.resourceId } };
  if (!desired) return done(withOwner(record, owner, adoption));

  const { restores } = withUsed(record, desired.restores);
  const recorded = liveOf(record);
  const isRecordOfWhatRuns = adoption.from !== undefined || adoptionOf(record) !== undefined;
  if (recorded && isRecordOfWhatRuns) {
    const kept = withLaunchFields(recorded, { ...inPlaceFields(desired), restartNonce: desired.restartNonce });
    return done(withOwner({ ...withLive(record, kept), restores }, owner, adoption));
  }

  const launch = launchOfResource(desired, request, newId);
  if (!status) return observe(record, launch);
  const wasDeployed = Boolean(request.resource?.wasDeployed);
  const isBatch = status.flink?.job?.jobType === "BATCH" || undefined;
  const origin = originOf(launch, wasDeployed, status);
  const progress: Live = { step: wasDeployed ? "ready" : "starting", launch: { ...launch, origin, isBatch } };
  const adopted = { ...EMPTY_RECORD, progress, states: record.states, restores, hasEverRun: wasDeployed };
  return done(activated(withOwner(adopted, owner, adoption)));
}
