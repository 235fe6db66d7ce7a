// What a sequence is made of.
import type { Program } from "./program";
import type { Faults } from "./run";

export type Edit = Partial<Program> | "revert" | "restore-empty" | "restore-savepoint" | "restore-latest";

/** A second run. Without `at` the two take turns, and with it the first is held at that moment until the second ends. */
export interface Race {
  /** The same stack after `pulumi cancel`, another stack that wants the same names, or the neighbour's stack. */
  with: "itself" | "rival" | "neighbour";
  at?: number;
}

export const ACCIDENTS = ["lose-job-manager", "break-job-manager", "delete-record", "delete-savepoint"] as const;

export type Command =
  | { do: "up"; edit?: Edit; faults?: Faults; race?: Race }
  /** "transfer" retains everything, and has another stack adopt it. */
  | { do: "destroy" | "transfer" | "refresh"; faults?: Faults }
  | { do: "repair" | "wait" | (typeof ACCIDENTS)[number] };

/** "green", "killed", or the message that the run failed with. */
export type Result = string;
