// Reduces an observation to the facts that the machine decides by. Pure.
import { managerForPulumi } from "../clients/fieldOwners";
import type { LaunchStatus, OperatorStatus } from "../machine/observed";
import { traitsOf } from "../machine/traits";
import type { Launch } from "../record/launch";
import { judgePods } from "../status/judgePods";
import {
  hasExited,
  isLive,
  isReady,
  ofComponent,
  type Observation,
  type OperatorResource,
} from "../status/observation";
import {
  errorMark,
  isCurrent,
  isDeployedAsApplied,
  isSuspended,
  missesJobManager,
  recordedSavepoint,
} from "../status/operatorStatus";
import { quote } from "../status/quote";

function jobManagerOf(observation: Observation): LaunchStatus["jobManager"] {
  if (observation.flink) return "answers";
  const pods = ofComponent(observation.pods, "jobmanager").filter(isLive);
  if (pods.some(isReady)) return "silent";
  const isWanted = ofComponent(observation.deployments, "jobmanager").some(({ spec }) => spec?.replicas !== 0);
  const condition = judgePods({ ...observation, pods });
  const fault = condition?.status === "failing" ? condition.fault : undefined;
  // One crash may be a failover.
  const mayRecover = !fault || (fault.code === "crash" && fault.graceMs > 0);
  return isWanted && mayRecover ? "starting" : "down";
}

function isScaledToZero({ deployments, pods }: Observation): boolean {
  return deployments.length > 0 && deployments.every(({ spec }) => spec?.replicas === 0) && pods.every(hasExited);
}

/**
 * A JobManager that takes over while a finished job is being cleaned up lists that job without tasks or checkpoints.
 * Whether it ran to its end or was stopped with a savepoint cannot be told from that, so it counts as gone.
 */
function withoutBareResult(flink: Observation["flink"]): Observation["flink"] {
  const isBare = flink?.job?.state === "FINISHED" && flink.job.tasks.total === 0;
  return isBare ? { ...flink, job: undefined } : flink;
}

function operatorStatusOf(resource: OperatorResource): OperatorStatus {
  const { jobStatus, error } = resource.status ?? {};
  return {
    isCurrent: isCurrent(resource),
    isSuspended: isSuspended(resource),
    seesJobRun: jobStatus?.state === "RUNNING",
    hasFinished: jobStatus?.state === "FINISHED" && isDeployedAsApplied(resource) && !isSuspended(resource),
    missesJobManager: missesJobManager(resource),
    missesJob: error === "Job Not Found",
    savepoint: recordedSavepoint(resource),
    error: errorMark(error),
    fieldManager: managerForPulumi(resource),
  };
}

export function statusOf(observation: Observation, launch: Launch, isDeployed: boolean): LaunchStatus {
  const { flink, resource, flinkProblem, secrets } = observation;
  return {
    isDeployed,
    isAbsent: traitsOf(launch).hasCustomResource ? !resource : observation.deployments.length === 0,
    jobManager: jobManagerOf(observation),
    isScaledToZero: isScaledToZero(observation),
    secrets,
    silence: flinkProblem && quote(flinkProblem.message, secrets).join(),
    isForbidden: flinkProblem?.status === 403,
    flink: withoutBareResult(flink),
    jobId: resource?.status?.jobStatus?.jobId ?? launch.jobId,
    operator: resource && operatorStatusOf(resource),
  };
}
