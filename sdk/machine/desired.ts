// What the program asks of a rollout.
import { restartRevisionOf, revisionOf } from "../render";
import type { Objects } from "../render/objects";
import { stateLocationsIn, type StateLocations } from "../spec/configuration";
import {
  effectiveUpgradeMode,
  ownConfiguration,
  savepointFormatOf,
  stateDefaultsOf,
  type SavepointFormat,
} from "../spec/stateDefaults";
import { unlessEmpty } from "../spec/tree";
import {
  isCluster,
  isJob,
  targetOf,
  type Configuration,
  type Target,
  type Spec,
  type UpgradeMode,
} from "../spec/types";
import { waitOptionsOf } from "../spec/wait";
import type { Restore, RolloutRecord } from "../record/record";
import { programKeyOf } from "../ownership/renames";
import { pendingRestore } from "./restores";

export interface Desired {
  place: Target;
  revision: string;
  restartRevision?: string;
  program?: string;
  upgradeMode: UpgradeMode;
  locations: StateLocations;
  /** What the next launch adds to Flink's configuration. */
  configuration?: Configuration;
  savepointFormat?: SavepointFormat;
  flinkVersion?: string;
  isSuspended: boolean;
  restartNonce?: number;
  /** In order of precedence. */
  restores: Restore[];
  initialSavepointPath?: string;
  allowNonRestoredState?: boolean;
  timeoutMs: number;
}

export function restoresOf(spec: Spec): Restore[] {
  if (!isJob(spec)) return [];
  const { restore, job } = spec;
  return [
    ...(restore ? [{ id: `restore:${restore.id}`, from: restore.from }] : []),
    ...(job.savepointRedeployNonce === undefined
      ? []
      : [{ id: `nonce:${job.savepointRedeployNonce}`, from: job.initialSavepointPath ?? "empty" }]),
  ];
}

/** What a comparison of two programs cannot see: a cluster in another stack, or the job from before a destroy. */
export function turnsStatelessUnasked(
  spec: Spec,
  desired: Desired,
  last: { upgradeMode: UpgradeMode },
  record: Pick<RolloutRecord, "restores"> = { restores: [] },
): boolean {
  const isUnasked =
    isJob(spec) && spec.job.upgradeMode === undefined && pendingRestore(record, desired)?.from !== "empty";
  return isUnasked && desired.upgradeMode === "stateless" && last.upgradeMode !== "stateless";
}

/** A session job keeps its state if its cluster can. Of another stack's volumes nothing is known but that /tmp is none. */
export function inheritedUpgradeMode({ savepoints, checkpoints }: StateLocations): UpgradeMode {
  return savepoints || (checkpoints && !/^file:\/+tmp\//.test(checkpoints)) ? "savepoint" : "stateless";
}

/** `inherited` is the configuration of a session job's cluster. */
export function desiredOf(spec: Spec, revision: string, inherited: Configuration = {}): Desired {
  const locationsWith = (added?: Configuration): StateLocations => {
    const layers = [spec.operatorKeys, inherited, ownConfiguration(spec), added].map((layer) =>
      stateLocationsIn(layer ?? {}),
    );
    const last = (key: keyof StateLocations): string | undefined => layers.findLast((layer) => layer[key])?.[key];
    const { highAvailability } = stateLocationsIn({ ...inherited, ...ownConfiguration(spec), ...added });
    return { savepoints: last("savepoints"), checkpoints: last("checkpoints"), highAvailability };
  };
  const upgradeMode = isJob(spec) ? (effectiveUpgradeMode(spec) ?? inheritedUpgradeMode(locationsWith())) : "stateless";
  const job = isJob(spec) ? spec.job : undefined;
  const configuration = job && upgradeMode === "stateless" ? undefined : unlessEmpty(stateDefaultsOf(spec, inherited));
  return {
    place: targetOf(spec),
    revision,
    upgradeMode,
    locations: locationsWith(configuration),
    configuration,
    savepointFormat: savepointFormatOf(spec, inherited),
    flinkVersion: isCluster(spec) ? spec.flinkVersion : undefined,
    isSuspended: job?.state === "suspended",
    restartNonce: spec.restartNonce,
    restores: restoresOf(spec),
    initialSavepointPath: job?.initialSavepointPath,
    allowNonRestoredState: job?.allowNonRestoredState,
    timeoutMs: waitOptionsOf(spec).timeoutMs,
  };
}

export function desiredFor(spec: Spec, objects: Objects, inherited?: Configuration): Desired {
  return {
    ...desiredOf(spec, revisionOf(spec, objects), inherited),
    restartRevision: restartRevisionOf(objects),
    program: programKeyOf(spec),
  };
}
