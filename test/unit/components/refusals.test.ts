import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { blueprintOf, type Draft } from "../../../components/blueprint";
import { APPLICATION, run } from "./program";

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "pulumi-flink-test-"));
afterAll(() => fs.rmSync(folder, { recursive: true }));

async function blueprint(draft: Partial<Draft>) {
  await run(() => []);
  const component = new pulumi.ComponentResource("test:index:Component", "orders");
  return blueprintOf(component, { kind: "application", name: "orders", args: APPLICATION, findings: [], ...draft });
}

const withJar = (jar: unknown) =>
  blueprint({ kind: "sessionJob", args: { namespace: "jobs", cluster: { name: "shared" }, job: { jar } } });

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
  const error = await blueprint({ args, transform: { deployments: () => {} } as object }).catch((thrown) => thrown);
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
  await expect(blueprint({ transform: { deployment } as object })).rejects.toThrow(message);
});

test("a jar is known by its content, as a path or a FileAsset", async () => {
  const digestOf = async (jar: unknown) => JSON.stringify((await withJar(jar)).spec).match(/"sha256":"(\w{64})"/)?.[1];
  const first = await digestOf(file("a.jar", EMPTY_ZIP));
  expect(first).toBeDefined();
  expect(await digestOf(new pulumi.asset.FileAsset(file("b.jar", EMPTY_ZIP)))).toBe(first);
  expect(await digestOf(file("c.jar", `x${EMPTY_ZIP}`))).not.toBe(first);
});

test.each([
  ["is missing", () => path.join(folder, "none.jar"), "There is no file"],
  ["is empty", () => file("empty.jar", ""), "not a jar"],
  ["is a folder", () => folder, "cannot be read as a file"],
  ["is a remote asset", () => new pulumi.asset.RemoteAsset("https://example.com/a.jar"), "set job.jarURI"],
])("a jar that %s is refused", async (_, jar, message) => {
  await expect(withJar(jar())).rejects.toThrow(message);
});
