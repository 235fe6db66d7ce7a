// The Flink Kubernetes Operator 1.15, for one custom resource: it observes, and then reconciles.
import type { OperatorResource } from "../../../sdk/status/observation";
import type { FlinkCluster } from "./flink";
import { programIn, type Version } from "./storage";
import type { Universe } from "./universe";

interface JobSpec {
  entryClass?: string;
  state?: string;
  upgradeMode?: string;
  initialSavepointPath?: string;
}

export interface Manifest {
  kind: string;
  metadata: { name: string; annotations?: Record<string, string> };
  spec: {
    image?: string;
    flinkVersion?: string;
    deploymentName?: string;
    job?: JobSpec;
    flinkConfiguration?: Record<string, string>;
  };
}

/** What the operator writes in place of a savepoint's path when it restores from HA data. */
const LAST_STATE = "KUBERNETES_OPERATOR_LAST_STATE";

const withJob = (spec: Manifest["spec"], fields: JobSpec): Manifest["spec"] =>
  spec.job ? { ...spec, job: { ...spec.job, ...fields } } : spec;

/** Without the fields whose change the operator ignores. */
const essence = (spec: Manifest["spec"]): string =>
  JSON.stringify([spec.image, spec.flinkVersion, spec.job?.entryClass, spec.job?.state ?? "running"]);

export class OperatorsResource {
  readonly uid: string;
  private isDeleting = false;
  private generation = 1;
  private observedGeneration?: number;
  private reconciled?: Manifest["spec"];
  private state?: "UPGRADING" | "DEPLOYED";
  private isStable = false;
  private jobManager: "MISSING" | "DEPLOYING" | "DEPLOYED_NOT_READY" | "READY" | "ERROR" = "MISSING";
  private job: { jobId?: string; state?: string; upgradeSavepointPath?: string } = {};
  private error?: string;
  /** The savepoint that a pass is blocked on. */
  private triggerId?: string;
  private wasSuspending = false;
  /** A submission that was refused is retried with a back-off, and refused again. */
  private refusedGeneration?: number;

  constructor(
    public manifest: Manifest,
    private readonly universe: Universe,
  ) {
    this.uid = String(++universe.resourcesCreated);
  }

  get isSessionJob(): boolean {
    return this.manifest.kind === "FlinkSessionJob";
  }

  private get cluster(): FlinkCluster {
    return this.universe.cluster(this.manifest.spec.deploymentName ?? this.manifest.metadata.name);
  }

  private get isTerminal(): boolean {
    return ["FINISHED", "CANCELED", "FAILED"].includes(this.job.state ?? "");
  }

  private get hasHaData(): boolean {
    return !this.isSessionJob && this.cluster.haGraphs.size + this.cluster.haCheckpoints.size > 0;
  }

  private get flinkJob() {
    return this.cluster.jobs?.get(this.job.jobId ?? "");
  }

  apply(manifest: Manifest): void {
    if (JSON.stringify(manifest.spec) !== JSON.stringify(this.manifest.spec)) {
      this.generation++;
      this.wasSuspending = false;
    }
    this.manifest = manifest;
  }

  delete(): void {
    this.isDeleting = true;
    this.pass();
  }

  private record(fields: JobSpec, state: "UPGRADING" | "DEPLOYED"): void {
    this.reconciled = withJob(this.manifest.spec, fields);
    this.observedGeneration = this.generation;
    this.state = state;
    this.isStable = false;
    this.error = undefined;
  }

  private observeJobManager(): void {
    const { jobs, isCrashing, deployment } = this.cluster;
    // It takes one pass to find the port open, and asks Flink only in the next.
    const up = ["DEPLOYED_NOT_READY", "READY"].includes(this.jobManager) ? "READY" : "DEPLOYED_NOT_READY";
    this.jobManager = jobs ? up : isCrashing ? "ERROR" : deployment ? "DEPLOYING" : "MISSING";
    // An upgrade that fails again writes its error back within the same pass.
    if (jobs && this.job.state !== "FAILED" && this.observedGeneration === this.generation) this.error = undefined;
    if (jobs && !this.manifest.spec.job) this.isStable = true;
    if (isCrashing) this.error = JSON.stringify({ type: "DeploymentFailedException", message: "CrashLoopBackOff" });
    if (!jobs && (isCrashing || !this.isTerminal)) this.job.state = "RECONCILING";
  }

  private observe(): void {
    if (!this.reconciled || (this.state === "UPGRADING" && this.job.state !== "CANCELLING")) return;
    if (this.reconciled.job?.state === "suspended" && this.isTerminal) return;
    if (!this.isSessionJob) this.observeJobManager();
    if (!this.cluster.jobs || !this.job.jobId || this.jobManager === "DEPLOYED_NOT_READY") return;
    const job = this.flinkJob;
    if (!job) {
      this.state = "DEPLOYED";
      this.job.state = "RECONCILING";
      this.error = "Job Not Found";
      return;
    }
    // A cancelled job counts as suspended, whoever cancelled it, so the next pass starts it again.
    if (job.state === "CANCELED") this.reconciled = withJob(this.reconciled, { state: "suspended" });
    const wasRunning = this.job.state === "RUNNING";
    this.job.state = job.state === "SCHEDULED" ? "CREATED" : job.state;
    // A job that keeps failing is not caught between two failures twice in a row.
    if (job.isBroken && job.state === "RUNNING" && wasRunning) this.job.state = "RESTARTING";
    if (job.state === "RUNNING" || job.state === "FINISHED") this.isStable = true;
    if (job.state === "FAILED") this.error = JSON.stringify({ type: "Job", message: job.exceptions[0]?.stacktrace });
    if (job.hasEnded && (job.newest || job.state === "CANCELED")) this.job.upgradeSavepointPath = job.newest?.path;
  }

  private deploy(mode: string | undefined, savepoint: string | undefined): void {
    const { cluster, universe } = this;
    const { image = "", job } = this.manifest.spec;
    const isLastState = mode === "last-state" && !this.isSessionJob && this.reconciled !== undefined;
    if (isLastState && !this.hasHaData) {
      cluster.deploy(undefined);
      return this.fail("HA metadata is not available");
    }
    if (isLastState && cluster.haCheckpoints.size > 0) savepoint = this.job.upgradeSavepointPath = LAST_STATE;
    if (job && !isLastState) this.job.jobId = universe.newId();
    const program = job?.entryClass
      ? programIn(job.entryClass)
      : { job: "main" as const, version: image.split(":")[1] as Version };
    const folder = this.manifest.spec.flinkConfiguration?.["state.checkpoints.dir"]?.split("/checkpoints")[1];
    const graph = { jobId: this.job.jobId ?? "", ...program, restoreFrom: savepoint, folder };
    if (this.isSessionJob) {
      const { refusal } = cluster.submit(graph);
      if (refusal) {
        this.refusedGeneration = this.generation;
        const isFirst = !this.reconciled;
        this.record({ state: "suspended", upgradeMode: mode }, "UPGRADING");
        if (isFirst) this.reconciled = undefined;
        this.job.state = "RECONCILING";
        this.error = JSON.stringify({ type: "ReconciliationException", message: refusal });
        return;
      }
    } else {
      if (job) cluster.clearHighAvailability(isLastState ? graph.jobId : undefined);
      const resultStore = job && universe.setup.hasHighAvailability ? universe.newId() : undefined;
      cluster.deploy({ replicas: 1, image, application: job && graph, resultStore });
      this.jobManager = "DEPLOYING";
    }
    this.job.state = "RECONCILING";
    this.record({ upgradeMode: mode }, "DEPLOYED");
  }

  private fail(message: string): undefined {
    this.error = JSON.stringify({ type: "UpgradeFailureException", message });
  }

  private awaitSavepoint(triggerId: string): string | undefined {
    const progress = this.flinkJob?.triggers.get(triggerId);
    if (progress?.status === "in-progress") return undefined;
    this.triggerId = undefined;
    if (progress?.status !== "done") return this.fail("The savepoint failed.");
    this.job = { ...this.job, state: "FINISHED", upgradeSavepointPath: progress.path };
    if (this.isSessionJob) this.job.jobId = undefined;
    return "savepoint";
  }

  private cancelWithoutState(): string {
    if (this.isSessionJob) this.flinkJob?.cancel();
    else {
      this.cluster.deploy(undefined);
      this.cluster.clearHighAvailability();
      this.jobManager = "MISSING";
    }
    this.job = { state: "FINISHED" };
    return "stateless";
  }

  /** Returns the mode to restore in, once the job has stopped. */
  private suspend(): string | undefined {
    const { cluster, flinkJob, hasHaData } = this;
    const { flinkVersion, job } = this.manifest.spec;
    if (this.triggerId) return this.awaitSavepoint(this.triggerId);
    if (job?.upgradeMode === "stateless") return this.cancelWithoutState();
    if (this.isTerminal && (!hasHaData || cluster.jobs)) {
      return this.job.upgradeSavepointPath === LAST_STATE ? this.fail("Manual restore required") : "savepoint";
    }
    const isNewFlink = flinkVersion !== this.reconciled?.flinkVersion;
    if (this.job.state === "RUNNING" && (job?.upgradeMode === "savepoint" || isNewFlink)) {
      this.wasSuspending = true;
      this.triggerId = this.universe.newId();
      return void flinkJob?.stopWithSavepoint({ triggerId: this.triggerId });
    }
    if (flinkJob && this.job.state !== "RECONCILING" && (isNewFlink || !hasHaData)) {
      this.wasSuspending = true;
      flinkJob.cancel();
      this.job.state = "CANCELLING";
      this.state = "UPGRADING";
      return void (this.reconciled &&= withJob(this.reconciled, { upgradeMode: "savepoint" }));
    }
    if (isNewFlink || this.isSessionJob) return undefined;
    if (!hasHaData) return cluster.jobs ? undefined : this.fail("HA metadata is not available");
    cluster.deploy(undefined);
    this.jobManager = "MISSING";
    this.job.state = "FINISHED";
    return "last-state";
  }

  private reconcile(): void {
    const { spec } = this.manifest;
    if (this.refusedGeneration === this.generation) return;
    const wantsToRun = spec.job?.state !== "suspended";
    if (!this.reconciled)
      return wantsToRun ? this.deploy(spec.job?.upgradeMode, spec.job?.initialSavepointPath) : undefined;
    if (essence(spec) === essence(this.reconciled) && this.state !== "UPGRADING" && !this.triggerId)
      return void (this.observedGeneration = this.generation);
    if (!spec.job) return this.deploy(undefined, undefined);
    if (this.reconciled.job?.state !== "suspended") {
      const upgradeMode = this.suspend();
      if (upgradeMode) this.record({ state: "suspended", upgradeMode }, wantsToRun ? "UPGRADING" : "DEPLOYED");
    } else if (wantsToRun) {
      const mode = spec.job.upgradeMode === "stateless" ? "stateless" : this.reconciled.job.upgradeMode;
      this.deploy(mode, mode === "savepoint" ? this.job.upgradeSavepointPath : undefined);
    }
  }

  /** Returns whether the finalizer can go. */
  private cleanUp(): boolean {
    const { cluster, universe } = this;
    if (this.isSessionJob) {
      const isIdle = !this.reconciled || this.reconciled.job?.state === "suspended" || this.isTerminal;
      if (isIdle || this.error === "Job Not Found" || !universe.resources.has(cluster.name)) return true;
      this.flinkJob?.cancel();
      return cluster.jobs !== undefined || !universe.setup.hasHighAvailability;
    }
    if ([...universe.resources.values()].some(({ manifest }) => manifest.spec.deploymentName === cluster.name))
      return false;
    cluster.deploy(undefined);
    cluster.clearHighAvailability();
    return true;
  }

  pass(): void {
    if (!this.triggerId) this.observe();
    if (this.isDeleting && !this.triggerId) {
      if (this.cleanUp()) this.universe.resources.delete(this.manifest.metadata.name);
    } else if (!this.isSessionJob || this.cluster.jobs || this.triggerId) this.reconcile();
  }

  /** As the API server shows it. */
  view(): OperatorResource {
    const { kind, metadata, spec } = this.manifest;
    return {
      kind,
      spec,
      metadata: {
        ...metadata,
        uid: this.uid,
        generation: this.generation,
        finalizers: ["flink"],
        deletionTimestamp: this.isDeleting ? new Date(0) : undefined,
      },
      status: {
        error: this.error,
        observedGeneration: this.observedGeneration,
        lifecycleState: this.isStable ? "STABLE" : this.state,
        jobManagerDeploymentStatus: this.isSessionJob ? undefined : this.jobManager,
        reconciliationStatus: {
          state: this.state,
          lastReconciledSpec: this.reconciled && JSON.stringify({ spec: { job: this.reconciled.job } }),
        },
        jobStatus: { ...this.job },
      },
    };
  }

  events() {
    return this.wasSuspending ? [{ metadata: {}, reason: "Suspended", involvedObject: { uid: this.uid } }] : [];
  }
}
