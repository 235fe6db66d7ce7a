// Starts Pulumi's server of provider plugins.
import * as pulumi from "@pulumi/pulumi";
// eslint-disable-next-line @typescript-eslint/no-require-imports -- An import would be a copy of the module.
import log = require("@pulumi/pulumi/log");
import { markAsPlugin } from "./plugin";

/** Pulumi's library sends the engine three for each resource, one request each, which only say that it was registered. */
function dropDebugMessages(): void {
  Object.assign(log, { debug: () => Promise.resolve() });
}

/**
 * The server answers an unhandled rejection by failing every component under way with it. A component's error rejects
 * each of its outputs, so `isHandled` has to tell those apart.
 */
export function servePlugin(provider: pulumi.provider.Provider, isHandled: (error: unknown) => boolean): Promise<void> {
  markAsPlugin();
  dropDebugMessages();
  const serving = pulumi.provider.main(provider, process.argv.slice(2));
  const listeners = process.listeners("unhandledRejection");
  process.removeAllListeners("unhandledRejection");
  process.on("unhandledRejection", (error, promise) => {
    if (!isHandled(error)) for (const listener of listeners) listener(error, promise);
  });
  return serving;
}
