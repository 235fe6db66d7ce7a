// A provider outlives a killed `pulumi`, and would go on changing the cluster with nobody left to finish the rollout.
// Its parent process tells nothing, as that is the shell of Pulumi's launcher, so this holds a connection to the engine.
import { connect } from "node:http2";
import { engineAddress } from "./engineAddress";

let connected: Promise<void> | undefined;

/** Resolves once the engine has answered. Ends this process when it no longer does. */
function watch(address: string): Promise<void> {
  return new Promise((resolve) => {
    let hasAnswered = false;
    const session = connect(`http://${address}`);
    session.on("error", () => undefined);
    session.once("remoteSettings", () => {
      hasAnswered = true;
      session.unref();
      resolve();
    });
    // A live engine may drop a connection, but then takes the next.
    session.once("close", () => {
      if (hasAnswered) connected = watch(address);
      else process.exit(1);
    });
  });
}

export async function whileEngineLives<T>(work: () => Promise<T>): Promise<T> {
  const address = engineAddress();
  if (address) await (connected ??= watch(address));
  return work();
}
