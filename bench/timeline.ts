// What happens when, in one upgrade. Following it costs CPU, so its times are not for the table in the docs.
import { runsOf } from "../test/support/journal";
import { labEnv } from "../test/support/lab";
import type { Sandbox } from "../test/support/sandbox";
import { start, type Running } from "../test/support/shell";
import { secondsBetween, timed, UP, type Timed } from "./command";
import { runAfter } from "./records";

type Entry = [time: number, source: string, text: string];

const KEY_LINES = new RegExp(
  [
    "Triggering stop-with-savepoint|RECEIVED SIGNAL|Preconfiguration|Starting \\w+(Entry[pP]oint|Runner)",
    "Actor system started|Rest endpoint listening|New leader elected|granted leadership|Starting the resource manager",
    "^args=|Received JobGraph|Starting job \\w+ from savepoint|Job \\S+ \\(\\w+\\) switched|Creating new TaskManager pod",
    "Completed checkpoint|Running initialization on master|Built \\d+ new pipelined|Restoring job|Starting scheduling",
    "Connecting to ResourceManager|Could not resolve|Registering TaskManager|Successful registration|Offer reserved slots",
    "\\(1/1\\).* switched from (SCHEDULED|INITIALIZING) to",
  ].join("|"),
);

const POD_STATE = [
  "{.type} {.object.metadata.name} {.object.status.phase}",
  ' ready={.object.status.conditions[?(@.type=="Ready")].status}',
  ' deletion={.object.metadata.deletionGracePeriodSeconds}{"\\n"}',
].join("");

/** Returns a function that stamps the lines which a process has printed since the last call, but for repeats. */
function stamper(source: string, entries: Entry[]): (process: Running) => void {
  const seen = new Set<string>();
  return (process) => {
    for (const line of process.output().split("\n").slice(0, -1)) {
      const text = line.replace(/^MODIFIED | (ready|deletion)=(?= |$)/g, "").replace(/\s+/g, " ");
      if (!seen.has(text) && /\w\w/.test(text) && !/^@|warning/.test(text)) entries.push([Date.now(), source, text]);
      seen.add(text);
    }
  };
}

function keyLines(pod: string, log: string): Entry[] {
  const source = pod.includes("taskmanager") ? "TaskManager" : "JobManager";
  return log.split("\n").flatMap((line, index): Entry[] => {
    const text = line.slice(line.indexOf(" ") + 1).replace(/^.*? INFO +\S+ +(\[\] )?- +/, "");
    return index === 0 || KEY_LINES.test(text) ? [[Date.parse(line.split(" ")[0]), source, text]] : [];
  });
}

export async function upWithTimeline(box: Sandbox, title: string): Promise<Timed> {
  const { kube, namespace, stack } = box;
  const podNames = async (): Promise<string[]> => (await kube.pods("!harness")).map((pod) => pod.metadata?.name ?? "");
  const follow = (...args: string[]): Running => start("kubectl", ["--namespace", namespace, ...args], { env: labEnv });
  const entries: Entry[] = [];
  const oldLogs = (await podNames()).map((pod) => ({ pod, log: follow("logs", pod, "--timestamps", "--follow") }));
  const pods = follow("get", "pods", "--watch-only", "--output-watch-events", `--output=jsonpath=${POD_STATE}`);
  const timer = setInterval(stamper("pod", entries), 50, pods);
  try {
    const up = await timed(stack, UP, { watch: stamper("pulumi", entries) });
    const next = await runAfter(box, up.began);
    for (const { pod, log } of oldLogs) entries.push(...keyLines(pod, log.output()));
    for (const pod of await podNames()) entries.push(...keyLines(pod, await kube.kubectl("logs", pod, "--timestamps")));
    entries.push([runsOf(box).at(-2)?.to ?? 0, "job", "LAST RECORD"], [next.from, "job", "FIRST RECORD"]);
    entries.push([up.ended, "pulumi", "RETURNED"]);

    const lines = entries
      .filter(([time]) => time >= up.began)
      .sort(([a], [b]) => a - b)
      .map(([time, source, text]) => {
        const at = secondsBetween(up.began, time).toFixed(2);
        return `${at.padStart(6)}  ${source.padEnd(11)}  ${text.trim().slice(0, 120)}`;
      });
    console.error([`\nSeconds into pulumi up: ${title}`, ...new Set(lines), ""].join("\n"));
    return up;
  } finally {
    clearInterval(timer);
    for (const process of [pods, ...oldLogs.map(({ log }) => log)]) process.kill();
  }
}
