// An application or session cluster that Pulumi manages: a JobManager's Deployment, and its TaskManagers.
import type { V1Deployment } from "@kubernetes/client-node";
import type { HaData } from "../machine/decision";
import type { Remembered } from "../machine/request";
import type { Launch, WarmLaunch } from "../record/launch";
import { CLUSTER_ID_LABEL } from "../render/objects";
import { mainContainerOf } from "../spec/podTemplates";
import type { ClusterTarget, Target } from "../spec/types";
import { ofComponent, type Observation } from "../status/observation";
import { observeReliably } from "../status/wait";
import { BaseDriver } from "./baseDriver";
import type { RefuseIfChanged, Version } from "./driver";
import { Handover } from "./handover";
import { clearHighAvailability } from "./highAvailability";
import { hold } from "./hold";
import { launchIdIn, removeClusters, scaleToZero, warmClustersOf } from "./removeClusters";
import type { Identity } from "./unrecordedLaunch";

function jobIdIn({ spec }: V1Deployment): string | undefined {
  const args = mainContainerOf(spec?.template)?.args ?? [];
  return /(?:--job-id |pipeline\.job-id=)([\da-f]{32})/.exec(args.join(" "))?.[1];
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
    const clusterId = deployment.spec?.template.metadata?.labels?.[CLUSTER_ID_LABEL];
    return Promise.resolve({ id, jobId: jobIdIn(deployment) ?? flink?.jobs[0]?.jid, clusterId });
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

  override async clearHaData(
    { clusterId, ...target }: ClusterTarget,
    refuseIfChanged: RefuseIfChanged,
    heldCluster?: string,
  ): Promise<void> {
    // If the record was lost in the middle of a handover, nothing else leads to the cluster that got the job.
    const unknown = (await warmClustersOf(this.clients.kubernetes, target)).filter((id) => id !== heldCluster);
    for (const only of unknown) await removeClusters(this.clients, target, { only, refuseIfChanged });
    await super.clearHaData(target, refuseIfChanged);
    if (clusterId) await clearHighAvailability(this.clients.kubernetes, { ...target, cluster: clusterId });
  }

  hold(version: Version, launch: WarmLaunch): Promise<string | undefined> {
    return hold(this.clients, version, launch);
  }

  async scaleDown({ target }: Launch): Promise<void> {
    const { deployments } = await observeReliably(this.clients, target, false);
    await Promise.all(deployments.filter(launchIdIn).map((one) => scaleToZero(this.clients.kubernetes, one)));
  }

  handOver(launch: WarmLaunch, refuseIfChanged: RefuseIfChanged): Promise<void> {
    return new Handover(this.clients, launch, refuseIfChanged).run();
  }

  removeHeld(target: Target, clusterId: string, refuseIfChanged: RefuseIfChanged): Promise<void> {
    this.clients.report.progress("removing the second cluster");
    return removeClusters(this.clients, target, { only: clusterId, refuseIfChanged });
  }
}
