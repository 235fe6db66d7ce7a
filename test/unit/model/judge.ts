// Holds the outcome of a command against the promises. What a job starts from is for its oracle to judge.
import type { Target } from "../../../sdk/spec/types";
import { jobIdPrefixOf } from "../../../sdk/storage/layout";
import type { Accidents } from "./accidents";
import type { Author } from "./author";
import type { Race, Result } from "./commands";
import { isSessionClusterDown, mustSurvive, runsAsWritten, SPARES_NEIGHBOUR } from "./expectations";
import { EMPTY } from "./oracle";
import type { Program } from "./program";
import type { Stack } from "./pulumi";
import { isFaultless, losesJobManager, type Faults } from "./run";
import type { Universe } from "./universe";

/** A session job's state is known by its folder, or by how its job id begins. */
function isMarkedAs(name: string, path: string): boolean {
  return (
    path.includes(`/default.${name}/`) ||
    new RegExp(`[/-]${jobIdPrefixOf({ namespace: "default", name } as Target)}`).test(path)
  );
}

export class Judge {
  constructor(
    private readonly universe: Universe,
    private readonly author: Author,
    private readonly accidents: Accidents,
  ) {}

  greenUp({ hasWaited }: Stack, faults: Faults): void {
    const { author, accidents, universe } = this;
    const [{ program }, oracle] = [author, universe.oracles.main];
    const hasSeenItRun = hasWaited && !program.isSuspended;
    const isNeighbourWell = universe.setup.neighbour !== "same-stack" || universe.jobs("neighbour").length > 0;
    if (hasSeenItRun) oracle.hasRun();
    if (hasSeenItRun && universe.storage.has(oracle.history.at(-1)?.path ?? "")) accidents.hasLostSavepoint = false;
    accidents.isUnwatched = program.waitsForNothing || (accidents.isUnwatched && !hasSeenItRun);
    if (hasSeenItRun && isNeighbourWell && isFaultless(faults)) accidents.isHarmed = false;
    // A held cluster that no record names stays until the job's next restart.
    if (!accidents.hasEverLostRecord && !accidents.hasBeenCancelled && universe.warm.leftOver().length > 0)
      universe.violated("up was green, and a second cluster was left");
    if (program.waitsForNothing) return;
    // An `up` that changes nothing does not look at the job, and a JobManager may be lost just after its wait.
    const mayBeDownUnseen = accidents.isHarmed && (!hasWaited || losesJobManager(faults));
    // The operator keeps a suspended job's JobManager, which without high availability runs it again when it restarts.
    const { managedBy, kind, hasHighAvailability } = universe.setup;
    const isLeftByOperator = program.isSuspended && managedBy === "operator" && kind === "application";
    if (mayBeDownUnseen || (isLeftByOperator && !hasHighAvailability && accidents.isHarmed)) return;

    accidents.isAtRest = !accidents.isHarmed;
    const awaitsRestore = author.hasNewestRestore && !program.isSuspended && oracle.awaitedRestore;
    if (awaitsRestore) universe.violated("up was green, and its restore had not acted");
    if (!runsAsWritten(universe, program)) universe.violated("up was green, and this version did not run");
  }

  /**
   * For an `up` that nothing has disturbed. `stable` is the program that ran before it, if the job was at rest.
   * Returns whether that has been brought back.
   */
  failedUp(result: Result, stable: Program | undefined): boolean {
    const { universe, author } = this;
    if (!stable || !mustSurvive(universe, stable, author.program)) return false;
    if (!runsAsWritten(universe, stable)) universe.violated("a bad version left the job down");
    return result.includes("has been rolled back");
  }

  /** A cancelled run goes on after the second has ended, and a rival's job is destroyed, so only a neighbour's run is judged. */
  greenRace({ hasWaited }: Stack, race: Race): void {
    const { program } = this.author;
    const mustRun = race.with === "neighbour" && hasWaited && !program.waitsForNothing;
    if (mustRun && !runsAsWritten(this.universe, program))
      this.universe.violated("up was green, and this version did not run");
  }

  /** For a neighbour that ran before an `up` of the job. A JobManager that is lost meanwhile may take it along. */
  neighbour(faults: Faults): void {
    const { universe } = this;
    if (losesJobManager(faults)) return;
    universe.settle();
    if (universe.jobs("neighbour").length === 0) universe.violated("a change to one job has ended its neighbour");
  }

  failedDestroy(result: Result, faults: Faults, isNeighbourDeclared: boolean): void {
    const { universe } = this;
    const { neighbour, managedBy } = universe.setup;
    // One that was destroyed while its cluster was down comes back with it, as that destroy has warned.
    const hasNeighbour = neighbour === "other-stack" && (isNeighbourDeclared || universe.jobs("neighbour").length > 0);
    // The operator's finalizer holds a session job for as long as its cluster is down, and a cluster while it has jobs.
    const isHeldByOperator = managedBy === "operator" && (isSessionClusterDown(universe) || hasNeighbour);
    const sparesNeighbour = hasNeighbour && SPARES_NEIGHBOUR.test(result);
    if (isFaultless(faults) && !isHeldByOperator && !sparesNeighbour) universe.violated("destroy failed");
    this.accidents.harm("a part of the stack is gone");
  }

  /**
   * Once neither the record nor the stack knows the job, only its present folders can tell of its state. Nothing then
   * leads to state that has been deleted, lies under a previous name, or is from before an adoption.
   */
  noteLostTrail(stack: Stack): void {
    if (!this.accidents.hasLostRecord || stack.has("job", "job")) return;
    const { setup, storage, oracles } = this.universe;
    const newest = oracles.main.history.at(-1)?.path ?? "";
    const isUnmarked = setup.isAppliedByHand && !/\/final-|\/default\.\w+\//.test(newest);
    const { name, clusterName } = this.author.program;
    const folders = setup.kind === "application" ? `/default/${name}/` : `/default/${clusterName}/`;
    const isHere = (path: string) => path.includes(folders) && (setup.kind === "application" || isMarkedAs(name, path));
    const isElsewhere = this.author.hasRenamed && !isHere(newest);
    const newestHere = oracles.main.history.findLast(({ path }) => isHere(path) && storage.has(path));
    if (isElsewhere && newestHere) oracles.main.mayStartFrom(newestHere.path);
    if (isElsewhere || (isUnmarked && setup.kind === "sessionJob")) oracles.main.mayStartFrom(EMPTY);
    oracles.main.acceptWhatIsLeft(storage);
  }
}
