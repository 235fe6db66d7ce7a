// The parts of what `pulumi preview --json` prints, in the shapes that the end-to-end test sees.
import type { Declared } from "../policies/pack";

const APPLICATION = "flink:index:FlinkApplication";
export const urnOf = (name: string, type = APPLICATION) => `urn:pulumi:dev::shop::${type}::${name}`;

export function said(name: string, message: string, severity = "info") {
  return { urn: urnOf(name), message: `${severity === "info" ? "" : `${severity}: `}${message}\n`, severity };
}

export const RESTART = said("orders", "will restart from a new savepoint, because image, job.args changed");
export const DROP = said(
  "reset",
  "STATE WILL BE DROPPED: will restart from empty state, because restore changed",
  "warning",
);

export function deleted(
  name: string,
  launch: object,
  { onDelete, retainOnDelete, op = "delete" }: Record<string, unknown> = {},
) {
  return ["Job", "Rollout"].map((type) => ({
    op: String(op),
    urn: urnOf(name, `${APPLICATION}$pulumi-nodejs:dynamic/flink:${type}`),
    oldState: {
      inputs: { owner: urnOf(name), onDelete },
      outputs: { launch },
      retainOnDelete: Boolean(retainOnDelete),
    },
  }));
}

export function manifestStep(op: string, before?: Declared, after?: Declared) {
  const { name, type, parent } = (before ?? after) as Declared;
  const urn = urnOf(name, parent ? `${parent}$${type}` : type);
  return { op, urn, oldState: before && { inputs: before.props }, newState: after && { inputs: after.props } };
}
