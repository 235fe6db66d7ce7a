import { failing } from "../../../sdk/status/condition";
import { consider } from "../../../sdk/status/gracePeriod";

test("a fault that a healthy start passes through reads like one only once it has lasted", () => {
  const fault = { code: "rest", summary: "It is not the leader.", next: "", graceMs: 120_000, atFirst: "electing" };
  const waiting = { startedAt: 0, held: { key: "rest", since: 0 } };
  const after = (ms: number) => consider(waiting, failing(fault), ms, { timeoutMs: 600_000, stableForMs: 0 }).outcome;
  expect([5000, 30_000, 120_000].map(after)).toMatchObject([
    { progress: "electing" },
    { progress: "It is not the leader. (giving it 2 min)" },
    { status: "failed" },
  ]);
});
