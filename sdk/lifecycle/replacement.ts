import { traitsOf } from "../machine/traits";
import type { Target } from "../spec/types";
import type { Clients } from "../status/clients";
import { checkFailure } from "../status/failure";
import { contextOf } from "./context";

/** Nothing would take a savepoint before the object goes, and the new one would start from the state of the last rollout. */
export async function refuseReplacement(clients: Clients, target: Target): Promise<void> {
  const { drivers, records } = contextOf(clients);
  if (!(await drivers.of(target).exists(target))) return;
  // A move that was interrupted has stopped the job already.
  if (!traitsOf({ target }).hostsJobs && (await records.read(target))?.progress.step === "stopped") return;
  throw checkFailure({
    summary: `Pulumi is about to replace the object that runs "${target.name}", which would end it without a savepoint.`,
    next: "To restart it with its state, set a new restartNonce instead of using --replace.",
  });
}
