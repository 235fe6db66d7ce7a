// Whatever exists under one cluster id: the Deployment, its JobManager, and the HA data, which outlives both.
import type { V1Deployment } from "@kubernetes/client-node";
import { Job, type Graph } from "./job";
import type { Snapshot } from "./storage";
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

const BOOT_TICKS = 2;

/** Images are named `<Flink version>:<tag>`. */
const flinkOf = (image: string): string | undefined => image.split(":")[0];

export class FlinkCluster {
  deployment?: Deployment;
  /** Present while a JobManager answers. */
  jobs?: Map<string, Job>;
  /** Whether this Deployment's JobManager crashes whenever it starts. */
  isCrashing = false;
  /** As after an outage of the API server. */
  neverCleansUp = false;
  generation = 0;
  readonly haGraphs = new Map<string, Graph & { flink?: string }>();
  readonly haCheckpoints = new Map<string, Snapshot>();
  private readonly results = new Set<string>();
  private bootTicksLeft = 0;
  private hasBooted = false;

  constructor(
    readonly name: string,
    readonly universe: Universe,
  ) {}

  get directory(): string {
    return `s3://state/default/${this.name}`;
  }

  get hasPods(): boolean {
    return Boolean(this.deployment?.replicas);
  }

  /** Deployments have the strategy Recreate. */
  deploy(deployment: Deployment | undefined): void {
    this.deployment = deployment;
    this.generation++;
    this.hasBooted = false;
    this.restartJobManager();
  }

  restartJobManager({ crashes = false } = {}): void {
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
    if (this.isCrashing) return;
    this.jobs = new Map();
    if (application && this.hasBooted && !this.universe.setup.hasHighAvailability)
      this.universe.oracles.main.argumentsRunAgain();
    this.hasBooted = true;
    for (const graph of [...stored, application ?? []].flat())
      if (!this.jobs.has(graph.jobId) && !this.results.has(`${resultStore}/${graph.jobId}`)) this.start(graph);
  }

  tick(): void {
    if (!this.deployment?.replicas || this.isCrashing) return;
    if (this.jobs) for (const job of this.jobs.values()) job.tick();
    else if (--this.bootTicksLeft <= 0) this.boot(this.deployment);
  }
}
