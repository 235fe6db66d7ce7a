// Whether a changed field restarts this job: its effect from the table, given the rest of the spec.
import { configurationOf, jobDefaults, withDefaults } from "./configuration";
import { digest } from "./digest";
import { effectOf, isKeyIgnoredByOperator } from "./fieldEffects";
import { needsStore } from "./files";
import { holdsUnknown } from "./marks";
import { isReactive } from "./sizing";
import { isPlainObject, valueAt, type Path } from "./tree";
import { isCluster, isJob, type Spec } from "./types";

function isIgnoredKey([field, key]: Path, before: Spec, after: Spec): boolean {
  if (field !== "flinkConfiguration" || after.managedBy !== "operator") return false;
  // A secret value reaches Flink through the pods, which the operator does not ignore.
  const isSecret = [before, after].some((spec) => isPlainObject(spec.flinkConfiguration?.[String(key)]));
  return isKeyIgnoredByOperator(String(key)) && !isSecret;
}

function isUnusedStore([field]: Path, spec: Spec): boolean {
  return field === "artifactStore" && isJob(spec) && !needsStore(spec);
}

/** Keys in `flinkConfiguration` win over those that `storage` sets. */
function isOverriddenStorage([field]: Path, before: Spec, after: Spec): boolean {
  if (field !== "storage" || !isCluster(before) || !isCluster(after)) return false;
  if (holdsUnknown(after.storage)) return false;
  const [old, next] = [before.storage, after.storage].map((storage) => ({
    configuration: configurationOf({ ...after, storage }),
    claimName: storage?.claimName,
    isOnOneNode: storage?.accessMode === "ReadWriteOnce",
    // It decides which plugin the pods get.
    scheme: storage?.directory?.split(":")[0],
  }));
  return digest(old) === digest(next);
}

/** Without the operator, the pods are restricted anyway. */
function isDefaultPodSecurity([field]: Path, before: Spec, after: Spec): boolean {
  const isDefault = (spec: Spec): boolean => isCluster(spec) && (spec.podSecurity ?? "restricted") === "restricted";
  return field === "podSecurity" && after.managedBy === "pulumi" && isDefault(before) && isDefault(after);
}

/** Whether a field that restarts other jobs has no say in this one. */
function isWithoutEffect(path: Path, before: Spec, after: Spec): boolean {
  return (
    isIgnoredKey(path, before, after) ||
    isUnusedStore(path, after) ||
    isOverriddenStorage(path, before, after) ||
    isDefaultPodSecurity(path, before, after)
  );
}

/** Flink then takes whatever TaskManagers there are, and the operator only changes their number. */
export function followsTaskManagers(spec: Spec): boolean {
  return spec.kind === "application" && spec.mode === "standalone" && isReactive(spec);
}

function restartsToRescale([field]: Path, spec: Spec): boolean {
  if (followsTaskManagers(spec)) return false;
  if (spec.managedBy === "operator" || spec.kind === "sessionJob") return true;
  const isOverridden = field === "job" && Boolean(spec.taskManager?.replicas);
  return spec.kind === "application" && !isOverridden;
}

/** "last-state" brings a checkpoint interval to a job that has none. */
function changesJobDefaults(before: Spec, after: Spec): boolean {
  if (before.kind !== "application" || after.kind !== "application") return false;
  const [old, next] = [before.job, after.job].map((job) =>
    withDefaults(after, configurationOf(after), jobDefaults({ ...after, job })),
  );
  return digest(old) !== digest(next);
}

function restartsForAnyField(path: Path, before: Spec, after: Spec): boolean {
  const [old, next] = [valueAt(before, path) ?? {}, valueAt(after, path) ?? {}];
  // It has no fields in another spelling, such as the name of an account.
  if (!isPlainObject(old) || !isPlainObject(next)) return true;
  return Object.keys({ ...old, ...next })
    .filter((key) => digest(old[key]) !== digest(next[key]))
    .some((key) => restartsFor([...path, key], before, after));
}

/** `path` is that of a field which differs. A restore is left out, as only the record knows whether it has acted. */
export function restartsFor(path: Path, before: Spec, after: Spec): boolean {
  switch (effectOf(path)) {
    case undefined:
      return restartsForAnyField(path, before, after);
    case "restart":
      return !isWithoutEffect(path, before, after);
    case "move":
      return true;
    case "rescale":
      return restartsToRescale(path, after);
    case "restartUnderOperator":
      return after.managedBy === "operator";
    case "restartOnce":
      return valueAt(after, path) !== undefined;
    case "inPlaceUnderOperator":
      return after.managedBy === "pulumi" && changesJobDefaults(before, after);
    case "redeployOnce":
    case "restoreOnce":
    case "inPlace":
    case "firstStart":
    case "metadata":
    case "otherObject":
    case "noObject":
      return false;
  }
}
