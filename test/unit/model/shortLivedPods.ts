// What the pods of a check, a rehearsal and a search do, from the pods as the library renders them.
import type { V1Pod } from "@kubernetes/client-node";
import type { Run } from "./run";
import type { Universe } from "./universe";

const patterns = new Map<string, RegExp>();

function matches(pattern: string, name: string): boolean {
  if (!patterns.has(pattern)) patterns.set(pattern, new RegExp(`^(${pattern})$`));
  return patterns.get(pattern)!.test(name);
}

function search({ storage, files }: Universe, words: string[], now: number): string {
  const lines: string[] = [];
  let newest: { path: string; time: number } | undefined;
  for (let at = 0, index = 0; at < words.length;) {
    const [verb, first] = [words[at++], words[at++]];
    if (verb === "create") files.set(first, now);
    if (verb === "path" || verb === "file") {
      const time = verb === "path" ? storage.get(first)?.time : files.get(first);
      if (time) lines.push(`path ${time} ${index}`);
      index++;
    }
    if (verb !== "folder") continue;
    const folder = `${words[at++]}/`;
    for (const snapshot of storage.values()) {
      const isIn = snapshot.path.startsWith(folder) && matches(first, snapshot.path.slice(folder.length).split("/")[0]);
      if (isIn && snapshot.time > (newest?.time ?? 0)) newest = snapshot;
    }
  }
  if (newest) lines.push(`newest ${newest.time} ${newest.path}`);
  return [...lines, "end"].join("\n");
}

/** `program` is an image or an entry class. */
export function rehearsalReportOf(program: string): string {
  const trace = "org.apache.flink.ProgramInvocationException: The main method caused an error";
  const outcome = program.endsWith("throws") ? { main: "threw", trace } : { main: "executed", misfits: [] };
  return JSON.stringify({ flinkVersion: "2.2.0", ...outcome });
}

function endOf(run: Run, { metadata, spec }: V1Pod): { exitCode: number; message?: string } {
  const [{ image, args = [] }] = spec!.containers;
  if (image?.includes("unpullable")) return { exitCode: 1, message: "The image cannot run." };
  if (metadata!.name!.includes("-rehearsal-")) return { exitCode: 0, message: rehearsalReportOf(image!) };
  if (!metadata!.name!.includes("-search-")) return { exitCode: 0 };
  if (run.failureOfRead("storage")) return { exitCode: 1, message: "java.io.IOException: Access Denied" };
  // The Java program comes between the word "search" and its arguments.
  return {
    exitCode: 0,
    message: search(run.universe, args.slice(args.indexOf("search") + 2), run.universe.storageTime()),
  };
}

/** The pod as it is once it has run. */
export function runPod(run: Run, pod: V1Pod): V1Pod {
  const main = { name: "flink-main-container", image: "", imageID: "", ready: false, restartCount: 0 };
  return { ...pod, status: { containerStatuses: [{ ...main, state: { terminated: endOf(run, pod) } }] } };
}
