import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { providerText, searchingText } from "../../../sdk/pulumi/providerText";

let root: string;
beforeEach(() => (root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "provider-text-")))));
afterEach(() => fs.rmSync(root, { recursive: true }));

function folder(relative: string): string {
  fs.mkdirSync(path.join(root, relative), { recursive: true });
  return path.join(root, relative);
}

/** A stand-in for the library, whose `job` provider says which copy it is. */
function library(relative: string, code = `exports.job = "${relative}";`): void {
  fs.writeFileSync(path.join(folder(relative), "package.json"), '{ "exports": { "./runtime": "./main.js" } }');
  fs.writeFileSync(path.join(root, relative, "main.js"), code);
}

function link(relative: string, target: string): void {
  folder(path.dirname(relative));
  fs.symlinkSync(path.join(root, target), path.join(root, relative));
}

function loadFrom(relative: string, text = searchingText("job")): string {
  const script = `try { ${text}; console.log(exports.handler()) } catch (e) { console.log(e.message) }`;
  const options = { cwd: folder(relative), encoding: "utf8", env: {} } as const;
  return spawnSync(process.execPath, ["--no-global-search-paths", "-e", script], options).stdout.trim();
}

function installWrapper(): void {
  folder("store/wrapper/node_modules/@acme/streaming");
  link("project/node_modules/@acme/streaming", "store/wrapper/node_modules/@acme/streaming");
  link("project/node_modules/removed", "store/removed");
}

test("the project's own copy wins, also from a subfolder", () => {
  installWrapper();
  library("store/wrapper/node_modules/pulumi-flink");
  library("project/node_modules/pulumi-flink");
  expect(loadFrom("project/stacks/dev")).toBe("project/node_modules/pulumi-flink");
});

test("a copy that only a wrapper's wrapper can see is found", () => {
  installWrapper();
  folder("store/base/node_modules/base");
  link("store/wrapper/node_modules/base", "store/base/node_modules/base");
  library("store/base/node_modules/pulumi-flink");
  expect(loadFrom("project")).toBe("store/base/node_modules/pulumi-flink");
});

test("without the library the search ends, in spite of a cycle, and says what to do", () => {
  installWrapper();
  link("store/wrapper/node_modules/project", "project");
  expect(loadFrom("project")).toMatch(/^pulumi-flink is not installed in .*project\. Keep it installed until/);
});

test("a library that fails to load is not taken for a missing one", () => {
  library("project/node_modules/pulumi-flink", 'require("its-dependency");');
  expect(loadFrom("project")).toMatch(/^Cannot find module 'its-dependency'/);
});

test("the text is short where the project can see the library, and searches where it cannot", () => {
  const textIn = (relative: string) => {
    const cwd = jest.spyOn(process, "cwd").mockReturnValue(folder(relative));
    const text = providerText("job");
    cwd.mockRestore();
    return text;
  };
  library("project/node_modules/pulumi-flink");
  expect(textIn("project/dev").length).toBeLessThan(120);
  expect(loadFrom("project/dev", textIn("project/dev"))).toBe("project/node_modules/pulumi-flink");
  expect(textIn("elsewhere")).toBe(searchingText("job"));
});
