// A bad version that gets past the rehearsal is found out, and the stable one is brought back.
import { destroy, play, up } from "../play";
import { SHAPES } from "../sequences";

describe.each(SHAPES)("$kind under $managedBy", (shape) => {
  const setup = { ...shape, proves: true, rollsBack: true, ticksPerCheckpoint: 1000 };

  test.each(["neverStarts", "crashLoops", "misfit", "failsCheckpoints"] as const)(
    "%s is rolled back to the savepoint of its upgrade",
    async (version) => {
      const { result, starts, log } = await play(setup, up(), up({ version }));
      const savepoint = /Stopped with savepoint (\S+)/.exec(log)?.[1];
      expect(result).toContain(`the previous version runs again, from savepoint ${savepoint}.`);
      expect(starts.at(-1)).toContain(`good starts from ${savepoint}`);
      expect(log).toContain("the previous version is brought back");
    },
  );

  test("the same program tries again, and the reverted one restarts nothing", async () => {
    const twice = [up(), up({ version: "crashLoops" }), up()];
    const tried = await play(setup, ...twice);
    expect(tried.starts.map((line) => /(\w+) starts from/.exec(line)?.[1])).toEqual([
      "good",
      "crashLoops",
      "good",
      "crashLoops",
      "good",
    ]);
    expect(tried.log).toContain("because its last upgrade was rolled back");

    const reverted = await play(setup, ...twice, up("revert"));
    expect([reverted.result, reverted.starts]).toEqual(["green", tried.starts]);
  });

  test("a checkpoint that the stable version cannot read is not gone back past", async () => {
    const { result, starts } = await play(setup, up(), up({ version: "poisons" }));
    expect(result).toMatch(/could not be rolled back[^]*two ways on[^]*chk-[^]*restore: .*savepoint-.*written again/);
    expect(starts.at(-1)).toContain("poisons starts");
  });

  test("a restore that does not fit is taken back", async () => {
    const { result, starts } = await play(
      setup,
      up(),
      up({ restore: { id: "x", from: "empty" }, version: "neverStarts" }),
    );
    expect([result, starts.at(-1)]).toEqual([
      expect.stringContaining("has been rolled back"),
      expect.stringContaining("savepoint-"),
    ]);
  });

  test.each([
    ["the same program", up()],
    ["a revert", up("revert")],
  ])("a run that is killed at any moment is finished by %s", async (_, next) => {
    for (let killAt = 0; ; killAt++) {
      const { log, starts } = await play(setup, up(), up({ version: "crashLoops" }, { killAt }), next);
      expect(`${killAt}: ${starts.at(-1)}`).toContain("good starts");
      if (!log.includes("=> killed")) break;
    }
  });

  test("a cancelled run whose wait fails after the next run's rollback starts no second copy", async () => {
    for (let at = 25; at < 45; at++) {
      const racing = { ...up({ version: "failsCheckpoints" }), race: { with: "itself", at } } as const;
      const { log } = await play({ ...setup, upgradeMode: "last-state" }, up(), racing);
      expect(log.match(/has been rolled back/g)?.length ?? 0).toBeLessThan(2);
    }
  });

  test("a job that has been rolled back is destroyed with a savepoint", async () => {
    const { starts } = await play(setup, up(), up({ version: "crashLoops" }), destroy, up({ version: "good" }));
    expect(starts.at(-1)).toMatch(/final-/);
  });

  test("with upgrade.rollback: false the new version is left as it is", async () => {
    const { result, starts } = await play({ ...setup, rollsBack: false }, up(), up({ version: "failsCheckpoints" }));
    expect(result).toMatch(/first checkpoint failed[^]*The sink cannot flush/);
    expect(starts.at(-1)).toContain("failsCheckpoints starts");
  });
});

test("if the checkpoint in the HA data is only the restored savepoint, a failed rollback names the restore that helps", async () => {
  const setup = {
    managedBy: "operator",
    upgradeMode: "last-state",
    rollsBack: true,
    ticksPerCheckpoint: 20,
    ticksPerOperatorPass: 2,
  } as const;
  const failedReads = { of: "flink", after: 10, count: 1000, status: 503 } as const;
  const { result } = await play(setup, up(), up({ name: "stock" }), up({ version: "crashLoops" }, { failedReads }));
  expect(result).toMatch(
    /previous version failed too[^]*If the last job never took a checkpoint, add restore.*savepoint-/,
  );
});
