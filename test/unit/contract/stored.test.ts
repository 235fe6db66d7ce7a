// What is in users' Pulumi state and clusters, and must be read by every later version.
// A new optional field only needs a new snapshot. Any other change needs a new format and a migration.
import * as path from "node:path";
import ts from "typescript";
import { RECORD_FORMAT } from "../../../sdk/record/record";
import * as runtime from "../../../providers/runtime";
import { STATE_FORMAT } from "../../../providers/stateFormat";
import { checkout, compile } from "../support/compiler";
import { linesOf } from "./shapes";

const capitalized = (name: string) => name.charAt(0).toUpperCase() + name.slice(1);

/** Taken from the runtime, so that a new provider is covered without being listed. */
const OF_PROVIDERS = Object.keys(runtime).flatMap((name): [string, string][] => {
  const create = `typeof import("./providers/runtime").${name}.create`;
  return [
    [`${capitalized(name)}Inputs`, `Parameters<${create}>[0]`],
    [`${capitalized(name)}Outputs`, `NonNullable<Awaited<ReturnType<${create}>>["outs"]>`],
  ];
});
const VERSIONED: Record<string, string> = {
  ...Object.fromEntries(OF_PROVIDERS),
  RolloutRecord: 'import("./sdk/record/record").RolloutRecord',
  Record1: 'import("./sdk/record/format1").Record1',
};
const SHAPES: Record<string, string> = {
  ...VERSIONED,
  Launch: 'import("./sdk/record/launch").Launch',
  Launch1: 'import("./sdk/record/format1").Launch1',
  Live: 'import("./sdk/record/record").Live',
  State: 'import("./sdk/record/launch").State',
  Target: 'import("./sdk/spec/types").Target',
  Spec: 'import("./sdk/spec/types").Spec',
};

let listings: Record<string, string[]>;

beforeAll(() => {
  const file = path.join(checkout, "shapes.ts");
  const text = Object.entries(SHAPES).map(([name, type]) => `export type ${name} = ${type};`);
  const program = compile([], new Map([[file, text.join("\n")]]));
  const [checker, source] = [program.getTypeChecker(), program.getSourceFile(file)!];
  expect(program.getSemanticDiagnostics(source).map(({ messageText }) => messageText)).toEqual([]);
  const aliases = source.statements.filter(ts.isTypeAliasDeclaration);
  const types = aliases.map(({ name }) => [checker.getTypeAtLocation(name), name.text] as const);
  listings = Object.fromEntries(types.map(([type, name]) => [name, linesOf(checker, type, new Map(types))]));
}, 180_000);

test.each(Object.keys(SHAPES))("the shape of %s", (name) => {
  expect(listings[name]?.join("\n").replaceAll('"', "'")).toMatchSnapshot();
});

test.each(Object.keys(VERSIONED))("%s carries a version", (name) => {
  expect(listings[name]).toContainEqual(expect.stringMatching(/^format: (number|\d+)$/));
});

test("the versions", () => {
  expect({ STATE_FORMAT, RECORD_FORMAT }).toEqual({ STATE_FORMAT: 1, RECORD_FORMAT: 2 });
});

test("the runtime's exports and their methods", () => {
  const exported = Object.entries(runtime).map(
    ([name, provider]) => `${name}: ${Object.keys(provider).sort().join(" ")}`,
  );
  expect(exported.sort()).toMatchSnapshot();
});

describe.each(Object.entries(runtime))("%s refuses what a newer library has stored", (_name, provider) => {
  const [stored, news] = [{ format: STATE_FORMAT + 1 }, { format: STATE_FORMAT }];
  const calls: Record<string, unknown[]> = {
    check: [stored, news],
    diff: ["id", stored, news],
    update: ["id", stored, news],
    read: ["id", stored],
    delete: ["id", stored],
  };
  const methods = provider as unknown as Record<string, (...args: unknown[]) => Promise<unknown>>;

  test.each(Object.keys(calls).filter((method) => method in methods))("in %s", async (method) => {
    await expect(methods[method]!(...calls[method]!)).rejects.toThrow(/newer pulumi-flink\. Upgrade/);
  });
});
