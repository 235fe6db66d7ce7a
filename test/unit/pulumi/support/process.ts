import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";

/** The start of a script that can load a source file of the checkout with `source(path)`. */
export const PRELUDE = `
  require(${JSON.stringify(join(__dirname, "typeScript.js"))});
  const source = require("module").createRequire(${JSON.stringify(join(__dirname, "../../../../package.json"))});
`;

/** In a group of its own, so that `stop` also ends what a launcher has started. */
export function start(command: string, args: string[], cwd: string) {
  const child = spawn(command, args, { cwd, env: { PATH: process.env.PATH }, detached: true });
  const printed = { stdout: "", stderr: "" };
  child.stdout.on("data", (text) => (printed.stdout += text));
  child.stderr.on("data", (text) => (printed.stderr += text));
  const exitCode = once(child, "close").then(([code]) => code);
  const firstLine = once(createInterface(child.stdout), "line");

  /** A plugin prints the port that it serves on. */
  async function address() {
    const line = await Promise.race([firstLine, exitCode.then(() => undefined)]);
    if (!line) throw new Error(`The plugin has ended: ${printed.stderr}`);
    return `127.0.0.1:${line[0]}`;
  }

  async function stop() {
    const isRunning = child.exitCode === null && child.signalCode === null;
    if (isRunning) process.kill(-child.pid!, "SIGKILL");
    await exitCode;
  }

  return { printed, exitCode, address, stop };
}

/** One call of a gRPC client. */
export function call(client: object, method: string, request: object) {
  return new Promise((resolve, reject) =>
    client[method](request, (error, response) => (error ? reject(error) : resolve(response))),
  );
}
