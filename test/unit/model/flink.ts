// Whatever exists under one name: the Deployment, its JobManager, and the HA data, which outlives both.
import type { V1Deployment } from "@kubernetes/client-node";
import { HANDOVER_ANNOTATION } from "../../../sdk/render/hold";
import { CLUSTER_ID_LABEL } from "../../../sdk/render/objects";
import { Job, type Graph } from "./job";
import type { Snapshot, Version } from "./storage";
import type { Universe } from "./universe";

export interface Deployment {
  /** Absent for a Deployment of the operator's. */
  manifest?: V1Deployment;
  replicas: number;
  image: string;
  /** The job in an application's arguments, which every JobManager that starts runs again. */
  application?: Graph;
  /** Absent if ended jobs are forgotten. */
  resultStore?: string;
}

/** Reads a rendered Deployment as Flink would. */
export function deploymentIn(manifest: V1Deployment): Deployment {
  const { image = "", args = [] } = manifest.spec?.template.spec?.containers[0] ?? {};
  const property = (key: string) => args.find((arg) => arg.startsWith(`${key}=`))?.slice(key.length + 1);
  const jobId = property("$internal.pipeline.job-id");
  const version = image.split(":")[1] as Version;
  const keepsResults = property("job-result-store.delete-on-commit") === "false";
  return {
    manifest,
    replicas: manifest.spec?.replicas ?? 1,
    image,
    application: jobId ? { jobId, job: "main", version, restoreFrom: property("execution.savepoint.path") } : undefined,
    resultStore: keepsResults ? property("job-result-store.storage-path") : undefined,
  };
}

const BOOT_TICKS = 2;

/** Images are named `<Flink version>:<tag>`. */
const flinkOf = (image: string): string | undefined => image.split(":")[0];

export class HaData {
  readonly graphs = new Map<string, Graph & { flink?: string }>();
  readonly checkpoints = new Map<string, Snapshot>();
}

export class FlinkCluster {
  deployment?: Deployment;
  /** Present while a JobManager answers. */
  jobs?: Map<string, Job>;
  /** Whether this Deployment's JobManager crashes whenever it starts. */
  isCrashing = false;
  /** As after an outage of the API server. */
  neverCleansUp = false;
  generation = 0;
  /** The annotation of its JobManager's pod. */
  handover?: string;
  /** A paused Deployment makes no ReplicaSet, and scales the one that it has. */
  isPaused = false;
  hasReplicaSet = false;
  private readonly results = new Set<string>();
  private bootTicksLeft = 0;
  private hasBooted = false;

  constructor(
    readonly name: string,
    readonly universe: Universe,
    /** It differs from the name for a held cluster. */
    readonly app = name,
  ) {}

  get id(): string {
    return this.deployment?.manifest?.spec?.template.metadata?.labels?.[CLUSTER_ID_LABEL] ?? this.name;
  }

  get haGraphs() {
    return this.universe.haData(this.id).graphs;
  }

  get haCheckpoints() {
    return this.universe.haData(this.id).checkpoints;
  }

  get directory(): string {
    return `s3://state/default/${this.app}`;
  }

  get hasPods(): boolean {
    return Boolean(this.deployment?.replicas) && this.hasReplicaSet;
  }

  /** Deployments have the strategy Recreate. */
  deploy(deployment: Deployment | undefined): void {
    this.isPaused &&= deployment !== undefined;
    if (this.isPaused && this.hasReplicaSet && deployment?.replicas)
      this.universe.violated("a paused Deployment ran the pods of an earlier launch");
    this.hasReplicaSet ||= !this.isPaused;
    this.deployment = deployment;
    this.generation++;
    this.hasBooted = false;
    this.restartJobManager();
  }

  setPaused(isPaused: boolean): void {
    this.isPaused = isPaused;
    this.generation++;
    if (!isPaused && !this.hasReplicaSet) this.deploy(this.deployment);
  }

  deleteReplicaSet(): void {
    this.hasReplicaSet = false;
    this.deploy(this.deployment);
  }

  takeOver(held: FlinkCluster): void {
    const { jobs, isCrashing, handover, bootTicksLeft, hasBooted } = held;
    Object.assign(this, { jobs, isCrashing, handover, bootTicksLeft, hasBooted, hasReplicaSet: true });
    for (const result of held.results) this.results.add(result);
    for (const job of jobs?.values() ?? []) job.cluster = this;
  }

  restartJobManager({ crashes = false } = {}): void {
    this.handover = this.deployment?.manifest?.spec?.template.metadata?.annotations?.[HANDOVER_ANNOTATION];
    this.jobs = undefined;
    this.isCrashing = crashes;
    this.bootTicksLeft = BOOT_TICKS;
  }

  clearHighAvailability(keepJob?: string): void {
    this.haGraphs.clear();
    for (const jobId of this.haCheckpoints.keys()) if (jobId !== keepJob) this.haCheckpoints.delete(jobId);
  }

  rememberCheckpoint(jobId: string, snapshot: Snapshot): void {
    if (this.universe.setup.hasHighAvailability) this.haCheckpoints.set(jobId, snapshot);
  }

  jobEnded({ graph: { jobId } }: Job): void {
    if (this.neverCleansUp) return;
    this.haGraphs.delete(jobId);
    this.haCheckpoints.delete(jobId);
    if (this.deployment?.resultStore) this.results.add(`${this.deployment.resultStore}/${jobId}`);
  }

  private start(graph: Graph): Job {
    const job = new Job(graph, this);
    this.jobs?.set(graph.jobId, job);
    if (this.universe.setup.hasHighAvailability)
      this.haGraphs.set(graph.jobId, { ...graph, flink: flinkOf(this.deployment?.image ?? "") });
    return job;
  }

  /** POST /jars/:id/run, which returns once the job has been initialized. */
  submit(graph: Graph): { refusal?: string } {
    if (["neverStarts", "throws", "unpullable"].includes(graph.version))
      return { refusal: "The main method caused an error" };
    if (this.jobs?.has(graph.jobId)) return { refusal: "DuplicateJobSubmissionException" };
    const job = this.start(graph);
    job.restore();
    return { refusal: job.exceptions[0]?.stacktrace };
  }

  /** Stored graphs are recovered whatever the arguments say, and one of the same id takes the new one's place. */
  private boot({ image, application, resultStore }: Deployment): void {
    const stored = [...this.haGraphs.values()];
    this.isCrashing =
      /neverStarts|throws|unpullable/.test(image) || stored.some(({ flink }) => flink !== flinkOf(image));
    const lacksConfigMap = this.id !== this.app && !this.universe.warm.configMaps.has(this.id);
    if (this.isCrashing || lacksConfigMap) return;
    this.jobs = new Map();
    const isHeld = this.id !== this.app && !this.handover;
    if (application && this.hasBooted && !isHeld && !this.universe.setup.hasHighAvailability)
      this.universe.oracles.main.argumentsRunAgain();
    this.hasBooted = true;
    for (const graph of [...stored, application ?? []].flat())
      if (!this.jobs.has(graph.jobId) && !this.results.has(`${resultStore}/${graph.jobId}`)) this.start(graph);
  }

  tick(): void {
    if (!this.deployment || !this.hasPods || this.isCrashing) return;
    if (this.jobs) for (const job of this.jobs.values()) job.tick();
    else if (--this.bootTicksLeft <= 0) this.boot(this.deployment);
  }
}
