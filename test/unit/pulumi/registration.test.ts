import * as pulumi from "@pulumi/pulumi";
import { setTimeout as sleep } from "node:timers/promises";
import { hasSucceeded, untilRegistered, urnOf } from "../../../sdk/pulumi/registration";
import { mockEngine, Thing, valueOf } from "./support/mocks";

test.each([false, true])("a URN is read as text (preview: %s)", async (preview) => {
  await mockEngine({ preview });
  const thing = new Thing("orders");
  expect(await urnOf(thing)).toMatch(/^urn:pulumi:stack::project::.*test:index:Thing::orders$/);
  expect(await urnOf(thing)).toBe(await valueOf(thing.urn));
});

test("a component is registered only after what it depends on", async () => {
  const done: string[] = [];
  const onResource = async (name: string) => {
    if (name === "build") await sleep(50);
    done.push(name);
  };
  await mockEngine({ onResource });
  const dependsOn = new Thing("build");
  await untilRegistered(new pulumi.ComponentResource("test:index:Component", "orders", {}, { dependsOn }));
  expect(done.slice(-2)).toEqual(["build", "orders"]);
});

test("a resource that failed is told from one that passed", async () => {
  await mockEngine({ failing: "broken" });
  expect(await hasSucceeded(new Thing("sound"))).toBe(true);
  expect(await hasSucceeded(new Thing("broken"))).toBe(false);
});
