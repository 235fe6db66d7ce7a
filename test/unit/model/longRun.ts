// Plays very many sequences: npm run test:model -- [--sequences N] [--seed N] [--warm]
import fc from "fast-check";
import { hash } from "node:crypto";
import { parseArgs } from "node:util";
import type { Command } from "./commands";
import { forkOf } from "./fork";
import { commands, sequences, setups, SHAPES, WARM, type Shape } from "./sequences";
import { simulate, Simulation } from "./simulation";
import type { Setup } from "./universe";

/** How many other last commands are tried after each command of a random sequence. */
const BRANCHES = 8;
const BATCH = 50;
const REPORT_EVERY = 50_000;

const options = {
  sequences: { type: "string", default: "1000000" },
  seed: { type: "string", default: "1" },
  warm: { type: "boolean" },
} as const;
const { values } = parseArgs({ options });
const shapes = values.warm ? [WARM] : [...SHAPES, WARM];
const played = new Set<string>();
let failures = 0;

/** A sequence that has been played before is not played or counted again. */
function isNew(setup: Setup, sequence: Command[]): boolean {
  const { size } = played;
  return played.add(hash("sha1", JSON.stringify([setup, sequence]), "base64")).size > size;
}

/** Plays it again from its start, with the whole log. */
async function report(setup: Setup, sequence: Command[]): Promise<void> {
  failures++;
  const error = await simulate(setup, sequence).catch((thrown) => thrown);
  console.log(`Counterexample: ${JSON.stringify([setup, sequence])}`);
  if (failures === 1)
    console.log(error ?? "Played alone, it breaks no promise. So the copy of the simulation is wrong.");
}

async function keepsPromises(simulation: Simulation, play: () => Promise<unknown>): Promise<boolean> {
  return play().then(
    () => simulation.universe.violations.length === 0,
    () => false,
  );
}

async function explore(setup: Setup, sequence: Command[], others: Command[]): Promise<void> {
  const simulation = new Simulation(setup, { isTraced: false });
  for (const [index, command] of sequence.entries()) {
    const beginning = sequence.slice(0, index + 1);
    if (!(await keepsPromises(simulation, () => simulation.play(command)))) return report(setup, beginning);
    for (const last of others.splice(0, BRANCHES)) {
      const fork = forkOf(simulation);
      if (!fork || !isNew(setup, [...beginning, last])) continue;
      if (!(await keepsPromises(fork, () => fork.play(last).then(() => fork.recover()))))
        await report(setup, [...beginning, last]);
    }
  }
  if (isNew(setup, sequence) && !(await keepsPromises(simulation, () => simulation.finish())))
    await report(setup, sequence);
}

async function exploreBatch(shape: Shape, seed: number): Promise<void> {
  const batch = fc.sample(fc.tuple(setups(shape), sequences(shape)), { seed, numRuns: BATCH });
  const numRuns = BRANCHES * batch.reduce((sum, [, sequence]) => sum + sequence.length, 0);
  const others = fc.sample(commands(shape), { seed, numRuns });
  for (const [setup, sequence] of batch) await explore(setup, sequence, others);
}

async function main(): Promise<void> {
  const summary = () => `${played.size} sequences in ${Math.round(process.uptime())} s; ${failures} broke a promise.`;
  for (let batch = 0, reported = 0; played.size < Number(values.sequences); batch++) {
    await exploreBatch(shapes[batch % shapes.length], Number(values.seed) * 1_000_000 + batch);
    if (played.size - reported < REPORT_EVERY) continue;
    reported = played.size;
    console.log(summary());
  }
  console.log(summary());
  process.exitCode = failures > 0 ? 1 : 0;
}

void main();
