// A preview that registered all children at once would hold several megabytes for each job until the engine had got to it.
import { untilRegistered } from "../sdk/pulumi/registration";
import type { Children } from "./expansion";
import { Semaphore } from "./semaphore";

/** Enough to keep the program, the engine and the providers all busy. */
export const PREVIEWED_AT_ONCE = 32;
/** A child may depend on a component that is still waiting here, so no place is held for good. */
const LONGEST_STAY_MS = 10_000;

const places = new Semaphore(PREVIEWED_AT_ONCE);

export async function inPreviewQueue(register: () => Promise<Children>): Promise<Children> {
  await places.acquire();
  const registering = register();
  let timer: NodeJS.Timeout | undefined;
  const expiry = new Promise((resolve) => (timer = setTimeout(resolve, LONGEST_STAY_MS)));
  const registered = registering.then(({ job }) => job && untilRegistered(job)).catch(() => undefined);
  void Promise.race([registered, expiry]).then(() => {
    clearTimeout(timer);
    places.release();
  });
  return registering;
}
