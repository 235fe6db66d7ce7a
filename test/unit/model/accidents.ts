// What happens to a job from outside, and what the promises can still ask of the library afterwards.
import { parseRecord } from "../../../sdk/record/parse";
import { launchOf } from "../../../sdk/record/progress";
import type { Program } from "./program";
import type { Universe } from "./universe";

export class Accidents {
  /** Whether the job or its record has been harmed since the stack last saw it run. */
  isHarmed = false;
  hasBeenCancelled = false;
  hasLostRecord = false;
  hasEverLostRecord = false;
  /** Whether a savepoint has been lost, and the job has not been seen to run with newer state since. */
  hasLostSavepoint = false;
  /** Whether the last `up` was green and waited, and nothing has happened since. */
  isAtRest = false;
  /** Whether a run has ended without seeing the job run, since the last that did. */
  isUnwatched = false;

  constructor(private readonly universe: Universe) {}

  missesSavepoint({ restore }: Program): boolean {
    const namesLostState = restore?.from.includes("/") && !this.universe.storage.has(restore.from);
    return this.hasLostSavepoint || Boolean(namesLostState);
  }

  harm(what: string): void {
    this.universe.say(what);
    this.isHarmed = true;
    this.isAtRest = false;
  }

  /** Of a batch job that no wait has seen, nothing is left to say that it ran once its JobManager has restarted. */
  jobManagerForgets(): void {
    if (!this.isAtRest) this.universe.oracles.main.batchMayRunAgain();
  }

  loseJobManager({ crashes = false } = {}): void {
    this.jobManagerForgets();
    this.harm("the JobManager is lost");
    const { clusters, setup } = this.universe;
    const up = [...clusters.values()].filter(({ jobs }) => jobs);
    const hit = up.filter(({ name, app }) => setup.loses === (name === app ? "running" : "held"));
    for (const cluster of hit.length > 0 ? hit : up) cluster.restartJobManager({ crashes });
  }

  repair(): void {
    for (const cluster of this.universe.clusters.values()) if (cluster.isCrashing) cluster.restartJobManager();
  }

  deleteRecord(name: string): void {
    // A request that is on its way arrives sooner than anyone could do this.
    while (this.universe.delayed.some(({ ticksLeft }) => ticksLeft > 0)) this.universe.tick();
    if (!this.universe.records.delete(`${name}-job-record`)) return;
    this.hasLostRecord = this.hasEverLostRecord = true;
    this.harm("the record is lost");
    this.universe.oracles.main.recordLost();
  }

  stopByHand(name: string): void {
    const { universe } = this;
    this.harm("the job is stopped with a savepoint and deleted, by hand");
    for (const job of universe.jobs("main")) job.stopWithSavepoint({ triggerId: universe.newId() });
    universe.settle();
    universe.resources.get(name)?.delete();
    if (universe.setup.kind === "application") universe.cluster(name).deploy(undefined);
    universe.settle();
  }

  /** Pulumi does not know of a session cluster that a killed run applied, and so leaves it behind in a rename. */
  deleteEmptyCluster(name = ""): void {
    const { setup, clusters, resources } = this.universe;
    const cluster = setup.kind === "sessionJob" ? clusters.get(name) : undefined;
    if (!cluster || cluster.haGraphs.size > 0 || [...(cluster.jobs?.values() ?? [])].some((job) => !job.hasEnded))
      return;
    resources.get(name)?.delete();
    cluster.deploy(undefined);
  }

  /** A killed run may have reserved a name without its stack learning of that. */
  releaseUnusedName(recordName = ""): void {
    const stored = this.universe.records.get(recordName);
    if (stored && !launchOf(parseRecord(stored))) this.universe.records.delete(recordName);
  }

  /** One that no record has ever named would leave no trace. */
  deleteSavepoint(): void {
    const { oracles, records, storage } = this.universe;
    const path = oracles.main.history.findLast(({ isSavepoint }) => isSavepoint)?.path;
    const isNamed = path && [...records.values()].some(({ data }) => data!["record.json"].includes(path));
    // A job that has read it, and is about to start, has not lost it.
    const isRead = this.universe
      .jobs("main")
      .some(({ restored, state }) => restored?.path === path && state === "SCHEDULED");
    if (!isNamed || isRead || !storage.delete(path)) return;
    this.hasLostSavepoint = true;
    this.harm(`${path} is lost`);
  }
}
