// Warm upgrades, with a fault at each of their moments.
import type { Command } from "../commands";
import { breakDown, DEFAULTS, deleteRecord, destroy, play, up, wait } from "../play";
import { WARM } from "../sequences";
import { simulate, Simulation } from "../simulation";

const better = { version: "better" } as const;
const MOMENTS = 90;

async function atEachMoment(setup: object, commands: (moment: number) => Command[]): Promise<void> {
  // Nothing happens between the end of one step and the start of the next, so every other moment will do.
  for (let moment = 0; moment < MOMENTS; moment += 2)
    await simulate({ ...DEFAULTS, ...WARM, ...setup }, [up(), ...commands(moment)]);
}

test("the new cluster starts before the stop, and its pods are kept", async () => {
  const { log, starts, result } = await play(WARM, up(), up(better));
  expect(result).toBe("green");
  expect(log).toMatch(/create ReplicaSet[^]*stop with a savepoint[^]*release pod[^]*apply Deployment/);
  expect(starts).toEqual([
    expect.stringContaining("good starts from empty"),
    expect.stringMatching(/better .*savepoint-/),
  ]);
});

test("a run has fewer moments than are tried here", async () => {
  expect((await play(WARM, up(), up(better), up({ version: "good" }, { killAt: MOMENTS }))).result).toBe("green");
});

test("a version that fails while it is held is removed, and stops nothing", async () => {
  const { log, starts, result } = await play(WARM, up(), up({ version: "neverStarts" }));
  expect(result).toContain("Nothing has been stopped.");
  expect(log).toMatch(/create ReplicaSet[^]*delete ConfigMap flink-config-orders-/);
  expect(starts).toHaveLength(1);
});

test("a savepoint that fails leaves the old job running, and no second cluster", async () => {
  const { log, starts, result } = await play(WARM, up(), up(better, { savepointsFail: true }));
  expect(result).toContain("The savepoint failed");
  expect(log).toContain("delete ConfigMap flink-config-orders-");
  expect(starts).toHaveLength(1);
});

test("a JobManager that breaks down before its first checkpoint leaves the savepoint as the newest state", async () => {
  const { result, starts } = await play(
    { ...WARM, ticksPerCheckpoint: 20 },
    up(),
    up(better),
    breakDown,
    up({ version: "good" }),
  );
  expect(result).toBe("green");
  expect(starts.at(-1)).toMatch(/good starts from .*savepoint-/);
});

test("a handover that the kubelet misses is repeated at once", async () => {
  const simulation = new Simulation({ ...DEFAULTS, ...WARM });
  await simulation.play(up());
  simulation.universe.warm.missedChanges = 1;
  expect(await simulation.play(up(better))).toBe("green");
  expect(simulation.universe.log.join("\n")).toMatch(/release pod[^]*release pod[^]*remove the pods of orders/);
});

test("a change of the strategy restarts nothing", async () => {
  const { starts } = await play(
    WARM,
    up({ restarts: true }),
    up({ restarts: false }),
    up(better),
    up({ restarts: true }),
  );
  expect(starts).toHaveLength(2);
});

test.each([
  ["the same program", [up()]],
  ["a revert", [up("revert")]],
  ["a destroy", [wait, destroy, up()]],
  ["a lost record", [wait, deleteRecord, up()]],
])(
  "a kill at any moment, and then %s",
  (_name, then) => atEachMoment({}, (killAt) => [up(better, { killAt }), ...then]),
  60_000,
);

test.each(["running", "held"])(
  "the %s cluster's JobManager is lost at any moment",
  (loses) => atEachMoment({ loses }, (loseJobManagerAt) => [up(better, { loseJobManagerAt }), up()]),
  60_000,
);

test(
  "a second run begins at any moment",
  () => atEachMoment({}, (at) => [{ do: "up", edit: better, race: { with: "itself", at } }]),
  60_000,
);
