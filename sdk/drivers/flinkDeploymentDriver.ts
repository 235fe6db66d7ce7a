// An application or session cluster under the operator: a FlinkDeployment.
import type { KubernetesObject } from "@kubernetes/client-node";
import { ApiError, hasStatus } from "../clients/errors";
import type { HaData } from "../machine/decision";
import type { EndOfWait, LaunchStatus } from "../machine/observed";
import type { Launch } from "../record/launch";
import type { Live } from "../record/record";
import { withLaunch } from "../render/launch";
import { LAUNCH_ANNOTATION } from "../render/objects";
import { withValueAt } from "../spec/tree";
import type { Target } from "../spec/types";
import type { WaitOptions } from "../spec/wait";
import type { Question } from "../status/flinkProbe";
import type { Observation, OperatorResource } from "../status/observation";
import { isDeployedAsApplied, wasEverDeployed } from "../status/operatorStatus";
import { observeReliably } from "../status/wait";
import { readAutoscaler, restoreAutoscaler } from "./autoscaler";
import { BaseDriver } from "./baseDriver";
import type { ObserveOptions, Version, RefuseIfChanged } from "./driver";
import { HaOrigin } from "./haOrigin";
import { customResourceAt, untilRemoved } from "./objects";
import { removeSnapshots } from "./snapshots";
import { statusOf } from "./status";
import type { Identity } from "./unrecordedLaunch";

const SAVEPOINT_ON_DELETION = "kubernetes.operator.job.savepoint-on-deletion";
/** A resource that is held for longer may be waiting for a savepoint. */
const DELETION_MS = 10_000;

export interface Removal {
  target: Target;
  observation: Observation;
  /** Since the resource was deleted. */
  heldMs: number;
}

export class FlinkDeploymentDriver extends BaseDriver {
  protected readonly questionWhileRemoving: Question | false = false;

  protected isDeployed({ resource }: Observation): boolean {
    return resource !== undefined && wasEverDeployed(resource);
  }

  protected identify(_target: Target, { resource }: Observation): Promise<Identity | undefined> {
    const id = resource?.metadata?.annotations?.[LAUNCH_ANNOTATION];
    return Promise.resolve(id ? { id } : undefined);
  }

  /** The job's id comes from the operator's status. Without the right to ask Flink, that status is what there is. */
  override async observe(launch: Launch, { triggerId }: ObserveOptions = {}): Promise<LaunchStatus> {
    const observation = await observeReliably(this.clients, launch.target, { triggerId });
    const status = await this.statusToActOn(launch, observation);
    const { resource } = observation;
    const autoscaler = resource && (await readAutoscaler(this.clients.kubernetes, launch.target, resource));
    return status.operator && autoscaler ? { ...status, operator: { ...status.operator, autoscaler } } : status;
  }

  override async wait(live: Live, options: WaitOptions): Promise<EndOfWait> {
    const { launch } = live;
    const haOrigin = new HaOrigin(this.clients.kubernetes, live);
    const { outcome, observation, runningAt } = await this.waitForGoal(live, options, (seen) => haOrigin.note(seen));
    // Until the operator has deployed the new spec, what Flink says is about the old job.
    const isOfOldJob = launch.operatorUpgrade && !isDeployedAsApplied(observation.resource);
    const flink = isOfOldJob ? undefined : observation.flink;
    const status = statusOf({ ...observation, flink }, launch, this.isDeployed(observation));
    const locations = await this.locationsOf(launch, observation);
    return { outcome, runningAt, status: { ...status, locations }, haOrigin: haOrigin.found };
  }

  /** Pulumi may not know of the resource, if a killed run applied it. The operator clears the HA data with it. */
  async remove({ target }: Launch, _haData: HaData, refuseIfChanged: RefuseIfChanged): Promise<void> {
    this.clients.report.progress("removing the old custom resource");
    const resource = await this.clients.kubernetes.get<OperatorResource>(customResourceAt(target));
    await refuseIfChanged();
    let isSavepointOff = false;
    const turnSavepointOff = async (): Promise<void> => {
      if (!isSavepointOff) await this.withoutSavepointOnDeletion(target);
      isSavepointOff = true;
    };
    // An application still runs here only if Flink cannot be asked, and then the operator's savepoint is the only one.
    const mayTakeSavepoint = target.kind === "application" && resource?.status?.jobStatus?.state === "RUNNING";
    if (resource?.spec?.flinkConfiguration?.[SAVEPOINT_ON_DELETION] && !mayTakeSavepoint) await turnSavepointOff();
    if (resource) await this.deleteUnlessReplaced(target, resource, refuseIfChanged);
    const deletedAt = this.clients.now();
    await untilRemoved(this.clients, target, this.questionWhileRemoving, async (observation) => {
      const heldMs = observation.now - deletedAt;
      // The configuration of the operator or of a session cluster may ask for that savepoint too.
      if (observation.resource && heldMs > DELETION_MS) await turnSavepointOff();
      return this.leftOf({ target, observation, heldMs });
    });
  }

  /** A run that was cancelled may get here late, when the next has made a new resource of that name. */
  private async deleteUnlessReplaced(
    target: Target,
    { metadata }: KubernetesObject,
    refuseIfChanged: RefuseIfChanged,
  ): Promise<void> {
    try {
      await this.clients.kubernetes.delete(customResourceAt(target), { preconditions: { uid: metadata?.uid } });
    } catch (error) {
      if (hasStatus(error, 409)) await refuseIfChanged();
      throw error;
    }
  }

  /** The state has been seen to already, and the operator would ask a broken job for a savepoint for ever. */
  private async withoutSavepointOnDeletion(target: Target): Promise<void> {
    const spec = { flinkConfiguration: { [SAVEPOINT_ON_DELETION]: "false" } };
    await this.clients.kubernetes.patch(customResourceAt(target), { spec }).catch((error: unknown) => {
      // The operator's webhook refuses any change to a spec that it finds fault with, and lets that be deleted.
      if (!(error instanceof ApiError)) throw error;
    });
  }

  /** What a removal has yet to wait for. */
  protected leftOf({ observation: { resource, pods } }: Removal): Promise<KubernetesObject[]> {
    return Promise.resolve(resource ? [resource, ...pods] : pods);
  }

  forget(target: Target): Promise<void> {
    return removeSnapshots(this.clients.kubernetes, target);
  }

  async createSuspended(
    { spec, objects }: Version,
    launch: Launch,
    fieldManager: string,
    choices?: Record<string, string>,
  ): Promise<void> {
    const { resource } = withLaunch(spec, objects, { ...launch, id: "none" });
    const suspended = resource && withValueAt(resource, ["spec", "job", "state"], "suspended");
    if (!suspended) return;
    // No object has this version, so the apply can only create. What another run has created meanwhile stays as it is.
    const onlyIfAbsent = withValueAt(suspended, ["metadata", "resourceVersion"], "1");
    const { kubernetes } = this.clients;
    const created = await kubernetes.apply(onlyIfAbsent, { fieldManager }).catch((error: unknown) => {
      if (!hasStatus(error, 409)) throw error;
    });
    if (created && choices) await restoreAutoscaler(kubernetes, launch.target, created, choices);
  }
}
