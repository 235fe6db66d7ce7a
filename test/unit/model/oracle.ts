// The promises for one job, checked against what really ran. It knows nothing of records.
import type { Graph } from "./job";
import type { Snapshot, Storage } from "./storage";

export const EMPTY = "empty";

interface Court {
  say(line: string): void;
  violated(promise: string): void;
}

export class Oracle {
  /** The job's snapshots since it last started anew, oldest first. */
  history: Snapshot[] = [];
  /** The newest restore's state, until a job has started from it. */
  awaitedRestore?: string;
  starts = 0;
  /** Where the program has said to start from, by a restore that has not acted yet. */
  private readonly restores: string[] = [];
  /** Until the job has run from a restore, taking that back leads to the history from before it. */
  private beforeRestore?: { history: Snapshot[]; from: string };
  private isRunAgainByFlink = false;
  /** What Flink has gone back from, and to, is as good to go on from as what it has written since. */
  private readonly beforeRunAgain: Snapshot[][] = [];
  private batchRunsLeft = 0;

  constructor(
    private readonly court: Court,
    private readonly name: string,
    private readonly isStateless: boolean,
  ) {}

  restoreWritten(from: string): void {
    this.restores.push(from);
    this.awaitedRestore = from;
  }

  mayStartFrom(path: string): void {
    this.restores.push(path);
  }

  /** A restore to "latest" asks for the newest state that is still there. */
  acceptWhatIsLeft(storage: Storage): void {
    while (this.history.length > 0 && !storage.has(this.history.at(-1)!.path)) this.history.pop();
  }

  /** Whether a restore has acted is then in doubt, and it must not act twice. Nothing says that a batch job has run. */
  recordLost(): void {
    this.awaitedRestore = undefined;
    this.batchMayRunAgain();
  }

  snapshotTaken(snapshot: Snapshot): void {
    this.history.push(snapshot);
    this.hasRun();
  }

  hasRun(): void {
    this.beforeRestore = undefined;
  }

  /** With high availability turned off, an application's JobManager that restarts starts the job as it first did. */
  argumentsRunAgain(): void {
    this.isRunAgainByFlink = true;
    this.batchRunsLeft++;
  }

  private isRight({ jobId }: Graph, path: string): boolean {
    if (path === (this.history.at(-1)?.path ?? EMPTY))
      return !this.isStateless || !path.includes("/chk-") || path.includes(jobId);
    return this.isStateless && path === EMPTY;
  }

  jobStarted(graph: Graph, from: Snapshot | undefined): void {
    this.starts++;
    this.court.say(`${this.name} ${graph.version} starts from ${from?.path ?? EMPTY}`);
    this.judgeStart(graph, from);
    this.isRunAgainByFlink = false;
    if ((from?.path ?? EMPTY) === this.awaitedRestore) this.awaitedRestore = undefined;
  }

  private judgeStart(graph: Graph, from: Snapshot | undefined): void {
    const path = from?.path ?? EMPTY;
    if (this.isRunAgainByFlink) this.beforeRunAgain.push([...this.history], from ? [from] : []);
    const earlier = this.beforeRunAgain.find((history) => (history.at(-1)?.path ?? EMPTY) === path);
    const takesRestoreBack = this.beforeRestore && !this.isRight(graph, path) && !this.isRunAgainByFlink;
    if (earlier && !takesRestoreBack && !this.restores.includes(path)) this.history = [...earlier];
    // If a restore names the state from before it, a start from there may be the one that takes it back.
    const mayTakeRestoreBack = this.beforeRestore?.from === path && this.beforeRestore.history.at(-1)?.path === path;
    if (mayTakeRestoreBack && !this.restores.includes(path)) this.restores.push(path);
    if (this.isRight(graph, path) || this.isRunAgainByFlink) {
      this.history.length = from ? this.history.indexOf(from) + 1 : 0;
    } else if (this.restores.includes(path)) {
      this.restores.splice(this.restores.indexOf(path), 1);
      this.beforeRestore = { history: this.beforeRestore?.history ?? this.history, from: path };
      this.history = from ? [from] : [];
    } else if (this.beforeRestore) {
      this.restores.push(this.beforeRestore.from);
      this.history = this.beforeRestore.history;
      this.beforeRestore = undefined;
      this.judgeStart(graph, from);
    } else {
      const expected = this.history.at(-1)?.path;
      this.court.violated(`state was lost: ${this.name} started from ${path}, and not from ${expected}`);
    }
  }

  batchMayRunAgain(): void {
    this.batchRunsLeft++;
  }

  batchFinished(): void {
    this.court.say("the batch job finishes");
    if (--this.batchRunsLeft < 0) this.court.violated("a batch job ran again with no change");
  }
}
