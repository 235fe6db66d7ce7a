// What a job starts from when its record is gone.
import { breakDown, DEFAULTS, deleteRecord, destroy, play, refresh, repair, up, wait } from "../play";
import { Simulation } from "../simulation";

describe("a session job whose record is lost after a killed run", () => {
  const setup = { kind: "sessionJob" } as const;
  const killed = (edit = {}) => up(edit, { killAt: "submit " });

  test("is found under the name that the killed run had moved it to", async () => {
    const { result, starts } = await play(
      setup,
      up(),
      killed({ name: "stock" }),
      wait,
      deleteRecord,
      up("revert"),
      wait,
    );
    expect([result, starts.at(-1)]).toEqual(["green", expect.stringContaining("savepoint-")]);
  });

  test("is found in the HA data of a cluster that is down", async () => {
    const commands = [killed(), wait, breakDown, deleteRecord, up(), up({ name: "sales" }), repair, wait, up(), wait];
    const { result, starts } = await play(setup, ...commands);
    expect([result, starts.at(-1)]).toEqual(["green", expect.stringContaining("savepoint-")]);
  });

  test("does not go back to the launch before, which its cluster still lists", async () => {
    const stopped = { do: "destroy", faults: { killAt: "stop with a savepoint" } } as const;
    const { starts } = await play(setup, up(), killed({ version: "better" }), wait, stopped, wait, deleteRecord, up());
    expect(starts.at(-1)).toContain("final-");
  });

  test("is stopped by a destroy on the cluster that the killed run had moved it to", async () => {
    const { result, log } = await play(setup, up(), killed({ clusterName: "other" }), wait, deleteRecord, destroy);
    expect([result, log]).toEqual(["green", expect.stringMatching(/Final savepoint: \S+\/other\//)]);
  });

  test("is found on the cluster that it has yet to leave", async () => {
    const leaving = up("revert", { killAt: "orders-job-record: active, starting" });
    const { result, starts } = await play(
      setup,
      killed({ clusterName: "other" }),
      leaving,
      wait,
      deleteRecord,
      up(),
      wait,
    );
    expect([result, starts.at(-1)]).toEqual(["green", expect.stringContaining("/other/savepoints/")]);
  });

  test("keeps a cluster that is down from being renamed", async () => {
    const { result } = await play(setup, killed(), breakDown, deleteRecord, up({ clusterName: "other" }));
    expect(result).toContain("the jobs in its high-availability data");
  });
});

test('"latest" finds the savepoint under the previous name when the record is lost before the moved job has run', async () => {
  const moved = [up(), up({ name: "sales" }), up({ name: "orders", version: "neverStarts" })];
  const simulation = new Simulation(DEFAULTS);
  for (const command of [...moved, deleteRecord]) await simulation.play(command);
  simulation.universe.cluster("orders").deploy(undefined);
  for (const command of [refresh, up({ version: "good" }), up("restore-latest")]) await simulation.play(command);
  expect(simulation.universe.log.join("\n")).toMatch(/good starts from \S+\/sales\/savepoints\//);
  simulation.verify();
});

test("a restore that a killed run has begun does not act again in a move after the record is lost", async () => {
  const killed = up("restore-empty", { killAt: "submit " });
  const { starts } = await play({ kind: "sessionJob" }, up(), killed, wait, deleteRecord, up({ name: "sales" }));
  expect(starts.at(-1)).toContain("savepoint-");
});

test("a restore that has acted under a previous name does not act again once the record and the stack are gone", async () => {
  const moved = [up(), up("restore-empty"), up({ name: "sales" }), wait];
  const { result, starts } = await play({}, ...moved, breakDown, destroy, deleteRecord, up());
  expect(result).toContain("whether the program's restore has been applied before.");
  expect(starts).toHaveLength(3);
});

test("a version that has failed its proof is not green because its record is lost", async () => {
  const setup = { proves: true, ticksPerCheckpoint: 20 };
  const { result } = await play(setup, up(), up({ version: "failsCheckpoints" }), deleteRecord, up());
  expect(result).toContain("The sink cannot flush.");
});
