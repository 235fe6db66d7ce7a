// Random setups and sequences of commands.
import fc from "fast-check";
import type { Command, Edit } from "./simulation";
import { VERSIONS, type Version } from "./storage";
import type { Setup } from "./universe";
import type { Faults } from "./world";

export type Shape = Pick<Setup, "kind" | "managedBy">;

const weighted = <T>(...choices: [number, fc.Arbitrary<T>][]): fc.Arbitrary<T> =>
  fc.oneof(...choices.map(([weight, arbitrary]) => ({ weight, arbitrary })));

export function setups(shape: Shape): fc.Arbitrary<Setup> {
  const rest = fc.record({
    upgradeMode: fc.constantFrom("savepoint", "savepoint", "last-state"),
    hasHighAvailability: fc.constantFrom(true, true, true, false),
    isBatch: fc.constantFrom(false, false, false, false, true),
    ticksPerCheckpoint: fc.constantFrom(1, 3, 20),
    ticksPerOperatorPass: fc.constantFrom(1, 2, 4),
  });
  return rest.map((fields) => ({ ...shape, ...fields }));
}

function edits({ kind }: Shape): fc.Arbitrary<Edit> {
  const ofCluster = kind === "sessionJob" ? 1 : 0;
  return weighted<Edit>(
    [3, fc.constant({})],
    [3, fc.constant("revert")],
    [3, fc.constant({ version: "better" })],
    [6, fc.record({ version: fc.constantFrom(...(Object.keys(VERSIONS) as Version[])) })],
    [2, fc.record({ isSuspended: fc.boolean() })],
    [2, fc.constantFrom("restore-empty", "restore-savepoint")],
    [3, fc.record({ name: fc.constantFrom("sales", "stock", "orders") })],
    [1, fc.record({ flinkVersion: fc.constantFrom("2.2", "1.20") })],
    [2 * ofCluster, fc.record({ clusterName: fc.constantFrom("other", "shared") })],
    [2 * ofCluster, fc.record({ clusterTag: fc.constantFrom("better", "neverStarts", "good") })],
  );
}

function faults({ kind, managedBy }: Shape): fc.Arbitrary<Faults> {
  const step = fc.noBias(fc.nat(kind === "application" ? 45 : 60));
  const lostReply = fc.constantFrom("arrived", "arrives-late", "never-arrives");
  const submits = kind === "sessionJob" && managedBy === "pulumi" ? 1 : 0;
  return weighted<Faults>(
    [6, fc.constant({})],
    [6, fc.record({ killAt: step })],
    [2, fc.record({ loseJobManagerAt: step })],
    [1, fc.record({ killAt: step, loseJobManagerAt: step })],
    [1, fc.record({ savepointsFail: fc.constant(true), killAt: step }, { requiredKeys: ["savepointsFail"] })],
    [
      3 * submits,
      fc.record({ lostReply, killAt: fc.oneof(step, fc.constant("submit ")) }, { requiredKeys: ["lostReply"] }),
    ],
  );
}

export function sequences(shape: Shape): fc.Arbitrary<Command[]> {
  const up = fc.record({ do: fc.constant("up"), edit: edits(shape), faults: faults(shape) });
  const events = fc.constantFrom("wait", "refresh", "lose-job-manager", "break-job-manager", "repair", "delete-record");
  const command = weighted<Command>(
    [10, up],
    [1, fc.record({ do: fc.constant("destroy"), faults: faults(shape) })],
    [5, fc.record({ do: events })],
  );
  const first = weighted<Command>([4, fc.constant({ do: "up" })], [1, up]);
  return fc.tuple(first, fc.array(command, { maxLength: 9, size: "max" })).map(([one, rest]) => [one, ...rest]);
}
