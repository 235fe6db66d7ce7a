// The memory model against the calculator that Flink's start scripts run. Needs a JDK, and pip to fetch the jars.
import { execFileSync } from "node:child_process";
import * as path from "node:path";
import fc from "fast-check";
import RELEASES from "../../scripts/flink-releases.json";
import { planMemory, type MemoryPlan } from "../../sdk/spec/memory";
import type { Role } from "../../sdk/spec/types";

const scripts = path.resolve(__dirname, "../../scripts");
const CASES_PER_ROLE = 500;

const size = (min: number, max: number) =>
  fc.oneof(
    fc.integer({ min, max }).map((mebibytes) => `${mebibytes}m`),
    fc.integer({ min: Math.ceil(min / 64), max: Math.ceil(max / 64) }).map((steps) => `${steps * 64} MB`),
    fc.integer({ min: min * 1024, max: max * 1024 }).map((kibibytes) => `${kibibytes}k`),
  );
const fraction = fc.oneof(
  { weight: 20, arbitrary: fc.integer({ min: 0, max: 600 }).map((thousandths) => String(thousandths / 1000)) },
  fc.constantFrom("1", "-0.1", "0.99", "1e-1", "0.2f", "half"),
);

/** Each key, how many cases in ten have it, and its values. */
function keysOf(role: Role): [string, number, fc.Arbitrary<string>][] {
  const prefix = `${role.toLowerCase()}.memory`;
  const total = fc.oneof(
    { weight: 30, arbitrary: size(300, 12_000) },
    fc.constantFrom("1Gi", "1.5g", "4g", "1t", "2048"),
  );
  const common: ReturnType<typeof keysOf> = [
    [`${prefix}.process.size`, 7, total],
    [`${prefix}.flink.size`, 2.5, size(100, 6000)],
    [`${prefix}.jvm-metaspace.size`, 2, size(0, 600)],
    [`${prefix}.jvm-overhead.min`, 2, size(0, 1200)],
    [`${prefix}.jvm-overhead.max`, 2, size(100, 8000)],
    [`${prefix}.jvm-overhead.fraction`, 2, fraction],
    [`${role.toLowerCase()}.heap.size`, 0.5, size(300, 3000)],
    [`${role.toLowerCase()}.heap.mb`, 0.3, fc.integer({ min: 300, max: 3000 }).map(String)],
  ];
  if (role === "jobManager") {
    return [...common, [`${prefix}.heap.size`, 3, size(1, 3000)], [`${prefix}.off-heap.size`, 3, size(0, 500)]];
  }
  return [
    ...common,
    [`${prefix}.task.heap.size`, 3, size(0, 2000)],
    [`${prefix}.task.off-heap.size`, 2, size(0, 400)],
    [`${prefix}.framework.heap.size`, 1, size(0, 300)],
    [`${prefix}.framework.off-heap.size`, 1, size(0, 300)],
    [`${prefix}.managed.size`, 3, size(0, 1500)],
    [`${prefix}.managed.fraction`, 3, fraction],
    [`${prefix}.network.min`, 2, size(0, 400)],
    [`${prefix}.network.max`, 2, size(32, 2000)],
    [`${prefix}.network.fraction`, 2, fraction],
    [`${prefix}.size`, 0.5, size(0, 1500)],
    ["taskmanager.network.memory.max", 0.5, size(32, 2000)],
    ["taskmanager.network.numberOfBuffers", 0.7, fc.integer({ min: 1, max: 8000 }).map(String)],
  ];
}

function casesOf(role: Role, seed: number) {
  const entries = keysOf(role).map(([key, inTen, values]) =>
    fc.tuple(fc.nat(99), values).map(([draw, value]) => (draw < inTen * 10 ? [[key, value] as const] : [])),
  );
  const generated = fc.sample(fc.tuple(...entries), { numRuns: CASES_PER_ROLE, seed, unbiased: true });
  const edges = [576, 577, 981, 982].map((edge) => [[[`${role.toLowerCase()}.memory.process.size`, `${edge}m`]]]);
  return [...generated, ...edges].map((found) => ({ role, configuration: Object.fromEntries(found.flat()) }));
}

function askFlink(release: string, cases: ReturnType<typeof casesOf>): string[] {
  const home = execFileSync(path.join(scripts, "flink-jars"), [release], { encoding: "utf8" }).trim();
  const classPath = [`${home}/bin/bash-java-utils.jar`, `${home}/lib/flink-dist-${release}.jar`].join(path.delimiter);
  const lines = cases.map(({ role, configuration }) =>
    [role, ...Object.entries(configuration).map((pair) => pair.join("="))].join("\t"),
  );
  const args = ["-XX:TieredStopAtLevel=1", "-cp", classPath, path.join(scripts, "CalculateMemory.java")];
  const output = execFileSync("java", args, { input: lines.join("\n"), encoding: "utf8", maxBuffer: 2 ** 28 });
  return output.split("\n").filter((line) => /^(\[-Xmx|refused )/.test(line));
}

/** The sizes that the calculator passes on to the process, by the names that the model gives them. */
function partsIn(answer: string) {
  if (answer.startsWith("refused")) return "refused";
  const sizes = [...answer.matchAll(/manager\.memory\.([\w.-]+)\.(?:size|min)=(\d+)b/g)];
  return Object.fromEntries(sizes.map(([, name, bytes]) => [name, Number(bytes)]));
}

const partsOf = (plan: MemoryPlan) => ("parts" in plan ? plan.parts : "refused");

test.each(RELEASES)(
  "the model divides memory as Flink %s does, to the byte",
  (release) => {
    const seed = RELEASES.indexOf(release);
    const cases = [...casesOf("jobManager", seed), ...casesOf("taskManager", seed)];
    const answers = askFlink(release, cases);
    expect(answers).toHaveLength(cases.length);

    cases.forEach(({ role, configuration }, index) => {
      const ours = partsOf(planMemory(configuration, role, release.replace(/\.\d+$/, "")));
      const given = { configuration, answer: answers[index] };
      expect({ ...given, parts: ours }).toEqual({ ...given, parts: partsIn(answers[index]) });
    });
    const refused = answers.filter((answer) => answer.startsWith("refused")).length;
    expect(Math.min(refused, cases.length - refused)).toBeGreaterThan(cases.length / 4);
  },
  600_000,
);
