// The first `up` of an application. Only a stateful one has its storage searched first.
import { cleanUp } from "../test/support/sandbox";
import { secondsBetween, timed, UP } from "./command";
import {
  ALL_MANAGED,
  baselineOf,
  CONTENDERS,
  isBaseline,
  returnDelay,
  sandboxFor,
  write,
  writeManaged,
  type Contender,
  type Managed,
} from "./contenders";
import { interleave, type Part } from "./part";
import { jobOf } from "./programs";
import { runAfter } from "./records";
import type { Row } from "./table";
import { upWithTimeline } from "./timeline";

interface Start {
  firstRecord: number;
  returned: number;
}

async function start(contender: Contender, upgradeMode: string | undefined, timelineTitle?: string): Promise<Start> {
  const box = await sandboxFor(contender);
  if (isBaseline(contender)) write(box, contender, 1);
  else writeManaged(box, contender, { ...jobOf(1), upgradeMode });
  const up = await (timelineTitle ? upWithTimeline(box, timelineTitle) : timed(box.stack, UP));
  const { from } = await runAfter(box, up.began);
  const figures = { firstRecord: secondsBetween(up.began, from), returned: await returnDelay(box, up) };
  await cleanUp();
  return figures;
}

const stateless = (contender: Managed): string => `${contender}, stateless`;

export const starts: Part = async ({ rounds, timeline }) => {
  const cases = new Map<string, [Contender, upgradeMode?: string]>();
  for (const contender of CONTENDERS) cases.set(contender, [contender]);
  for (const contender of ALL_MANAGED) cases.set(stateless(contender), [contender, "stateless"]);
  const samples = await interleave(rounds, [...cases.keys()], (name, round) => {
    const [contender, upgradeMode] = cases.get(name)!;
    return start(contender, upgradeMode, timeline && round === 0 ? name : undefined);
  });

  const row = (title: string, figure: keyof Start, name: string, contender: Managed, target: Row["target"]): Row => ({
    name: `${title}: ${name}`,
    unit: "s",
    samples: samples(name, figure),
    baseline: samples(baselineOf(contender), figure),
    target,
  });
  return [
    ...ALL_MANAGED.flatMap((one) =>
      [one, stateless(one)].map((name) => row("First `up` to first record", "firstRecord", name, one, { ratio: 1.1 })),
    ),
    ...ALL_MANAGED.map((one) => row("Tasks running to first `up` returning", "returned", one, one, { value: 2 })),
  ];
};
