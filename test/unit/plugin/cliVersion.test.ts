import * as pulumi from "@pulumi/pulumi";
import { requireRecentCli } from "../../../plugin/cliVersion";
import { startEngine } from "../pulumi/support/engine";

test("an engine that cannot be asked for its version, as before 3.217, is told which one is needed", async () => {
  const { address, kill } = await startEngine();
  pulumi.runtime.resetOptions("project", "stack", 1, address, address, true, "");
  await expect(requireRecentCli().finally(kill)).rejects.toThrow(
    /^The flink plugin needs Pulumi 3.217.0 or later.*upgrade/i,
  );
});
