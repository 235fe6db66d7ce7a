// The components register their children late. `dependsOn` finds them only because Pulumi awaits `initialize()`.
import * as pulumi from "@pulumi/pulumi";
import { setTimeout as sleep } from "node:timers/promises";
import { FlinkApplication } from "../../../components/FlinkApplication";
import { FlinkArtifactStore } from "../../../components/FlinkArtifactStore";
import { FlinkSavepoint } from "../../../components/FlinkSavepoint";
import { APPLICATION } from "../components/program";
import { mockEngine, Thing } from "./support/mocks";

const late = (value: string) => sleep(50, value);
const application = () => new FlinkApplication("orders", { ...APPLICATION, namespace: late("jobs") });

test.each([
  ["Job", application],
  ["Store", () => new FlinkArtifactStore("store", { namespace: late("jobs") })],
  ["Savepoint", () => new FlinkSavepoint("savepoint", { job: application() })],
])("what depends on a component depends on its last child, the %s", async (child, component) => {
  const { requestOf } = await mockEngine();
  const request = await requestOf(new Thing("dependent", {}, { dependsOn: component() }));
  await pulumi.runtime.waitForRPCs();
  expect(request.getDependenciesList()).toContainEqual(expect.stringContaining(`dynamic/flink:${child}::`));
});
