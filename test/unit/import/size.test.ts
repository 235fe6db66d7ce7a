import { imported, deployment, manifest, SPEC, withMain } from "./programs";

jest.setTimeout(300_000);

const many = <T>(count: number, make: (index: number) => T) => Array.from({ length: count }, (_, index) => make(index));
const lines = (count: number, make: (index: number) => string) => many(count, make).join("\n");
const withKeys = (count: number, make: (index: number) => string) =>
  deployment({}, `flinkConfiguration:\n${lines(count, (index) => `  ${make(index)}`)}`);

/** Processor time, which other processes do not add to. */
async function costOf(text: string): Promise<number> {
  const start = process.cpuUsage();
  await imported(text);
  return process.cpuUsage(start).user;
}

beforeAll(() => imported(deployment()));

test.each<[string, (count: number) => string]>([
  ["keys", (count) => withKeys(count, (index) => `my.key${index}: a`)],
  ["passwords", (count) => withKeys(count, (index) => `db${index}.password: a${index}`)],
  ["values of the wrong type", (count) => withKeys(count, (index) => `key${index}: [{ a: b }]`)],
  [
    "unknown fields",
    (count) =>
      deployment(
        {},
        lines(count, (index) => `field${index}: 1`),
      ),
  ],
  [
    "variables of one name",
    (count) =>
      deployment({
        podTemplate: withMain({ env: many(count, (index) => ({ name: "PASSWORD", value: `a${index}` })) }),
      }),
  ],
  [
    "namespaces",
    (count) => lines(count / 10, (index) => manifest("FlinkDeployment", SPEC, { namespace: `n${index}` })),
  ],
  ["blank lines", (count) => "\n".repeat(count * 30) + deployment()],
  ["digits", (count) => deployment({ taskManager: { resource: { memory: `${"1".repeat(count * 30)}!` } } })],
])("ten times as many %s take about ten times as long, not a hundred", async (_what, textOf) => {
  const [few, lots] = [await costOf(textOf(600)), await costOf(textOf(6000))];
  expect(lots).toBeLessThan(30 * few + 500_000);
});
