import * as fs from "node:fs";
import * as path from "node:path";
import { PLUGIN } from "../support/languages";
import { offlineStack } from "../support/offline";
import "../support";
import { expectWholeLife } from "../support/quickstartLife";

// Python's is among the end-to-end tests.
test.each(["yaml", "go", "java"] as const)("a program in %s takes a job through its life", expectWholeLife);

test("the SDK for .NET is generated, with each component and typed arguments", async () => {
  const stack = await offlineStack("dotnet");
  await stack.pulumi("package", "gen-sdk", PLUGIN, "--language", "dotnet", "--out", "sdk");
  const read = (file: string) => fs.readFileSync(path.join(stack.folder, "sdk/dotnet", file), "utf8");
  for (const name of ["Application", "SessionCluster", "SessionJob", "ArtifactStore", "RolloutGroup", "Savepoint"])
    expect(read(`Flink${name}.cs`)).toContain(`class Flink${name} : global::Pulumi.ComponentResource`);
  expect(read("Inputs/JobArgs.cs")).toMatch(/default parallelism[^]*Default: 1[^]*Input<int>\? Parallelism/);
  expect(read("Pod/Inputs/PodSpecArgs.cs")).toContain("InputList<Inputs.TolerationArgs>");
});
