import { runPod } from "../../../sdk/status/podRun";
import { containerIn, event, NOW, pod } from "../support/liveObjects";
import { seen } from "../support/observations";

const inState = (status) => pod("orders-search", "check", status);
const STARTING = inState(containerIn({ waiting: { reason: "ContainerCreating" } }));
const RUNNING = inState(containerIn({ running: {} }));
const DONE = inState(containerIn({ terminated: { exitCode: 0, message: "end" } }));

/** `world` is what is seen after so many seconds. */
async function runQuietly(world) {
  let seconds = 0;
  const said: string[] = [];
  const kubernetes = { create: async () => undefined, impatient: () => ({ delete: async () => undefined }) };
  const clients = {
    kubernetes,
    report: { progress: (message) => said.push(message) },
    now: () => NOW,
    observe: async () => seen({ flink: undefined, now: NOW + ++seconds * 1000, ...world(seconds) }),
  };
  const wait = { purpose: "searching", isQuiet: true, timeoutMs: 600_000, longestRunMs: 180_000 };
  return { ...(await runPod(clients, STARTING, wait)), said, seconds };
}

test("a healthy start is not reported", async () => {
  const { message, said } = await runQuietly((seconds) => ({ pods: [[STARTING, RUNNING][seconds - 1] ?? DONE] }));
  expect([message, said]).toEqual(["end", []]);
});

test("a slow pull is reported once, and does not count against the time to run", async () => {
  const { message, said } = await runQuietly((seconds) =>
    seconds < 300
      ? { pods: [STARTING], events: [event(STARTING, "Pulling")] }
      : { pods: [seconds < 400 ? RUNNING : DONE] },
  );
  expect([message, said]).toEqual(["end", [expect.stringMatching(/^searching: pulling the image/), "searching"]]);
});

test("a pod that runs for too long fails", async () => {
  const { outcome, seconds } = await runQuietly(() => ({ pods: [RUNNING] }));
  expect([outcome.fault.summary, seconds]).toEqual(["The pod has not finished in 3 min.", 182]);
});
