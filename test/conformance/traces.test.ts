// Replays the statuses that operator 1.15.0 wrote, with their times. Flink's REST API is taken to be forbidden, which
// is the hardest case: the status is then all there is to judge by.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { judge } from "../../sdk/status/judge";
import { customResource, deployment, NOW, pod } from "../unit/support/liveObjects";
import { FLINK_FORBIDDEN, operatorGoal, replay, seen } from "../unit/support/observations";

if (!process.env.FLINK_FIXTURES) throw new Error("Set FLINK_FIXTURES to the directory that holds traces/.");
const TRACES = join(process.env.FLINK_FIXTURES, "traces");

// One letter for each line's condition: w is waiting, R is ready, F is failing at once, f is failing unless it heals.
// A status that is not yet about the new spec is f: it heals when the operator takes the spec up.
const EXPECTED = {
  "01-create": { lines: "fwwwR", phase: "running" },
  "02-upgrade-with-savepoint": { lines: "fwwwwwwR", phase: "running" },
  "03-update-rejected": { lines: "fF", code: "operator-rejects", says: "parallelism must be larger than 0" },
  "04-suspend": { lines: "ffR", phase: "suspended" },
  "05-resume": { lines: "fwwwwwwR", phase: "running" },
  "06-upgrade-incompatible-state": { lines: "fwwwwwwf", code: "job-not-found", says: "JobManager's log" },
  "07-update-after-that-failure": { lines: "f", code: "operator-ignores", says: "has not taken up the new spec" },
  "08-create-suspended": { lines: "R", phase: "suspended" },
  "09-main-throws": { lines: "fwwwF", code: "main-throws", says: "IllegalArgumentException: asked to fail in main" },
  // The one RUNNING does not last long enough to pass.
  "10-task-keeps-failing": { lines: "fwwwRf", code: "job-failure", says: "keeps restarting" },
  "11-batch-finishes": { lines: "fwwR", phase: "finished" },
  "12-session-cluster": { lines: "fwwR", phase: "running" },
  "13-session-job": { lines: "fwwR", phase: "running" },
  "14-session-job-upgrade": { lines: "fwwR", phase: "running" },
  "15-session-job-jar-missing": { lines: "ffffff", code: "jar-not-found", says: "none.jar" },
  "16-upgrade-bad-image": { lines: "fwwwf", code: "image-pull", says: "lab.invalid/flink:nope" },
};

/** The pods were not recorded. These are the ones that the status implies. */
function observationOf(resource) {
  const isSessionJob = resource.kind === "FlinkSessionJob";
  const jobManager = isSessionJob ? "READY" : (resource.status.jobManagerDeploymentStatus ?? "MISSING");
  const clusterResource = isSessionJob ? customResource({ spec: {} }) : undefined;
  const objects = { resource, clusterResource, flink: undefined };
  if (jobManager === "MISSING") return seen({ ...objects, pods: [], deployments: [] });
  if (jobManager.endsWith("READY")) return seen({ ...objects, ...FLINK_FORBIDDEN });
  return seen({ ...objects, pods: [pod("orders", "jobmanager", { conditions: [] })], deployments: [deployment()] });
}

function load(name) {
  const lines = readFileSync(join(TRACES, `${name}.jsonl`), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const [{ kind, spec, status }] = lines;
  const until = spec.job?.state === "suspended" ? "suspended" : "running";
  const target = { kind: kind === "FlinkSessionJob" ? "sessionJob" : spec.job ? "application" : "sessionCluster" };
  return {
    lines,
    goal: operatorGoal({ until, launchId: undefined, jobId: undefined, staleError: status.error }, target),
  };
}

function letterOf({ status, fault }) {
  return { waiting: "w", ready: "R", failing: fault?.graceMs > 0 ? "f" : "F" }[status];
}

test("every trace is covered", () => {
  const files = readdirSync(TRACES).filter((file) => file.endsWith(".jsonl"));
  expect(files.sort()).toEqual(Object.keys(EXPECTED).map((name) => `${name}.jsonl`));
});

describe.each(Object.entries(EXPECTED))("%s", (name, expected) => {
  const { lines, goal } = load(name);

  test("each line gets the right condition", () => {
    const conditions = lines.map((line) => judge({ ...observationOf(line), now: NOW }, goal));
    expect(conditions.map(letterOf).join("")).toBe(expected.lines);
  });

  test(`a wait ${expected.code ? "fails" : "passes"}, and not before the line that shows it`, () => {
    const end = replay((seconds) => observationOf(lines.findLast((line) => line.seconds <= seconds)), goal);
    const { code, phase, says } = expected;
    expect(end).toMatchObject(
      code ? { status: "failed", code, text: expect.stringContaining(says) } : { status: "passed", phase },
    );
    const shown = lines.find(({ status }) => status.error && status.error !== goal.staleError) ?? lines.at(-1);
    expect(end.seconds).toBeGreaterThanOrEqual(shown.seconds);
    expect(end.seconds).toBeLessThan(shown.seconds + 61);
  });
});
