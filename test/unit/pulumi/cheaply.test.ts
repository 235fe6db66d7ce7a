import { debuggablePromise } from "@pulumi/pulumi/runtime/debuggable";
import { cheaply } from "../../../sdk/pulumi/cheaply";

const original = Error.prepareStackTrace;
const format = (error) => `${error.message}, mapped to source`;
beforeEach(() => void (Error.prepareStackTrace = format));
afterEach(() => void (Error.prepareStackTrace = original));

test("only Pulumi's bookkeeping loses its trace", () => {
  expect(cheaply({}, () => [new Error().stack, new Error("real").stack])).toEqual(["Error", "real, mapped to source"]);
});

test("a registration that throws leaves stack traces as they were", () => {
  expect(() => cheaply({}, () => JSON.parse("{"))).toThrow();
  expect(new Error().stack).toBe(", mapped to source");
});

test("Pulumi's promises lose theirs after the registration too", () => {
  cheaply({}, () => undefined);
  const promise = Promise.resolve();
  void debuggablePromise(promise, "test");
  expect(promise).toHaveProperty("_debugStackTrace", "Error");
});

test("a transformation's error keeps its frames", () => {
  const limitWith = (options) => cheaply(options, () => Error.stackTraceLimit);
  expect([limitWith({}), limitWith({ transformations: [() => undefined] })]).toEqual([0, Error.stackTraceLimit]);
});
