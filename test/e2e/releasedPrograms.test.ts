// The programs that the released version's docs and examples show still compile, and still preview.
import * as fs from "node:fs";
import * as path from "node:path";
import ts from "typescript";
import * as flink from "../../index";
import { localJar, ok, sharedSandbox } from "../support";
import { installRelease, releaseSource } from "../support/release";
import { snippetsOf } from "../unit/docs/snippets";
import { checkout, compile } from "../unit/support/compiler";

const box = sharedSandbox("programs", {}, installRelease);

const filesOf = (folder: string, suffix: string) =>
  fs
    .readdirSync(path.join(releaseSource, folder), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(suffix))
    .map((name) => path.join(folder, name));
const read = (file: string) => fs.readFileSync(path.join(releaseSource, file), "utf8");

const snippets = () =>
  ["README.md", ...filesOf("docs", ".md")].flatMap((page) =>
    snippetsOf(read(page), Object.keys(flink)).map(({ line, module }) => ({ place: `${page}.${line}`, module })),
  );

function writeFile(folder: string, name: string, content: string | Buffer): void {
  fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
  fs.writeFileSync(path.join(folder, name), content);
}

test("they compile", () => {
  // As if they lay in the checkout, whose packages they then find.
  const texts = new Map([
    ...snippets().map(({ place, module }) => [path.join(checkout, `${place}.ts`), module] as const),
    ...filesOf("examples", ".ts").map((file) => [path.join(checkout, file), read(file)] as const),
    [path.join(checkout, "prelude.d.ts"), read("test/unit/docs/prelude.d.ts")],
  ]);
  expect(texts.size).toBeGreaterThan(20);
  const program = compile([], texts);
  const errors = [...texts.keys()].flatMap((name) => {
    const file = program.getSourceFile(name);
    return [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)].map(
      (error) => `${name}: ${ts.flattenDiagnosticMessageText(error.messageText, "\n")}`,
    );
  });
  expect(errors).toEqual([]);
});

test("the examples preview", async () => {
  const jar = localJar("2.2");
  const names = filesOf("examples", "/Pulumi.yaml").map((file) => path.basename(path.dirname(file)));
  expect(names).toContain("quickstart");
  for (const name of names) {
    const stack = await box.addStack(name);
    const chart = path.join(stack.folder, "chart");
    writeFile(chart, "Chart.yaml", "{apiVersion: v2, name: stand-in, version: 1.0.0}");
    writeFile(chart, "templates/map.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: map}}");
    const required = { "session-cluster": { jar }, platform: { jar }, beam: { jar }, python: { image: "flink:2.2.1" } };
    const config = { namespace: box.namespace, chart, ...required[name as keyof typeof required] };
    await stack.useExample(name, config, releaseSource);
    await stack.setConfig({ secretKey: "not-a-real-key" }, { secret: true });
    // The test above has checked the types.
    stack.env.PULUMI_NODEJS_TRANSPILE_ONLY = "true";
    expect(ok(await stack.preview()).output).toContain("flink:index:Flink");
  }
});

/** Loads each snippet with components whose names are its own, and makes an application of one that is only arguments. */
const LOADER = `
  globalThis.config = { require: () => "value", requireSecret: () => pulumi.secret("not-a-real-secret") };
  for (const [index, code] of require("./snippets.json").entries()) {
    const own = Object.entries(flink).map(([key, Class]) => [key, !/^Flink/.test(key) ? Class : class extends Class {
      constructor(name, ...rest) { super(name + "-" + index, ...rest); }
    }]);
    const library = Object.fromEntries(own);
    const load = (name) => (name === "pulumi-flink" ? library : require(name));
    const args = new Function("require", "exports", code + ";return typeof args === 'object' && args")(load, {});
    const base = { image: "flink:2.2.1", storage: { directory: "s3://bucket" }, job: { jarURI: "local:///opt/flink/usrlib/orders.jar" } };
    if (args) new library.FlinkApplication("arguments", { ...base, ...args });
  }`;

test("the snippets in the docs preview", async () => {
  const { stack } = box;
  // The last of these lacks a plugin, and the released version refuses it too.
  const programs = snippets().filter(({ module }) => !/\bawait\b|new PolicyPack|operatorConfiguration:/.test(module));
  expect(programs).toHaveLength(10);
  const options = { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2022 };
  writeFile(stack.folder, "snippets.json", JSON.stringify(programs.map(({ module }) => ts.transpile(module, options))));
  for (const jar of ["target/orders.jar", "target/pipeline.jar", "libs/connector.jar"])
    writeFile(stack.folder, jar, fs.readFileSync(localJar("2.2")));
  for (const file of ["job.py", "lib/orders.py", "requirements.txt"]) writeFile(stack.folder, file, "# Something.\n");
  stack.write(LOADER);
  const { output } = ok(await stack.preview());
  expect(output.match(/flink:index:FlinkApplication \S+ create/g)?.length).toBeGreaterThan(7);
});
