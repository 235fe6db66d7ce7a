import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { runCli } from "../../../cli/command";
import * as command from "../../../cli/import/command";
import { PATIENCE_MS } from "../support/eventually";
import { useApiServer } from "../support/fakeApiServer";
import { useScratchDirectory } from "../support/scratchDirectory";

jest.setTimeout(PATIENCE_MS);

const scratch = useScratchDirectory();

async function run(...args: string[]) {
  const printed = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    jest.spyOn(process[name], "write").mockImplementation((text) => Boolean((printed[name] += text)));
  }
  const code = await runCli({ import: { summary: "", load: async () => command } }, ["import", ...args]);
  jest.restoreAllMocks();
  return { code, ...printed };
}

function file(content: string | Buffer): string {
  const path = join(scratch.path, "in.yaml");
  writeFileSync(path, content);
  return path;
}

const resource = (name: string, namespace = "jobs") => ({
  apiVersion: "flink.apache.org/v1beta1",
  kind: "FlinkDeployment",
  metadata: { name, namespace, annotations: { owner: "Zoë" } },
  spec: { image: "flink:2.2.1", ingress: null },
});
const TEXT = JSON.stringify(resource("orders"), undefined, "\t");
const refused = (text: string) => ({ code: 2, stdout: "", stderr: expect.stringContaining(text) });

test.each([
  ["UTF-8", TEXT],
  ["a byte order mark and CRLF", `\ufeff${TEXT.replaceAll("\n", "\r\n")}`],
  ["UTF-16", Buffer.from(`\ufeff${TEXT}`, "utf16le")],
  ["big-endian UTF-16", Buffer.from(`\ufeff${TEXT}`, "utf16le").swap16()],
])("a file with %s is read", async (_what, content) => {
  expect(await run(file(content))).toEqual({
    code: 0,
    stdout: expect.stringContaining('annotations: { owner: "Zoë" }'),
    stderr: expect.stringContaining("refuses a job or cluster that already runs under the same name"),
  });
});

const LIVE = JSON.stringify({ ...resource("orders"), metadata: { name: "orders", uid: "1" } });

test.each([
  ["a manifest", TEXT, [], false],
  ["a manifest with --adopt", TEXT, ["--adopt"], true],
  ["what kubectl get prints", LIVE, [], true],
  ["the same with --managed-by pulumi", LIVE, ["--managed-by", "pulumi"], false],
])("whether the program for %s adopts", async (_what, content, args, adopts) => {
  const { stdout, stderr } = await run(file(content), ...args);
  expect([stdout.includes("adopt: true"), stderr.includes("let go of it")]).toEqual([adopts, adopts]);
});

test("a secret that would be moved is a warning for an adoption", async () => {
  const spec = { image: "flink:2.2.1", flinkConfiguration: { "s3.secret-key": "hunter2" } };
  const { stderr } = await run(file(JSON.stringify({ ...resource("orders"), spec })), "--adopt");
  expect(stderr).toContain("a preview refuses to adopt");
  expect((await run(file(TEXT), "--adopt")).stderr).not.toContain("a preview refuses to adopt");
});

test("standard input is read, and its text cannot steer the terminal", async () => {
  const input = Readable.from([Buffer.from(`${TEXT}\n---\nkind: "Config\\eMap"`)]);
  jest.spyOn(process, "stdin", "get").mockReturnValue(input as typeof process.stdin);
  const { stdout, stderr } = await run("-", "--managed-by", "pulumi");
  expect(stdout).toContain('new FlinkSessionCluster("orders"');
  expect(stdout).not.toContain("managedBy");
  expect(stderr).toMatch(/^skipped: <stdin>:\d+: Config\\u001bMap$/m);
});

test.each([
  ["Latin-1", Buffer.from(TEXT, "latin1"), "Save it as UTF-8"],
  ["UTF-16 that has no mark", Buffer.from(TEXT, "utf16le"), "without a byte order mark. Save it as UTF-8"],
  ["too much", Buffer.alloc(8 * 1024 ** 2 + 1, "#"), "larger than 8 MiB"],
  ["nothing", "", "There is no FlinkDeployment"],
  ["no spec", "kind: FlinkDeployment\nspec:\nimage: flink", 'has no fields under "spec"'],
])("a file with %s is refused", async (_what, content, message) => {
  expect(await run(file(content))).toEqual(refused(message));
});

test.each([
  [[], "Name files"],
  [[join(scratch.path, "absent")], "absent: There is no such file."],
  [[scratch.path], "It is a directory."],
  [["-", "--managed-by", "helm"], "operator or pulumi"],
  [["-", "--adopt", "--managed-by", "pulumi"], "cannot go with"],
  [["-", "-n", "jobs"], "--namespace goes with --from-cluster"],
  [["--from-cluster", "-A", "-n", "jobs"], "not both"],
])("%j is refused", async (args, message) => {
  expect(await run(...args)).toEqual(refused(message));
});

describe("--from-cluster", () => {
  const api = useApiServer();
  const live = (...args: string[]) =>
    run("--from-cluster", "--kubeconfig", scratch.write("kubeconfig", api().kubeconfig()), ...args);
  const namesIn = ({ stdout }: { stdout: string }) =>
    [...stdout.matchAll(/new Flink\w+\("(.*)"/g)].map(([, name]) => name);
  const legacy = {
    ...resource("legacy"),
    apiVersion: "flinkoperator.k8s.io/v1beta1",
    kind: "FlinkCluster",
    spec: { image: { name: "flink:1.20" } },
  };
  beforeEach(() => api().put(resource("orders"), resource("audit", "other"), legacy));

  test.each([
    [[], ["orders", "legacy"]],
    [["-n", "other"], ["audit"]],
    [["-A"], ["orders", "audit", "legacy"]],
    [["legacy"], ["legacy"]],
  ])("with %j reads %j, and only lists", async (args, names) => {
    expect(namesIn(await live(...args))).toEqual(names);
    expect(api().requests).toEqual(["list flinkdeployments", "list flinksessionjobs", "list flinkclusters"]);
  });

  test("adopts what the Apache operator runs, and no FlinkCluster", async () => {
    expect((await live("orders")).stdout).toContain("adopt: true");
    expect((await live("legacy")).stdout).not.toContain("adopt");
  });

  test("needs only one of the operators", async () => {
    api().hasOperator = false;
    api().forbidden.add("list flinksessionjobs");
    const result = await live();
    expect(namesIn(result)).toEqual(["legacy"]);
    expect(result.stderr).not.toContain("was read");
  });

  test("says which kind it may not read", async () => {
    api().forbidden.add("list flinkclusters");
    const result = await live();
    expect(namesIn(result)).toEqual(["orders"]);
    expect(result.stderr).toContain("warning: namespace jobs: No FlinkCluster was read");
  });

  test("refuses a name that is not there", async () => {
    expect(await live("audit")).toEqual(refused('no Flink resource "audit" in namespace jobs'));
  });

  test("prints no program when the server fails", async () => {
    api().fail("list flinksessionjobs", 500, 500);
    expect(await live()).toEqual(refused("try again later"));
  });
});
