import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { resolveArguments, type Draft } from "../../../components/resolvedArguments";
import { resolveInputs } from "../../../sdk/pulumi/inputs";
import { formatFinding } from "../../../sdk/spec/findings";
import { parseStore } from "../../../sdk/spec/store";
import { APPLICATION, run } from "./program";

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "pulumi-flink-test-"));
afterAll(() => fs.rmSync(folder, { recursive: true }));

async function resolved(draft: Partial<Draft>) {
  await run(() => []);
  const component = new pulumi.ComponentResource("test:index:Component", "orders");
  return resolveArguments(component, {
    kind: "application",
    name: "orders",
    args: APPLICATION,
    findings: [],
    ...draft,
  });
}

const withJob = (job: object) =>
  resolved({ kind: "sessionJob", args: { namespace: "jobs", cluster: { name: "shared" }, job } });
const withJar = (jar: unknown) => withJob({ jar });

function file(name: string, content: string): string {
  fs.writeFileSync(path.join(folder, name), content, "latin1");
  return path.join(folder, name);
}

const EMPTY_ZIP = "PK\x05\x06".padEnd(22, "\0");

test("all faults come in one error, without a stack trace", async () => {
  const args = {
    ...APPLICATION,
    imagePullPolcy: "Always",
    job: { ...APPLICATION.job, args: [pulumi.secret("hunter2")] },
  };
  const error = await resolved({ args, transform: { deployments: () => {} } as object }).catch((thrown) => thrown);
  expect(error.message).toMatch(/^FlinkApplication "orders" has 3 invalid arguments/);
  expect(error.message).toContain('Did you mean "imagePullPolicy"?');
  expect(error.message).toContain('Did you mean "deployment"?');
  expect(error.message).toContain("job.args[0]: It is a secret");
  expect(error.stack).toBe(error.message);
  expect(error.message).not.toContain("hunter2");
});

test.each([
  [
    "renames an object",
    (object: { metadata?: object }) => ({ ...object, metadata: { name: "x" } }),
    "another kind, name",
  ],
  ["returns a part of one", () => ({ spec: { replicas: 2 } }), "return the whole object"],
  ["adds a secret", (object: object) => ({ ...object, spec: { x: pulumi.secret("s") } }), "puts a secret"],
])("a transform that %s is refused", async (_, deployment, message) => {
  await expect(resolved({ transform: { deployment } as object })).rejects.toThrow(message);
});

test("a jar is known by its content, as a path or a FileAsset", async () => {
  const digestOf = async (jar: unknown) =>
    JSON.stringify((await withJob({ jar, entryClass: "Main" })).spec).match(/"sha256":"(\w{64})"/)?.[1];
  const first = await digestOf(file("a.jar", EMPTY_ZIP));
  expect(first).toBeDefined();
  expect(await digestOf(new pulumi.asset.FileAsset(file("b.jar", EMPTY_ZIP)))).toBe(first);
  expect(await digestOf(file("c.jar", `x${EMPTY_ZIP}`))).not.toBe(first);
});

test.each([
  ["is missing", () => path.join(folder, "none.jar"), "There is no file"],
  ["is empty", () => file("empty.jar", ""), "is empty"],
  ["is text", () => file("text.jar", "<html>"), "not a jar"],
  ["has no main class", () => file("bare.jar", EMPTY_ZIP), "Set job.entryClass"],
  ["is a folder", () => folder, "is a folder"],
  ["is a remote asset", () => new pulumi.asset.RemoteAsset("https://example.com/a.jar"), "set job.jarURI"],
])("a jar that %s is refused", async (_, jar, message) => {
  await expect(withJar(jar())).rejects.toThrow(message);
});

test.each([
  ["UTF-8 with a BOM", Buffer.from("\uFEFFINSERT INTO a SELECT 'é'")],
  ["UTF-16 from PowerShell", Buffer.from("\uFEFFINSERT INTO a SELECT 'é'", "utf16le")],
])("a SQL file in %s is read as its text", async (_, bytes) => {
  const { spec } = await withJob({ sql: { file: file("a.sql", bytes.toString("latin1")) } });
  expect(spec).toMatchObject({ job: { sql: { script: "INSERT INTO a SELECT 'é'" } } });
});

test("a SQL file in another encoding is refused, and not misread", async () => {
  await expect(withJob({ sql: { file: file("a.sql", "INSERT INTO a SELECT 'é'") } })).rejects.toThrow("not UTF-8");
});

test("a SQL file may hold the replacement character itself", async () => {
  const script = "INSERT INTO a SELECT REPLACE(b, '\ufffd', '') FROM c";
  const { spec } = await withJob({ sql: { file: file("a.sql", Buffer.from(script).toString("latin1")) } });
  expect(spec).toMatchObject({ job: { sql: { script } } });
});

test("a SQL file that is far too large is refused unread", async () => {
  await expect(withJob({ sql: { file: file("a.sql", "\xff".repeat(300_000)) } })).rejects.toThrow("at most 120000");
});

test("a store's faults come all at once", async () => {
  await run(() => []);
  const args = { name: "My_Store", size: "big", claimname: "a", image: pulumi.secret("hunter2") };
  const { findings } = parseStore((await resolveInputs(args)).value, { name: "a", namespace: "jobs" });
  expect(findings.map(formatFinding)).toEqual([
    expect.stringMatching(/^image: It is a secret/),
    expect.stringContaining('Did you mean "claimName"?'),
    expect.stringContaining('Set name: "my-store"'),
    expect.stringContaining('Write it like "10Gi"'),
  ]);
});
