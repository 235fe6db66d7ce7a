import * as fs from "node:fs";
import * as path from "node:path";
import { checkout, labEnv } from "./lab";
import { run } from "./shell";

/** A user's project, outside the checkout, so that only what the tarball holds and declares can be found. */
export const project = path.join(labEnv.LAB, "project");

const COMPANIONS = ["@pulumi/pulumi", "@pulumi/kubernetes", "typescript", "@types/node"];

function manifest(folder: string) {
  const text = fs.readFileSync(path.join(folder, "package.json"), "utf8");
  return JSON.parse(text) as { version: string; dependencies?: object; bin?: Record<string, string> };
}

async function once(name: string, key: string, step: () => Promise<void>): Promise<void> {
  const stamp = path.join(project, `${name}.stamp`);
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, "utf8") === key) return;
  fs.rmSync(stamp, { force: true });
  await step();
  fs.writeFileSync(stamp, key);
}

async function installDependencies(tarball: string): Promise<void> {
  const pinned = COMPANIONS.map((name) => `${name}@${manifest(path.join(checkout, "node_modules", name)).version}`);
  const { dependencies, bin } = manifest(checkout);
  await once("dependencies", JSON.stringify([pinned, dependencies, bin]), async () => {
    fs.rmSync(path.join(project, "node_modules"), { recursive: true, force: true });
    fs.writeFileSync(path.join(project, "package.json"), JSON.stringify({ private: true }));
    const flags = ["--no-audit", "--no-fund", "--no-package-lock", "--prefer-offline"];
    await run("npm", ["install", ...flags, tarball, ...pinned], { cwd: project });
  });
}

async function replacePackage(tarball: string): Promise<void> {
  const target = path.join(project, "node_modules/pulumi-flink");
  // npm puts there the dependencies that it could not hoist.
  for (const entry of fs.readdirSync(target).filter((name) => name !== "node_modules")) {
    fs.rmSync(path.join(target, entry), { recursive: true });
  }
  await run("tar", ["-xzf", tarball, "-C", target, "--strip-components=1"]);
  for (const command of Object.values(manifest(target).bin ?? {})) fs.chmodSync(path.join(target, command), 0o755);
}

/** Test files share no memory, but under --runInBand they share a process, which therefore names the run. */
export async function installPackage(): Promise<void> {
  fs.mkdirSync(project, { recursive: true });
  await once("run", `${process.pid} ${performance.timeOrigin}`, async () => {
    await run("npm", ["pack", "--pack-destination", project], { cwd: checkout });
    const tarball = path.join(project, `pulumi-flink-${manifest(checkout).version}.tgz`);
    await installDependencies(tarball);
    await replacePackage(tarball);
  });
}
