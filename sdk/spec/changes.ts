// What differs between two specs, and what that causes.
import { configurationOf, hasHighAvailability } from "./configuration";
import { digest } from "./digest";
import { baseNameOf, localFilesOf } from "./files";
import { holdsUnknown } from "./marks";
import { prometheusOf } from "./metrics";
import { podTemplateOf } from "./podTemplates";
import { restartsFor } from "./restarts";
import { effectiveUpgradeMode } from "./stateDefaults";
import { formatPath, isPlainObject, withValueAt, type Path } from "./tree";
import { isCluster, isJob, type ClusterSpec, type Spec } from "./types";

function differences(before: unknown, after: unknown, path: Path): Path[] {
  if (digest(before) === digest(after)) return [];
  const [old, next] = [before ?? {}, after ?? {}];
  if (path.length === 2 || !isPlainObject(old) || !isPlainObject(next)) return [path];
  const keys = new Set([...Object.keys(old), ...Object.keys(next)]);
  return [...keys].flatMap((key) => differences(old[key], next[key], [...path, key]));
}

/** The arguments that differ, two levels deep: `image`, `job.args`, `flinkConfiguration["state.backend"]`. */
export function changedFields(before: Spec, after: Spec): string[] {
  return differences(before, after, []).map(formatPath);
}

/** Where a local file lies does not matter, nor its name where the pods give it another. */
function byContent(spec: Spec): Spec {
  return localFilesOf(spec).reduce((all, { path, value, content }) => {
    const isRenamed = content === "jar" || value.isFolder || path.at(-1) === "requirements";
    return withValueAt(all, path, { name: isRenamed ? "" : baseNameOf(value), sha256: value.sha256 });
  }, spec);
}

/** The spec with one spelling for what has several. */
function comparable(spec: Spec): Spec {
  return byContent(isCluster(spec) ? { ...spec, metrics: { prometheus: prometheusOf(spec) } } : spec);
}

/**
 * Of the changed fields, those that restart the job. Nothing is rendered here, so a new value that renders as the old
 * one did, such as a default written out, is listed too. Only the revision tells those apart.
 */
export function restartingFields(before: Spec, after: Spec): string[] {
  const [old, next] = [comparable(before), comparable(after)];
  return differences(old, next, [])
    .filter((path) => restartsFor(path, old, next))
    .map(formatPath);
}

/** Such a job's state is in its HA data, which another version of Flink cannot read. */
function isUpgradedWhileSuspended(before: ClusterSpec, after: ClusterSpec): boolean {
  if (!isJob(before) || !isJob(after) || holdsUnknown([after.flinkVersion, after.job.upgradeMode])) return false;
  const isInHaData = effectiveUpgradeMode(before) === "last-state" && hasHighAvailability(configurationOf(before));
  const keepsState = effectiveUpgradeMode(after) !== "stateless";
  return before.job.state === "suspended" && isInHaData && keepsState && before.flinkVersion !== after.flinkVersion;
}

/** Whether the state is on a volume claim that the new pods will not mount. */
function leavesClaimBehind(before: ClusterSpec, after: ClusterSpec): boolean {
  const claim = before.storage?.claimName;
  if (!claim || !after.storage || holdsUnknown([after.storage, after.namespace, after.podTemplate])) return false;
  if (isJob(before) && isJob(after)) {
    const isRestored = after.restore !== undefined && after.restore.id !== before.restore?.id;
    if (isRestored || before.job.state === "suspended" || effectiveUpgradeMode(after) === "stateless") return false;
  }
  const volumes = podTemplateOf(after, "jobManager").spec?.volumes ?? [];
  const mounted = [after.storage.claimName, ...volumes.map((volume) => volume.persistentVolumeClaim?.claimName)];
  return before.namespace !== after.namespace || !mounted.includes(claim);
}

/** Why this change cannot be made in one run, if it cannot. */
export function refusedChange(before: Spec, after: Spec): string | undefined {
  const carryState = isJob(after)
    ? "The job's state is kept in between."
    : "Remove its session jobs with it; their state is kept in between.";
  const inTwoSteps = `Remove the resource from the program and run pulumi up, then add it again as you want it. ${carryState}`;
  if (before.managedBy !== after.managedBy) {
    return `managedBy cannot change from "${before.managedBy}" to "${after.managedBy}" in one run. ${inTwoSteps}`;
  }
  if (after.managedBy === "operator" && isCluster(before) && isCluster(after) && before.name === after.name) {
    if (before.mode !== after.mode) {
      return `The operator rejects a change of mode from "${before.mode}" to "${after.mode}". ${inTwoSteps}`;
    }
    if (isUpgradedWhileSuspended(before, after)) {
      return `The operator rejects a new flinkVersion for a job that was suspended with "last-state". Resume it on Flink ${before.flinkVersion} first.`;
    }
  }
  if (isCluster(before) && isCluster(after) && leavesClaimBehind(before, after)) {
    const steps = isJob(after)
      ? 'Apply job.state: "suspended" first, copy the savepoint, and then make this change; add restore if its path is new.'
      : "Remove the cluster and its jobs from the program, run pulumi up, copy their savepoints, and add them again.";
    return `The state is on the claim "${before.storage?.claimName}" in namespace ${before.namespace}, which the new pods would not mount. ${steps} Nothing has been stopped.`;
  }
  if (!isJob(before) || !isJob(after) || holdsUnknown(after.job.upgradeMode)) return undefined;
  const wasStateful = (effectiveUpgradeMode(before) ?? "stateless") !== "stateless";
  if (wasStateful && effectiveUpgradeMode(after) === "stateless" && after.job.upgradeMode === undefined) {
    return 'Without storage the job would become stateless and lose its state. If that is meant, set job.upgradeMode: "stateless".';
  }
  return undefined;
}
