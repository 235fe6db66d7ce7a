// What the next run makes of one that was killed, timed out or could not reach the job.
import { breakDown, DEFAULTS, destroy, play, refresh, repair, up, wait } from "../play";
import { SHAPES } from "../sequences";
import { Simulation } from "../simulation";

test("destroy removes a custom resource that a killed run applied", async () => {
  const setup = { managedBy: "operator", ticksPerOperatorPass: 4 } as const;
  const { result, log } = await play(setup, up({}, { killAt: "apply " }), destroy);
  expect(result).toBe("green");
  expect(log).toContain("delete FlinkDeployment orders");
});

test.each(SHAPES.filter(({ kind, managedBy }) => kind === "application" || managedBy === "operator"))(
  "a job whose object a killed run applied keeps its state when that is deleted by hand: $kind under $managedBy",
  async (shape) => {
    const simulation = new Simulation({ ...DEFAULTS, ...shape, hasHighAvailability: false });
    const { universe } = simulation;
    await simulation.play(up({}, { killAt: "orders of launch" }));
    universe.settle();
    universe.resources.get("orders")?.delete();
    if (shape.kind === "application") universe.cluster("orders").deploy(undefined);
    universe.settle();
    expect(await simulation.play(up())).toBe("green");
    simulation.verify();
    expect(universe.log.join("\n")).toContain("Found newer state in storage");
  },
);

test("a session job that destroy had to leave is looked at by the next up", async () => {
  const setup = { managedBy: "operator", kind: "sessionJob" } as const;
  const commands = [up(), wait, breakDown, up({ name: "sales" }), destroy, repair, wait, refresh, up()];
  const { result, log } = await play(setup, ...commands);
  expect([result, log]).toEqual(["green", expect.stringContaining("Found newer state in storage")]);
});

test("the failure of a killed run's savepoint is not held against the next run", async () => {
  const killed = up({ version: "better" }, { savepointsFail: true, killAt: "stop with a savepoint" });
  const { result, log } = await play({}, up(), killed, up());
  expect(result).toBe("green");
  expect(log.match(/stop with a savepoint/g)).toHaveLength(2);
});

test.each(SHAPES)(
  "a destroy after a run killed in the first wait takes a savepoint: $kind under $managedBy",
  async (shape) => {
    let waits = 0;
    for (let killAt = 0; killAt < 80; killAt++) {
      const { starts, log } = await play(shape, up({}, { killAt }), wait, destroy, up());
      if (!/starts from empty[^]*=> killed/.test(log)) continue;
      waits++;
      expect(starts.at(-1)).toMatch(/final-/);
    }
    expect(waits).toBeGreaterThan(0);
  },
);

test("a batch job that has finished unseen is not run again because a wait found its JobManager crashing", async () => {
  const { result, starts } = await play({ isBatch: true }, up(), wait, breakDown, { do: "transfer" }, up());
  expect([result, starts.length]).toEqual([expect.stringContaining("whether it succeeded is not known"), 1]);
});

test("a job that ran on after its wait had timed out moves with its checkpoint", async () => {
  const timedOut = up({}, { failedReads: { of: "kubernetes", after: 25, count: 1000, status: 503 } });
  const { log, starts } = await play({ hasHighAvailability: false }, timedOut, breakDown, up({ name: "sales" }));
  expect([log, starts.at(-1)]).toEqual([expect.stringContaining("Timed out"), expect.stringContaining("/chk-")]);
});

test("a destroy that may not ask Flink does not delete a job that has no checkpoint", async () => {
  const forbidden = {
    do: "destroy",
    faults: { failedReads: { of: "flink", after: 0, count: 1000, status: 403 } },
  } as const;
  const { result } = await play({ managedBy: "operator", ticksPerCheckpoint: 1000 }, up(), forbidden);
  expect(result).toContain("may not ask Flink for a savepoint");
});
