// An application or session cluster that Pulumi manages: a JobManager's Deployment, and its TaskManagers.
import type { V1Deployment, V1PodTemplateSpec, V1ReplicaSet } from "@kubernetes/client-node";
import type { HaData } from "../machine/decision";
import type { EndOfWait } from "../machine/observed";
import type { Remembered } from "../machine/request";
import type { Launch, WarmLaunch } from "../record/launch";
import type { Live } from "../record/record";
import { HANDOVER_ANNOTATION } from "../render/hold";
import { CLUSTER_ID_LABEL, LAUNCH_ANNOTATION } from "../render/objects";
import { mainContainerOf } from "../spec/podTemplates";
import type { ClusterTarget, Target } from "../spec/types";
import type { WaitOptions } from "../spec/wait";
import { ofComponent, type Observation } from "../status/observation";
import { clusterIdIn } from "../status/podsOfCluster";
import { BaseDriver } from "./baseDriver";
import type { RefuseIfChanged, Version } from "./driver";
import { startTaskManagers } from "./earlyTaskManagers";
import { Handover } from "./handover";
import { clearHighAvailability } from "./highAvailability";
import { hold } from "./hold";
import { replicaSetAt } from "./objects";
import { preventRestart } from "./preventRestart";
import { isControlled, launchIdIn, removeClusters, warmClustersOf } from "./removeClusters";
import type { Identity } from "./unrecordedLaunch";

function jobIdIn(template: V1PodTemplateSpec | undefined): string | undefined {
  const args = mainContainerOf(template)?.args ?? [];
  return /(?:--job-id |pipeline\.job-id=)([\da-f]{32})/.exec(args.join(" "))?.[1];
}

export class DeploymentDriver extends BaseDriver {
  protected isDeployed({ deployments }: Observation, { id }: Launch): boolean {
    return launchIdIn(ofComponent(deployments, "jobmanager")[0]) === id;
  }

  override async wait(live: Live, options: WaitOptions): Promise<EndOfWait> {
    const { step, launch } = live;
    if (step === "starting" && !launch.clusterId) await startTaskManagers(this.clients.kubernetes, launch);
    return super.wait(live, options);
  }

  /** The pods that have been handed the job, if the Deployment has yet to take them over. */
  private async handedOver(target: Target, deployment: V1Deployment): Promise<V1PodTemplateSpec | undefined> {
    const { kubernetes } = this.clients;
    for (const id of await warmClustersOf(kubernetes, target)) {
      if (id === clusterIdIn(deployment)) continue;
      const replicaSet = await kubernetes.get<V1ReplicaSet>(replicaSetAt(target.namespace, id, "jobManager"));
      const template = replicaSet && !isControlled(replicaSet) ? replicaSet.spec?.template : undefined;
      if (template?.metadata?.annotations?.[HANDOVER_ANNOTATION]) return template;
    }
    return undefined;
  }

  protected async identify(
    target: Target,
    { deployments, flink }: Observation,
    remembered: Remembered,
  ): Promise<Identity | undefined> {
    const [deployment] = ofComponent(deployments, "jobmanager");
    if (!deployment) return undefined;
    const handedOver = await this.handedOver(target, deployment);
    const template = handedOver ?? deployment.spec?.template;
    const { labels, annotations } = template?.metadata ?? {};
    const id = annotations?.[LAUNCH_ANNOTATION];
    // A destroy leaves a Deployment that Pulumi never learnt of without pods, and its job is long gone.
    const isLeftOver = deployment.spec?.replicas === 0 && remembered.launchId === undefined && !handedOver;
    if (!id || isLeftOver) return undefined;
    return { id, jobId: jobIdIn(template) ?? flink?.jobs[0]?.jid, clusterId: labels?.[CLUSTER_ID_LABEL] };
  }

  remove(
    { target, jobId, clusterId }: Launch,
    haData: HaData,
    refuseIfChanged: RefuseIfChanged,
    heldCluster?: string,
  ): Promise<void> {
    this.clients.report.progress("removing the old pods");
    return removeClusters(this.clients, target, {
      except: heldCluster,
      alsoOf: clusterId,
      keepsHaData: haData === "keep",
      keepJob: haData === "keep-checkpoints" ? jobId : undefined,
      refuseIfChanged,
    });
  }

  override async clearHaData({ clusterId, ...target }: ClusterTarget): Promise<void> {
    await super.clearHaData(target);
    if (clusterId) await clearHighAvailability(this.clients.kubernetes, { ...target, cluster: clusterId });
  }

  async removeWarmClusters(target: Target, refuseIfChanged: RefuseIfChanged, except?: string): Promise<void> {
    for (const only of await warmClustersOf(this.clients.kubernetes, target))
      if (only !== except) await removeClusters(this.clients, target, { only, refuseIfChanged });
  }

  hold(version: Version, launch: WarmLaunch): Promise<string | undefined> {
    return hold(this.clients, version, launch);
  }

  preventRestart(launch: Launch): Promise<void> {
    return preventRestart(this.clients, launch);
  }

  handOver(launch: WarmLaunch, refuseIfChanged: RefuseIfChanged): Promise<number | undefined> {
    return new Handover(this.clients, launch, refuseIfChanged).run();
  }

  removeHeld(target: Target, clusterId: string, refuseIfChanged: RefuseIfChanged): Promise<void> {
    this.clients.report.progress("removing the second cluster");
    return removeClusters(this.clients, target, { only: clusterId, refuseIfChanged });
  }
}
