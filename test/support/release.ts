// The last released version, built from its commit, for tests of what an upgrade of the library does.
import assert from "node:assert";
import * as fs from "node:fs";
import * as path from "node:path";
import { checkout } from "./lab";
import { project } from "./project";
import { run } from "./shell";
import type { Stack } from "./stack";

export const RELEASE = "d078140";

// Inside the project, so that it shares the project's Pulumi packages, as a peer does.
const folder = path.join(project, `release-${RELEASE}`);
const installed = path.join(folder, "node_modules/pulumi-flink");

/** The commit's files. */
export const releaseSource = path.join(folder, "source");

export async function installRelease(): Promise<void> {
  const stamp = path.join(folder, "stamp");
  if (fs.existsSync(stamp)) return;
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(releaseSource, { recursive: true });
  await run("git", ["archive", "--output", path.join(folder, "source.tar"), RELEASE], { cwd: checkout });
  await run("tar", ["-xf", "../source.tar"], { cwd: releaseSource });

  const flags = ["--no-audit", "--no-fund", "--prefer-offline"];
  await run("npm", ["ci", "--ignore-scripts", ...flags], { cwd: releaseSource });
  await run("npm", ["pack", "--pack-destination", folder], { cwd: releaseSource });
  fs.rmSync(path.join(releaseSource, "node_modules"), { recursive: true });

  fs.writeFileSync(path.join(folder, "package.json"), JSON.stringify({ private: true }));
  const tarballs = fs.readdirSync(folder).filter((name) => name.endsWith(".tgz"));
  await run("npm", ["install", "--legacy-peer-deps", ...flags, ...tarballs.map((name) => `./${name}`)], {
    cwd: folder,
  });
  // The policy SDK brings a copy along.
  fs.rmSync(path.join(folder, "node_modules/@pulumi/pulumi"), { recursive: true, force: true });
  fs.writeFileSync(stamp, "");
}

/** Has the stack's program and providers load the one or the other. */
export async function useLibrary(stack: Stack, which: "release" | "working tree"): Promise<void> {
  const modules = path.join(stack.folder, "node_modules");
  fs.rmSync(modules, { recursive: true, force: true });
  if (which === "release") {
    await installRelease();
    fs.mkdirSync(modules);
    fs.symlinkSync(installed, path.join(modules, "pulumi-flink"));
  }
  const found = await run(process.execPath, ["-p", 'require.resolve("pulumi-flink/runtime")'], { cwd: stack.folder });
  assert.equal(found.startsWith(installed), which === "release");
}
