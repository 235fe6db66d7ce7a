// Manifests from public repositories, imported: each program compiles, and means what its manifest meant.
import { join } from "node:path";
import ts from "typescript";
import { parse } from "yaml";
import { formatPath, mapLeaves, valueAt, withValueAt } from "../../sdk/spec/tree";
import { SecretValue } from "../../sdk/spec/marks";
import { imported, prettier, rendered } from "../unit/import/programs";
import * as samples from "../unit/import/samples";
import { filesIn } from "./crds.schemas";

jest.setTimeout(300_000);

const ROOT = join(__dirname, "../..");
const manifests = filesIn("manifests");
const MODES = [{}, { managedBy: "pulumi", placeholders: "config" }] as const;

/** Each was read against its manifest: a preview refuses the program for this argument, as the import warns. */
const REFUSED: Record<string, string> = {
  "IBM__ibm-event-automation__openshift-production.yaml": "flinkVersion",
  "IBM__ibm-event-automation__production-application-cluster.yaml": "flinkVersion",
  "IBM__ibm-event-automation__production-session-job.yaml": "job.jarURI",
  "Kelvinoppong__Distributed-Event-Streaming-Platform__flink-job.yaml": "job.jarURI",
  "jbcodeforce__flink-studies__sql-runner-deployment.yaml": "podTemplate.spec.containers[0].name",
};

/** The spec in the one spelling that components render. */
function normalized(given: Record<string, unknown>): Record<string, unknown> {
  let spec = given.mode === "native" ? withValueAt(given, ["mode"], undefined) : given;
  if (String(valueAt(spec, ["job", "args"])) === "") spec = withValueAt(spec, ["job", "args"], undefined);
  return { ...spec, flinkConfiguration: spec.flinkConfiguration && mapLeaves(spec.flinkConfiguration, String) };
}

describe.each(manifests)("$file", ({ file, text }) => {
  test("renders its own spec back, or the import says why a preview fails", async () => {
    const { kind, metadata, spec } = parse(text);
    const { constructed, remarks } = await imported(text);
    expect(constructed).toHaveLength(1);
    // A secret is delivered through a Secret. With the manifest's text in its place, nothing else may differ.
    const args = mapLeaves(constructed[0].args, (leaf, path) => {
      if (!(leaf instanceof SecretValue)) return leaf;
      expect(remarks).toContainEqual(expect.stringContaining(`--secret ${String(leaf.reveal()).slice(1, -1)}`));
      return valueAt(spec, path);
    }) as Record<string, unknown>;
    const { resource, errors } = rendered({ ...constructed[0], args });

    const failing = remarks.flatMap((remark) => /:\d+: (\S+): .*A preview fails/.exec(remark)?.[1] ?? []);
    expect(failing).toEqual(REFUSED[file] ? [REFUSED[file]] : []);
    expect(errors.map(({ path }) => formatPath(path))).toEqual(failing);
    expect(resource).toMatchObject({ kind, metadata });
    const guessed = REFUSED[file] === "flinkVersion" && { flinkVersion: undefined };
    expect({ ...resource?.spec, ...guessed }).toEqual(normalized(spec));
  });

  test.each(MODES)("is as Prettier leaves it with %j", async (options) => {
    const { program } = await imported(text, options);
    expect(await prettier(program)).toBe(program);
  });
});

test("every program type-checks against the library", async () => {
  const own = [samples.FAULTY, samples.WITH_SECRETS, samples.WITH_PLACEHOLDERS, samples.SPOTIFY, samples.GOOGLE]
    .concat(samples.sessionJob() + samples.sessionCluster())
    .map((text, index) => ({ file: `sample-${index}`, text }));
  const programs = new Map<string, string>();
  for (const { file, text } of [...manifests, ...own]) {
    for (const [index, options] of MODES.entries()) {
      programs.set(join(ROOT, `${file}.${index}.ts`), (await imported(text, options)).program);
    }
  }
  const { config } = ts.readConfigFile(join(ROOT, "tsconfig.json"), ts.sys.readFile);
  const options = {
    ...ts.convertCompilerOptionsFromJson(config.compilerOptions, ROOT).options,
    noUnusedLocals: true,
    paths: { "pulumi-flink": [join(ROOT, "index.ts")] },
  };
  const host = ts.createCompilerHost(options);
  host.readFile = (name) => programs.get(name) ?? ts.sys.readFile(name);
  const compiler = ts.createProgram([...programs.keys()], options, host);
  const diagnostics = [...programs.keys()].flatMap((name) => {
    const source = compiler.getSourceFile(name);
    expect(source?.text).toBe(programs.get(name));
    return [...compiler.getSyntacticDiagnostics(source), ...compiler.getSemanticDiagnostics(source)];
  });
  expect(ts.formatDiagnostics(diagnostics, host)).toBe("");
});
