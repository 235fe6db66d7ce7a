// What Pulumi's runtime knows of the program, or of the component that a plugin is constructing.
import * as state from "@pulumi/pulumi/runtime/state";

interface RuntimeState {
  settings: { options: { parallel?: number; monitorAddr?: string } };
  /** Present once the program has a transform or a hook. */
  callbacks?: object;
}

export function runtimeState(): RuntimeState {
  return (state as unknown as { getStore(): RuntimeState }).getStore();
}
