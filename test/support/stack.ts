import * as fs from "node:fs";
import * as path from "node:path";
import type { EngineEvent, OpMap } from "@pulumi/pulumi/automation";
import { checkout, labEnv } from "./lab";
import { descendantsKiller, descendantsOf, type Process } from "./processes";
import { eventually, run, start, type Exit } from "./shell";

export interface Result {
  code: number;
  output: string;
  /** The stack's outputs after an `up` or `refresh`, secrets revealed. */
  outputs: Record<string, unknown>;
  /** Resources by operation, without those that stayed the same: `{}` when nothing changed. */
  changes: OpMap;
  /** The engine's events, which include the ephemeral progress messages. */
  events: EngineEvent[];
}

export interface Update {
  result: Promise<Result>;
  /** Progress messages count as output. */
  waitForOutput(pattern: RegExp, seconds?: number): Promise<void>;
  dynamicProviders(): Process[];
  /** One Ctrl-C, which lets the steps under way finish. */
  interrupt(): void;
  /** Kills the CLI and frees the stack's lock. Its plugins live on, as after a crash, unless `plugins` is set. */
  kill(options?: { signal?: NodeJS.Signals; plugins?: boolean }): Promise<Result>;
}

export interface State {
  deployment: {
    resources?: { urn: string; type: string; inputs?: Record<string, unknown>; outputs?: Record<string, unknown> }[];
    pending_operations?: unknown[];
  };
}

const PRELUDE = `const pulumi = require("@pulumi/pulumi");
const k8s = require("@pulumi/kubernetes");
const flink = require("pulumi-flink");
const { FlinkApplication, FlinkSessionCluster, FlinkSessionJob } = flink;
`;

/** Throws with Pulumi's output unless the command succeeded. */
export function ok(result: Result): Result {
  if (result.code !== 0) throw new Error(`pulumi exited with ${result.code}:\n${result.output}`);
  return result;
}

/** Throws unless the command failed, with each of these in its output and no stack trace. Returns the output. */
export function failed({ code, output }: Result, ...expected: (string | RegExp)[]): string {
  if (code === 0) throw new Error(`pulumi succeeded:\n${output}`);
  for (const text of expected) expect(output).toMatch(text);
  expect(output).not.toMatch(/\.js:\d+|(\n\s+at .*){2}/);
  return output;
}

function readEvents(file: string): EngineEvent[] {
  if (!fs.existsSync(file)) return [];
  // What follows the last newline is nothing, or half a line from a killed run.
  const lines = fs.readFileSync(file, "utf8").split("\n").slice(0, -1);
  return lines.map((line) => JSON.parse(line) as EngineEvent);
}

/** The progress messages with their times, and what Pulumi printed from its diagnostics on. */
function digestOf({ output }: Exit, events: EngineEvent[]): string {
  const progress = events.flatMap(({ timestamp, diagnosticEvent: event }) =>
    event?.ephemeral && /::flink:index:\w+::/.test(event.urn ?? "")
      ? [`  ${timestamp - (events[0]?.timestamp ?? 0)} s: ${event.message.trim()}\n`]
      : [],
  );
  const summary = output.slice(Math.max(0, output.indexOf("Diagnostics:")));
  // The warnings about the lab's Kubernetes provider come with every command.
  return progress.join("") + summary.replace(/^.*warning: (using pulumi-resource|resource plugin).*\n|^\n/gm, "");
}

/** A Pulumi project with one stack and a backend of its own. */
export class Stack {
  readonly env: NodeJS.ProcessEnv;
  private readonly killers = new Set<() => void>();
  private commands = 0;

  private constructor(
    readonly folder: string,
    private readonly namespace: string,
  ) {
    // The second variable unlocks --event-log.
    this.env = { ...labEnv, PULUMI_BACKEND_URL: `file://${folder}`, PULUMI_DEBUG_COMMANDS: "true" };
  }

  static async create(folder: string, namespace: string): Promise<Stack> {
    const stack = new Stack(folder, namespace);
    fs.mkdirSync(folder, { recursive: true });
    stack.write("");
    await stack.pulumi("stack", "init", path.basename(folder));
    return stack;
  }

  /** Sets a JavaScript program. In scope: pulumi, k8s, flink, the three main components and `namespace`. */
  write(program: string): void {
    this.setProgram("index.js", `${PRELUDE}const namespace = ${JSON.stringify(this.namespace)};\n${program}\n`);
  }

  /** Sets a whole TypeScript program, which Pulumi checks against the published types. */
  writeTypeScript(program: string): void {
    fs.copyFileSync(path.join(checkout, "examples/quickstart/tsconfig.json"), path.join(this.folder, "tsconfig.json"));
    this.setProgram("index.ts", program);
  }

  /** `root` is the checkout whose example it is. */
  async useExample(name: string, config: Record<string, string>, root = checkout): Promise<void> {
    const example = path.join(root, "examples", name);
    fs.cpSync(example, this.folder, { recursive: true });
    this.writeTypeScript(fs.readFileSync(path.join(example, "index.ts"), "utf8"));
    await this.setConfig(config);
  }

  async setConfig(config: Record<string, string>, { secret = false } = {}): Promise<void> {
    const flag = secret ? "--secret" : "--plaintext";
    await this.pulumi("config", "set-all", ...Object.entries(config).flatMap((pair) => [flag, pair.join("=")]));
  }

  up = (...flags: string[]) => this.spawnUp(...flags).result;
  preview = (...flags: string[]) => this.spawn("preview", flags).result;
  refresh = (...flags: string[]) => this.spawn("refresh", ["--yes", "--skip-preview", ...flags]).result;
  destroy = (...flags: string[]) => this.spawnDestroy(...flags).result;
  spawnUp = (...flags: string[]) => this.spawn("up", ["--yes", "--skip-preview", ...flags]);
  spawnDestroy = (...flags: string[]) => this.spawn("destroy", ["--yes", "--skip-preview", ...flags]);

  /** The state as stored: secrets stay encrypted. */
  async exportState(): Promise<State> {
    return JSON.parse(await this.pulumi("stack", "export")) as State;
  }

  /** Any other command. Throws when it fails. */
  pulumi(...args: string[]): Promise<string> {
    return run("pulumi", ["--non-interactive", ...args], { cwd: this.folder, env: this.env });
  }

  /** What `pulumi cancel` does. */
  unlock(): void {
    fs.rmSync(path.join(this.folder, ".pulumi/locks"), { recursive: true, force: true });
  }

  /** Ends what a timed-out test or a killed update left running. */
  killAll(): void {
    for (const kill of this.killers) kill();
  }

  private setProgram(main: string, text: string): void {
    const runtime = { name: "nodejs", options: { typescript: main.endsWith(".ts") } };
    const write = (name: string, content: string) => fs.writeFileSync(path.join(this.folder, name), content);
    for (const old of ["index.js", "index.ts"]) fs.rmSync(path.join(this.folder, old), { force: true });
    write("Pulumi.yaml", JSON.stringify({ name: "test", runtime }));
    write("package.json", JSON.stringify({ private: true, main }));
    write(main, text);
  }

  private spawn(command: string, flags: string[]): Update {
    const eventLog = path.join(this.folder, `events-${++this.commands}.jsonl`);
    const args = [command, "--non-interactive", "--color=never", "--event-log", eventLog, ...flags];
    const began = Date.now();
    const cli = start("pulumi", args, { cwd: this.folder, env: this.env });
    const killTree = () => {
      const killPlugins = descendantsKiller(cli.pid);
      cli.kill("SIGKILL");
      killPlugins();
    };
    this.killers.add(killTree);

    const result = cli.exit.then((exit) => {
      this.killers.delete(killTree);
      const events = readEvents(eventLog);
      if (process.env.LAB_VERBOSE) {
        const took = `exit ${exit.code} after ${((Date.now() - began) / 1000).toFixed(1)} s`;
        process.stderr.write(`\n--- ${this.namespace}: pulumi ${command}, ${took}\n${digestOf(exit, events)}`);
      }
      return this.summarize(command, exit, events);
    });
    return {
      result,
      waitForOutput: async (pattern, seconds) => {
        const hasPrinted = () =>
          pattern.test(
            cli.output() +
              readEvents(eventLog)
                .map((event) => event.diagnosticEvent?.message ?? "")
                .join(""),
          );
        await eventually(`pulumi to print ${pattern}`, hasPrinted, seconds, 50);
      },
      dynamicProviders: () => descendantsOf(cli.pid).filter(({ command }) => command.includes("cmd/dynamic-provider")),
      interrupt: () => cli.kill("SIGINT"),
      kill: async ({ signal = "SIGKILL", plugins = false } = {}) => {
        const killPlugins = this.killers.has(killTree) ? descendantsKiller(cli.pid) : () => undefined;
        this.killers.add(killPlugins);
        cli.kill(signal);
        if (plugins) killPlugins();
        await cli.exit;
        this.unlock();
        return result;
      },
    };
  }

  private async summarize(command: string, { code, output }: Exit, events: EngineEvent[]): Promise<Result> {
    const changes = { ...events.find((event) => event.summaryEvent)?.summaryEvent?.resourceChanges };
    delete changes.same;
    const hasOutputs = code >= 0 && (command === "up" || command === "refresh");
    const outputs = hasOutputs ? await this.pulumi("stack", "output", "--json", "--show-secrets") : "{}";
    return { code, output, changes, events, outputs: JSON.parse(outputs) as Result["outputs"] };
  }
}
