import * as pulumi from "@pulumi/pulumi";
import { escapeColours } from "./colours";

/** An error that Pulumi prints without a stack trace, and on the resource's line if the program is still running. */
export function userError(resource: pulumi.Resource, message: string): Error {
  const text = escapeColours(message);
  // Once the program has returned, Pulumi prints the stack instead of the message. A real one is also slow to map.
  const error = Object.assign(new pulumi.ResourceError(text, resource, true), { stack: text });
  // Pulumi's serializer would put "error serializing property" before the message, once for each output it tries.
  return Object.defineProperty(error, "message", { get: () => text, set: () => undefined });
}
