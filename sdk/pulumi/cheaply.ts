/**
 * Runs a registration without the stack traces that Pulumi takes for its own bookkeeping: four for each property, all
 * mapped to source, and one that it stores in the state. For a child they would only point into this library.
 */
export function cheaply<T>(register: () => T): T {
  // eslint-disable-next-line @typescript-eslint/unbound-method
  const format = Error.prepareStackTrace as typeof Error.prepareStackTrace | undefined;
  if (!format) return register();
  // A real error, as from a user's transformation, has a message, and keeps its trace.
  Error.prepareStackTrace = (error, frames): unknown => (error.message ? format(error, frames) : error.name);
  try {
    return register();
  } finally {
    Error.prepareStackTrace = format;
  }
}
