// Random setups and sequences of commands.
import fc from "fast-check";
import type { Faults } from "./run";
import { ACCIDENTS, type Command, type Edit, type Race } from "./commands";
import { VERSIONS, type Version } from "./storage";
import type { Setup } from "./universe";

export type Shape = Pick<Setup, "kind" | "managedBy" | "isWarm">;

export const SHAPES: Shape[] = (["application", "sessionJob"] as const).flatMap((kind) =>
  (["pulumi", "operator"] as const).map((managedBy) => ({ kind, managedBy })),
);

export const WARM: Shape = { kind: "application", managedBy: "pulumi", isWarm: true };

const weighted = <T>(...choices: [number, fc.Arbitrary<T>][]): fc.Arbitrary<T> =>
  fc.oneof(...choices.map(([weight, arbitrary]) => ({ weight, arbitrary })));

export function setups(shape: Shape): fc.Arbitrary<Setup> {
  const neighbours = shape.kind === "sessionJob" ? (["same-stack", "other-stack"] as const) : [];
  const rest = fc.record({
    upgradeMode: fc.constantFrom("savepoint", "savepoint", "savepoint", "last-state", "last-state", "stateless"),
    hasHighAvailability: fc.constantFrom(true, true, true, false),
    isBatch: fc.constantFrom(false, false, false, false, false, true),
    neighbour: fc.constantFrom(undefined, undefined, ...neighbours),
    isAppliedByHand: fc.constantFrom(false, false, false, false, false, shape.managedBy === "operator"),
    proves: fc.constantFrom(true, true, false),
    rollsBack: fc.constantFrom(true, true, false),
    keepsOne: fc.constantFrom(false, false, true),
    ticksPerCheckpoint: fc.constantFrom(1, 3, 20),
    ticksPerOperatorPass: fc.constantFrom(1, 2, 4),
    ...(shape.isWarm && { loses: fc.constantFrom(undefined, "running", "held") }),
  });
  return rest.map((fields) => ({ ...shape, ...fields }));
}

function edits({ kind, isWarm }: Shape): fc.Arbitrary<Edit> {
  const ofCluster = kind === "sessionJob" ? 1 : 0;
  return weighted<Edit>(
    [3, fc.constant({})],
    [3, fc.constant("revert")],
    [3, fc.constant({ version: "better" })],
    [6, fc.record({ version: fc.constantFrom(...(Object.keys(VERSIONS) as Version[])) })],
    [2, fc.record({ isSuspended: fc.boolean() })],
    [2, fc.record({ waitsForNothing: fc.boolean(), version: fc.constantFrom("better", "neverStarts", "good") })],
    [3, fc.constantFrom("restore-empty", "restore-savepoint", "restore-latest")],
    [3, fc.record({ name: fc.constantFrom("sales", "stock", "orders") })],
    [1, fc.record({ flinkVersion: fc.constantFrom("2.2", "2.1") })],
    [isWarm ? 2 : 0, fc.record({ restarts: fc.boolean() })],
    [2 * ofCluster, fc.record({ clusterName: fc.constantFrom("other", "shared") })],
    [2 * ofCluster, fc.record({ clusterTag: fc.constantFrom("better", "neverStarts", "good") })],
  );
}

const moments = ({ kind, isWarm }: Shape) => fc.noBias(fc.nat(isWarm ? 90 : kind === "application" ? 50 : 70));

function faults(shape: Shape): fc.Arbitrary<Faults> {
  const moment = moments(shape);
  const lostReply = fc.constantFrom("arrived", "arrives-late", "never-arrives");
  const submits = shape.kind === "sessionJob" && shape.managedBy === "pulumi" ? 1 : 0;
  const failedReads = fc.oneof(
    fc.record({
      of: fc.constantFrom("kubernetes", "flink"),
      after: fc.noBias(fc.nat(25)),
      count: fc.constantFrom(1, 4, 1000),
      status: fc.constantFrom(503, 403),
    }),
    fc.record({ of: fc.constant("storage"), after: fc.nat(1), count: fc.constant(1000) }),
  );
  return weighted<Faults>(
    [8, fc.constant({})],
    [6, fc.record({ killAt: moment })],
    [2, fc.record({ loseJobManagerAt: moment })],
    [1, fc.record({ killAt: moment, loseJobManagerAt: moment })],
    [1, fc.record({ savepointsFail: fc.constant(true), killAt: moment }, { requiredKeys: ["savepointsFail"] })],
    [1, fc.constant({ losesSavepointPath: true })],
    [3, fc.record({ failedReads })],
    [
      3 * submits,
      fc.record({ lostReply, killAt: fc.oneof(moment, fc.constant("submit ")) }, { requiredKeys: ["lostReply"] }),
    ],
  );
}

function races(shape: Shape): fc.Arbitrary<Race> {
  const others = shape.kind === "sessionJob" ? (["rival", "neighbour"] as const) : (["rival"] as const);
  return fc.oneof(
    fc.record({ with: fc.constant("itself"), at: moments(shape) }),
    fc.record({ with: fc.constantFrom(...others), at: moments(shape) }, { requiredKeys: ["with"] }),
  );
}

function ups(shape: Shape): fc.Arbitrary<Command> {
  return weighted<Command>(
    [9, fc.record({ do: fc.constant("up"), edit: edits(shape), faults: faults(shape) })],
    [1, fc.record({ do: fc.constant("up"), edit: edits(shape), race: races(shape) })],
  );
}

export function commands(shape: Shape): fc.Arbitrary<Command> {
  return weighted<Command>(
    [11, ups(shape)],
    [3, fc.record({ do: fc.constantFrom("destroy", "transfer", "refresh"), faults: faults(shape) })],
    [5, fc.record({ do: fc.constantFrom("wait", "wait", "repair", ...ACCIDENTS) })],
  );
}

export function sequences(shape: Shape): fc.Arbitrary<Command[]> {
  const first = weighted<Command>([4, fc.constant({ do: "up" })], [1, ups(shape)]);
  const rest = fc.array(commands(shape), { maxLength: 7, size: "max" });
  return fc.tuple(first, rest).map(([one, others]) => [one, ...others]);
}
