import { JOB_MANAGERS, TASK_MANAGERS, type Kube } from "./kube";
import { eventually } from "./shell";

export interface Reading {
  first: number;
  last: number;
  counts: number[];
  /** How many counts each pod had printed, by UID. */
  seen: Map<string, number>;
}

const MOST_REPEATED = 50;

/** Reads what lab/image/Counter.java prints. */
export class Counter {
  constructor(private readonly kube: Kube) {}

  /**
   * The counts in the present TaskManagers' logs; waits until there is one. On a session cluster one log holds
   * old and new jobs, so pass an earlier reading to get only what came after it.
   */
  read(since?: Reading): Promise<Reading> {
    return eventually("the counter to count", async () => {
      const seen = new Map<string, number>();
      const counts = [...(await this.kube.logs(TASK_MANAGERS))].flatMap(([uid, log]) => {
        const all = [...log.matchAll(/count=(\d+)]?\n/g)].map((match) => Number(match[1]));
        seen.set(uid, all.length);
        return all.slice(since?.seen.get(uid) ?? 0);
      });
      const [first, last] = [counts.at(0), counts.at(-1)];
      return first !== undefined && last !== undefined && { first, last, counts, seen };
    });
  }

  /** Asserts that the job counts now, and has never gone back to or below `before`: a restore from a savepoint. */
  async expectContinued(before: Reading): Promise<Reading> {
    await this.read(await this.read());
    const after = await this.read(before);
    expect(Math.min(...after.counts)).toBeGreaterThan(before.last);
    return after;
  }

  /** The same for a restore from a checkpoint, which repeats the two seconds or so that came after that. */
  async expectNearlyContinued(before: Reading): Promise<Reading> {
    await this.read(await this.read());
    const after = await this.read(before);
    expect(Math.min(...after.counts)).toBeGreaterThan(Math.max(1, before.last - MOST_REPEATED));
    return after;
  }

  /** Waits until a restore from the state that it started with would show. */
  countOn(): Promise<Reading> {
    return this.read().then(({ last }) =>
      eventually("the counter to count on", async () => {
        const now = await this.read();
        return now.last > last + MOST_REPEATED && now;
      }),
    );
  }

  /** The arguments of the latest call of main(). */
  async args(): Promise<string[]> {
    return JSON.parse(await this.printedByMain("argv")) as string[];
  }

  /** The SHA-256, in hex, of LAB_ECHO as main() saw it. */
  echoSha256(): Promise<string> {
    return this.printedByMain("echo-sha256");
  }

  private printedByMain(key: string): Promise<string> {
    return eventually(
      `main() to print ${key}`,
      async () => {
        const log = [...(await this.kube.logs(JOB_MANAGERS)).values()].join("\n");
        return [...log.matchAll(new RegExp(`^${key}=(.*)$`, "gm"))].at(-1)?.[1];
      },
      30,
    );
  }
}
