// Sequences in which several faults come together. They are too rare for the short random run to find.
import type { Command } from "../commands";
import { breakDown, deleteRecord, destroy, play, refresh, repair, up, wait } from "../play";
import type { Faults } from "../run";

describe("state that a restore has left behind does not come back", () => {
  test("when the record is lost before the job's first checkpoint", async () => {
    const { result, starts } = await play({}, up(), up("restore-empty"), deleteRecord, breakDown, up());
    expect(result).toContain("its newest state cannot be found");
    expect(starts).toHaveLength(2);
  });

  test("when the restored version never starts", async () => {
    const setup = { managedBy: "operator", hasHighAvailability: false, ticksPerOperatorPass: 4 } as const;
    const broken = up({ waitsForNothing: true, version: "neverStarts" }, { loseJobManagerAt: 10 });
    const repaired = up({ waitsForNothing: false, version: "good" });
    const { result, starts } = await play(setup, up(), broken, up("restore-empty"), wait, repaired);
    expect([result, starts.at(-1)]).toEqual(["green", expect.stringContaining("from empty")]);
  });
});

test("an old restore does not act again when the record is lost and storage cannot be read", async () => {
  const unreadable: Faults = { failedReads: { of: "storage", after: 0, count: 1000 } };
  const commands = [up(), up("restore-empty"), destroy, deleteRecord, up({}, unreadable)];
  expect((await play({}, ...commands)).result).toContain("restore has been applied before.");
  expect((await play({}, ...commands, up())).starts.at(-1)).toContain("/final-");
});

test("a restore acts once if the operator starts its job after a second run was killed in stopping it", async () => {
  const setup = { managedBy: "operator", hasHighAvailability: false, ticksPerOperatorPass: 4 } as const;
  const restoring = up("restore-empty", { killAt: "apply FlinkDeployment" });
  for (let killAt = 5; killAt < 25; killAt++) {
    const { result } = await play(setup, up(), restoring, up({ version: "better" }, { killAt }), wait, up());
    expect(result).toBe("green");
  }
});

test("a session cluster that is down is not deleted while a killed run's FlinkSessionJob would hold it", async () => {
  const commands = [up({}, { killAt: 50 }), up({ clusterTag: "neverStarts" }), destroy];
  const setup = { kind: "sessionJob", managedBy: "operator" } as const;
  expect((await play(setup, ...commands)).result).toMatch(/still runs jobs[^]*orders, of no stack/);
  expect((await play(setup, ...commands, up({ clusterTag: "good" }), destroy)).result).toBe("green");
});

test("a new Flink version finds the savepoint that HA data had passed off as a checkpoint", async () => {
  const unreadable: Faults = { failedReads: { of: "flink", after: 1, count: 4, status: 503 } };
  const commands = [up(), up({ version: "crashLoops" }), up({ version: "good", flinkVersion: "2.2" }, unreadable)];
  const { result, starts } = await play({}, ...commands);
  expect([result, starts.at(-1)]).toEqual(["green", expect.stringMatching(/good .*savepoint-/)]);
});

test("a batch job whose submission is repeated after two kills runs once", async () => {
  const killed = (lostReply) => up({}, { lostReply, killAt: "submit " });
  const commands = [killed("never-arrives"), killed("arrived"), wait, up()];
  const { result, starts } = await play({ kind: "sessionJob", isBatch: true }, ...commands);
  expect([result, starts.length]).toEqual(["green", 1]);
});

test("a cancelled run that suspends the custom resource behind the next run's back loses no state", async () => {
  for (let at = 15; at < 25; at++) {
    const racing: Command = { do: "up", edit: { version: "better" }, race: { with: "itself", at } };
    const { starts } = await play(
      { managedBy: "operator" },
      up({ version: "poisons" }),
      racing,
      up({ version: "good" }),
    );
    expect(starts.slice(1).join()).not.toContain("empty");
  }
});

test("a batch job that has finished does not run again because a restart of its cluster is killed", async () => {
  for (let killAt = 5; killAt < 25; killAt++) {
    const commands = [up(), wait, up({ flinkVersion: "2.2" }, { killAt }), up()];
    expect(
      (await play({ kind: "sessionJob", isBatch: true, neighbour: "same-stack" }, ...commands)).starts.join(),
    ).not.toMatch(/the job[^]*the job/);
  }
});

test("a session job whose record is lost is not taken for another's after an up that got no further than its name", async () => {
  const commands = [up(), deleteRecord, breakDown, up(), repair, up({ clusterName: "other" })];
  expect((await play({ kind: "sessionJob", managedBy: "operator" }, ...commands)).result).not.toContain("already a");
});

test("a launch that failed before it ran is not left to the operator because Flink cannot be read", async () => {
  const forbidden: Faults = { failedReads: { of: "flink", after: 0, count: 4, status: 403 } };
  const commands = [up(), up({ version: "misfit" }), up(), up({ version: "good" }, forbidden), wait];
  expect((await play({ managedBy: "operator" }, ...commands)).starts.at(-1)).toMatch(/good .*savepoint-/);
});

test("a restore that a revert has brought back does not act again once the record is lost", async () => {
  const commands = [
    up(),
    up("restore-empty"),
    up("restore-empty"),
    up({ restore: { id: "1", from: "empty" } }),
    deleteRecord,
  ];
  const { result, log } = await play(
    { kind: "sessionJob", managedBy: "operator" },
    ...commands,
    up({ version: "better" }),
  );
  expect([result, log]).toEqual([
    "green",
    expect.stringContaining("has been applied before, so it is not applied again"),
  ]);
});

test("a batch job that may have finished does not run again because its JobManager is down", async () => {
  const { result, starts } = await play({ isBatch: true }, up(), wait, breakDown, refresh, up());
  expect([result, starts.length]).toEqual([expect.stringContaining("whether it succeeded is not known"), 1]);
});

test("a cancelled run does not suspend the batch job of the next, which would then run again", async () => {
  const setup = { managedBy: "operator", upgradeMode: "stateless", isBatch: true, ticksPerOperatorPass: 4 } as const;
  const racing: Command = { do: "up", edit: { version: "better" }, race: { with: "itself", at: 15 } };
  const { starts } = await play(setup, up(), { do: "transfer" }, racing, wait, refresh, up(), wait);
  expect(starts).toHaveLength(2);
});

test("a killed destroy that has made the record again does not forget what the job started from", async () => {
  const unseen = up({ waitsForNothing: true, version: "better" });
  const losses: Command[] = [{ do: "delete-savepoint" }, { do: "transfer" }, deleteRecord];
  const killed: Command = { do: "destroy", faults: { killAt: 11 } };
  const { starts } = await play({}, up(), unseen, ...losses, killed, refresh, up({ version: "good" }));
  expect(starts.slice(1).join()).not.toContain("empty");
});

test("a version that can take no savepoint is not left to the operator to stop", async () => {
  const unseen = up({ version: "failsCheckpoints" }, { killAt: "apply " });
  const setup = { managedBy: "operator", ticksPerCheckpoint: 20 } as const;
  expect((await play(setup, up(), unseen, wait, up({ version: "good" }))).result).toBe("green");
});

test("a job moves off a session cluster that a killed run has left without pods or high availability", async () => {
  const away = [up(), up({ clusterName: "other" }, { killAt: 6 }), breakDown, up(), deleteRecord];
  const back = [up({ clusterTag: "neverStarts" }), up({ clusterName: "shared" }, { killAt: 19 }), refresh];
  const again = up({ clusterName: "other", clusterTag: "good" });
  const { result, starts } = await play(
    { kind: "sessionJob", hasHighAvailability: false, proves: true },
    ...away,
    ...back,
    again,
  );
  expect([result, starts.at(-1)]).toEqual(["green", expect.stringContaining("/chk-")]);
});

test("an application whose JobManager is lost during the savepoint does not run again before its upgrade", async () => {
  const upgrade = up({ version: "better" }, { loseJobManagerAt: "stop with a savepoint" });
  const { result, starts, log } = await play({}, up(), wait, upgrade);
  expect(result).toBe("green");
  expect(log).toMatch(/remove the pods of orders[^]*run pod orders-search/);
  expect(starts.slice(1)).toEqual([expect.stringMatching(/better starts from .*\/chk-/)]);
});

test("a session job whose JobManager is lost during the savepoint does not run again before its upgrade", async () => {
  const upgrade = up({ version: "better" }, { loseJobManagerAt: "stop with a savepoint" });
  const { result, starts } = await play({ kind: "sessionJob" }, up(), wait, upgrade);
  expect(result).toBe("green");
  expect(starts.slice(1)).toEqual([expect.stringMatching(/better starts from .*\/chk-/)]);
});

describe("when the JobManager is lost during the savepoint", () => {
  const lost = { loseJobManagerAt: "stop with a savepoint" };

  test("a session job without a checkpoint of its own goes on from the savepoint that it started from", async () => {
    const setup = { kind: "sessionJob", ticksPerCheckpoint: 500 } as const;
    const { result, starts } = await play(setup, up(), up({ version: "better" }), up({ version: "good" }, lost));
    expect(result).toBe("green");
    expect(starts.slice(1).map((line) => line.split("starts from ")[1])).toEqual([
      expect.stringContaining("/savepoint-"),
      starts[1].split("starts from ")[1],
    ]);
  });

  test.each(["application", "sessionJob"] as const)(
    "a suspension lets the %s recover, to commit its output with a new savepoint",
    async (kind) => {
      const { result, log } = await play({ kind }, up(), wait, up({ isSuspended: true }, lost));
      expect(result).toBe("green");
      expect(log).toMatch(/the JobManager is lost\s+the job good starts from .*\s+stop with a savepoint/);
    },
  );
});

test("a session job that was kept from recovering leaves no HA data for a lost record to be made from", async () => {
  const upgrade = up({ version: "better" }, { loseJobManagerAt: "stop with a savepoint" });
  const { log } = await play({ kind: "sessionJob" }, up(), wait, upgrade);
  expect(log).toMatch(/delete ConfigMap shared-\w{32}-config-map/);
});

test("a session job whose record is lost is searched for under the name that a failed update gave it", async () => {
  const renamed = up({ name: "stock" }, { lostReply: "arrives-late", killAt: "submit " });
  const commands = [up(), renamed, up({ version: "misfit" }), deleteRecord, up({ name: "sales" })];
  const { result, log } = await play({ kind: "sessionJob" }, ...commands);
  const newest = [...log.matchAll(/Stopped with savepoint (.*)/g)].at(-1)?.[1];
  expect(result).toContain(`Its newest state is ${newest}`);
});

test("a restore whose job has only failed a savepoint has not acted, so a rollback goes to the state before it", async () => {
  const killed = [up({ version: "crashLoops" }, { killAt: "stop with" }), up("restore-empty", { killAt: "apply " })];
  const { log, starts } = await play(
    { rollsBack: true, ticksPerCheckpoint: 20 },
    up(),
    ...killed,
    up("restore-savepoint"),
  );
  expect(log).toContain("too broken for a savepoint");
  expect(starts.at(-1)).toMatch(/good starts from .*savepoint-/);
});
