import type * as pulumi from "@pulumi/pulumi";

/**
 * For a component's `initialize()`, which Pulumi awaits before it lists the children for a `dependsOn`. It is called by
 * the base constructor, so the component's own fields are set only a moment later.
 */
export async function untilChildrenExist(registration: () => Promise<unknown>): Promise<void> {
  await Promise.resolve();
  await registration();
}

/** Rejects if the component's `initialize()` does. */
export async function untilInitialized(component: pulumi.ComponentResource): Promise<void> {
  await (component as unknown as { getData(): Promise<unknown> }).getData();
}
