import * as fs from "node:fs";

/** Absent once it has ended, also while nobody has collected its exit code. */
function stat(pid: number): (Process & { parent: number }) | undefined {
  try {
    const text = fs.readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = text.slice(text.lastIndexOf(")") + 2).split(" ");
    const command = fs.readFileSync(`/proc/${pid}/cmdline`, "utf8");
    return fields[0] === "Z" ? undefined : { pid, parent: Number(fields[1]), started: fields[19] ?? "", command };
  } catch {
    return undefined;
  }
}

export interface Process {
  pid: number;
  /** Tells a reused id from the process that was noted. */
  started: string;
  command: string;
}

export const isAlive = ({ pid, started }: Process) => stat(pid)?.started === started;

/** Pulumi gives each plugin its own process group, so a group would miss them. */
export function descendantsOf(root: number): Process[] {
  const all = fs
    .readdirSync("/proc")
    .map(Number)
    .flatMap((pid) => (pid && stat(pid)) || []);
  const below = (parent: number): Process[] =>
    all.filter((entry) => entry.parent === parent).flatMap((entry) => [entry, ...below(entry.pid)]);
  return below(root);
}

/** Notes the present descendants of a process, and returns a function that kills them. */
export function descendantsKiller(root: number): () => void {
  const descendants = descendantsOf(root);
  return () => {
    for (const { pid } of descendants.filter(isAlive)) {
      try {
        process.kill(pid, "SIGKILL");
      } catch {
        // It has ended by itself.
      }
    }
  };
}
