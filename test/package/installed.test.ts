import * as fs from "node:fs";
import * as path from "node:path";
import { version } from "../../package.json";
import { GOOD, ok, sharedSandbox } from "../support";
import { labEnv } from "../support/lab";
import { project } from "../support/project";
import { run } from "../support/shell";
import { Stack } from "../support/stack";
import { gitUrlOfCheckout, install, withNode, writeFiles, type Sources } from "./install";
import { prepare, type Case } from "./programs";

// Any two values of different columns meet in a row.
const CASES: Case[] = [
  { installer: "npm", source: "tarball", node: 20, module: "commonjs", driver: "cli" },
  { installer: "npm", source: "tarball", node: 22, module: "module", driver: "inline" },
  { installer: "npm", source: "git", node: 24, module: "module", driver: "local" },
  { installer: "pnpm", source: "git", node: 20, module: "commonjs", driver: "inline" },
  { installer: "pnpm", source: "tarball", node: 22, module: "commonjs", driver: "local" },
  { installer: "pnpm", source: "tarball", node: 24, module: "module", driver: "cli" },
  { installer: "wrapper", source: "tarball", node: 20, module: "module", driver: "local" },
  { installer: "wrapper", source: "git", node: 22, module: "commonjs", driver: "cli" },
  { installer: "wrapper", source: "tarball", node: 24, module: "commonjs", driver: "inline" },
];

const root = path.join(labEnv.LAB, "package");
const sources: Sources = { tarball: `file:${path.join(project, `pulumi-flink-${version}.tgz`)}`, git: "" };
const stacks: Stack[] = [];

const box = sharedSandbox("package", {}, async ({ stack }) => {
  fs.rmSync(root, { recursive: true, force: true });
  sources.git = await gitUrlOfCheckout(path.join(root, "repository"));
  // Spare slots, so that a job that one case leaves behind does not fail the next.
  const args = {
    ...GOOD,
    mode: "standalone",
    flinkConfiguration: { ...GOOD.flinkConfiguration, "taskmanager.numberOfTaskSlots": 4 },
  };
  stack.write(`new FlinkSessionCluster("shared", { namespace, ...${JSON.stringify(args)} });`);
  ok(await stack.up());
});

afterAll(() => {
  for (const stack of stacks) stack.killAll();
  if (!process.env.LAB_KEEP) fs.rmSync(root, { recursive: true, force: true });
});

/** Has each Node process of the stack note its version, and returns what reads those of the dynamic providers. */
function witnessProviders(stack: Stack): () => string[] {
  const log = path.join(stack.folder, "processes.log");
  const line = "process.versions.node + ' ' + process.argv[1] + '\\n'";
  writeFiles(stack.folder, { "witness.cjs": `require("fs").appendFileSync(${JSON.stringify(log)}, ${line});` });
  stack.env.NODE_OPTIONS = `--require ${JSON.stringify(path.join(stack.folder, "witness.cjs"))}`;
  return () => [...new Set(fs.readFileSync(log, "utf8").match(/^\d+(?=\..*dynamic-provider)/gm))];
}

/** From the overview: Flink caches its answers about one job. */
async function stateInFlink(jobId: unknown): Promise<string | undefined> {
  const { jobs } = await box.kube.rest<{ jobs: { jid: string; state: string }[] }>("shared", "/jobs/overview");
  return jobs.find(({ jid }) => jid === jobId)?.state;
}

test.each(CASES)("$installer, $source, Node $node, $module, $driver", async (one) => {
  const name = `${one.installer}-${one.node}`;
  const folder = path.join(root, name);
  await install(folder, one, sources);
  const stack = await Stack.create(path.join(folder, "dev"), box.namespace);
  stacks.push(stack);
  Object.assign(stack.env, withNode(one.node, stack.env));
  const providerVersions = witnessProviders(stack);
  const pulumi = prepare(one, stack, box.namespace);

  const { outputs, refusal } = await pulumi("up");
  expect(outputs.phase).toBe("running");
  expect(await stateInFlink(outputs.jobId)).toBe("RUNNING");
  if (one.driver === "inline") expect(refusal).toMatch(/job\.parallelism/);
  if (one.installer !== "wrapper") {
    const command = path.join(folder, "node_modules/.bin/pulumi-flink");
    expect(await run(command, ["status", "--namespace", box.namespace], { env: stack.env })).toContain(name);
  }

  expect((await pulumi("refresh")).outputs).toEqual(outputs);
  const { resources = [] } = (await stack.exportState()).deployment;
  expect(resources.find(({ type }) => type.endsWith("flink:Job"))?.outputs).toMatchObject(outputs);

  await pulumi("destroy");
  expect(await stateInFlink(outputs.jobId)).toBe("FINISHED");
  expect((await stack.exportState()).deployment.resources ?? []).toEqual([]);
  expect(providerVersions()).toEqual([String(one.node)]);
});
