import { setTimeout as sleep } from "node:timers/promises";

/** Far more than any test needs, also on a busy machine. Only a failing test waits this long. */
export const PATIENCE_MS = 60_000;

/** Repeats assertions until they hold. */
export async function eventually(assert: () => unknown) {
  for (const deadline = Date.now() + PATIENCE_MS / 2; ; await sleep(10)) {
    try {
      return await assert();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
