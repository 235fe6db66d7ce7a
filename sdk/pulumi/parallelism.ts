/** How many steps the engine runs at once. Pulumi's runner puts `--parallel` in the program's environment. */
export function engineParallelism(): number {
  return Number(process.env.PULUMI_NODEJS_PARALLEL) || Infinity;
}
