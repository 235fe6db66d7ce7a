// A preview that finds no change, and the size of the state that it reads.
import { startOperator, stopOperator } from "../test/support/lab";
import { sandbox } from "../test/support/sandbox";
import type { Stack } from "../test/support/stack";
import { costOf, type Cost } from "./command";
import { createFleet, type Fleet, type Manager } from "./fleet";
import { interleave, say, type Part } from "./part";
import type { Row } from "./table";

const MANAGERS: Manager[] = ["pulumi", "operator"];
const LABELS = { pulumi: "Pulumi", operator: "operator" };
const FIGURES = [
  ["seconds", "", "s"],
  ["cpuSeconds", " CPU", "s"],
  ["megabytes", " memory", "MB"],
] as const;

async function withFleets(
  sizes: number[],
  managers: Manager[],
  use: (fleets: Map<string, Fleet>) => Promise<Row[]>,
): Promise<Row[]> {
  // A preview needs the operator's CRDs, but not the operator.
  const box = await sandbox("bench", { flink: [] });
  await startOperator();
  await stopOperator();
  try {
    const fleets = new Map<string, Fleet>();
    for (const manager of managers) {
      for (const size of sizes) {
        say(`  setting up ${size} under ${manager}`);
        fleets.set(`${manager} ${size}`, await createFleet(box, manager, size));
      }
    }
    return await use(fleets);
  } finally {
    // In one request each: the tests' clean-up takes a command for every object.
    const namespace = `namespaces/${box.namespace}`;
    const collections = [`flink.apache.org/v1beta1/${namespace}/flinkdeployments`, `apps/v1/${namespace}/deployments`];
    if (!process.env.LAB_KEEP) for (const one of collections) await box.kube.kubectl("delete", "--raw", `/apis/${one}`);
  }
}

function previewEach(rounds: number, stacks: Map<string, Stack>): Promise<(name: string, of: keyof Cost) => number[]> {
  return interleave(rounds, [...stacks.keys()], (name) =>
    costOf(stacks.get(name) as Stack, ["preview", "--expect-no-changes"]),
  );
}

const SIZES = [1, 100];

export const previews: Part = ({ rounds }) =>
  withFleets(SIZES, MANAGERS, async (fleets) => {
    const stacks: [string, Stack][] = [];
    for (const [name, fleet] of fleets)
      stacks.push([name, fleet.managed], [`${name} by hand`, fleet.byHand], [`${name} padded`, await fleet.padded()]);
    const samples = await previewEach(rounds, new Map(stacks));
    const costs = FIGURES.flatMap(([figure, label, unit]) =>
      SIZES.filter((size) => figure === "seconds" || size > 1).flatMap((size) =>
        MANAGERS.map((manager) => ({
          name: `Preview${label}, ${size}: ${LABELS[manager]}`,
          unit,
          samples: samples(`${manager} ${size}`, figure),
          baseline: samples(`${manager} ${size} by hand`, figure),
          target: figure === "seconds" ? { ratio: 1.3 } : undefined,
        })),
      ),
    );
    const floors = SIZES.flatMap((size) =>
      MANAGERS.map((manager) => ({
        name: `Preview with empty resources in the library's place, ${size}: ${LABELS[manager]}`,
        unit: "s",
        samples: samples(`${manager} ${size} padded`, "seconds"),
        baseline: samples(`${manager} ${size} by hand`, "seconds"),
      })),
    );
    const states = MANAGERS.flatMap((manager): Row[] => {
      const { ownKilobytes = NaN, extraKilobytes = NaN } = fleets.get(`${manager} 100`) ?? {};
      const name = `State per job, beyond its objects: ${LABELS[manager]}`;
      return [
        { name, unit: "kB", samples: [ownKilobytes], target: { value: 10 } },
        { name: `${name}, with their dependency lists`, unit: "kB", samples: [extraKilobytes] },
      ];
    });
    return [...costs, ...floors, ...states];
  });

/** Under this manager a job has the most resources. */
const AT_SCALE: Manager[] = ["pulumi"];

export const scale: Part = ({ rounds }) =>
  withFleets([100, 1000], AT_SCALE, async (fleets) => {
    const stacks = new Map([...fleets].map(([name, { managed }]) => [name, managed]));
    for (const [name, { byHand }] of fleets) if (name.endsWith(" 1000")) stacks.set(`${name} by hand`, byHand);
    const samples = await previewEach(rounds, stacks);
    return FIGURES.flatMap(([figure, label, unit]) =>
      AT_SCALE.flatMap((manager): Row[] => {
        const row = {
          name: `Preview${label}, 1,000: ${LABELS[manager]}`,
          unit,
          samples: samples(`${manager} 1000`, figure),
        };
        const target = { seconds: { ratio: 11 }, cpuSeconds: undefined, megabytes: { value: 3000 } }[figure];
        return [
          { ...row, baseline: samples(`${manager} 100`, figure), baselineNote: "for 100", target },
          { ...row, baseline: samples(`${manager} 1000 by hand`, figure), baselineNote: "by hand" },
        ];
      }),
    );
  });
