// An application or session cluster that Pulumi manages: a JobManager's Deployment, and its TaskManagers.
import type { V1Deployment, V1ObjectMeta, V1Pod } from "@kubernetes/client-node";
import { named, TYPES, type ObjectName } from "../clients/kubernetes";
import type { HaData } from "../machine/decision";
import type { Remembered } from "../machine/request";
import type { Launch } from "../record/launch";
import { LAUNCH_ANNOTATION } from "../render/objects";
import { mainContainerOf } from "../spec/podTemplates";
import type { Target } from "../spec/types";
import { hasExited, isLive, isReady, ofComponent, type Observation } from "../status/observation";
import { BaseDriver } from "./baseDriver";
import { clearHighAvailability } from "./highAvailability";
import { untilRemoved } from "./objects";
import type { Identity } from "./unrecordedLaunch";

const launchIdIn = (deployment?: V1Deployment): string | undefined =>
  deployment?.spec?.template.metadata?.annotations?.[LAUNCH_ANNOTATION];

function jobIdIn({ spec }: V1Deployment): string | undefined {
  const args = mainContainerOf(spec?.template)?.args ?? [];
  return /(?:--job-id |pipeline\.job-id=)([\da-f]{32})/.exec(args.join(" "))?.[1];
}

function isScaledToZero({ spec, status, metadata }: V1Deployment): boolean {
  return spec?.replicas === 0 && !status?.replicas && status?.observedGeneration === metadata?.generation;
}

/** Such a pod belongs to no ReplicaSet, and a new JobManager would adopt it. */
function isNativeTaskManager(pod: V1Pod): boolean {
  return isLive(pod) && !pod.metadata?.ownerReferences?.some(({ kind }) => kind === "ReplicaSet");
}

/**
 * An image's entry point ignores SIGTERM until it has started Java. Pods that are removed during that time come up all the
 * same, and run the job for the rest of their grace period. Zero would not wait for the containers to end.
 */
const GRACE_WHILE_STARTING = { gracePeriodSeconds: 1 };

function hasLongerGrace({ metadata }: V1Pod): boolean {
  return (metadata?.deletionGracePeriodSeconds ?? 0) > GRACE_WHILE_STARTING.gracePeriodSeconds;
}

export class DeploymentDriver extends BaseDriver {
  protected isDeployed({ deployments }: Observation, { id }: Launch): boolean {
    return launchIdIn(ofComponent(deployments, "jobmanager")[0]) === id;
  }

  protected identify(
    _target: Target,
    { deployments, flink }: Observation,
    remembered: Remembered,
  ): Promise<Identity | undefined> {
    const [deployment] = ofComponent(deployments, "jobmanager");
    const id = launchIdIn(deployment);
    // A destroy leaves a Deployment that Pulumi never learnt of without pods, and its job is long gone.
    const isLeftOver = deployment?.spec?.replicas === 0 && remembered.launchId === undefined;
    if (!deployment || !id || isLeftOver) return Promise.resolve(undefined);
    return Promise.resolve({ id, jobId: jobIdIn(deployment) ?? flink?.jobs[0]?.jid });
  }

  async remove({ target, jobId }: Launch, haData: HaData): Promise<void> {
    this.clients.report.progress("removing the old pods");
    await this.removePods(target);
    if (haData === "keep") return;
    await clearHighAvailability(this.clients.kubernetes, target, haData === "keep-checkpoints" ? jobId : undefined);
  }

  private removePods(target: Target): Promise<void> {
    const { kubernetes } = this.clients;
    // A watch may lag behind many observations, and each would repeat the request.
    const asked = new Set<string>();
    const isNew = ({ uid, resourceVersion }: V1ObjectMeta = {}): boolean => {
      const version = `${uid} ${resourceVersion}`;
      const wasAsked = asked.has(version);
      asked.add(version);
      return !wasAsked;
    };
    const podAt = ({ name = "" }: V1ObjectMeta = {}): ObjectName => named(TYPES.pod, target.namespace, name);
    let wasUp: boolean | undefined;
    return untilRemoved(this.clients, target, false, async ({ deployments, pods }) => {
      wasUp ??= ofComponent(pods, "jobmanager").some(isReady);
      const own = deployments.filter((deployment) => launchIdIn(deployment));
      for (const { metadata, spec } of own) {
        if (spec?.replicas === 0 || !isNew(metadata)) continue;
        await kubernetes.patch(named(TYPES.deployment, target.namespace, metadata?.name ?? ""), {
          spec: { replicas: 0 },
        });
      }
      for (const { metadata } of ofComponent(pods, "taskmanager").filter(isNativeTaskManager)) {
        if (isNew(metadata)) await kubernetes.delete(podAt(metadata));
      }
      for (const { metadata } of wasUp ? [] : pods.filter(hasLongerGrace)) {
        if (isNew(metadata)) await kubernetes.delete(podAt(metadata), GRACE_WHILE_STARTING);
      }
      return [...own.filter((deployment) => !isScaledToZero(deployment)), ...pods.filter((pod) => !hasExited(pod))];
    });
  }
}
