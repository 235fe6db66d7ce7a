// How soon a bad version is refused, and how long one that gets past the rehearsal leaves the job down.
import { runsOf } from "../test/support/journal";
import type { Sandbox } from "../test/support/sandbox";
import { secondsBetween, timed, UP, type Timed } from "./command";
import { hasRunSince, runAfter } from "./records";
import type { Row } from "./table";

export interface BadVersions {
  refusal: number;
  rollback: number;
}

/** `write` gives the counter these arguments. */
export async function tryBadVersions(box: Sandbox, write: (args: string[]) => void): Promise<BadVersions> {
  const fail = async (argument: string, outcome: string): Promise<Timed> => {
    write([argument]);
    const up = await timed(box.stack, UP, { mustFail: true });
    if (!up.output.includes(outcome)) throw new Error(`pulumi up failed for another reason:\n${up.output}`);
    return up;
  };
  const refused = await fail("fail-main", "Nothing has been stopped");
  if (!hasRunSince(box, refused.began)) throw new Error("The job has stopped for a version that was refused.");

  const { began } = await fail("fail-checkpoint", "The job has been rolled back");
  const [bad, restored] = [await runAfter(box, began), runsOf(box).at(-1)];
  return {
    refusal: secondsBetween(refused.began, refused.ended),
    rollback: secondsBetween(bad.to, restored?.from ?? NaN),
  };
}

export function badVersionRows(contender: string, samples: (figure: keyof BadVersions | "gap") => number[]): Row[] {
  return [
    { name: `Refusal: ${contender}`, unit: "s", samples: samples("refusal"), target: { value: 20 } },
    {
      name: `Rollback: ${contender}`,
      unit: "s",
      samples: samples("rollback"),
      baseline: samples("gap"),
      baselineNote: "its upgrade gap",
      target: { ratio: 1.5 },
    },
  ];
}
