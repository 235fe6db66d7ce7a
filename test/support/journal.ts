import * as fs from "node:fs";
import * as path from "node:path";

export interface Run {
  /** When it printed its first and last count, in milliseconds. */
  from: number;
  to: number;
  first: number;
  last: number;
}

/** The journal has a file for each time that the counting task started, with a line "<time> <count>" for each count. */
export function runsIn(folder: string): Run[] {
  const runs = fs.readdirSync(folder).flatMap((name) => {
    const lines = fs.readFileSync(path.join(folder, name), "utf8").split("\n").slice(0, -1);
    const [[from, first], [to, last]] = [lines[0], lines.at(-1)].map((line) => (line ?? "").split(" ").map(Number));
    return lines.length > 0 ? [{ from, to, first, last }] : [];
  });
  return runs.sort((a, b) => a.from - b.from);
}

export const runsOf = ({ volume }: { volume: string }): Run[] => runsIn(path.join(volume, "journal"));
