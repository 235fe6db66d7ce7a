// A program in another language sends the plugin its components one by one, each once its inputs are ready, and never
// says which is the last. So whoever needs to know of them all waits until nothing has happened for a while.
import { setTimeout as sleep } from "node:timers/promises";

const POLL_MS = 50;

class Arrivals {
  /** The components that are being constructed, and are not waiting here. */
  private busy = 0;
  private lastArrivalAt = 0;
  private lastBusyAt = 0;

  async track<T>(construct: () => Promise<T>): Promise<T> {
    this.lastArrivalAt = Date.now();
    this.busy++;
    return construct().finally(() => this.leave());
  }

  private leave(): void {
    this.busy--;
    this.lastBusyAt = Date.now();
  }

  /** Until those that the program has sent at about the same time are here. */
  async untilPause(pauseMs: number): Promise<void> {
    while (Date.now() - this.lastArrivalAt < pauseMs) await sleep(POLL_MS);
  }

  /** Until all are done, and so are those that were waiting for them. `isEnough` ends the wait sooner. */
  async untilIdle(idleMs: number, isEnough?: () => Promise<boolean>): Promise<void> {
    while ((this.busy > 0 || Date.now() - this.lastBusyAt < idleMs) && !(await isEnough?.())) await sleep(POLL_MS);
  }

  /** The same, for a component that is itself being constructed. */
  async untilOthersAreIdle(idleMs: number, isEnough: () => Promise<boolean>): Promise<void> {
    this.leave();
    await this.untilIdle(idleMs, isEnough).finally(() => this.busy++);
  }
}

export const arrivals = new Arrivals();
