// The promises, checked against what really ran. It knows nothing of records.
import { canRead, type Snapshot, type Version } from "./storage";

export const EMPTY = "empty";

export class Oracle {
  readonly violations: string[] = [];
  /** The job's snapshots since it last started anew, oldest first. */
  history: Snapshot[] = [];
  /** Where the program has said to start from, by a restore that has not acted yet. */
  private readonly restores: string[] = [];
  /** Until the job has run from a restore, taking that back leads to the history from before it. */
  private beforeRestore?: { history: Snapshot[]; from: string };
  /** The newest restore's state, until a job has started from it. */
  awaitedRestore?: string;
  /** Whether checkpoints may be lost, as nothing is left that points to them. */
  mayLoseCheckpoints = false;
  private batchRunsLeft = 0;

  constructor(private readonly log: (line: string) => void) {}

  violated(promise: string): void {
    this.log(`VIOLATED: ${promise}`);
    this.violations.push(promise);
  }

  restoreWritten(from: string): void {
    this.restores.push(from);
    this.awaitedRestore = from;
  }

  snapshotTaken(snapshot: Snapshot): void {
    this.history.push(snapshot);
    this.hasRun();
  }

  hasRun(): void {
    this.beforeRestore = undefined;
  }

  /** A job starts from the newest checkpoint or savepoint that its version can read. */
  jobStarted(version: Version, from: Snapshot | undefined): void {
    const path = from?.path ?? EMPTY;
    const expected = this.history.findLast((snapshot) => canRead(version, snapshot)) ?? this.history.at(-1);
    this.log(`${version} starts from ${path}`);
    const index = from ? this.history.indexOf(from) : -1;
    const dropsOnlyCheckpoints = (!from || index >= 0) && !this.history.slice(index + 1).some((one) => one.isSavepoint);
    if (path === (expected?.path ?? EMPTY) || (this.mayLoseCheckpoints && dropsOnlyCheckpoints)) {
      this.history.length = index + 1;
    } else if (this.restores.includes(path)) {
      this.restores.splice(this.restores.indexOf(path), 1);
      this.beforeRestore = { history: this.beforeRestore?.history ?? this.history, from: path };
      this.history = from ? [from] : [];
    } else if (this.beforeRestore) {
      this.restores.push(this.beforeRestore.from);
      this.history = this.beforeRestore.history;
      this.beforeRestore = undefined;
      this.jobStarted(version, from);
    } else this.violated(`state was lost: ${version} started from ${path}, and not from ${expected?.path}`);
    if (path === this.awaitedRestore) this.awaitedRestore = undefined;
  }

  copiesRunning(count: number): void {
    if (count > 1) this.violated(`${count} copies ran at once`);
  }

  batchMayRunAgain(): void {
    this.batchRunsLeft++;
  }

  batchFinished(): void {
    this.log("the batch job finishes");
    if (--this.batchRunsLeft < 0) this.violated("a batch job ran again with no change");
  }
}
