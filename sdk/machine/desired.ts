// The version of a job or cluster that the program asks for.
import { NO_STATE, type Launch, type Restore } from "../record/launch";
import { restartRevisionOf, revisionOf } from "../render";
import type { Objects } from "../render/objects";
import { isAutoscaled } from "../spec/autoscaler";
import { mayStartTaskManagersEarly, WAIT_FOR_TASK_MANAGERS } from "../spec/earlyTaskManagers";
import { haClusterIdOf, KEYS, lookUp, stateLocationsIn, type StateLocations } from "../spec/configuration";
import { isInImage } from "../spec/files";
import {
  allowsNonRestoredState,
  effectiveUpgradeMode,
  OPERATORS_ROLLBACK,
  ownConfiguration,
  savepointFormatOf,
  stateDefaultsOf,
  type SavepointFormat,
} from "../spec/stateDefaults";
import { unlessEmpty } from "../spec/tree";
import {
  isCluster,
  isJob,
  isWarm,
  modeOf,
  targetOf,
  type Configuration,
  type Spec,
  type Target,
  type UpgradeMode,
} from "../spec/types";
import { versionNameOf } from "../spec/versionName";
import { waitOptionsOf } from "../spec/wait";
import { programKeyOf } from "./programKey";
import { traitsOf } from "./traits";

export interface Desired {
  target: Target;
  revision: string;
  restartRevision?: string;
  /** Another revision whose pods are known to be the same. */
  equalRevision?: string;
  restartNonce?: number;
  program?: string;
  /** For the history. */
  versionName?: string;
  upgradeMode: UpgradeMode;
  /** Whether the program leaves the mode of a job to its storage. */
  isModeImplied: boolean;
  locations: StateLocations;
  /** What the next launch adds to Flink's configuration. */
  configuration?: Configuration;
  /** For an application that needs a cluster id of its own for each launch: what that begins with. */
  haClusterId?: string;
  /** Present if the operator's autoscaler is on. */
  autoscaler?: { resetNonce?: number };
  savepointFormat?: SavepointFormat;
  /** Whether its configuration asks for periodic checkpoints. Its code may do so too. */
  hasCheckpointInterval?: boolean;
  flinkVersion?: string;
  isSuspended: boolean;
  /** In order of precedence. */
  restores: Restore[];
  initialSavepointPath?: string;
  allowNonRestoredState?: boolean;
  mayDropState?: boolean;
  /** Whether the program asks for the warm strategy. */
  isWarm?: boolean;
  hasAppLabel?: boolean;
  /** Whether the program has turned `upgrade.check` off. */
  skipsCheck?: boolean;
  /** Whether the wait after a first start would explain whatever the check pod could find. */
  isCheckedByWait: boolean;
  /** Whether the stable version is to be brought back if this one fails. */
  rollsBack?: boolean;
  /** Present if this is the stable version, and the program asks for another. */
  rollback?: Launch["rollback"];
  timeoutMs: number;
}

export function restoresOf(spec: Spec): Restore[] {
  if (!isJob(spec)) return [];
  const { restore, job } = spec;
  const restores: Restore[] = [];
  if (restore) restores.push({ id: `restore:${restore.id}`, from: restore.from });
  if (job.savepointRedeployNonce !== undefined)
    restores.push({ id: `nonce:${job.savepointRedeployNonce}`, from: job.initialSavepointPath ?? "empty" });
  return restores;
}

/** A session job keeps its state if its cluster can. Of another stack's volumes nothing is known but that /tmp is none. */
export function inheritedUpgradeMode({ savepoints, checkpoints }: StateLocations): UpgradeMode {
  const hasLastingCheckpoints = checkpoints && !/^file:\/+tmp\//.test(checkpoints);
  return savepoints || hasLastingCheckpoints ? "savepoint" : "stateless";
}

function locationsOf(spec: Spec, inherited: Configuration, added?: Configuration): StateLocations {
  const own = ownConfiguration(spec);
  const layers = [spec.operatorKeys, inherited, own, added].map((layer) => stateLocationsIn(layer ?? {}));
  const topmost = (key: keyof StateLocations): string | undefined => layers.findLast((layer) => layer[key])?.[key];
  const { highAvailability } = stateLocationsIn({ ...inherited, ...own, ...added });
  return { savepoints: topmost("savepoints"), checkpoints: topmost("checkpoints"), highAvailability };
}

function upgradeModeOf(spec: Spec, inherited: Configuration): UpgradeMode {
  if (!isJob(spec)) return "stateless";
  return effectiveUpgradeMode(spec) ?? inheritedUpgradeMode(locationsOf(spec, inherited));
}

/** The operator's rollback and this library's must not both act. */
function rollsBack(spec: Spec, inherited: Configuration): boolean {
  if (!isJob(spec) || waitOptionsOf(spec).for === "nothing") return false;
  const configuration = { ...spec.operatorKeys, ...inherited, ...ownConfiguration(spec) };
  const isLeftToOperator =
    traitsOf({ target: targetOf(spec) }).hasCustomResource &&
    String(configuration[OPERATORS_ROLLBACK]).toLowerCase() === "true";
  // A rollback cancels the new version, which would delete the only state that matches what it has committed.
  const deletesCheckpoints = /^(DELETE|NO)_/i.test(lookUp(configuration, KEYS.checkpointRetention) ?? "");
  return spec.upgrade?.rollback !== false && !isLeftToOperator && !deletesCheckpoints;
}

/** Flink says too little about a download that fails, or a Python that is missing. */
function isCheckedByWait(spec: Spec): boolean {
  if (spec.kind !== "application" || waitOptionsOf(spec).for === "nothing") return false;
  const { jarURI, python, beam } = spec.job;
  return !python && !beam?.python && (jarURI === undefined || isInImage(jarURI));
}

/** `inherited` is the configuration of a session job's cluster. */
export function desiredOf(spec: Spec, revision: string, inherited: Configuration = {}): Desired {
  const upgradeMode = upgradeModeOf(spec, inherited);
  const job = isJob(spec) ? spec.job : undefined;
  const configuration = job && upgradeMode === "stateless" ? undefined : unlessEmpty(stateDefaultsOf(spec, inherited));
  const locations = locationsOf(spec, inherited, configuration);
  // Without high availability, a TaskManager that is up before its JobManager waits ten seconds to try again.
  const startsTaskManagers = locations.highAvailability !== undefined && mayStartTaskManagersEarly(spec);
  return {
    target: targetOf(spec),
    revision,
    upgradeMode,
    isModeImplied: job !== undefined && job.upgradeMode === undefined,
    locations,
    configuration: startsTaskManagers ? { ...configuration, ...WAIT_FOR_TASK_MANAGERS } : configuration,
    haClusterId: haClusterIdOf(spec),
    autoscaler: isAutoscaled(spec, inherited) ? { resetNonce: job?.autoscalerResetNonce } : undefined,
    savepointFormat: savepointFormatOf(spec, inherited),
    hasCheckpointInterval:
      lookUp({ ...inherited, ...ownConfiguration(spec), ...configuration }, KEYS.checkpointInterval) !== undefined,
    flinkVersion: isCluster(spec) ? spec.flinkVersion : undefined,
    isSuspended: job?.state === "suspended",
    restartNonce: spec.restartNonce,
    restores: restoresOf(spec),
    initialSavepointPath: job?.initialSavepointPath,
    allowNonRestoredState: job?.allowNonRestoredState,
    mayDropState: (isJob(spec) && allowsNonRestoredState(spec, inherited)) || undefined,
    isWarm: isWarm(spec) || undefined,
    hasAppLabel: (isWarm(spec) && modeOf(spec) === "native") || undefined,
    skipsCheck: (isJob(spec) && spec.upgrade?.check === false) || undefined,
    isCheckedByWait: isCheckedByWait(spec),
    rollsBack: rollsBack(spec, inherited),
    timeoutMs: waitOptionsOf(spec).timeoutMs,
  };
}

export function desiredFor(spec: Spec, objects: Objects, inherited?: Configuration): Desired {
  return {
    ...desiredOf(spec, revisionOf(spec, objects), inherited),
    restartRevision: restartRevisionOf(spec, objects),
    program: programKeyOf(spec),
    versionName: versionNameOf(spec),
  };
}

const LAUNCH_ID_LENGTH = 12;

export function newLaunch(desired: Desired, id: string, start: Pick<Launch, "jobId" | "restoreFrom"> = {}): Launch {
  const { hasCustomResource, hostsJobs, driver } = traitsOf(desired);
  // Without high availability, a restarted JobManager would run its job again from the state that it was launched with.
  const mayRestartJobManager = driver === "deployment" && desired.locations.highAvailability !== undefined;
  const launchId = id.slice(0, LAUNCH_ID_LENGTH);
  const { haClusterId, configuration } = desired;
  return {
    id: launchId,
    target: desired.target,
    revision: desired.revision,
    restartRevision: desired.restartRevision,
    restartNonce: desired.restartNonce,
    program: desired.program,
    flinkVersion: desired.flinkVersion,
    isSuspended: desired.isSuspended || undefined,
    upgradeMode: desired.upgradeMode,
    locations: desired.locations,
    configuration: haClusterId ? { ...configuration, [KEYS.haClusterId]: `${haClusterId}-${launchId}` } : configuration,
    hasLivenessProbe: mayRestartJobManager || undefined,
    hasAppLabel: desired.hasAppLabel,
    savepointFormat: desired.savepointFormat,
    allowNonRestoredState: desired.allowNonRestoredState,
    mayDropState: desired.mayDropState,
    rollback: desired.rollback,
    origin: NO_STATE,
    restoreFrom: start.restoreFrom,
    jobId: hasCustomResource || hostsJobs ? undefined : start.jobId,
  };
}

/** What can change about a launch without a restart. */
export function inPlaceFields(desired: Desired): Partial<Launch> {
  const { revision, restartRevision, upgradeMode, savepointFormat } = desired;
  return {
    revision,
    restartRevision,
    upgradeMode,
    savepointFormat,
    ...(!desired.rollsBack && { rollsBackTo: undefined }),
  };
}
