// A run that `pulumi cancel` has given up goes on late, after the next run has ended. Each test holds it at every moment.
import type { Command, Edit } from "../commands";
import { play, up, wait } from "../play";

const MOMENTS = Array.from({ length: 60 }, (_, at) => at);
const cancelledAt = (at: number, edit: Edit): Command => ({ do: "up", edit, race: { with: "itself", at } });

test("its rollback does not start a second copy beside the next run's", async () => {
  for (const at of MOMENTS) {
    const setup = { rollsBack: true, ticksPerOperatorPass: 2 };
    const { log } = await play(setup, up(), cancelledAt(at, { version: "neverStarts" }), wait);
    expect(log).not.toContain("copies ran at once");
  }
});

test("it does not delete the custom resource that the next run has made", async () => {
  for (const at of MOMENTS) {
    const setup = { kind: "sessionJob", managedBy: "operator", isBatch: true, proves: true } as const;
    const { log } = await play(setup, up(), wait, cancelledAt(at, "restore-savepoint"), { do: "refresh" });
    expect(log).not.toContain("The custom resource is gone");
  }
});
