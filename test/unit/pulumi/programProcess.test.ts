// Pulumi's real runner of programs, as the language host starts it.
import { PATIENCE_MS } from "../support/eventually";
import { useScratchDirectory } from "../support/scratchDirectory";
import { startEngine, urnFor } from "./support/engine";
import { PRELUDE, start } from "./support/process";

jest.setTimeout(PATIENCE_MS);

const project = useScratchDirectory();
const cleanUps: (() => unknown)[] = [];
afterAll(() => Promise.all(cleanUps.map((cleanUp) => cleanUp())));

async function runProgram(name: string, code: string, flags: string[] = []) {
  const engine = await startEngine();
  project.write("package.json", "{}");
  const program = project.write(`${name}.js`, PRELUDE + code);
  const addresses = ["--monitor", engine.address, "--engine", engine.address];
  const args = [...addresses, "--project", "project", "--stack", "stack", ...flags, program];
  const runner = start(process.execPath, [require.resolve("@pulumi/pulumi/cmd/run"), ...args], project.path);
  cleanUps.push(runner.stop, engine.kill);
  return { exitCode: await runner.exitCode, ...runner.printed, ...engine };
}

describe("a program that passes", () => {
  const code = `
    const pulumi = source("@pulumi/pulumi");
    const { cheaply } = source("./sdk/pulumi/cheaply");
    const { engineParallelism } = source("./sdk/pulumi/parallelism");
    class Thing extends pulumi.CustomResource {}
    new Thing("test:index:Thing", "plain", { parallelism: engineParallelism() });
    cheaply({}, () => new Thing("test:index:Thing", "cheap", {}));
  `;
  let run: Awaited<ReturnType<typeof runProgram>>;
  const requestOf = (name: string) => run.registrations.find((request) => request.getName() === name)!;

  beforeAll(async () => {
    run = await runProgram("passes", code, ["--parallel", "7"]);
    expect(run).toMatchObject({ exitCode: 0, stderr: "", logs: [] });
  });

  test("knows the engine's --parallel", () => {
    expect(requestOf("plain").getObject().toJavaScript()).toEqual({ parallelism: 7 });
  });

  test("sends no stack trace with a cheap registration, as it does with any other", () => {
    const framesOf = (name: string) => requestOf(name).getStacktrace()?.getFramesList() ?? [];
    expect(framesOf("plain")).not.toEqual([]);
    expect(framesOf("cheap")).toEqual([]);
  });
});

describe("a refusal is one error, with no prefix, stack, colour or warning", () => {
  const code = `
    const { FlinkApplication } = source("./components/FlinkApplication");
    const job = { jarURI: "local:///job.jar", upgradeMode: "<{%fg 1%}>" };
    const orders = new FlinkApplication("orders", { namespace: "jobs", image: "flink:2.2.1", job });
  `;

  async function expectRefusal(name: string, program: string) {
    const { exitCode, stderr, logs } = await runProgram(name, program);
    expect(exitCode).not.toBe(0);
    expect(stderr).toBe("");

    const errors = logs.filter(({ severity }) => severity === "ERROR");
    expect(errors).toHaveLength(1);
    expect(errors[0].message).toMatch(/^FlinkApplication "orders" has /);
    expect(errors[0].message).toContain("<{ %fg 1%}>");
    expect(errors[0].message).not.toMatch(/serializing|\.[jt]s:\d/);
    return errors[0];
  }

  test("while the program runs, when Pulumi prints its message on the component's line", async () => {
    const { urn } = await expectRefusal("running", `${code} exports.jobId = orders.jobId;`);
    expect(urn).toBe(urnFor("flink:index:FlinkApplication", "orders"));
  });

  test("after the program has returned, when Pulumi prints its stack", async () => {
    await expectRefusal("returned", code);
  });
});
