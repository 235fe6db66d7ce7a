// Checks the tarball as it would be published: npm run check:package
const { execFileSync, spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const manifest = require("../package.json");

const checkout = path.resolve(__dirname, "..");
const tool = (name) => path.join(checkout, "node_modules/.bin", name);
const lockedVersion = (name) => require("../package-lock.json").packages[`node_modules/${name}`].version;

const MAX_UNPACKED_BYTES = 3e6;
const SOURCES = ["index.ts", "cli", "components", "plugin", "policies", "providers", "sdk"];

/** The compiled source, the plugin, the policy packs and what npm always adds. Output of a source that is gone is a fault. */
function expectedFiles() {
  const git = ["ls-files", "--cached", "--others", "--exclude-standard", ...SOURCES];
  const sources = execFileSync("git", git, { cwd: checkout, encoding: "utf8" }).trim().split("\n");
  const published = sources.flatMap((file) => {
    if (manifest.files.some((folder) => file.startsWith(`${folder}/`))) return file;
    if (file.startsWith("plugin/") && !file.endsWith(".ts")) return file;
    if (file.endsWith(".ts")) return [".js", ".d.ts"].map((end) => `dist/${file.slice(0, -3)}${end}`);
    return file.endsWith(".json") ? `dist/${file}` : [];
  });
  return ["LICENSE", "README.md", "package.json", ...published];
}

function contentFaults({ files, unpackedSize }) {
  const [packed, expected] = [files.map((file) => file.path), expectedFiles()];
  return [
    ...packed.filter((file) => !expected.includes(file)).map((file) => `${file} is packed, and has no source.`),
    ...expected.filter((file) => !packed.includes(file)).map((file) => `${file} is not packed.`),
    ...(unpackedSize > MAX_UNPACKED_BYTES ? [`It unpacks to ${unpackedSize} bytes, over ${MAX_UNPACKED_BYTES}.`] : []),
  ];
}

const CONSUMER = `import { FlinkApplication } from "pulumi-flink";
import { defineRule } from "pulumi-flink/policies";

new FlinkApplication("orders", {
  job: { jarURI: "local:///job.jar" },
  // @ts-expect-error A type that did not resolve would let this through.
  transform: { deployment: ({ spec }) => void spec?.replicsa },
});
// @ts-expect-error Likewise.
defineRule({ id: "", reason: "", fix: "", reads: [], check: (spec) => spec.namespcae });
`;

const RESOLUTIONS = {
  node16: ["--module", "node16", "consumer.cts", "consumer.mts"],
  bundler: ["--module", "esnext", "--moduleResolution", "bundler", "consumer.ts"],
  // Many Pulumi projects have this, and no esModuleInterop, without which zod's own types do not compile.
  node10: ["--module", "commonjs", "--moduleResolution", "node10", "--skipLibCheck", "consumer.ts"],
};

/** Its index re-exports two names that its build strips. Every policy pack imports it, with or without this package. */
const PULUMI_POLICY_FAULT = /^node_modules\/@pulumi\/policy\/index\.d\.ts.*TS2305/;

function check(folder) {
  const failed = [];
  const report = (name, faults) => {
    console.log([`-- ${name}`, ...faults].join("\n"));
    if (faults.length > 0) failed.push(name);
  };
  const step = (name, command, ...args) => {
    console.log(`-- ${name}`);
    if (spawnSync(command, args, { cwd: folder, stdio: "inherit" }).status !== 0) failed.push(name);
  };

  const pack = ["pack", "--json", "--foreground-scripts=false", "--pack-destination", folder];
  const [packed] = JSON.parse(execFileSync("npm", pack, { cwd: checkout, encoding: "utf8" }));
  report(`content (${packed.entryCount} files, ${packed.size} bytes)`, contentFaults(packed));

  const tarball = path.join(folder, packed.filename);
  step("publint", tool("publint"), "run", "--strict", tarball);
  step("are the types wrong", tool("attw"), "--format=ascii", "--no-summary", tarball);

  const peers = [...Object.keys(manifest.peerDependencies), "@types/node"].map((one) => `${one}@${lockedVersion(one)}`);
  fs.writeFileSync(path.join(folder, "package.json"), "{}");
  step(
    "install",
    "npm",
    "install",
    "--ignore-scripts",
    "--prefer-offline",
    "--no-audit",
    "--no-fund",
    tarball,
    ...peers,
  );
  for (const extension of ["ts", "cts", "mts"]) fs.writeFileSync(path.join(folder, `consumer.${extension}`), CONSUMER);
  const strict = ["--noEmit", "--strict", "--target", "es2020", "--types", "node"];
  for (const [name, args] of Object.entries(RESOLUTIONS)) {
    const { stdout, stderr, status } = spawnSync(tool("tsc"), [...strict, ...args], { cwd: folder, encoding: "utf8" });
    const errors = (stdout + stderr).split("\n").filter((line) => line && !PULUMI_POLICY_FAULT.test(line));
    report(`types under ${name}`, status === null ? ["The compiler was killed."] : errors);
  }
  return failed;
}

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "pulumi-flink-"));
try {
  const failed = check(folder);
  console.log(failed.length > 0 ? `FAILED: ${failed.join(", ")}` : "The package is in order.");
  process.exitCode = failed.length > 0 ? 1 : 0;
} finally {
  fs.rmSync(folder, { recursive: true, force: true });
}
