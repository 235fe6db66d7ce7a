// What every kind of job does under each manager.
import { parseRecord } from "../../../../sdk/record/parse";
import { stateOf } from "../../../../sdk/record/progress";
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
} from "../play";
import { SHAPES } from "../sequences";
import { Simulation } from "../simulation";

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

  test("a revert that cannot read the failed version's checkpoint goes back to its own state only with a restore", async () => {
    const commands = [up(), up({ version: "poisons" }), up("revert")];
    const { result, starts } = await play(shape, ...commands, up());
    expect(starts.at(-1)).toContain("poisons starts");
    const [, from] = /writes again what it has written since:\s+restore: .*"(\S*savepoint-\S*)"/.exec(result)!;
    const restored = await play(shape, ...commands, up("restore-savepoint"));
    expect([restored.result, restored.starts.at(-1)]).toEqual(["green", expect.stringContaining(from)]);
  });

  test("but not to state from before a restore", async () => {
    const { result } = await play(shape, up(), up({ version: "poisons" }), up("restore-empty"), up("revert"), up());
    expect(result).toMatch(/does not fit/);
    expect(result).not.toContain("wrote itself");
  });

  test("a savepoint that fails leaves the job running", async () => {
    const { result, starts } = await play(shape, up(), up({ version: "better" }, { savepointsFail: true }));
    expect(result).toMatch(/savepoint failed/);
    expect(starts).toHaveLength(1);
  });

  test("each destroy prints a restore with an id of its own", async () => {
    const { log } = await play(shape, up(), destroy, up(), destroy);
    expect(new Set(log.match(/id: "after-delete-\w+"/g)).size).toBe(2);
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

  test("if it never took one, the move uses or names the savepoint that it was started from", async () => {
    const setup = { managedBy, ticksPerCheckpoint: 1000 };
    const { result, starts } = await play(setup, ...upgradeKilled, breakDown, up({ name: "sales" }));
    if (managedBy === "operator") expect(result).toMatch(/never took a checkpoint, add restore: .*savepoint-/);
    else expect([result, starts.at(-1)]).toEqual(["green", expect.stringMatching(/better .*savepoint-/)]);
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

  describe("a session cluster's change to a Flink that cannot read its job's state", () => {
    const setup = { managedBy, kind: "sessionJob" } as const;
    const older = { flinkVersion: "2.0" };

    test("is refused, and the job never stops", async () => {
      const { result, starts } = await play(setup, up(), wait, up(older));
      expect(result).toMatch(/^Flink 2.0 cannot read the state that the session cluster's jobs .*\n +orders\n/);
      expect(starts).toHaveLength(1);
    });

    test("passes once the job is suspended", async () => {
      expect((await play(setup, up(), up({ isSuspended: true }), up(older))).result).toBe("green");
    });

    test("passes if the job keeps no state", async () => {
      expect((await play({ ...setup, upgradeMode: "stateless" }, up(), up(older))).result).toBe("green");
    });
  });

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
