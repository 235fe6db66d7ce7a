// A session job under the operator: a FlinkSessionJob.
import type { KubernetesObject } from "@kubernetes/client-node";
import { hasStatus } from "../clients/errors";
import { hasEnded } from "../clients/flinkTypes";
import type { HaData } from "../machine/decision";
import type { EndOfWait, LaunchStatus } from "../machine/observed";
import type { Rehearsal } from "../machine/rehearsal";
import type { Launch } from "../record/launch";
import type { Live } from "../record/record";
import type { Target } from "../spec/types";
import type { WaitOptions } from "../spec/wait";
import { eventsAbout, type Observation } from "../status/observation";
import type { ObserveOptions, Version, RefuseIfChanged } from "./driver";
import { FlinkDeploymentDriver, type Removal } from "./flinkDeploymentDriver";
import { customResourceAt } from "./objects";
import { SubmissionDriver } from "./submissionDriver";
import { Submitter } from "./submitter";

/** How long the operator gets to clean up after a job that has ended. */
const CLEANUP_MS = 2000;
const FINALIZER = "flinksessionjobs.flink.apache.org/finalizer";

/** Once its resource is gone, the job is known by its id alone, like one that never had any. */
const withoutResource = (launch: Launch): Launch => ({ ...launch, target: { ...launch.target, managedBy: "pulumi" } });

function isJobOver({ resource, flink, events }: Observation): boolean {
  if (!flink || !resource) return false;
  // Until the operator has begun to clean up, it may still be submitting the job.
  return flink.job ? hasEnded(flink.job) : eventsAbout(events, resource).some(({ reason }) => reason === "Cleanup");
}

export class FlinkSessionJobDriver extends FlinkDeploymentDriver {
  protected override readonly questionWhileRemoving = {};

  override observe(launch: Launch, options: ObserveOptions = {}): Promise<LaunchStatus> {
    if (!options.isRemoved) return super.observe(launch, options);
    return new SubmissionDriver(this.clients).observe(withoutResource(launch), options);
  }

  override async remove(launch: Launch, haData: HaData, refuseIfChanged: RefuseIfChanged): Promise<void> {
    await super.remove(launch, haData, refuseIfChanged);
    await this.removeFromHaData(launch);
  }

  override async wait(live: Live, options: WaitOptions): Promise<EndOfWait> {
    const end = await super.wait(live, options);
    const jobId = live.launch.operatorUpgrade?.jobId;
    const isReplaced = end.outcome.status === "passed" && jobId !== end.status.jobId;
    if (isReplaced) await this.removeFromHaData({ ...live.launch, jobId });
    return end;
  }

  /** The operator leaves the HA data of a job that has ended to Flink, which may never clear it. */
  private removeFromHaData(launch: Launch): Promise<void> {
    return new SubmissionDriver(this.clients).remove(withoutResource(launch));
  }

  /** The operator uploads the jar itself, so a failure to do that from here is no fault of the new version. */
  override async rehearse({ spec, inherited = {} }: Version, launch: Launch, rehearsal: Rehearsal): Promise<void> {
    if (spec.kind !== "sessionJob") return;
    const submitter = new Submitter(this.clients, spec, inherited);
    const failure = await submitter.uploadFailure();
    if (failure) return this.clients.report.warn(`The new version could not be rehearsed. ${failure}`);
    await submitter.rehearse(launch, rehearsal).finally(() => submitter.close());
  }

  protected override async leftOf({ target, observation, heldMs }: Removal): Promise<KubernetesObject[]> {
    if (heldMs > CLEANUP_MS) await this.releaseEndedJob(target, observation);
    return observation.resource ? [observation.resource] : [];
  }

  /** Operator 1.7 tries for ever to cancel a job that has ended or that Flink has forgotten, and holds its resource meanwhile. */
  private async releaseEndedJob(target: Target, observation: Observation): Promise<void> {
    const { resource } = observation;
    const { finalizers = [], resourceVersion, deletionTimestamp } = resource?.metadata ?? {};
    const isHeld = deletionTimestamp !== undefined && finalizers.includes(FINALIZER);
    if (!isHeld || !isJobOver(observation)) return;
    const name = customResourceAt(target);
    const metadata = { ...name.metadata, resourceVersion, finalizers: finalizers.filter((one) => one !== FINALIZER) };
    await this.clients.kubernetes.patch(name, { metadata }).catch((error: unknown) => {
      if (!hasStatus(error, 409)) throw error;
    });
  }
}
