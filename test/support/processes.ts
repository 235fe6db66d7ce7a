import * as fs from "node:fs";

function stat(pid: number): { parent: number; started: string } | undefined {
  try {
    const text = fs.readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = text.slice(text.lastIndexOf(")") + 2).split(" ");
    return { parent: Number(fields[1]), started: fields[19] ?? "" };
  } catch {
    return undefined;
  }
}

/**
 * Notes the present descendants of a process, and returns a function that kills them.
 * Pulumi gives each plugin its own process group, so killing a group would miss them.
 */
export function descendantsKiller(root: number): () => void {
  const all = fs
    .readdirSync("/proc")
    .map(Number)
    .filter(Boolean)
    .map((pid) => ({ pid, ...stat(pid) }));
  const below = (parent: number): typeof all =>
    all.filter((entry) => entry.parent === parent).flatMap((entry) => [entry, ...below(entry.pid)]);
  const descendants = below(root);
  return () => {
    for (const { pid, started } of descendants) {
      try {
        // The start time tells a reused id from the process that was noted.
        if (stat(pid)?.started === started) process.kill(pid, "SIGKILL");
      } catch {
        // It has ended by itself.
      }
    }
  };
}
