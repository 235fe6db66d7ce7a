// Waits for the engine's answer to a resource's registration, which Pulumi offers only inside `apply`.
import type * as pulumi from "@pulumi/pulumi";
import { setImmediate } from "node:timers/promises";
import { internalsOf } from "./outputInternals";

/** As plain text, which makes nothing depend on the resource. */
export function urnOf(resource: pulumi.Resource): Promise<string> {
  return internalsOf(resource.urn).promise(true) as Promise<string>;
}

/** The engine answers only when it is done with the resource, and with everything that the resource depends on. */
export async function untilRegistered(resource: pulumi.Resource): Promise<void> {
  await urnOf(resource);
}

/** Pulumi starts to read a component's outputs just after it has registered the component. */
export async function untilOutputsAreRead(component: pulumi.Resource): Promise<void> {
  await untilRegistered(component);
  await setImmediate();
}

/** Only for an update. A resource that has failed or was skipped gets no id. */
export function hasSucceeded(resource: pulumi.CustomResource): Promise<boolean> {
  return internalsOf(resource.id).isKnown.catch(() => false);
}
