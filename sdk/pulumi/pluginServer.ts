// Starts Pulumi's server of provider plugins.
import * as pulumi from "@pulumi/pulumi";
import { markAsPlugin } from "./plugin";

/**
 * The server answers an unhandled rejection by failing every component under way with it. A component's error rejects
 * each of its outputs, so `isHandled` has to tell those apart.
 */
export function servePlugin(provider: pulumi.provider.Provider, isHandled: (error: unknown) => boolean): Promise<void> {
  markAsPlugin();
  const serving = pulumi.provider.main(provider, process.argv.slice(2));
  const listeners = process.listeners("unhandledRejection");
  process.removeAllListeners("unhandledRejection");
  process.on("unhandledRejection", (error, promise) => {
    if (!isHandled(error)) for (const listener of listeners) listener(error, promise);
  });
  return serving;
}
