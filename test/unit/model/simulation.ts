// Plays a sequence of commands, and holds the outcome of each against the promises.
import { Stack } from "./pulumi";
import { EMPTY } from "./oracle";
import { FIRST_PROGRAM, specsOf, type Program } from "./program";
import { canRead } from "./storage";
import { Universe, type Setup } from "./universe";
import { Killed, ModelWorld, type Faults } from "./world";

export type Edit = Partial<Program> | "revert" | "restore-empty" | "restore-savepoint";

export type Command =
  | { do: "up"; edit?: Edit; faults?: Faults }
  | { do: "destroy"; faults?: Faults }
  | { do: "refresh" | "lose-job-manager" | "break-job-manager" | "repair" | "wait" | "delete-record" };

/** "green", "killed", or the message that the run failed with. */
export type Result = string;

const SETTLE_TICKS = 12;
const NAMES_RESTORE = /restore: \{/;

const isFaultless = (faults: Faults): boolean => Object.values(faults).every((fault) => fault === undefined);
const ofJob = ({ clusterTag, flinkVersion, ...job }: Program, { kind }: Setup): string =>
  JSON.stringify([job, kind === "application" && flinkVersion]);

export class Simulation {
  readonly universe: Universe;
  private readonly stack = new Stack();
  private program = FIRST_PROGRAM;
  private lastGreen = FIRST_PROGRAM;
  private lastApplied?: string;
  private wasKilled = false;
  private restores = 0;
  private hasLostRecord = false;
  /** After a destroy, only the name that the job had leads back to its state. */
  private keptName?: Pick<Program, "name">;
  /** Whether something outside has harmed the job since the stack last looked at it. */
  private isHarmed = false;
  /** A refusal that asks for a restore needs a reason. */
  private mayHaveLostPointer = false;

  constructor(
    private readonly setup: Setup,
    private readonly World = ModelWorld,
  ) {
    this.universe = new Universe(setup);
  }

  private loseJobManager(crashes: boolean): void {
    // Without HA an application then replays its arguments, which a preview warns of.
    if (this.setup.kind === "application" && !this.setup.hasHighAvailability) return;
    this.universe.log.push("    the JobManager is lost");
    this.isHarmed = this.mayHaveLostPointer = true;
    if (!this.setup.hasHighAvailability) this.universe.oracle.mayLoseCheckpoints = true;
    for (const cluster of this.universe.clusters.values()) if (cluster.jobs) cluster.restartJobManager({ crashes });
  }

  private async run(faults: Faults, operation: (world: ModelWorld) => Promise<void>): Promise<Result> {
    this.universe.savepointsFail = Boolean(faults.savepointsFail);
    const world = new this.World(this.universe, faults, () => this.loseJobManager(false));
    const result = await operation(world).then(
      () => "green",
      (error: Error) => {
        if (error instanceof TypeError) throw error;
        return error instanceof Killed || world.isKilled ? "killed" : error.message;
      },
    );
    this.universe.savepointsFail = false;
    this.universe.log.push(`  => ${result}`);
    return result;
  }

  private restoring(from: string): Program {
    this.universe.oracle.restoreWritten(from);
    return { ...this.program, restore: { id: String(++this.restores), from } };
  }

  private edited(edit: Edit = {}): Program {
    if (edit === "revert") return this.lastGreen;
    if (edit === "restore-empty") return this.restoring(EMPTY);
    if (edit !== "restore-savepoint") return { ...this.program, ...edit };
    const savepoint = [...this.universe.storage.values()].find((one) => one.isSavepoint && canRead("good", one));
    return this.restoring(savepoint?.path ?? EMPTY);
  }

  private runsAsWritten(): boolean {
    const { version, isSuspended, name, clusterName } = this.program;
    const active = this.universe.jobs().filter((job) => !job.hasEnded);
    if (isSuspended) return active.length === 0;
    if (this.setup.isBatch && active.length === 0) return true;
    const { jobs } = this.universe.cluster(this.setup.kind === "application" ? name : clusterName);
    return active.some(
      (job) => job.state === "RUNNING" && !job.isBroken && job.graph.version === version && jobs?.has(job.graph.jobId),
    );
  }

  private get isClusterDown(): boolean {
    return this.setup.kind === "sessionJob" && [...this.universe.clusters.values()].some((one) => one.isCrashing);
  }

  /** Whether nothing stands in the way of this program that it could be blamed for. */
  private get isHealthy(): boolean {
    const { version, clusterTag } = this.program;
    const newest = this.universe.oracle.history.at(-1);
    const isGood = ["good", "better"].includes(version) && (!newest || canRead(version, newest));
    return isGood && (this.setup.kind === "application" || clusterTag !== "neverStarts") && !this.isClusterDown;
  }

  private async up(edit?: Edit, faults: Faults = {}, isRetry = false): Promise<Result> {
    const { oracle } = this.universe;
    this.program = { ...this.edited(edit), ...this.keptName };
    if (ofJob(this.program, this.setup) !== this.lastApplied) oracle.batchMayRunAgain();
    this.lastApplied = ofJob(this.program, this.setup);
    // The operator may upgrade through the HA data, which Flink clears when the new version fails to restore from it.
    const { managedBy, upgradeMode, hasHighAvailability } = this.setup;
    const isUnwatched = upgradeMode === "last-state" || !isFaultless(faults);
    this.mayHaveLostPointer ||= managedBy === "operator" && isUnwatched && this.program.version === "misfit";
    const wasHealthy = this.isHealthy && isFaultless(faults);

    const result = await this.run(faults, (world) => this.stack.up(world, specsOf(this.setup, this.program)));
    if (result !== "green") {
      // Only the user can find out how a batch job ended that Flink has forgotten.
      if (this.setup.isBatch && result.includes("whether it succeeded is not known")) return result;
      if (result.includes("has lost its record") && this.hasLostRecord) return result;
      // Harm from outside may be reported once before it is dealt with.
      if (wasHealthy && this.isHarmed && !isRetry) {
        // If no wait has seen a batch job, whether it ran to its end cannot be known.
        if (this.wasKilled) oracle.batchMayRunAgain();
        return this.up({}, {}, true);
      }
      this.wasKilled ||= result === "killed";
      oracle.mayLoseCheckpoints ||= this.wasKilled && !hasHighAvailability;
      // Nothing that is left shows that a job never took a checkpoint.
      const isExcused = (this.mayHaveLostPointer || oracle.history.length === 0) && NAMES_RESTORE.test(result);
      if (wasHealthy && this.isHealthy && !isExcused) oracle.violated("a healthy up failed");
      return result;
    }
    this.lastGreen = this.program;
    this.keptName = undefined;
    this.hasLostRecord = false;
    if (this.stack.hasWaited && !this.program.isSuspended) oracle.hasRun();
    this.wasKilled = false;
    if (!this.isHarmed) oracle.mayLoseCheckpoints = false;
    const hasNewestRestore = this.program.restore?.id === String(this.restores) && !this.program.isSuspended;
    if (hasNewestRestore && oracle.awaitedRestore) oracle.violated("up was green, and its restore had not acted");
    if (this.stack.hasWaited && faults.loseJobManagerAt === undefined) this.isHarmed = false;
    if (!this.isHarmed && !this.runsAsWritten()) oracle.violated("up was green, and this version did not run");
    return result;
  }

  private async destroy(faults: Faults = {}): Promise<Result> {
    const { universe, setup } = this;
    // Pulumi then deletes the Kubernetes objects before anything can take a savepoint.
    if (!this.stack.knowsEveryJob) universe.oracle.mayLoseCheckpoints = true;
    const home = [...universe.records].find(([name, json]) => name.includes("-job-") && JSON.parse(json).isHome);
    if (home) this.keptName = { name: home[0].replace("-job-record", "") };
    else this.keptName ??= { name: this.program.name };
    const result = await this.run(faults, (world) => this.stack.destroy(world));
    this.lastApplied = undefined;
    // The operator's finalizer holds a session job for as long as its cluster is down.
    const mayFail = !isFaultless(faults) || (setup.managedBy === "operator" && this.isClusterDown);
    if (result !== "green" && !mayFail) universe.oracle.violated("destroy failed");
    if (result !== "green") return result;
    this.settle();
    if (universe.jobs().some((job) => !job.hasEnded)) universe.oracle.violated("the job outlived destroy");
    // Pulumi does not know of a Deployment that a killed run applied. It is left without pods, for the user to delete.
    for (const cluster of universe.clusters.values()) if (!cluster.hasPods) cluster.deploy(undefined);
    return result;
  }

  /** With a run that was killed, the record is all that knows how far it got. */
  private deleteRecord(): void {
    const record = `${this.program.name}-job-record`;
    const isAtRest =
      this.program === this.lastGreen && this.lastApplied !== undefined && !this.isHarmed && !this.wasKilled;
    if (isAtRest && !this.setup.isBatch)
      this.hasLostRecord = this.universe.records.delete(record) || this.hasLostRecord;
  }

  private settle(): void {
    for (let tick = 0; tick < SETTLE_TICKS; tick++) this.universe.tick();
  }

  async play(command: Command): Promise<Result | undefined> {
    this.universe.log.push(JSON.stringify(command));
    if (command.do === "up") return this.up(command.edit, command.faults);
    if (command.do === "destroy") return this.destroy(command.faults);
    if (command.do === "refresh") return this.run({}, (world) => this.stack.refresh(world));
    if (command.do === "wait") this.settle();
    else if (command.do === "delete-record") this.deleteRecord();
    else if (command.do !== "repair") this.loseJobManager(command.do === "break-job-manager");
    else for (const cluster of this.universe.clusters.values()) if (cluster.isCrashing) cluster.restartJobManager();
    return undefined;
  }

  /** From wherever a sequence has ended, a good version must get to run, and then be destroyed. */
  async finish(): Promise<void> {
    for (const action of ["repair", "wait", "refresh"] as const) await this.play({ do: action });
    const edit: Edit = { version: "good", clusterTag: "good", isSuspended: false };
    // A session cluster that is down is repaired as it is, before it is renamed or upgraded.
    for (const { name, isCrashing, deployment, haGraphs } of this.isClusterDown
      ? this.universe.clusters.values()
      : []) {
      const flinkVersion = ([...haGraphs.values()][0]?.flink ?? deployment?.image)?.match(/\d\.\d+/)?.[0];
      if (isCrashing) Object.assign(edit, { clusterName: name, flinkVersion });
    }
    if (this.hasLostRecord) await this.play({ do: "up", edit: "revert" });
    const needsRestore = (await this.play({ do: "up", edit })) !== "green";
    if (needsRestore && (await this.play({ do: "up", edit: "restore-empty" })) !== "green")
      this.universe.oracle.violated("not even a restore brought the job back");
    await this.play({ do: "destroy" });
  }

  /** Throws with all that has happened, if a promise has been broken. */
  verify(): void {
    const { oracle, log } = this.universe;
    if (oracle.violations[0]) throw new Error([oracle.violations[0], JSON.stringify(this.setup), ...log].join("\n"));
  }
}

export async function simulate(setup: Setup, commands: Command[], World = ModelWorld): Promise<void> {
  const simulation = new Simulation(setup, World);
  for (const command of commands) {
    await simulation.play(command);
    simulation.verify();
  }
  await simulation.finish();
  simulation.verify();
}
