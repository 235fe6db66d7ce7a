import { spawnSync } from "node:child_process";
import * as path from "node:path";

const plugin = path.resolve(__dirname, "../../../plugin");

function start(file: string, pretence: string) {
  const { status, stderr } = spawnSync(process.execPath, ["-e", `${pretence}; require("./${file}")`], { cwd: plugin });
  return [status, String(stderr)];
}

test.each(["index.js", "install.js"])("%s says when Node is too old", (file) => {
  expect(start(file, `Object.defineProperty(process.versions, "node", { value: "20.9.0" })`)).toEqual([
    1,
    expect.stringMatching(/^error: The flink plugin needs Node 20.19 or later, .*nodejs.org.\n$/),
  ]);
});

test("the plugin says when Pulumi's library is too old", () => {
  expect(start("index.js", `require("@pulumi/pulumi/package.json").version = "3.99.0"`)).toEqual([
    1,
    expect.stringMatching(/^error: .* needs @pulumi\/pulumi 3.217 or later, and has found 3.99.0\. .*npm install/),
  ]);
});
