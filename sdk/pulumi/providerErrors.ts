// A dynamic provider's errors, in the shape that Pulumi's provider process passes on to the engine.
import { withoutUndefined } from "../spec/tree";

/** A failure after which Pulumi keeps the resource, and updates it on the next `up` even if nothing has changed. */
export class PartialFailure extends Error {
  constructor(
    message: string,
    readonly id: string,
    readonly properties: object,
  ) {
    super(message);
  }
}

/** Pulumi prints an error's text and stack before its message, so both are left empty. */
export function errorForEngine(message: string, partial?: PartialFailure): Error {
  const keptState = partial && {
    id: partial.id,
    properties: withoutUndefined(partial.properties),
    // The engine shows these instead of the message, and tries again only if there is one.
    reasons: [message],
  };
  return Object.assign(new Error(message), { stack: "", toString: () => "" }, keptState);
}

/** Pulumi logs `${error}: ${error.stack}`. Of an error for the engine that leaves a colon, which says nothing. */
export function hideBlankErrorLines(): void {
  const logError = console.error;
  console.error = (...parts: unknown[]): void => {
    const isBlank = parts.length === 1 && parts[0] === ": ";
    if (!isBlank) logError(...parts);
  };
}
