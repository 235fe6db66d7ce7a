import * as pulumi from "@pulumi/pulumi";
import { dynamicResource } from "../../../sdk/pulumi/dynamicResource";
import { mockEngine } from "./support/mocks";

const TEXT = "exports.handler = () => ({});";

// Pulumi's serializer needs V8's inspector, which does not see into Jest's sandbox.
jest.mock("@pulumi/pulumi/runtime/closure/serializeClosure", () => ({
  serializeFunction: async () => ({ text: TEXT, containsSecrets: false }),
}));

test("it is registered with the type and properties of Pulumi's own dynamic resource", async () => {
  const { requestOf } = await mockEngine();
  class Theirs extends pulumi.dynamic.Resource {}
  const provider = { create: async () => ({ id: "id" }) };
  const theirs = await requestOf(new Theirs(provider, "theirs", { size: 1 }, {}, "flink", "Job"));
  const kind = { type: "Job", provider: TEXT };
  const ours = await requestOf(dynamicResource(kind, "ours", { size: 1 }, {}));

  expect(ours.getType()).toBe(theirs.getType());
  expect(ours.getCustom()).toBe(theirs.getCustom());
  expect(ours.getObject().toJavaScript()).toEqual(theirs.getObject().toJavaScript());
});
