import { once } from "node:events";
import * as fs from "node:fs";
import * as http from "node:http";
import type { AddressInfo } from "node:net";
import * as path from "node:path";
import { PLUGIN } from "../support/languages";
import { offlineStack } from "../support/offline";
import "../support";
import { expectWholeLife } from "../support/quickstartLife";

// Python's is among the end-to-end tests.
test.each(["yaml", "go", "java"] as const)("a program in %s takes a job through its life", expectWholeLife);

test("the SDK for .NET is generated, with each component and typed arguments", async () => {
  const stack = await offlineStack("dotnet");
  // The generator downloads the package's logo, by default from GitHub.
  const server = http
    .createServer((_, response) => response.end("logo"))
    .listen(0, "127.0.0.1")
    .unref();
  await once(server, "listening");
  const schema = JSON.parse(
    await stack.pulumi("package", "get-schema", PLUGIN).then((text) => text.slice(text.indexOf("{"))),
  );
  const logoUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/logo.png`;
  fs.writeFileSync(path.join(stack.folder, "schema.json"), JSON.stringify({ ...schema, logoUrl }));
  await stack
    .pulumi("package", "gen-sdk", "./schema.json", "--language", "dotnet", "--out", "sdk")
    .finally(() => server.close());
  const read = (file: string) => fs.readFileSync(path.join(stack.folder, "sdk/dotnet", file), "utf8");
  for (const name of ["Application", "SessionCluster", "SessionJob", "ArtifactStore", "RolloutGroup", "Savepoint"])
    expect(read(`Flink${name}.cs`)).toContain(`class Flink${name} : global::Pulumi.ComponentResource`);
  expect(read("Inputs/JobArgs.cs")).toMatch(/default parallelism[^]*Default: 1[^]*Input<int>\? Parallelism/);
  expect(read("Pod/Inputs/PodSpecArgs.cs")).toContain("InputList<Inputs.TolerationArgs>");
});
