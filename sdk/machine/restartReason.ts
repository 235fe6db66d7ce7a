// Whether a job or cluster is launched anew. The preview, Pulumi's diff and the rollout all ask `restartReasonOf`.
import { hasEnded, isFullyRunning } from "../clients/flinkTypes";
import type { Launch } from "../record/launch";
import { faultOf, hasRun, isLaunched, isOver, isRejectedByOperator, launchOf, ranWell } from "../record/progress";
import type { Live, RolloutRecord } from "../record/record";
import { isSameTarget } from "../spec/types";
import { TIMEOUT } from "../status/gracePeriod";
import { recentFailures, wasStopped } from "../status/judgeJob";
import { POD_CANNOT_START } from "../status/judgePods";
import type { Desired } from "./desired";
import type { LaunchStatus } from "./observed";
import { pendingRestore } from "./restores";
import { traitsOf } from "./traits";

export type RestartReason =
  /** The program has changed. */
  | "target"
  | "restore"
  | "restartNonce"
  | "version"
  /** It has not, but nothing has been launched, or a stop or submission was interrupted. */
  | "unfinished"
  /** It has not, but the launch will not get to run by itself. */
  | "down";

function isSameVersion(launch: Launch, { revision, equalRevision, restartRevision }: Desired): boolean {
  if (launch.revision === revision || launch.revision === equalRevision) return true;
  return restartRevision !== undefined && launch.restartRevision === restartRevision;
}

function isRestartedWhenDown(live: Live): boolean {
  const { hostsJobs, hasCustomResource } = traitsOf(live.launch);
  // The operator brings a session cluster back itself, and no new spec would make it do more.
  const isLeftToOperator = hostsJobs && hasCustomResource;
  return !isOver(live) && !live.launch.isSuspended && !isLeftToOperator;
}

/** Absent if the recorded launch goes on. A rollout observes whether it is down, and a preview goes by what it was told. */
export function restartReasonOf(
  record: RolloutRecord,
  desired: Desired,
  isDown: (live: Live) => boolean,
): RestartReason | undefined {
  const { progress } = record;
  const launch = launchOf(record);
  if (!launch) return "unfinished";
  if (!isSameTarget(launch.target, desired.target)) return "target";
  if (pendingRestore(record, desired)) return "restore";
  if (desired.restartNonce !== undefined && desired.restartNonce !== launch.restartNonce) return "restartNonce";
  if (!isSameVersion(launch, desired)) return "version";
  if (!isLaunched(progress)) return "unfinished";
  return isRestartedWhenDown(progress) && isDown(progress) ? "down" : undefined;
}

/** A wait that only timed out says nothing against the launch. */
export function hasFault(live: Live): boolean {
  const fault = faultOf(live);
  return fault !== undefined && fault !== TIMEOUT;
}

/** These say only that the job was not listed, or that Flink could not be asked. */
const FAULTS_OF_ASKING = ["missing", "rest"];
/** These may have come after a job that ran had finished. */
const FAULTS_OF_PODS = ["crash", ...POD_CANNOT_START];

function wasSeenToFail(live: Live): boolean {
  const inconclusive = hasRun(live) ? [...FAULTS_OF_ASKING, ...FAULTS_OF_PODS] : FAULTS_OF_ASKING;
  return hasFault(live) && !inconclusive.includes(faultOf(live) ?? "");
}

/** Flink forgets a job that has ended, and a batch job must not run twice because of that. One seen to fail may. */
export function isForgottenBatch(live: Live, { flink, isDeployed, jobManager }: LaunchStatus): boolean {
  if (live.step === "forgotten") return true;
  const isUnlisted = flink !== undefined && !flink.job;
  const hasLostJobManager = jobManager === "down" && hasRun(live) && !traitsOf(live.launch).sharesCluster;
  return Boolean(live.launch.isBatch) && isDeployed && (isUnlisted || hasLostJobManager) && !wasSeenToFail(live);
}

export function isClusterDown(live: Live, { flink, jobManager }: LaunchStatus): boolean {
  return !flink && (jobManager === "down" || hasFault(live));
}

/** The job that runs is the previous one, and fails whenever the operator asks it for a savepoint. */
function isOperatorStuck(live: Live, { flink, operator }: LaunchStatus): boolean {
  const isNotTakenUp = live.launch.operatorUpgrade !== undefined && operator !== undefined && !operator.isCurrent;
  const isAccepted = hasFault(live) && !isRejectedByOperator(live);
  return isNotTakenUp && isAccepted && flink !== undefined && recentFailures(flink) > 0;
}

/** Without a status, as in a preview, this goes by the record alone. */
export function runsWell(live: Live, status?: LaunchStatus): boolean {
  const job = status?.flink?.job;
  return ranWell(live) && !isOver(live) && (!status || (job !== undefined && isFullyRunning(job)));
}

export function isJobDown(live: Live, status: LaunchStatus): boolean {
  const { flink } = status;
  if (isOperatorStuck(live, status)) return true;
  if (flink?.job && isFullyRunning(flink.job)) return false;
  if (flink?.job && hasEnded(flink.job)) return flink.job.state !== "FINISHED" || wasStopped(flink);
  if (isForgottenBatch(live, status)) return false;

  const isUnlisted = flink !== undefined && !flink.job;
  // It may have ended before any wait saw it, and its JobManager will not submit it a second time.
  if (isUnlisted && faultOf(live) === TIMEOUT) return true;
  const isGone = !status.isDeployed || status.jobManager === "down" || isUnlisted;
  // Objects that are not there may have been applied and deleted again. Their job may then have gone past its origin.
  const mayHaveRun = hasRun(live) || Boolean(status.operator?.missesJob) || Boolean(status.isAbsent);
  return hasFault(live) || (mayHaveRun && isGone);
}
