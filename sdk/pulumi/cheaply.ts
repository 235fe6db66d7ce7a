// Pulumi takes stack traces for its own bookkeeping: four for each property, and one that it stores in the state. Mapping
// them all to source takes a third of a preview's time.
import type * as pulumi from "@pulumi/pulumi";
import { transformationsOf } from "./transformations";

type Format = (error: Error, frames: NodeJS.CallSite[]) => unknown;

let isRegistering = false;
let installed: Format | undefined;

/** Pulumi shows the traces of its promises only when it is asked to debug a leak. */
const isOfPromise = ([top]: NodeJS.CallSite[]): boolean =>
  top?.getFunctionName() === "debuggablePromise" && !process.env.PULUMI_DEBUG_PROMISE_LEAKS;

function skipUnreadTraces(): void {
  // eslint-disable-next-line @typescript-eslint/unbound-method
  const format = Error.prepareStackTrace as Format | undefined;
  if (!format || format === installed) return;
  // A real error, as from a user's transformation, has a message, and keeps its trace.
  installed = (error, frames) =>
    !error.message && (isRegistering || isOfPromise(frames)) ? error.name : format(error, frames);
  Error.prepareStackTrace = installed;
}

/** Registers a child without its trace, which would only point into this library. */
export function cheaply<T>(options: pulumi.ResourceOptions, register: () => T): T {
  skipUnreadTraces();
  const [wasRegistering, limit] = [isRegistering, Error.stackTraceLimit];
  isRegistering = true;
  // Even taking a trace is slow. Only a transformation runs the user's code here.
  if (transformationsOf(options).length === 0) Error.stackTraceLimit = 0;
  try {
    return register();
  } finally {
    [isRegistering, Error.stackTraceLimit] = [wasRegistering, limit];
  }
}
