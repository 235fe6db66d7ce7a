import { runtimeState } from "./runtimeState";

/** How many steps the engine runs at once. A plugin is told with each request, and a program in its environment. */
export function engineParallelism(): number {
  const steps = runtimeState().settings.options.parallel ?? Number(process.env.PULUMI_NODEJS_PARALLEL);
  return steps > 0 ? steps : Infinity;
}
