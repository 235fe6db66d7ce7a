// What all drivers do alike, through Flink's REST API and its HA data.
import { checkVersion, type CheckOptions } from "../check/check";
import { rehearseApplication } from "../check/rehearse";
import { hasStatus } from "../clients/errors";
import { FlinkError } from "../clients/flink";
import { isFullyRunning, type SavepointRequest } from "../clients/flinkTypes";
import type { HaData, RunningJob } from "../machine/decision";
import { goalOf } from "../machine/goal";
import { lacksLocations } from "../machine/locations";
import { newestOf } from "../machine/newestState";
import type { EndOfWait, LaunchStatus } from "../machine/observed";
import type { Rehearsal } from "../machine/rehearsal";
import type { Remembered } from "../machine/request";
import type { Launch } from "../record/launch";
import type { Live } from "../record/record";
import { withLaunch } from "../render/launch";
import { stateLocationsIn, type StateLocations } from "../spec/configuration";
import type { Target } from "../spec/types";
import type { WaitOptions } from "../spec/wait";
import type { Clients } from "../status/clients";
import { isUntimed } from "../status/condition";
import { Failure } from "../status/failure";
import { rootCause } from "../status/javaErrors";
import { judge } from "../status/judge";
import type { Observation } from "../status/observation";
import { runningAfter, type Running } from "../status/running";
import { observeReliably, waitUntil, type WaitResult } from "../status/wait";
import type { Driver, ObserveOptions, Refusal, Version, RefuseIfChanged } from "./driver";
import { clearHighAvailability, jobsInHaData, newestHaCheckpoint } from "./highAvailability";
import { deploymentAt, objectThatRuns } from "./objects";
import { Prover } from "./prover";
import { statusOf } from "./status";
import { unrecordedLaunch, type Identity } from "./unrecordedLaunch";

export abstract class BaseDriver implements Driver {
  constructor(protected readonly clients: Clients) {}

  protected abstract isDeployed(observation: Observation, launch: Launch): boolean;
  /** Which launch runs under the target's name, as far as its objects and Flink's list of jobs tell. */
  protected abstract identify(
    target: Target,
    observation: Observation,
    remembered: Remembered,
  ): Promise<Identity | undefined>;
  abstract remove(launch: Launch, haData: HaData, refuseIfChanged: RefuseIfChanged): Promise<void>;

  async observe(launch: Launch, { triggerId }: ObserveOptions = {}): Promise<LaunchStatus> {
    const observation = await observeReliably(this.clients, launch.target, { jobId: launch.jobId, triggerId });
    const { flinkProblem } = observation;
    if (flinkProblem?.status === 403) {
      const next = "Grant that right, and run this again. Nothing has been stopped.";
      throw new Failure({ summary: flinkProblem.message, next });
    }
    return this.statusToActOn(launch, observation);
  }

  /** The operator's configuration may name the directories, and a record that was made again may lack them. */
  protected async locationsOf(launch: Launch, { flink }: Observation): Promise<StateLocations | undefined> {
    if (!flink || !lacksLocations(launch)) return undefined;
    return this.clients
      .flink(flink.jobManager)
      .configuration()
      .then(stateLocationsIn, () => undefined);
  }

  protected async statusToActOn(launch: Launch, observation: Observation): Promise<LaunchStatus> {
    const locations = await this.locationsOf(launch, observation);
    // Not knowing where a savepoint could go must not pass for there being no such directory.
    const flink = lacksLocations(launch) && !locations ? undefined : observation.flink;
    const status = { ...statusOf({ ...observation, flink }, launch, this.isDeployed(observation, launch)), locations };

    if (launch.target.kind === "sessionCluster" && !status.flink)
      return { ...status, haJobs: await jobsInHaData(this.clients.kubernetes, launch.target) };
    const { job, checkpoints } = status.flink ?? {};
    const knowsItsState = job && (isFullyRunning(job) || newestOf(checkpoints));
    if (knowsItsState || !status.jobId) return status;
    const { target, clusterId: cluster = target.cluster } = launch;
    return {
      ...status,
      haCheckpoint: await newestHaCheckpoint(this.clients.kubernetes, { ...target, cluster }, status.jobId),
    };
  }

  async wait(live: Live, options: WaitOptions): Promise<EndOfWait> {
    const { outcome, observation, runningAt } = await this.waitForGoal(live, options);
    return {
      outcome,
      runningAt,
      status: statusOf(observation, live.launch, this.isDeployed(observation, live.launch)),
    };
  }

  protected async waitForGoal(
    live: Live,
    options: WaitOptions,
    onObservation?: (observation: Observation) => Promise<void>,
  ): Promise<WaitResult & Pick<EndOfWait, "runningAt">> {
    const { clients } = this;
    const goal = { ...goalOf(live, options.for), since: clients.now() };
    // The wait must still have the time to pass.
    const deadline = (): number => clients.now() + options.timeoutMs - options.stableForMs * 2;
    const needsProof = live.step !== "ready" || live.launch.isUnproven;
    const prover = options.proves && needsProof ? new Prover(clients, deadline()) : undefined;
    let running: Running | undefined;
    const result = await waitUntil(clients, {
      ...options,
      target: goal.target,
      question: { jobId: goal.jobId, mayLag: true },
      judge: async (observation) => {
        await onObservation?.(observation);
        const condition = judge(observation, goal);
        if (prover && isUntimed(condition)) prover.deadline = deadline();
        running = runningAfter(running, condition, observation);
        return prover ? prover.judge(condition, observation) : condition;
      },
      onProgress: (progress) => clients.report.progress(progress),
    });
    if (prover && result.outcome.status === "passed") {
      if (prover.warning) clients.report.warn(prover.warning);
      const remark = await prover.remark(result.observation);
      if (remark) clients.report.info(remark);
    }
    return { ...result, runningAt: running?.since };
  }

  async exists(target: Target): Promise<boolean> {
    return (await this.clients.kubernetes.get(objectThatRuns(target))) !== undefined;
  }

  async findLaunch(target: Target, remembered: Remembered): Promise<Live | undefined> {
    if (!(await this.exists(target))) return undefined;
    const observation = await observeReliably(this.clients, target, {});
    const identity = await this.identify(target, observation, remembered);
    if (!identity) return undefined;
    if (remembered.live && identity.id === remembered.launchId) return remembered.live;
    const { flink } = observation;
    const configuration = flink && (await this.clients.flink(flink.jobManager).configuration());
    return unrecordedLaunch(target, identity, observation, configuration, remembered.live?.launch);
  }

  check({ spec, objects }: Version, launch: Launch, options: CheckOptions): Promise<void> {
    return checkVersion(this.clients, spec, withLaunch(spec, objects, launch), options);
  }

  async rehearse({ spec, objects, running }: Version, _launch: Launch, rehearsal: Rehearsal): Promise<void> {
    if (spec.kind === "application") await rehearseApplication(this.clients, { spec, objects, running }, rehearsal);
  }

  savepoint({ jobManager, jobId }: RunningJob, request: SavepointRequest): Promise<Refusal> {
    return this.refusalOf(this.clients.flink(jobManager).stopWithSavepoint(jobId, request));
  }

  cancel({ jobManager, jobId }: RunningJob): Promise<Refusal> {
    return this.refusalOf(this.clients.flink(jobManager).cancel(jobId));
  }

  private async refusalOf(request: Promise<void>): Promise<Refusal> {
    try {
      await request;
      return undefined;
    } catch (error) {
      if (hasStatus(error, 403))
        throw new Failure({ summary: error.message, next: "Grant that right, and run this again." });
      // Anything else is a request that may not have arrived, or a JobManager that is not the leader.
      const isRefusal = error instanceof FlinkError && error.status !== 503;
      return isRefusal ? rootCause(error.message, await this.clients.secretsBehind(error)) : undefined;
    }
  }

  async clearHaData(target: Target): Promise<void> {
    // While a session cluster exists, its HA data is its other jobs' too.
    const isClusterThere = target.kind === "sessionJob" && (await this.clients.kubernetes.get(deploymentAt(target)));
    if (!isClusterThere) await clearHighAvailability(this.clients.kubernetes, target);
  }

  close(): Promise<void> {
    return Promise.resolve();
  }
}
