// What the operator does by itself, and what the library must keep it from doing.
import { deleteSavepoint, destroy, lose, play, refresh, up, wait } from "../play";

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

test("a session cluster that is down is not deleted under the operator while another stack's job would hold it", async () => {
  const setup = { kind: "sessionJob", managedBy: "operator", neighbour: "other-stack", isBatch: true } as const;
  const { result } = await play(setup, up(), wait, up({ clusterTag: "neverStarts" }), destroy);
  expect(result).toMatch(/still runs jobs[^]*report, of urn/);
});

test("the operator is not left to upgrade a job whose only state is the savepoint that it was given", async () => {
  const setup = { kind: "sessionJob", managedBy: "operator", ticksPerCheckpoint: 20 } as const;
  const upgrade = up({ version: "better", waitsForNothing: true });
  const { starts } = await play(setup, up(), destroy, up(), deleteSavepoint, upgrade, lose, wait, wait);
  expect(starts.at(-1)).toMatch(/better .*savepoint-/);
});

describe.each(["application", "sessionJob"] as const)(
  "a run is killed after it has deleted the resource of an %s",
  (kind) => {
    const killed = [up(), up("restore-empty", { killAt: "delete Flink" }), wait];
    const createdByRollout = async (...commands) => {
      const { result, log } = await play({ kind, managedBy: "operator" }, ...commands);
      expect(result).toBe("green");
      return log.slice(log.lastIndexOf('{"do":"up"')).includes("create orders suspended");
    };

    test("the next rollout creates it, as Pulumi will update it", async () => {
      expect(await createdByRollout(...killed, up())).toBe(true);
    });

    test("after a refresh that is left to Pulumi, which refuses to create an object that exists", async () => {
      expect(await createdByRollout(...killed, refresh, up())).toBe(false);
      expect(await createdByRollout(...killed, refresh, up(), up("restore-empty"))).toBe(true);
    });
  },
);
