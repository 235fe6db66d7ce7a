// One run of `pulumi`. Each observation and each change is a step, at which a fault may strike.
import type { Universe } from "./universe";

/** A number counts the moments before and after each step's effect. A text is the moment after the step that logs it. */
export type Moment = number | string;

export interface Faults {
  killAt?: Moment;
  loseJobManagerAt?: Moment;
  savepointsFail?: boolean;
  /** The JobManager is lost between completing a savepoint and telling its path. */
  losesSavepointPath?: boolean;
  /** What becomes of the first submission, whose reply is lost. */
  lostReply?: "arrived" | "arrives-late" | "arrives-much-later" | "never-arrives";
  /** Of the reads of this source, `count` fail after `after` have been answered. */
  failedReads?: { of: "kubernetes" | "flink" | "storage"; after: number; count: number; status?: 403 | 503 };
}

export const isFaultless = (faults: Faults): boolean => Object.values(faults).every((fault) => fault === undefined);

export const losesJobManager = ({ loseJobManagerAt, losesSavepointPath }: Faults): boolean =>
  loseJobManagerAt !== undefined || Boolean(losesSavepointPath);

export class Killed extends Error {}

const KILLED = new Killed();
const MOST_STEPS = 5000;

export class Run {
  isKilled = false;
  /** A run that `pulumi cancel` has given up lets a provider's call go on to its end, but begins no other step. */
  isCancelled = false;
  /** The component that the engine is at. */
  component?: string;
  readonly said: { component?: string; message: string }[] = [];
  /** Holds this run at a moment, until another has ended. */
  pause?: { at: number; until: () => Promise<unknown> };
  private moments = 0;
  private reads = 0;

  constructor(
    readonly universe: Universe,
    readonly faults: Faults,
    private readonly loseJobManager: () => void,
  ) {}

  private isNow(moment: Moment | undefined, done?: string): boolean {
    return typeof moment === "string" ? Boolean(done?.includes(moment)) : moment === this.moments;
  }

  /** Returns something to wait for only if the run is held here. */
  strike(done?: string): Promise<unknown> | undefined {
    if (this.isNow(this.faults.loseJobManagerAt, done)) this.loseJobManager();
    if (this.isNow(MOST_STEPS)) this.universe.violated("a run never ended");
    if (this.isNow(this.faults.killAt, done) || this.isNow(MOST_STEPS)) this.isKilled = true;
    const pause = this.isNow(this.pause?.at) ? this.pause : undefined;
    this.moments++;
    if (this.isKilled) throw KILLED;
    return pause?.until();
  }

  async step<T>(description: string | undefined, effect: () => T): Promise<T> {
    const before = this.strike();
    if (before) await before;
    if (description) this.universe.log.push(`  ${description}`);
    const result = effect();
    const after = this.strike(description);
    if (after) await after;
    return result;
  }

  /** A step of Pulumi's engine itself. */
  engineStep<T>(description: string | undefined, effect: () => T): Promise<T> {
    return this.step(description, () => {
      if (this.isCancelled) throw KILLED;
      return effect();
    });
  }

  /** The HTTP status that this read fails with, if it does. */
  failureOfRead(source: NonNullable<Faults["failedReads"]>["of"]): number | undefined {
    if (this.isKilled) throw KILLED;
    const { of, after = 0, count = 0, status = 503 } = this.faults.failedReads ?? {};
    if (of !== source) return undefined;
    const index = this.reads++ - after;
    if (index === 0) this.universe.say(`reads of ${source} begin to fail`);
    return index >= 0 && index < count ? status : undefined;
  }

  say(message: string): void {
    if (this.isKilled) return;
    this.said.push({ component: this.component, message });
    this.universe.log.push(`  says: ${message}`);
  }
}
