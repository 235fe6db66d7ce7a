import { cheaply } from "../../../sdk/pulumi/cheaply";

const original = Error.prepareStackTrace;
const format = (error) => `${error.message}, mapped to source`;
beforeEach(() => void (Error.prepareStackTrace = format));
afterEach(() => void (Error.prepareStackTrace = original));

test("only Pulumi's bookkeeping loses its trace", () => {
  expect(cheaply(() => [new Error().stack, new Error("real").stack])).toEqual(["Error", "real, mapped to source"]);
});

test("a registration that throws leaves stack traces as they were", () => {
  expect(() => cheaply(() => JSON.parse("{"))).toThrow();
  expect(Error.prepareStackTrace).toBe(format);
});
