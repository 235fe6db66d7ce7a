// What happens to an application that runs: an upgrade, a mistyped image and bad versions.
import { cleanUp, type Sandbox } from "../test/support/sandbox";
import { badVersionRows, tryBadVersions, type BadVersions } from "./badVersions";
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
import { jobOf, MISTYPED_IMAGE } from "./programs";
import { gapAfter, hasRunSince, runAfter } from "./records";
import type { Row } from "./table";
import { upWithTimeline } from "./timeline";

interface Cycle extends Partial<BadVersions> {
  gap?: number;
  returnedFromUpgrade?: number;
  error?: number;
  survived?: boolean;
}

async function upgrade(box: Sandbox, contender: Contender, printsTimeline: boolean): Promise<Partial<Cycle>> {
  write(box, contender, 2);
  const up = await (printsTimeline ? upWithTimeline(box, contender) : timed(box.stack, UP));
  return { gap: await gapAfter(box, up.began), returnedFromUpgrade: await returnDelay(box, up) };
}

async function mistype(box: Sandbox, contender: Contender): Promise<Partial<Cycle>> {
  write(box, contender, 3, MISTYPED_IMAGE);
  const { began, ended, output } = await timed(box.stack, UP, { mustFail: true });
  if (!(contender === "baseline" ? /timed out/i : /cannot be pulled/).test(output))
    throw new Error(`pulumi up failed for another reason:\n${output}`);
  return { error: secondsBetween(began, ended), survived: hasRunSince(box, began) };
}

export const applications: Part = async ({ rounds, timeline }) => {
  const samples = await interleave<Contender, Cycle>(rounds, CONTENDERS, async (contender, round) => {
    const box = await sandboxFor(contender);
    write(box, contender, 1);
    await runAfter(box, (await timed(box.stack, UP)).began);
    // Left out for time: what repeats another contender's work, or a timeout.
    const mistypes = contender === "baseline" ? round === 0 : contender === "Pulumi, native";
    const cycle = {
      ...(await upgrade(box, contender, timeline && round === 0)),
      ...(mistypes && (await mistype(box, contender))),
      ...(!isBaseline(contender) &&
        (await tryBadVersions(box, (args) => writeManaged(box, contender, { ...jobOf(4), args })))),
    };
    await cleanUp();
    return cycle;
  });

  const rows = (name: string, figure: keyof Cycle, fields: (contender: Managed) => Partial<Row>): Row[] =>
    ALL_MANAGED.filter((contender) => samples(contender, figure).length > 0).map((contender) => ({
      name: `${name}: ${contender}`,
      unit: "s",
      samples: samples(contender, figure),
      baseline: samples(baselineOf(contender), figure),
      ...fields(contender),
    }));
  const survived = (contender: Contender): boolean => samples(contender, "survived").every(Boolean);
  return [
    ...rows("Upgrade gap", "gap", (contender) => (contender === "Pulumi, native" ? { target: { ratio: 0.75 } } : {})),
    ...rows("Tasks running to an upgrade returning", "returnedFromUpgrade", () => ({ target: { value: 2 } })),
    ...rows("Mistyped image to error", "error", (contender) => ({
      baseline: undefined,
      baselineNote: `its timeout, job ${survived("baseline") ? "running" : "down"}`,
      target: { value: 15 },
      condition: { name: "job running", holds: survived(contender) },
    })),
    ...ALL_MANAGED.flatMap((contender) => badVersionRows(contender, (figure) => samples(contender, figure))),
  ];
};
