// A session job that Pulumi manages. It has no Kubernetes object, and is submitted through Flink's REST API.
import { hasEnded } from "../clients/flinkTypes";
import type { PodPort } from "../clients/tunnel";
import type { LaunchStatus, SubmitResult } from "../machine/observed";
import type { Rehearsal } from "../machine/rehearsal";
import type { Remembered } from "../machine/request";
import type { Launch } from "../record/launch";
import type { Spec, Target } from "../spec/types";
import { ofComponent, type Observation } from "../status/observation";
import { jobIdPrefixOf } from "../storage/layout";
import { BaseDriver } from "./baseDriver";
import type { Version } from "./driver";
import { jobsInHaData, newestHaCheckpoint, removeCheckpointPointers, removeJobFromHaData } from "./highAvailability";
import { keepStableJar, stableJarIdOf } from "./stableJar";
import { Submitter } from "./submitter";
import type { Identity } from "./unrecordedLaunch";

/** How long Flink gets to take a job that has ended out of its HA data. */
const CLEANUP_MS = 2000;

export class SubmissionDriver extends BaseDriver {
  private submitter?: Submitter;

  protected isDeployed({ deployments }: Observation): boolean {
    return ofComponent(deployments, "jobmanager").length > 0;
  }

  protected override async statusToActOn(launch: Launch, observation: Observation): Promise<LaunchStatus> {
    const status = await super.statusToActOn(launch, observation);
    return status.flink?.job
      ? status
      : { ...status, haJobs: await jobsInHaData(this.clients.kubernetes, launch.target) };
  }

  protected async identify(
    target: Target,
    { flink }: Observation,
    remembered: Remembered,
  ): Promise<Identity | undefined> {
    const { launchId = "", jobId } = remembered;
    const active = flink
      ? flink.jobs.filter((job) => !hasEnded(job)).map(({ jid }) => jid)
      : await jobsInHaData(this.clients.kubernetes, target);
    const isOwn = (id: string): boolean => id === jobId || id.startsWith(jobIdPrefixOf(target));
    // A killed run may have launched it again since the stack last heard of it.
    const listed = flink?.jobs.some(({ jid }) => jid === jobId) ? flink.jobs.filter(({ jid }) => isOwn(jid)) : [];
    const own = active.find(isOwn) ?? listed.sort((a, b) => b["start-time"] - a["start-time"])[0]?.jid;
    if (own) return { id: own === jobId ? launchId : own.slice(-12), jobId: own };
    if (jobId === undefined) return undefined;

    // No object shows that it is suspended, or that a cluster which is down will bring it back.
    const mayComeBack =
      remembered.live?.launch.isSuspended ||
      !flink ||
      (await newestHaCheckpoint(this.clients.kubernetes, target, jobId)) !== undefined;
    return mayComeBack ? { id: launchId, jobId } : undefined;
  }

  private submitterOf({ spec, inherited = {}, jarId }: Version): Submitter {
    if (spec.kind !== "sessionJob") throw new TypeError(`A ${spec.kind} cannot be submitted.`);
    return (this.submitter ??= new Submitter(this.clients, spec, inherited, jarId));
  }

  override async check(version: Version, launch: Launch): Promise<void> {
    if (!launch.isSuspended) await this.submitterOf(version).check();
  }

  override rehearse(version: Version, launch: Launch, rehearsal: Rehearsal): Promise<void> {
    return this.submitterOf(version).rehearse(launch, rehearsal);
  }

  /** Flink may never clean up after a job that ended while the API server was away. Its next JobManager would run it again. */
  async remove({ target, jobId }: Launch): Promise<void> {
    const { clients } = this;
    if (!jobId) return;
    const deadline = clients.now() + CLEANUP_MS;
    while ((await jobsInHaData(clients.kubernetes, target)).includes(jobId)) {
      const { flink } = await clients.observe(target, { jobId });
      // A submission that was still on its way has arrived, and the next launch takes it over.
      if (flink?.job && !hasEnded(flink.job)) return;
      if (clients.now() < deadline) continue;
      await removeJobFromHaData(clients.kubernetes, target, jobId);
      break;
    }
    await removeCheckpointPointers(clients.kubernetes, target, jobId);
  }

  async removeGraph({ target, jobId }: Launch): Promise<void> {
    if (jobId) await removeJobFromHaData(this.clients.kubernetes, target, jobId);
  }

  async keepJar(stable: Spec, next: Spec, { jobId }: Launch): Promise<string | undefined> {
    if (stable.kind !== "sessionJob" || next.kind !== "sessionJob" || !jobId) return undefined;
    return keepStableJar(this.clients, stable, next, jobId);
  }

  async forgetJar(target: Target, jobManager: PodPort): Promise<void> {
    const flink = this.clients.flink(jobManager);
    // There may be no such jar, and one that is left does no harm.
    await flink.deleteJar(stableJarIdOf(target)).catch(() => undefined);
  }

  submit(version: Version, launch: Launch): Promise<SubmitResult> {
    return this.submitterOf(version).submit(launch);
  }

  override async close(): Promise<void> {
    await this.submitter?.close();
  }
}
