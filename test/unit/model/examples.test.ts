// Single sequences with a known outcome. Each is also held against all the promises, as the random ones are.
import { stateOf } from "../../../sdk/record/progress";
import { parseRecord } from "../../../sdk/record/parse";
import { SHAPES } from "./sequences";
import { Simulation } from "./simulation";
import type { Faults } from "./run";
import {
  breakDown,
  DEFAULTS,
  deleteRecord,
  deleteSavepoint,
  destroy,
  lose,
  play,
  refresh,
  repair,
  up,
  wait,
} from "./play";

describe.each(SHAPES)("$kind under $managedBy", (shape) => {
  test("a version whose main() throws is refused, and its revert restarts nothing", async () => {
    const { log, result, starts } = await play(shape, up(), wait, up({ version: "throws" }), up("revert"));
    expect(log).toMatch(/main\(\) threw[^]*Nothing has been stopped/);
    expect([result, starts.length]).toEqual(["green", 1]);
  });

  test("an upgrade goes through a savepoint, and an up with no change does nothing", async () => {
    const { result, starts } = await play(shape, up(), up({ version: "better" }), refresh, up());
    expect(result).toBe("green");
    expect(starts).toEqual([expect.stringMatching(/good .* empty/), expect.stringMatching(/better .*savepoint-/)]);
  });

  test("a version that fails its check leaves the old one untouched", async () => {
    const { result, starts } = await play(shape, up(), up({ version: "unpullable" }), up("revert"));
    expect([result, starts.length]).toEqual(["green", 1]);
  });

  test.each(["neverStarts", "crashLoops", "misfit"] as const)("a revert undoes a version that %s", async (version) => {
    expect((await play(shape, up(), up({ version }))).result).not.toBe("green");
    const { result, starts } = await play(shape, up(), up({ version }), up("revert"));
    expect(result).toBe("green");
    expect(starts.at(-1)).toMatch(/good .*savepoint-/);
  });

  test("a revert that cannot read the failed version's checkpoint goes back to its own state", async () => {
    const commands = [up(), up({ version: "poisons" }), up("revert")];
    expect((await play(shape, ...commands)).result).toMatch(/Run pulumi up again to start from \S*savepoint-/);
    expect((await play(shape, ...commands, up())).result).toBe("green");
  });

  test("but not to state from before a restore", async () => {
    const { result } = await play(shape, up(), up({ version: "poisons" }), up("restore-empty"), up("revert"), up());
    expect(result).toMatch(/does not fit/);
  });

  test("a savepoint that fails leaves the job running", async () => {
    const { result, starts } = await play(shape, up(), up({ version: "better" }, { savepointsFail: true }));
    expect(result).toMatch(/savepoint failed/);
    expect(starts).toHaveLength(1);
  });

  test("destroy and up carry the state", async () => {
    expect((await play(shape, up(), destroy, up())).starts.at(-1)).toMatch(/savepoint-/);
  });

  test("a batch job that is still running can be destroyed", async () => {
    expect((await play({ ...shape, isBatch: true }, up(), destroy)).result).toBe("green");
  });

  test("a batch job that Flink has forgotten is neither run again nor green", async () => {
    const { result, log } = await play({ ...shape, isBatch: true }, up(), wait, lose, wait, refresh, up());
    expect(result).toMatch("whether it succeeded is not known");
    expect(log.match(/the batch job finishes/g)).toHaveLength(1);
  });

  test("the name that a job has moved from does not start from the state of that time", async () => {
    const simulation = new Simulation({ ...DEFAULTS, ...shape });
    for (const command of [up(), up({ name: "sales" })]) await simulation.play(command);
    const state = stateOf(parseRecord(simulation.universe.records.get("orders-job-record")));
    expect(state).toMatchObject({ kind: "unknown", hint: expect.stringContaining('"sales"') });
  });

  test("a refresh after a move finds no drift", async () => {
    const { log } = await play(shape, up(), up({ name: "sales" }), refresh, up());
    expect(log).not.toContain("has ended or is gone");
  });

  test("a move that is killed once the old name is released, and then destroyed, keeps its state", async () => {
    const killed = up({ name: "sales" }, { killAt: "orders-job-record: released" });
    const { result, starts } = await play(shape, up(), killed, destroy, up());
    expect([result, starts.at(-1)]).toEqual(["green", expect.stringMatching(/savepoint-/)]);
  });

  test("a job that was created suspended brings along the state that lies under its previous name", async () => {
    const suspended = [up(), destroy, deleteRecord, up({ isSuspended: true }), up({ name: "sales" })];
    const { starts } = await play(shape, ...suspended, up({ isSuspended: false }));
    expect(starts).toEqual([expect.stringMatching(/empty/), expect.stringMatching(/final-/)]);
  });

  test("a revert does not go back past the work of a version that no wait has seen", async () => {
    const unseen = [up(), up({ version: "better", waitsForNothing: true }), wait];
    const { result } = await play(
      shape,
      ...unseen,
      up({ version: "poisons", waitsForNothing: false }),
      up({ version: "good" }),
      up(),
    );
    expect(result).toMatch(/does not fit/);
  });

  test("a savepoint that is gone is not replaced by an older one", async () => {
    const unseen = [up(), up({ version: "better", waitsForNothing: true }), wait];
    const { result } = await play(shape, ...unseen, destroy, deleteSavepoint, up({ waitsForNothing: false }));
    expect(result).toMatch(/is not there|cannot be found/);
  });

  test("another stack adopts the job without a restart, and upgrades it with its state", async () => {
    const { starts } = await play(shape, up(), { do: "transfer" }, up({ version: "better" }));
    expect(starts).toEqual([expect.stringMatching(/empty/), expect.stringMatching(/better .*savepoint-/)]);
  });

  test("of two stacks that want one name at once, one is refused", async () => {
    const { log } = await play(shape, { do: "up", race: { with: "rival" } });
    expect(log).toMatch(/Another run is changing|belongs to another resource/);
  });

  test("a job that no wait has seen is not started from before a savepoint whose path was lost", async () => {
    const killed = up(
      {},
      {
        killAt:
          shape.kind === "application"
            ? "apply "
            : shape.managedBy === "pulumi"
              ? "submit good"
              : "apply FlinkSessionJob",
      },
    );
    const stopping = up({ name: "sales" }, { killAt: "stop with a savepoint" });
    const { result } = await play(shape, killed, wait, stopping, wait, lose, wait, up());
    expect(result).toMatch(/green|Add restore/);
  });
});

describe.each(["pulumi", "operator"] as const)("under %s", (managedBy) => {
  const upgradeKilled = [up(), up({ version: "better" }, { killAt: "apply " }), wait, wait];

  test("a job that no wait has seen moves with its newest checkpoint, though its JobManager is down", async () => {
    const { result, starts } = await play({ managedBy }, ...upgradeKilled, breakDown, up({ name: "sales" }));
    expect(result).toBe("green");
    expect(starts.at(-1)).toMatch(/chk-/);
  });

  test("if it never took one, the failure names the savepoint that it was started from", async () => {
    const setup = { managedBy, ticksPerCheckpoint: 1000 };
    const { result } = await play(setup, ...upgradeKilled, breakDown, up({ name: "sales" }));
    expect(result).toMatch(/never took a checkpoint, add restore: .*savepoint-/);
  });

  test("in place, it needs no such path: the new version takes over the HA data", async () => {
    const { result, starts } = await play(
      { managedBy, ticksPerCheckpoint: 1000 },
      ...upgradeKilled,
      breakDown,
      up("revert"),
    );
    expect(result).toBe("green");
    expect(starts.at(-1)).toMatch(/good .*savepoint-/);
  });

  test("a job that has recovered since it was recorded as stopped is stopped again", async () => {
    const moving = up({ name: "sales" }, { killAt: "high-availability" });
    const { result, starts } = await play({ managedBy }, up(), wait, breakDown, moving, repair, wait, up());
    expect(result).toBe("green");
    expect(starts.at(-1)).toMatch(/savepoint-/);
  });

  test.each([{ clusterName: "other" }, { flinkVersion: "2.2" }])(
    "a session cluster that is down is not changed away from its jobs: %j",
    async (edit) => {
      const { result } = await play({ managedBy, kind: "sessionJob" }, up(), breakDown, up(edit));
      expect(result).toMatch(/does not answer.*\n.*Nothing has been changed/);
    },
  );

  test("a session cluster's restart first records the savepoint that a killed run asked for", async () => {
    const moving = up({ name: "sales" }, { killAt: "stop with a savepoint" });
    const { result } = await play({ managedBy, kind: "sessionJob" }, up(), moving, wait, up({ clusterTag: "better" }));
    expect(result).toBe("green");
  });

  test("but is not held back by a stop whose job has vanished", async () => {
    const stopping = up({ name: "sales" }, { loseJobManagerAt: "stop with a savepoint" });
    const setup = { managedBy, kind: "sessionJob", hasHighAvailability: false } as const;
    const { result } = await play(setup, up(), stopping, up({ clusterTag: "better" }), up("restore-empty"));
    expect(result).toBe("green");
  });

  test("a session cluster's restart does not run a finished batch job again", async () => {
    const setup = { managedBy, kind: "sessionJob", isBatch: true } as const;
    const { result, starts } = await play(setup, up(), wait, up({ flinkVersion: "2.2" }), wait);
    expect([result, starts.length]).toEqual(["green", 1]);
  });
});

describe("the operator, which restarts a job that was cancelled behind its back,", () => {
  const managedBy = "operator";

  test("does not get to start a last-state session job from nothing", async () => {
    const setup = { managedBy, kind: "sessionJob", upgradeMode: "last-state" } as const;
    const { starts } = await play(setup, up(), wait, up({ name: "sales" }));
    expect(starts).toEqual([expect.stringMatching(/empty/), expect.stringMatching(/chk-/)]);
  });

  test("does not make an application lose its checkpoint", async () => {
    const { starts } = await play({ managedBy }, up({ version: "poisons" }), up({ flinkVersion: "2.2" }));
    expect(starts.at(-1)).toMatch(/chk-/);
  });

  test("does not upgrade a last-state job from a checkpoint that it has yet to take", async () => {
    const { starts } = await play(
      { managedBy, upgradeMode: "last-state", ticksPerCheckpoint: 1000 },
      up(),
      up({ version: "better" }),
    );
    expect(starts.at(-1)).toMatch(/better .*savepoint-/);
  });

  test("does not keep a crash-looping job from being destroyed", async () => {
    const { result } = await play({ managedBy, kind: "sessionJob" }, up({ version: "crashLoops" }), destroy);
    expect(result).toBe("green");
  });
});

test.each([3, 5, 7])(
  "an upgrade gets its savepoint from an operator that looks every %i ticks, and has yet to see the job run",
  async (ticksPerOperatorPass) => {
    const { result, starts } = await play(
      { managedBy: "operator", ticksPerOperatorPass },
      up(),
      up({ version: "better" }),
    );
    expect(result).toBe("green");
    expect(starts.at(-1)).toMatch(/better .*savepoint-/);
  },
);

test("destroy removes a custom resource that a killed run applied", async () => {
  const setup = { managedBy: "operator", ticksPerOperatorPass: 4 } as const;
  const { result, log } = await play(setup, up({}, { killAt: "apply " }), destroy);
  expect(result).toBe("green");
  expect(log).toContain("delete FlinkDeployment orders");
});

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

test("a submission that a killed run left on its way does not outlive destroy", async () => {
  const killed = up({}, { lostReply: "arrives-late", killAt: "submit " });
  expect((await play({ kind: "sessionJob" }, killed, destroy)).log).toMatch(/starts from empty[^]*Final savepoint/);
});

test("nor does it run beside the next run's, however late it comes", async () => {
  const killed = up({}, { lostReply: "arrives-much-later", killAt: "submit " });
  const { result, starts } = await play({ kind: "sessionJob" }, killed, up(), wait, wait);
  expect([result, starts.length]).toEqual(["green", 1]);
});

test.each(["arrived", "arrives-late", "never-arrives"] as const)(
  "a submission whose reply is lost runs once: %s",
  async (lostReply) => {
    const { result, starts } = await play({ kind: "sessionJob" }, up({}, { lostReply }), wait);
    expect([result, starts.length]).toEqual(["green", 1]);
  },
);

test("a submission that Flink calls a duplicate is not repeated under a new id because Flink cannot be read", async () => {
  for (let after = 0; after < 12; after++) {
    const faults: Faults = { lostReply: "arrived", failedReads: { of: "flink", after, count: 2, status: 503 } };
    const { starts } = await play({ kind: "sessionJob" }, up({}, faults), wait);
    expect(starts.length).toBeLessThanOrEqual(1);
  }
});

test("HA data that nobody has cleared does not bring an old job back beside the new one", async () => {
  const simulation = new Simulation(DEFAULTS);
  for (const command of [up(), wait]) await simulation.play(command);
  const { universe } = simulation;
  universe.records.clear();
  universe.cluster("orders").deploy(undefined);
  for (const command of [refresh, up("restore-latest"), wait]) await simulation.play(command);
  expect(universe.jobs("main")).toHaveLength(1);
  simulation.verify();
});

test("a session cluster that is down is not deleted under the operator while another stack's job would hold it", async () => {
  const setup = { kind: "sessionJob", managedBy: "operator", neighbour: "other-stack", isBatch: true } as const;
  const { result } = await play(setup, up(), wait, up({ clusterTag: "neverStarts" }), destroy);
  expect(result).toMatch(/still runs jobs[^]*report, of urn/);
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

test("the operator is not left to upgrade a job whose only state is the savepoint that it was given", async () => {
  const setup = { kind: "sessionJob", managedBy: "operator", ticksPerCheckpoint: 20 } as const;
  const upgrade = up({ version: "better", waitsForNothing: true });
  const { starts } = await play(setup, up(), destroy, up(), deleteSavepoint, upgrade, lose, wait, wait);
  expect(starts.at(-1)).toMatch(/better .*savepoint-/);
});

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

test("a job that ran on after its wait had timed out moves with its checkpoint", async () => {
  const timedOut = up({}, { failedReads: { of: "kubernetes", after: 25, count: 1000, status: 503 } });
  const { log, starts } = await play({ hasHighAvailability: false }, timedOut, breakDown, up({ name: "sales" }));
  expect([log, starts.at(-1)]).toEqual([expect.stringContaining("Timed out"), expect.stringContaining("/chk-")]);
});

test("a restore that a killed run has begun does not act again in a move after the record is lost", async () => {
  const killed = up("restore-empty", { killAt: "submit " });
  const { starts } = await play({ kind: "sessionJob" }, up(), killed, wait, deleteRecord, up({ name: "sales" }));
  expect(starts.at(-1)).toContain("savepoint-");
});

test("a destroy that may not ask Flink does not delete a job that has no checkpoint", async () => {
  const forbidden = {
    do: "destroy",
    faults: { failedReads: { of: "flink", after: 0, count: 1000, status: 403 } },
  } as const;
  const { result } = await play({ managedBy: "operator", ticksPerCheckpoint: 1000 }, up(), forbidden);
  expect(result).toContain("may not ask Flink for a savepoint");
});

test("a session job that Flink has left in its HA data does not come back with the next JobManager", async () => {
  const simulation = new Simulation({ ...DEFAULTS, kind: "sessionJob" });
  for (const command of [up(), wait]) await simulation.play(command);
  const { universe } = simulation;
  universe.cluster("shared").neverCleansUp = true;
  for (const command of [up({ version: "better" }), lose, wait]) await simulation.play(command);
  expect([...universe.cluster("shared").jobs.values()].map(({ graph }) => graph.version)).toEqual(["better"]);
  simulation.verify();
});
