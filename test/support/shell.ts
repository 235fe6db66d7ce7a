import { spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";

export interface Exit {
  /** -1 when a signal ended the process. */
  code: number;
  stdout: string;
  /** Standard output and error, interleaved. */
  output: string;
}

export interface Options {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  input?: string;
}

export interface Running {
  pid: number;
  exit: Promise<Exit>;
  /** What it has printed so far. */
  output(): string;
  kill(signal?: NodeJS.Signals): void;
}

export function start(command: string, args: string[], { input, ...options }: Options = {}): Running {
  const child = spawn(command, args, options);
  let stdout = "";
  let output = "";
  child.stdout.setEncoding("utf8").on("data", (text: string) => {
    stdout += text;
    output += text;
  });
  child.stderr.setEncoding("utf8").on("data", (text: string) => (output += text));
  // A command that exits without reading its input is judged by its exit code.
  child.stdin.on("error", () => undefined).end(input);
  const exit = new Promise<Exit>((resolve, reject) => {
    child.on("error", reject).on("close", (code) => resolve({ code: code ?? -1, stdout, output }));
  });
  return { pid: child.pid ?? NaN, exit, output: () => output, kill: (signal) => void child.kill(signal) };
}

/** Returns standard output, and throws when the command fails. */
export async function run(command: string, args: string[], options?: Options): Promise<string> {
  const { code, stdout, output } = await start(command, args, options).exit;
  if (code !== 0) throw new Error(`${command} ${args.join(" ")} exited with ${code}:\n${output}`);
  return stdout;
}

/** Polls until `probe` gives a truthy value. An error counts as "not yet", and the last one is reported. */
export async function eventually<T>(
  what: string,
  probe: () => Promise<T | undefined | false> | T | undefined | false,
  seconds = 120,
  intervalMs = 500,
): Promise<T> {
  const deadline = Date.now() + seconds * 1000;
  let cause: unknown;
  do {
    try {
      const value = await probe();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
    await sleep(intervalMs);
  } while (Date.now() < deadline);
  throw new Error(`Waited ${seconds} s for ${what}`, { cause });
}
