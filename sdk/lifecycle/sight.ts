import { LAUNCH_ANNOTATION } from "../render/objects";
import { judgePods } from "../status/judgePods";
import { isLive, isReady, ofComponent, type Observation } from "../status/observation";
import {
  isCurrent,
  isDeployedAsApplied,
  isSuspended,
  missesJobManager,
  recordedSavepoint,
  wasEverDeployed,
} from "../status/operatorStatus";
import { quote } from "../status/quote";
import type { Launch } from "../record/record";
import type { Sight } from "./world";

function isDeployed({ deployments, resource }: Observation, { place, id }: Launch): boolean {
  if (place.managedBy === "operator") return resource !== undefined && wasEverDeployed(resource);
  const [deployment] = ofComponent(deployments, "jobmanager");
  if (place.kind === "sessionJob") return deployment !== undefined;
  return deployment?.spec?.template.metadata?.annotations?.[LAUNCH_ANNOTATION] === id;
}

function jobManagerOf(observation: Observation): Sight["jobManager"] {
  if (observation.flink) return "answers";
  const pods = ofComponent(observation.pods, "jobmanager").filter(isLive);
  if (pods.some(isReady)) return "silent";
  const condition = judgePods({ ...observation, pods });
  const isWanted = ofComponent(observation.deployments, "jobmanager").some(({ spec }) => spec?.replicas !== 0);
  // One crash may be a failover.
  const isBroken =
    condition?.status === "failing" && !(condition.fault.code === "crash" && condition.fault.graceMs > 0);
  return isWanted && !isBroken ? "starting" : "down";
}

/**
 * A JobManager that takes over while a finished job is being cleaned up lists that job without tasks or checkpoints.
 * Whether it ran to its end or was stopped with a savepoint cannot be told from that, so it counts as gone.
 */
function withoutBareResult(flink: Observation["flink"]): Observation["flink"] {
  return flink?.job?.state === "FINISHED" && flink.job.tasks.total === 0 ? { ...flink, job: undefined } : flink;
}

export function sightOf(observation: Observation, launch: Launch): Sight {
  const { flink, resource, flinkProblem, secrets } = observation;
  return {
    isDeployed: isDeployed(observation, launch),
    jobManager: jobManagerOf(observation),
    secrets,
    silence: flinkProblem && quote(flinkProblem.message, secrets).join(),
    isForbidden: flinkProblem?.status === 403,
    flink: withoutBareResult(flink),
    jobId: resource?.status?.jobStatus?.jobId ?? launch.jobId,
    operator: resource && {
      isCurrent: isCurrent(resource),
      isSuspended: isSuspended(resource),
      hasFinished:
        isDeployedAsApplied(resource) && !isSuspended(resource) && resource.status?.jobStatus?.state === "FINISHED",
      missesJobManager: missesJobManager(resource),
      savepoint: recordedSavepoint(resource),
      error: resource.status?.error,
    },
  };
}
