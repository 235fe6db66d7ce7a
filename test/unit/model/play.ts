// Plays one sequence, and holds it against all the promises.
import type { Command, Edit } from "./commands";
import type { Faults } from "./run";
import { Simulation } from "./simulation";
import type { Setup } from "./universe";

export const DEFAULTS: Setup = {
  kind: "application",
  managedBy: "pulumi",
  upgradeMode: "savepoint",
  hasHighAvailability: true,
  isBatch: false,
  ticksPerCheckpoint: 3,
  ticksPerOperatorPass: 1,
};

export const up = (edit?: Edit, faults?: Faults): Command => ({ do: "up", edit, faults });
export const [wait, refresh, destroy] = [{ do: "wait" }, { do: "refresh" }, { do: "destroy" }] as const;
export const [lose, breakDown, repair] = [
  { do: "lose-job-manager" },
  { do: "break-job-manager" },
  { do: "repair" },
] as const;

export const [deleteRecord, deleteSavepoint] = [{ do: "delete-record" }, { do: "delete-savepoint" }] as const;

export async function play(setup: Partial<Setup>, ...commands: Command[]) {
  const simulation = new Simulation({ ...DEFAULTS, ...setup });
  let result;
  for (const command of commands) result = (await simulation.play(command)) ?? result;
  simulation.verify();
  const { log } = simulation.universe;
  return {
    result,
    log: log.join("\n"),
    starts: log.filter((line) => line.includes("starts from ") && !/says/.test(line)),
  };
}
