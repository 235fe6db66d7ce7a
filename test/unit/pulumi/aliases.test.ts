import * as pulumi from "@pulumi/pulumi";
import { childAliases, formerUrnsOf } from "../../../sdk/pulumi/aliases";
import { mockEngine, Thing, valueOf } from "./support/mocks";

const TYPE = "test:index:Component";

test("each form of an alias becomes the URN that it stands for", async () => {
  await mockEngine();
  const parent = new pulumi.ComponentResource("test:index:Parent", "parent");
  const whole = `urn:pulumi:stack::project::${TYPE}::whole`;
  const aliases = [
    whole,
    { name: pulumi.output("old") },
    { type: "test:index:Old", parent: pulumi.rootStackResource },
    { project: "other", stack: "prod", parent: pulumi.rootStackResource },
  ];
  const formerUrns = await formerUrnsOf(TYPE, "orders", { parent, aliases });
  expect(formerUrns).toEqual([
    whole,
    await valueOf(pulumi.createUrn("old", TYPE, parent)),
    "urn:pulumi:stack::project::test:index:Old::orders",
    `urn:pulumi:prod::other::${TYPE}::orders`,
  ]);
});

test("the engine is sent a child's former name under its former parent", async () => {
  const { requestOf } = await mockEngine();
  const former = `urn:pulumi:stack::project::${TYPE}::old`;
  const parent = new pulumi.ComponentResource(TYPE, "orders");
  const request = await requestOf(new Thing("orders-rest", {}, { parent, aliases: childAliases([former], "-rest") }));
  const specs = request.getAliasesList().map((alias) => alias.getSpec().toObject());
  expect(specs).toMatchObject([{ name: "old-rest", parenturn: former }]);
});
