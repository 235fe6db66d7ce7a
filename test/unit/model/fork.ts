// Copies a simulation, so that many sequences can go on from the commands that they begin with alike.
import type { Simulation } from "./simulation";

/** The model replaces what these fields hold, and never changes it. */
const IMMUTABLE = new Set([
  ...["setup", "simulationOptions", "program", "lastGreen", "kept", "options"],
  ...[
    "graph",
    "deployment",
    "manifest",
    "reconciled",
    "cached",
    "detailsATickAgo",
    "inputs",
    "outs",
    "metadata",
    "data",
  ],
]);

function copyOf(value, copies: Map<object, object>) {
  if (typeof value !== "object" || value === null) return value;
  if (copies.has(value)) return copies.get(value);
  if (value instanceof Set) return new Set(value);
  const copy = Array.isArray(value)
    ? []
    : value instanceof Map
      ? new Map()
      : Object.create(Object.getPrototypeOf(value));
  copies.set(value, copy);
  if (Array.isArray(value)) for (const item of value) copy.push(copyOf(item, copies));
  else if (value instanceof Map) for (const [key, item] of value) copy.set(key, copyOf(item, copies));
  else for (const key of Object.keys(value)) copy[key] = IMMUTABLE.has(key) ? value[key] : copyOf(value[key], copies);
  return copy;
}

/** Absent while a request is on its way, as that would arrive in the original. */
export function forkOf(simulation: Simulation): Simulation | undefined {
  const isInFlight = simulation.universe.delayed.some(({ ticksLeft }) => ticksLeft > 0);
  return isInFlight ? undefined : copyOf(simulation, new Map());
}
