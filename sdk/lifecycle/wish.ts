// What the program asks of a rollout.
import { configurationOf, stateLocationsIn, upgradeModeOf, type StateLocations } from "../spec/configuration";
import { withSqlCheckpoints } from "../spec/sqlSettings";
import { isCluster, isJob, placeOf, type Configuration, type Place, type Spec, type UpgradeMode } from "../spec/types";
import { waitOptionsOf } from "../spec/wait";

export interface Restore {
  id: string;
  /** Absent for an empty start. */
  path?: string;
}

export interface Wish {
  place: Place;
  revision: string;
  upgradeMode: UpgradeMode;
  locations: StateLocations;
  flinkVersion?: string;
  isSuspended: boolean;
  restartNonce?: number;
  /** In order of precedence. */
  restores: Restore[];
  initialSavepointPath?: string;
  allowNonRestoredState?: boolean;
  timeoutMs: number;
}

function restoresOf(spec: Spec): Restore[] {
  if (!isJob(spec)) return [];
  const { restore, job } = spec;
  return [
    ...(restore ? [{ id: `restore:${restore.id}`, path: restore.from === "empty" ? undefined : restore.from }] : []),
    ...(job.savepointRedeployNonce === undefined
      ? []
      : [{ id: `nonce:${job.savepointRedeployNonce}`, path: job.initialSavepointPath }]),
  ];
}

/** What a comparison of two programs cannot see: a cluster in another stack, or the job from before a destroy. */
export function turnsStatelessUnasked(spec: Spec, wish: Wish, last: { upgradeMode: UpgradeMode }): boolean {
  const isUnasked = isJob(spec) && spec.job.upgradeMode === undefined && spec.restore?.from !== "empty";
  return isUnasked && wish.upgradeMode === "stateless" && last.upgradeMode !== "stateless";
}

/** `inherited` is the configuration of a session job's cluster. */
export function wishOf(spec: Spec, revision: string, inherited: Configuration = {}): Wish {
  const locations = stateLocationsIn(withSqlCheckpoints({ ...inherited, ...configurationOf(spec) }, spec));
  const job = isJob(spec) ? spec.job : undefined;
  return {
    place: placeOf(spec),
    revision,
    // A job on a cluster of another stack keeps its state if that cluster can.
    upgradeMode: isJob(spec)
      ? (upgradeModeOf(spec) ?? (locations.savepoints ? "savepoint" : "stateless"))
      : "stateless",
    locations,
    flinkVersion: isCluster(spec) ? spec.flinkVersion : undefined,
    isSuspended: job?.state === "suspended",
    restartNonce: spec.restartNonce,
    restores: restoresOf(spec),
    initialSavepointPath: job?.initialSavepointPath,
    allowNonRestoredState: job?.allowNonRestoredState,
    timeoutMs: waitOptionsOf(spec).timeoutMs,
  };
}
