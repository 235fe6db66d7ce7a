// The world of a rollout, in a real cluster.
import type { V1ConfigMap, V1ObjectMeta } from "@kubernetes/client-node";
import { randomBytes } from "node:crypto";
import { hasStatus } from "../clients/errors";
import { Flink, FlinkError } from "../clients/flink";
import { hasEnded, isFullyRunning, type JobOverview, type SavepointRequest } from "../clients/flinkTypes";
import { named, TYPES, type Kubernetes } from "../clients/kubernetes";
import { LAUNCH_ANNOTATION } from "../render/objects";
import { stateLocationsIn, type StateLocations } from "../spec/configuration";
import { digest } from "../spec/digest";
import type { Target } from "../spec/types";
import { formatDuration } from "../spec/units";
import type { Question } from "../status/flinkProbe";
import { judgeApiProblem } from "../status/judge";
import { isLive, ofComponent, type Observation } from "../status/observation";
import { Observer } from "../status/observer";
import { Failure } from "../status/failure";
import { managerForPulumi } from "../clients/fieldOwners";
import { clearHighAvailability, newestHaCheckpoint } from "../drivers/highAvailability";
import { lacksLocations } from "./locations";
import { newestOf } from "../machine/newestState";
import type { Launch, RolloutRecord } from "../record/record";
import { RecordStore } from "../record/recordStore";
import { sightOf } from "./sight";
import { customResourceAt } from "../drivers/workload";
import type { Reporter, Sight, World } from "./world";

const REMOVAL_TIMEOUT_MS = 300_000;
/** How long the operator gets to clean up after a session job that has ended. */
const CLEANUP_MS = 2000;
const SESSION_JOB_FINALIZER = "flinksessionjobs.flink.apache.org/finalizer";

export class ClusterWorld implements World {
  readonly records: RecordStore;
  private readonly observers = new Map<string, Observer>();
  private readonly jobManagers = new Map<string, Flink>();

  constructor(
    readonly kubernetes: Kubernetes,
    readonly report: Reporter,
  ) {
    this.records = new RecordStore(kubernetes);
  }

  close(): void {
    for (const observer of this.observers.values()) observer.close();
  }

  now = (): number => Date.now();
  newId = (): string => randomBytes(16).toString("hex");
  readRecord = (place: Target): Promise<RolloutRecord | undefined> => this.records.read(place);
  writeRecord = (place: Target, record: RolloutRecord): Promise<void> => this.records.write(place, record);
  readJobRecords = ({ namespace, name }: Target): Promise<RolloutRecord[]> => this.records.list(namespace, name);
  clearHighAvailability = (place: Target, keepJob?: string): Promise<void> =>
    clearHighAvailability(this.kubernetes, place, keepJob);

  /** An observation that can be relied on: it outwaits an API server that is away, and throws if that stays so. */
  async observe(place: Target, question: Question | false): Promise<Observation> {
    const observer = this.observers.get(digest(place)) ?? new Observer(this.kubernetes, place);
    this.observers.set(digest(place), observer);
    for (const since = Date.now(); ;) {
      const observation = await observer.observe(question);
      const condition = observation.apiProblem && judgeApiProblem(observation.apiProblem);
      if (condition?.status !== "failing") return observation;
      if (observation.now - since >= condition.fault.graceMs) throw new Failure(condition.fault);
      this.report.progress(condition.fault.summary);
    }
  }

  async look(launch: Launch, triggerId?: string): Promise<Sight> {
    const { place } = launch;
    const observation = await this.observe(place, {
      jobId: place.managedBy === "pulumi" ? launch.jobId : undefined,
      triggerId,
    });
    const { flink, flinkProblem } = observation;
    if (flinkProblem?.status === 403 && place.managedBy === "pulumi") {
      throw new Failure({
        summary: flinkProblem.message,
        next: "Grant it, and run this again. Nothing has been stopped.",
      });
    }
    if (flink) this.jobManagers.set(launch.id, new Flink(this.kubernetes, flink.jobManager));
    const locations = await this.locationsOf(launch, observation);
    // Not knowing where a savepoint could go must not pass for there being no such place.
    const isUntold = flink && lacksLocations(launch) && !locations;
    const sight = { ...sightOf(isUntold ? { ...observation, flink: undefined } : observation, launch), locations };
    const isToldByFlink = flink?.job && (isFullyRunning(flink.job) || newestOf(flink.checkpoints));
    if (isToldByFlink || !sight.jobId) return sight;
    return { ...sight, haCheckpoint: await newestHaCheckpoint(this.kubernetes, place, sight.jobId) };
  }

  /** Absent if the launch says, or Flink does not. */
  async locationsOf(launch: Launch, { flink }: Pick<Observation, "flink">): Promise<StateLocations | undefined> {
    if (!flink || !lacksLocations(launch)) return undefined;
    return new Flink(this.kubernetes, flink.jobManager).configuration().then(stateLocationsIn, () => undefined);
  }

  private async ask(launch: Launch, request: (flink: Flink) => Promise<void>): Promise<string | undefined> {
    const flink = this.jobManagers.get(launch.id);
    try {
      if (flink) await request(flink);
      return undefined;
    } catch (error) {
      if (hasStatus(error, 403)) throw new Failure({ summary: error.message, next: "Grant it, and run this again." });
      // Anything else is a request that may not have arrived, or a JobManager that is not the leader.
      return error instanceof FlinkError && error.status !== 503 ? error.message : undefined;
    }
  }

  stopWithSavepoint(launch: Launch, { jid }: JobOverview, request: SavepointRequest): Promise<string | undefined> {
    return this.ask(launch, (flink) => flink.stopWithSavepoint(jid, request));
  }

  cancel(launch: Launch, { jid }: JobOverview): Promise<string | undefined> {
    return this.ask(launch, (flink) => flink.cancel(jid));
  }

  /** Observes until `remove` finds nothing left. */
  private async removeAll(
    place: Target,
    remove: (observation: Observation) => Promise<string[]>,
    question: Question | false = false,
  ): Promise<void> {
    for (const since = Date.now(); ;) {
      const left = await remove(await this.observe(place, question));
      if (left.length === 0) return;
      if (Date.now() - since < REMOVAL_TIMEOUT_MS) continue;
      const summary = `After ${formatDuration(REMOVAL_TIMEOUT_MS)} these are still there, and a second copy must not start beside them:`;
      throw new Failure({
        summary,
        details: left,
        next: "Find what holds them, such as a lost node or a finalizer, and run this again.",
      });
    }
  }

  removePods(place: Target): Promise<void> {
    const { namespace } = place;
    // A watch may lag behind many looks, and each would repeat the request.
    const asked = new Set<string>();
    const isNew = ({ uid, resourceVersion }: V1ObjectMeta = {}): boolean => {
      const version = `${uid} ${resourceVersion}`;
      const wasAsked = asked.has(version);
      asked.add(version);
      return !wasAsked;
    };
    return this.removeAll(place, async ({ deployments, pods }) => {
      const own = deployments.filter(({ spec }) => spec?.template.metadata?.annotations?.[LAUNCH_ANNOTATION]);
      for (const { metadata, spec } of own) {
        if (spec?.replicas !== 0 && isNew(metadata))
          await this.kubernetes.patch(named(TYPES.deployment, namespace, metadata?.name ?? ""), {
            spec: { replicas: 0 },
          });
      }
      // Native TaskManagers belong to no ReplicaSet, and a new JobManager would adopt them.
      for (const { metadata } of ofComponent(pods, "taskmanager").filter(isLive)) {
        const isReplicated = metadata?.ownerReferences?.some(({ kind }) => kind === "ReplicaSet");
        if (!isReplicated && isNew(metadata))
          await this.kubernetes.delete(named(TYPES.pod, namespace, metadata?.name ?? ""));
      }
      const scaling = own.filter(
        ({ spec, status, metadata }) =>
          spec?.replicas !== 0 || status?.replicas || status?.observedGeneration !== metadata?.generation,
      );
      const alive = pods.filter(({ status }) => status?.phase !== "Failed" && status?.phase !== "Succeeded");
      return [...scaling, ...alive].map(({ metadata }) => metadata?.name ?? "");
    });
  }

  /** From version 4.29, Pulumi's Kubernetes provider does not create an object whose predecessor is still there. */
  async removeIfOutdated({ metadata, data }: V1ConfigMap): Promise<void> {
    const name = named(TYPES.configMap, metadata?.namespace ?? "", metadata?.name ?? "");
    const live = await this.kubernetes.get<V1ConfigMap>(name);
    if (live && digest(live.data) !== digest(data)) await this.kubernetes.delete(name);
  }

  async fieldManagerOf(place: Target): Promise<string | undefined> {
    const resource = await this.kubernetes.get(customResourceAt(place));
    return resource && managerForPulumi(resource);
  }

  async deleteCustomResource(place: Target): Promise<void> {
    await this.kubernetes.delete(customResourceAt(place));
    const [isSessionJob, since] = [place.kind === "sessionJob", Date.now()];
    const remove = async (observation: Observation): Promise<string[]> => {
      if (Date.now() - since > CLEANUP_MS) await this.releaseEndedJob(place, observation);
      const left = [observation.resource ?? [], isSessionJob ? [] : observation.pods].flat();
      return left.map(({ metadata }) => metadata?.name ?? "");
    };
    await this.removeAll(place, remove, isSessionJob && {});
  }

  /** Operator 1.7 tries for ever to cancel a session job that has finished or failed, and holds its resource meanwhile. */
  private async releaseEndedJob(place: Target, { resource, flink }: Observation): Promise<void> {
    const { finalizers = [], resourceVersion, deletionTimestamp } = resource?.metadata ?? {};
    if (!deletionTimestamp || !flink?.job || !hasEnded(flink.job) || !finalizers.includes(SESSION_JOB_FINALIZER))
      return;
    const name = customResourceAt(place);
    const metadata = {
      ...name.metadata,
      resourceVersion,
      finalizers: finalizers.filter((one) => one !== SESSION_JOB_FINALIZER),
    };
    await this.kubernetes.patch(name, { metadata }).catch((error: unknown) => {
      if (!hasStatus(error, 409)) throw error;
    });
  }
}
