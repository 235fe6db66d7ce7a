import * as pulumi from "@pulumi/pulumi";
import { knownValueOf, outputOf, resolveInputs, reveal, spreadUnknowns } from "../../../sdk/pulumi/inputs";
import { SecretValue, UNKNOWN } from "../../../sdk/spec/marks";
import { mockEngine, Thing, valueOf } from "./support/mocks";

/** In a preview, an output that the engine does not answer with is unknown. */
const unknownOutput = () => new Thing("source", { value: undefined }).value;

describe("reading Outputs", () => {
  test("an unknown value leaves its neighbours readable, also inside one Output", async () => {
    await mockEngine({ preview: true });
    const inputs = { whole: unknownOutput(), partly: pulumi.output({ known: 1, unknown: pulumi.unknown }), plain: 2 };
    const { value } = await resolveInputs(inputs);
    expect(value).toEqual({ whole: UNKNOWN, partly: { known: 1, unknown: UNKNOWN }, plain: 2 });
  });

  test("a secret is told from a plain value", async () => {
    await mockEngine();
    const { value } = await resolveInputs({ hidden: pulumi.secret("hunter2"), open: pulumi.output("text") });
    expect(value).toEqual({ hidden: expect.any(SecretValue), open: "text" });
    expect(reveal(value)).toEqual({ hidden: "hunter2", open: "text" });
  });

  test("the resources behind a value are found, also those that an apply brings in", async () => {
    await mockEngine();
    const [outer, inner] = [new Thing("outer"), new Thing("inner")];
    const { resources } = await resolveInputs({ id: outer.id.apply(() => inner.id) });
    expect(resources.map((one) => [outer, inner].indexOf(one)).sort()).toEqual([0, 1]);
  });

  test("knownValueOf resolves where apply would not run", async () => {
    await mockEngine({ preview: true });
    expect(await knownValueOf(new Thing("known", { value: "text" }).value)).toBe("text");
    expect(await knownValueOf(unknownOutput())).toBeUndefined();
    expect(await knownValueOf(new Thing("unknown", { value: UNKNOWN }).value)).toBeUndefined();
  });

  test("a FileAsset shows its path", async () => {
    const { value } = await resolveInputs(new pulumi.asset.FileAsset("job.jar"));
    expect(value).toMatchObject({ path: "job.jar" });
  });
});

describe("making an Output", () => {
  test("it has its value, and is not secret", async () => {
    await mockEngine();
    expect(await valueOf(outputOf({ name: "orders" }, []))).toEqual({ name: "orders" });
    expect(await pulumi.isSecret(outputOf("text", []))).toBe(false);
  });

  // The engine asks for a diff before a replacement only where a property depends on what is replaced.
  test("the property that takes it depends on its resources", async () => {
    const { requestOf } = await mockEngine();
    const workload = new Thing("workload");
    const request = await requestOf(new Thing("user", { workload: outputOf("", [workload]) }));
    expect(request.getPropertydependenciesMap().get("workload").getUrnsList()).toEqual([await valueOf(workload.urn)]);
  });

  test("it is unknown as a whole if a part is", async () => {
    const { requestOf } = await mockEngine({ preview: true });
    const request = await requestOf(new Thing("user", { value: outputOf({ url: `http://${UNKNOWN}` }, []) }));
    expect(request.getObject().toJavaScript()).toEqual({ value: UNKNOWN });
  });
});

test("UNKNOWN is what Pulumi sends the engine for an unknown value", async () => {
  const { requestOf } = await mockEngine({ preview: true });
  const request = await requestOf(new Thing("user", { theirs: unknownOutput(), ours: spreadUnknowns(`a-${UNKNOWN}`) }));
  expect(request.getObject().toJavaScript()).toEqual({ theirs: UNKNOWN, ours: UNKNOWN });
});
