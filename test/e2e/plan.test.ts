// `pulumi-flink plan` on what the real CLI prints. No cluster is needed: the deployed state is imported.
import * as fs from "node:fs";
import * as path from "node:path";
import { desiredOf, newLaunch } from "../../sdk/machine/desired";
import { launchInFormat1 } from "../../sdk/record/format1";
import { revisionOf, render } from "../../sdk/render";
import type { Spec } from "../../sdk/spec/types";
import { offlineStack } from "../support/offline";
import { project } from "../support/project";
import { start } from "../support/shell";
import type { Stack } from "../support/stack";

jest.setTimeout(240_000);

interface Stored {
  type: string;
  custom?: boolean;
  provider?: string;
  inputs?: Record<string, unknown>;
}

const job = (name: string, args = "") => `new FlinkApplication("${name}", {
  image: "flink:2.2.0", job: { jarURI: "local:///job.jar" }, storage: { claimName: "state" }, ${args} });`;

async function plan(stack: Stack, ...flags: string[]) {
  const command = path.join(project, "node_modules/.bin/pulumi-flink");
  return start(process.execPath, [command, "plan", "preview.json", ...flags], { cwd: stack.folder, env: stack.env })
    .exit;
}

async function preview(stack: Stack, program: string): Promise<{ steps: { newState: Stored }[] }> {
  stack.write(program);
  const json = await stack.pulumi("preview", "--json");
  fs.writeFileSync(path.join(stack.folder, "preview.json"), json);
  return JSON.parse(json);
}

/** A resource as a successful `up` would have stored it. */
function deployed(resource: Stored) {
  const provider = resource.provider?.replace(/::[^:]*$/, "::id");
  const stored = { ...resource, provider, ...(resource.custom && { id: "id" }) };
  if (!resource.type.includes("dynamic/flink")) return stored;
  const inputs = { ...resource.inputs, connection: {}, trouble: "", claimed: [] };
  const spec = resource.inputs?.spec as Spec | undefined;
  const launch = spec && newLaunch(desiredOf(spec, revisionOf(spec, render(spec))), "launch", { jobId: "job" });
  return { ...stored, inputs, outputs: { ...inputs, launch: launch && launchInFormat1({ step: "ready", launch }) } };
}

test("a plan says what happens to each job, and --fail-on stops what was not wanted", async () => {
  const stack = await offlineStack("plan");
  const { steps } = await preview(
    stack,
    ["upgraded", "reset", "removed", "relabelled"].map((name) => job(name)).join(""),
  );
  const first = await plan(stack, "--fail-on", "restart");
  expect(first).toMatchObject({ code: 0 });
  expect(first.output).toContain("| `upgraded` | FlinkApplication | starts | empty state |");

  const state = await stack.exportState();
  const resources = steps.map(({ newState }) => newState).filter(({ type }) => !type.startsWith("kubernetes:"));
  const providers = [...new Set(resources.flatMap(({ provider }) => provider?.replace(/::[^:]*$/, "") ?? []))];
  const stored = [...providers.map((urn) => ({ urn, type: urn.split("::")[2], custom: true })), ...resources];
  const file = path.join(stack.folder, "state.json");
  const withoutLinks = stored.map((one) => ({ ...deployed(one), dependencies: [], propertyDependencies: {} }));
  fs.writeFileSync(file, JSON.stringify({ ...state, deployment: { ...state.deployment, resources: withoutLinks } }));
  await stack.pulumi("stack", "import", "--file", file);

  await preview(
    stack,
    job("upgraded", 'image: "flink:2.2.1"') +
      job("reset", 'restore: { id: "1", from: "empty" }') +
      job("relabelled", 'labels: { team: "a" }'),
  );
  const { code, output } = await plan(stack, "--fail-on", "state-loss");
  expect(output.split("\n").filter((line) => line.startsWith("| `"))).toEqual([
    "| `reset` | FlinkApplication | **restarts and DROPS ITS STATE** | empty state | `restore` changed |",
    "| `removed` | FlinkApplication | stops | keeps a final savepoint | it was removed from the program |",
    "| `upgraded` | FlinkApplication | restarts | a new savepoint | `image` changed |",
  ]);
  expect(code).toBe(1);
});
