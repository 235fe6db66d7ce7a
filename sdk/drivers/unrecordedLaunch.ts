// What can be told of a launch that neither a record nor Pulumi's state knows. Pure.
import { NO_STATE, UNKNOWN_REVISION, type Launch } from "../record/launch";
import type { Live } from "../record/record";
import { stateLocationsIn } from "../spec/configuration";
import { valueAt } from "../spec/tree";
import type { Configuration, Target, UpgradeMode } from "../spec/types";
import type { Observation } from "../status/observation";

export type Identity = Pick<Launch, "id" | "jobId" | "clusterId">;

/** `ofCluster` is the configuration that Flink reports. `earlier` is another launch of the same job. */
export function unrecordedLaunch(
  target: Target,
  identity: Identity,
  { flink, resource }: Observation,
  ofCluster: Configuration | undefined,
  earlier: Launch | undefined,
): Live {
  const own = resource?.spec?.flinkConfiguration as Configuration | undefined;
  const isTold = ofCluster !== undefined || own !== undefined;
  const locations = isTold ? stateLocationsIn({ ...ofCluster, ...own }) : (earlier?.locations ?? {});
  // Of a JobManager that is down, it cannot be known that its job has no state.
  const mayHaveDirectories = !flink || (locations.checkpoints ?? locations.savepoints) !== undefined;
  const assumedMode = target.kind !== "sessionCluster" && mayHaveDirectories ? "savepoint" : "stateless";
  const writtenMode = valueAt(resource, ["spec", "job", "upgradeMode"]) as UpgradeMode | undefined;
  const followsState = earlier !== undefined && earlier.upgradeMode !== "stateless" && !earlier.isBatch;
  const launch: Launch = {
    ...identity,
    target,
    revision: UNKNOWN_REVISION,
    upgradeMode: earlier?.upgradeMode ?? writtenMode ?? assumedMode,
    locations,
    flinkVersion: earlier?.flinkVersion,
    origin: followsState ? { kind: "unknown", hint: "the job's checkpoints and savepoints" } : NO_STATE,
  };
  return { step: "ready", launch };
}
