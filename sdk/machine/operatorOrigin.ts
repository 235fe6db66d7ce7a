// What a launch started from, when the operator has stopped the old job. That is learnt only at the end of its wait.
import { NO_STATE, type Launch, type State } from "../record/launch";
import { hasRun } from "../record/progress";
import type { Live, RolloutRecord } from "../record/record";
import { checkpointPath, restoredState } from "./newestState";
import type { EndOfWait, LaunchStatus } from "./observed";
import { withLaunchFields, withLive, withState } from "./transitions";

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

/** A job that keeps its id deletes the checkpoint that it started from once it has one of its own. */
function stableAfter(record: RolloutRecord, launch: Launch, status: LaunchStatus): RolloutRecord["stable"] {
  const { revision, jobId } = launch.operatorUpgrade ?? {};
  const origin = originByOperator(launch, status);
  const isKept = origin?.kind === "savepoint" || (origin?.kind === "checkpoint" && status.jobId !== jobId);
  return revision && isKept ? { revision, state: { ...origin, revision } } : record.stable;
}

/** `live` is the record's launch, at the step that its first wait has ended with. */
export function withOperatorsOrigin(record: RolloutRecord, live: Live, end: EndOfWait): RolloutRecord {
  const { launch } = live;
  const inHaData = hasRun(live) ? undefined : originInHaData(launch, end);
  const origin = originByOperator(launch, end.status) ?? inHaData;
  if (!origin) return record;
  const operatorUpgrade = { ...launch.operatorUpgrade, ...(inHaData && { isOriginKnown: true }) };
  const marked = withLive(record, withLaunchFields(live, { operatorUpgrade }));
  return { ...withState(marked, origin), stable: stableAfter(record, launch, end.status) };
}
