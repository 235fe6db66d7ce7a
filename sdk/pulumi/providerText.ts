// A dynamic provider as Pulumi keeps it in state. It only finds and loads the installed library, and it is written out
// because Pulumi's serializer of closures is slow and fails under some package managers.
import { createRequire } from "node:module";
import { isInPlugin } from "./plugin";

const RUNTIME = "pulumi-flink/runtime";

function isInProject(): boolean {
  try {
    return Boolean(createRequire(`${process.cwd()}/`).resolve(RUNTIME));
  } catch {
    return false;
  }
}

/** Each job's state has up to eight copies of this, so the short form is used wherever it works. */
export function providerText(exported: string): string {
  if (!isInPlugin() && !isInProject()) return searchingText(exported);
  return `exports.handler = () => require("module").createRequire(process.cwd() + "/")("${RUNTIME}").${exported};`;
}

/**
 * A refresh or destroy runs no program, so the search starts from the project alone. Under pnpm a dependency of a
 * dependency cannot be seen from there, so it goes on from each package that can, nearest first.
 */
export function searchingText(exported: string): string {
  return `exports.handler = () => {
  const fs = require("fs"), { createRequire } = require("module");
  const list = (folder) => fs.readdirSync(folder).flatMap((name) => name[0] === "@" ? list(folder + "/" + name) : folder + "/" + name);
  const places = new Set([process.cwd()]), listed = new Set();
  for (const place of places) {
    const { resolve } = createRequire(place + "/");
    let file;
    try { file = resolve("pulumi-flink/runtime"); } catch {}
    if (file) return require(file).${exported};
    for (const folder of resolve.paths("pulumi-flink").filter((one) => !listed.has(one) && fs.existsSync(one))) {
      listed.add(folder);
      for (const entry of list(folder).filter(fs.existsSync)) places.add(fs.realpathSync(entry));
    }
  }
  throw new Error("pulumi-flink is not installed in " + process.cwd() + ". Keep it installed until the stack's Flink resources are deleted.");
};`;
}
