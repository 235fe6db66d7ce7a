// One job on one JobManager, and what Flink's REST API says about it.
import type {
  Checkpoint,
  JobException,
  JobOverview,
  SavepointProgress,
  SavepointRequest,
} from "../../../sdk/clients/flinkTypes";
import { HELD_PATH } from "../../../sdk/render/hold";
import type { JobDetails } from "../../../sdk/status/observation";
import type { FlinkCluster } from "./flink";
import type { Oracle } from "./oracle";
import { canRead, type JobName, type Snapshot, type Version } from "./storage";

/** What was submitted. HA stores this, and recovers the job from it. */
export interface Graph {
  jobId: string;
  job: JobName;
  version: Version;
  restoreFrom?: string;
  /** Its own, below the cluster's directories. */
  folder?: string;
}

const CACHE_MS = 3000;
const BATCH_TICKS = 4;
const SAVEPOINT_TICKS = 2;

function statisticsOf(snapshot: Snapshot | undefined, isDiscarded = false): Checkpoint | undefined {
  return (
    snapshot && {
      id: snapshot.id,
      external_path: snapshot.path,
      is_savepoint: snapshot.isSavepoint,
      checkpoint_type: snapshot.isSavepoint ? "SYNC_SAVEPOINT" : "CHECKPOINT",
      discarded: isDiscarded,
    }
  );
}

export class Job {
  /** "SCHEDULED" is what Flink already calls RUNNING, with no task running yet. */
  state: "INITIALIZING" | "SCHEDULED" | "RUNNING" | "RESTARTING" | "FINISHED" | "CANCELED" | "FAILED" = "INITIALIZING";
  restored?: Snapshot;
  completed?: Snapshot;
  savepoint?: Snapshot;
  readonly exceptions: JobException[] = [];
  readonly triggers = new Map<string, SavepointProgress>();
  private stopping?: { triggerId: string; directory?: string; ticksLeft: number };
  private checkpointTrigger?: string;
  private ticksRun = 0;
  private readonly startedAt: number;
  private changedAt = 0;
  /** Flink answers from a cache, so a job that has just ended shows its statistics from before. */
  private cached?: JobDetails;
  private detailsATickAgo?: JobDetails;

  constructor(
    readonly graph: Graph,
    public cluster: FlinkCluster,
  ) {
    this.startedAt = cluster.universe.now;
  }

  private get oracle(): Oracle {
    return this.cluster.universe.oracles[this.graph.job];
  }

  private get isBatch(): boolean {
    return this.cluster.universe.setup.isBatch && this.graph.job === "main";
  }

  get hasEnded(): boolean {
    return ["FINISHED", "CANCELED", "FAILED"].includes(this.state);
  }

  get newest(): Snapshot | undefined {
    return this.savepoint ?? this.completed ?? this.restored;
  }

  private become(state: Job["state"]): void {
    this.state = state;
    this.changedAt = this.cluster.universe.now;
    if (state !== "RUNNING" && this.stopping) this.failSavepoint("The job is not running.");
    if (state !== "RUNNING")
      this.endCheckpoint({ status: "failed", stackTrace: "Checkpoint Coordinator is suspending." });
    if (!this.hasEnded) return;
    this.cached = this.detailsATickAgo ?? { exceptions: [], isFinal: false };
    this.cluster.jobEnded(this);
  }

  fail(message: string, state: Job["state"] = "FAILED"): void {
    const stacktrace = `java.lang.IllegalStateException: ${message}`;
    this.exceptions.unshift({ exceptionName: "", stacktrace, timestamp: this.cluster.universe.now });
    this.become(state);
  }

  /** A checkpoint in the HA data beats the configured savepoint. A restored savepoint is entered there, by its number. */
  restore(): void {
    const { jobId, version } = this.graph;
    const given = this.graph.restoreFrom === HELD_PATH ? this.cluster.handover : this.graph.restoreFrom;
    if (this.graph.restoreFrom === HELD_PATH && !given) return;
    const restoreFrom = given === "empty" ? undefined : given;
    const path = this.cluster.haCheckpoints.get(jobId)?.path ?? restoreFrom?.replace(/\/_metadata$/, "");
    const snapshot = path ? this.cluster.universe.storage.get(path) : undefined;
    if (path && !snapshot) return this.fail(`Cannot find checkpoint or savepoint file/directory '${path}'`);
    if (snapshot && !canRead(version, snapshot)) return this.fail("Cannot map checkpoint/savepoint state");
    this.restored = snapshot;
    if (snapshot) this.cluster.rememberCheckpoint(jobId, snapshot);
    this.become("SCHEDULED");
  }

  private snapshot(isSavepoint: boolean): Snapshot {
    const { universe, directory } = this.cluster;
    const { jobId, version, folder = "" } = this.graph;
    const id = (this.newest?.id ?? 0) + 1;
    const path = isSavepoint
      ? `${this.stopping?.directory ?? `${directory}/savepoints${folder}`}/savepoint-${jobId.slice(0, 6)}-${universe.newId().slice(0, 6)}`
      : `${directory}/checkpoints${folder}/${jobId}/chk-${id}`;
    const snapshot = { id, path, writer: version, isSavepoint, time: universe.storageTime() };
    // A job keeps one checkpoint of its own, and none once it has finished.
    const subsumed = this.completed ?? this.restored;
    if (subsumed?.path.includes(`/${jobId}/`)) universe.storage.delete(subsumed.path);
    universe.storage.set(path, snapshot);
    this.oracle.snapshotTaken(snapshot);
    return snapshot;
  }

  private checkpoint(): void {
    if (this.graph.version === "failsCheckpoints") return this.fail("The sink cannot flush.", "RESTARTING");
    this.completed = this.snapshot(false);
    this.cluster.rememberCheckpoint(this.graph.jobId, this.completed);
    this.endCheckpoint({ status: "done", path: this.completed.path });
  }

  triggerCheckpoint(triggerId: string): void {
    this.checkpointTrigger = triggerId;
    this.triggers.set(triggerId, { status: "in-progress" });
    if (this.state !== "RUNNING")
      this.endCheckpoint({ status: "failed", stackTrace: "Not all required tasks are currently running." });
  }

  private endCheckpoint(progress: SavepointProgress): void {
    if (this.checkpointTrigger) this.triggers.set(this.checkpointTrigger, progress);
    this.checkpointTrigger = undefined;
  }

  private failSavepoint(reason: string): void {
    const stackTrace = `org.apache.flink.runtime.checkpoint.CheckpointException: ${reason}`;
    if (this.stopping) this.triggers.set(this.stopping.triggerId, { status: "failed", stackTrace });
    this.stopping = undefined;
  }

  /** A trigger id that is repeated starts nothing new, even after a failure. */
  stopWithSavepoint({ triggerId, directory }: SavepointRequest): void {
    if (this.triggers.has(triggerId)) return;
    if (this.stopping || this.state !== "RUNNING")
      return void this.triggers.set(triggerId, { status: "failed", stackTrace: "Not all tasks are running." });
    this.triggers.set(triggerId, { status: "in-progress" });
    this.stopping = { triggerId, directory, ticksLeft: SAVEPOINT_TICKS };
  }

  private finishSavepoint(triggerId: string): void {
    const { universe } = this.cluster;
    if (universe.savepointsFail || this.isBatch) return this.failSavepoint("It cannot be written.");
    if (this.graph.version === "failsCheckpoints") return this.fail("The sink cannot flush.", "RESTARTING");
    this.savepoint = this.snapshot(true);
    this.triggers.set(triggerId, { status: "done", path: this.savepoint.path });
    this.stopping = undefined;
    this.become("FINISHED");
    universe.afterSavepoint?.();
  }

  /** A job that is still initializing finishes that first. */
  cancel(): void {
    if (this.state === "INITIALIZING") this.restore();
    if (this.hasEnded || this.state === "INITIALIZING") return;
    this.become("CANCELED");
  }

  private run(): void {
    const { setup } = this.cluster.universe;
    const { version } = this.graph;
    this.ticksRun++;
    if (version === "poisons" && !this.isBatch && !this.completed) this.checkpoint();
    if (this.isBroken) return this.fail("A bad record.", "RESTARTING");
    if (this.isBatch && this.ticksRun >= BATCH_TICKS) {
      this.oracle.batchFinished();
      return this.become("FINISHED");
    }
    if (this.stopping && --this.stopping.ticksLeft === 0) return this.finishSavepoint(this.stopping.triggerId);
    const interval = this.graph.job === "main" ? setup.ticksPerCheckpoint : 1;
    if (!this.isBatch && (this.checkpointTrigger || this.ticksRun % interval === 0)) this.checkpoint();
  }

  get isBroken(): boolean {
    return this.graph.version === "crashLoops" || this.graph.version === "poisons";
  }

  tick(): void {
    if (this.cluster.universe.now - this.changedAt > CACHE_MS) this.cached = undefined;
    if (!this.hasEnded) this.detailsATickAgo = this.details();
    if (this.state === "INITIALIZING") return this.restore();
    if (this.state === "SCHEDULED") this.oracle.jobStarted(this.graph, this.restored);
    if (this.state === "RUNNING") this.run();
    else if (!this.hasEnded) {
      this.become("RUNNING");
      // Its tasks throw within a moment, so it is seen running only after a first failure.
      if (this.isBroken && this.exceptions.length === 0) this.run();
    }
  }

  overview(): JobOverview {
    const { now } = this.cluster.universe;
    return {
      jid: this.graph.jobId,
      name: this.graph.version,
      state: this.state === "SCHEDULED" ? "RUNNING" : this.state,
      "start-time": this.startedAt,
      duration: (this.hasEnded ? this.changedAt : now) - this.startedAt,
      "last-modification": this.changedAt,
      jobType: this.isBatch ? "BATCH" : "STREAMING",
      tasks: { total: 1, running: Number(this.state === "RUNNING"), finished: Number(this.state === "FINISHED") },
    };
  }

  details(): JobDetails {
    if (this.cached) return this.cached;
    if (this.state === "INITIALIZING") return { exceptions: [], isFinal: false };
    const checkpoints = {
      restored: statisticsOf(this.restored),
      completed: statisticsOf(this.completed, this.state === "FINISHED"),
      savepoint: statisticsOf(this.savepoint),
    };
    return { exceptions: [...this.exceptions], checkpoints, isFinal: this.hasEnded };
  }
}
