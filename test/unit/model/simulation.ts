// Plays a sequence of commands, and has the outcome of each judged.
import { parseRecord } from "../../../sdk/record/parse";
import { launchOf } from "../../../sdk/record/progress";
import { Accidents } from "./accidents";
import { bringsJobBack } from "./advice";
import { Author } from "./author";
import { ModelClients } from "./clients";
import type { Command, Edit, Race, Result } from "./commands";
import { CANNOT_BE_ADOPTED, isHealthy, isRightlyRefused, judgePreview, SPARES_NEIGHBOUR } from "./expectations";
import { Judge } from "./judge";
import { applyByHand } from "./kubernetes";
import { componentsOf, FIRST_PROGRAM, neighbourOf } from "./program";
import { Stack, type Options } from "./pulumi";
import { isFaultless, Killed, Run, type Faults } from "./run";
import { Universe, type Setup } from "./universe";

export interface SimulationOptions {
  Clients?: typeof ModelClients;
  isTraced?: boolean;
}

export class Simulation {
  readonly universe: Universe;
  private readonly author: Author;
  private readonly accidents: Accidents;
  private readonly judge: Judge;
  private stack = new Stack("dev");
  private options: Options = {};
  private isAdoptingJob = false;
  private readonly neighbours = new Stack("neighbours");
  /** Those that have won a session cluster, and may not delete it while jobs that a destroy left behind run there. */
  private readonly heldRivals: Stack[] = [];
  private neighbourVersion?: "good" | "better" | "destroyed";

  constructor(
    private readonly setup: Setup,
    private readonly simulationOptions: SimulationOptions = {},
  ) {
    this.universe = new Universe(setup, simulationOptions.isTraced ?? true);
    this.author = new Author(this.universe);
    this.accidents = new Accidents(this.universe);
    this.judge = new Judge(this.universe, this.author, this.accidents);
    if (!setup.isAppliedByHand) return;
    this.author.edit();
    applyByHand(this.universe, componentsOf(setup, FIRST_PROGRAM));
    this.adoptNext();
  }

  private get oracle() {
    return this.universe.oracles.main;
  }

  /** After a rollback, the stack knows only the launch that failed. */
  private launchId(): string | undefined {
    const stored = this.universe.records.get(`${this.author.lastGreen.name}-job-record`);
    const launch = stored && launchOf(parseRecord(stored));
    return launch?.rollback ? launch.id : this.stack.launchIdOf("job");
  }

  private adoptNext(): void {
    this.options = { adopt: true };
    this.isAdoptingJob = true;
    this.author.keepAll();
    this.accidents.isAtRest = false;
  }

  private newRun(faults: Faults = {}): Run {
    return new Run(this.universe, faults, () => this.accidents.loseJobManager());
  }

  private async perform(run: Run, operation: (clients: ModelClients) => Promise<void>): Promise<Result> {
    const { universe, accidents } = this;
    const { Clients = ModelClients } = this.simulationOptions;
    if (run.faults.savepointsFail) universe.savepointsFail = true;
    // The operator shows that failure until it has tried again.
    if (run.faults.savepointsFail && this.setup.managedBy === "operator") accidents.harm("savepoints fail");
    if (run.faults.failedReads?.of === "storage") accidents.harm("the storage cannot be read");
    if (run.faults.losesSavepointPath) universe.afterSavepoint = () => accidents.loseJobManager();
    const result = await operation(new Clients(run)).then(
      () => "green",
      (error: Error) => {
        if (error instanceof TypeError || error instanceof ReferenceError) throw error;
        return error instanceof Killed || run.isKilled ? "killed" : error.message;
      },
    );
    if (result !== "green") accidents.isUnwatched = true;
    universe.savepointsFail = false;
    universe.afterSavepoint = undefined;
    universe.log.push(`  => ${result}`);
    return result;
  }

  private upOf(stack: Stack, run = this.newRun(), options = this.options): Promise<Result> {
    return this.perform(run, (clients) => stack.up(clients, componentsOf(this.setup, this.author.program), options));
  }

  private upNeighbour(): Promise<Result> {
    const version = this.neighbourVersion === "good" ? "better" : "good";
    this.neighbourVersion = version;
    const program = [neighbourOf(this.setup, FIRST_PROGRAM.clusterName, version)];
    return this.perform(this.newRun(), (clients) => this.neighbours.up(clients, program));
  }

  private canRace({ with: other }: Race): boolean {
    if (other === "neighbour") return this.setup.neighbour === "other-stack";
    // Under other names, a rival's job would be another job.
    return other === "itself" || !this.author.hasRenamed;
  }

  /** Returns the result of the run that goes on as this stack. */
  private async race(first: Run, { with: other, at }: Race): Promise<Result> {
    const { stack } = this;
    const rival = new Stack("rival");
    let second: Promise<Result> | undefined;
    const startSecond = () => {
      this.universe.say(`a second run begins: ${other}`);
      if (other === "neighbour") return (second = this.upNeighbour());
      if (other === "rival") return (second = this.upOf(rival, this.newRun(), {}));
      first.isCancelled = this.accidents.hasBeenCancelled = true;
      this.stack = stack.copy();
      return (second = this.upOf(this.stack));
    };
    if (at === undefined) void startSecond();
    else first.pause = { at, until: startSecond };
    const ofFirst = await this.upOf(stack, first);
    const ofSecond = await second;
    if (ofSecond === undefined) return ofFirst;

    // What the one run has in hand, the other may upset.
    this.accidents.harm("both runs have ended");
    if (other !== "rival") return other === "itself" ? ofSecond : ofFirst;
    if (ofFirst === "green" && ofSecond === "green") this.universe.violated("two stacks own one job");
    this.author.keepNames();
    const destroyed = await this.perform(this.newRun(), (clients) => rival.destroy(clients));
    if (SPARES_NEIGHBOUR.test(destroyed)) this.heldRivals.push(rival);
    this.author.sawDestroy();
    return ofFirst;
  }

  private async up(edit?: Edit, faults: Faults = {}, race?: Race): Promise<Result> {
    const { universe, setup, author, accidents } = this;
    const { clusterTag, flinkVersion } = author.program;
    author.edit(this.isAdoptingJob ? {} : edit);
    this.judge.noteLostTrail(this.stack);
    if (clusterTag !== author.program.clusterTag || flinkVersion !== author.program.flinkVersion)
      accidents.jobManagerForgets();
    const before = {
      ...accidents,
      neighbourRan: universe.jobs("neighbour").length > 0,
      launchId: this.launchId(),
      stable: accidents.isAtRest ? author.lastGreen : undefined,
    };
    const isUndisturbed =
      isFaultless(faults) && !race && !before.isHarmed && !accidents.missesSavepoint(author.program);
    const mustSucceed = isUndisturbed && isHealthy(universe, author.program);

    const run = this.newRun(faults);
    const result = await (race && this.canRace(race) ? this.race(run, race) : this.upOf(this.stack, run));
    accidents.isAtRest = false;
    this.isAdoptingJob &&= !this.stack.has("job", "rollout");
    // An adoption restarts nothing, so it tells the user to leave out a restore that has not acted.
    if (result.includes("restore: live not set")) {
      author.edit({ restore: undefined });
      return this.up();
    }
    if (result !== "green") {
      const isWrong = mustSucceed && isHealthy(universe, author.program) && !isRightlyRefused(universe, result, before);
      if (isWrong) universe.violated("a healthy up failed");
      if (isUndisturbed) accidents.isAtRest = this.judge.failedUp(result, before.stable);
      return result;
    }

    author.sawGreen();
    this.options = {};
    if (race) {
      this.judge.greenRace(this.stack, race);
      return result;
    }
    accidents.hasLostRecord = false;
    const canJudgePreview = before.isAtRest && !accidents.isHarmed;
    if (canJudgePreview) judgePreview(universe, run.said, before.launchId !== this.launchId());
    this.judge.greenUp(this.stack, run.faults);
    if (before.neighbourRan) this.judge.neighbour(faults);
    if (setup.neighbour === "other-stack" && !this.neighbourVersion) await this.upNeighbour();
    return result;
  }

  private async destroy(faults: Faults = {}): Promise<Result> {
    const { universe, author, accidents } = this;
    // A stack that has yet to adopt the job has nothing to destroy.
    if (this.options.adopt) return this.up();
    author.keepNames();
    const canStopFirst = this.stack.has("job", "job") || this.stack.has("job", "finalizer");
    if (!canStopFirst) accidents.harm("Pulumi deletes the objects before anything can stop the job");
    const result = await this.perform(this.newRun(faults), (clients) => this.stack.destroy(clients));
    author.sawDestroy();
    accidents.isAtRest = false;
    this.judge.noteLostTrail(this.stack);
    if (result !== "green") {
      this.judge.failedDestroy(
        result,
        faults,
        this.neighbourVersion !== undefined && this.neighbourVersion !== "destroyed",
      );
      return result;
    }
    universe.settle();
    if (universe.jobs("main").length > 0) universe.violated("the job outlived destroy");
    // Pulumi does not know of a Deployment that a killed run applied. It is left without pods, for the user to delete.
    for (const cluster of universe.clusters.values()) if (!cluster.hasPods) cluster.deploy(undefined);
    return result;
  }

  private async transfer(faults: Faults = {}): Promise<Result> {
    if (this.options.adopt) return this.up({}, faults);
    // An adoption rightly refuses objects that a cancelled run has changed behind the stack's back.
    if (this.accidents.hasBeenCancelled) await this.refresh();
    this.options = { retainOnDelete: true };
    const retained = await this.up();
    this.options = {};
    if (retained !== "green") return retained;

    // The former stack is removed, and deletes nothing.
    const { isAtRest } = this.accidents;
    const { starts } = this.oracle;
    this.stack = new Stack(`heir-of-${this.stack.name}`);
    this.adoptNext();
    const result = await this.up({}, faults);
    if (isAtRest && !this.accidents.isHarmed && this.oracle.starts > starts)
      this.universe.violated("an adoption restarted the job");
    return result;
  }

  private refresh(faults?: Faults): Promise<Result> {
    return this.perform(this.newRun(faults), (clients) => this.stack.refresh(clients));
  }

  async play(command: Command): Promise<Result | void> {
    const { universe, accidents } = this;
    universe.log.push(universe.isTraced ? JSON.stringify(command) : command.do);
    switch (command.do) {
      case "up":
        return this.up(command.edit, command.faults, command.race);
      case "destroy":
        return this.destroy(command.faults);
      case "transfer":
        return this.transfer(command.faults);
      case "refresh":
        return this.refresh(command.faults);
      case "wait":
        return universe.settle();
      case "repair":
        return accidents.repair();
      case "delete-record":
        accidents.deleteRecord(this.author.program.name);
        return this.judge.noteLostTrail(this.stack);
      case "delete-savepoint":
        accidents.deleteSavepoint();
        this.author.sawLostSavepoint(accidents.isUnwatched);
        return this.judge.noteLostTrail(this.stack);
      default:
        return accidents.loseJobManager({ crashes: command.do === "break-job-manager" });
    }
  }

  /** Without its record, nothing says that the stack which launched a job has let it go. */
  private giveUpLostAdoption(result: Result): void {
    if (!this.options.adopt || !this.accidents.hasLostRecord) return;
    if (CANNOT_BE_ADOPTED.test(result)) this.accidents.stopByHand(this.author.program.name);
    this.isAdoptingJob = false;
    this.author.keepNothing();
  }

  /** From wherever a sequence has ended, a good version must get to run. */
  async recover(): Promise<void> {
    const { author, universe } = this;
    universe.log.push("recover");
    this.accidents.repair();
    universe.settle();
    if (this.neighbourVersion) await this.perform(this.newRun(), (clients) => this.neighbours.destroy(clients));
    this.neighbourVersion = "destroyed";
    for (const rival of this.heldRivals.splice(0)) {
      this.accidents.stopByHand(author.program.name);
      await this.perform(this.newRun(), (clients) => rival.destroy(clients));
    }
    const isBack = await bringsJobBack({
      author,
      accidents: this.accidents,
      up: (edit) => this.up(edit),
      refresh: () => this.refresh(),
      giveUpLostAdoption: (result) => this.giveUpLostAdoption(result),
    });
    if (!isBack) universe.violated("not even a restore brought the job back");
  }

  async finish(): Promise<void> {
    await this.recover();
    await this.play({ do: "destroy" });
  }

  /** Throws with all that has happened, if a promise has been broken. */
  verify(): void {
    const { violations, log } = this.universe;
    if (violations[0]) throw new Error([violations[0], JSON.stringify(this.setup), ...log].join("\n"));
  }
}

export async function simulate(setup: Setup, commands: Command[], options?: SimulationOptions): Promise<void> {
  const simulation = new Simulation(setup, options);
  for (const command of commands) {
    await simulation.play(command);
    simulation.verify();
  }
  await simulation.finish();
  simulation.verify();
}
