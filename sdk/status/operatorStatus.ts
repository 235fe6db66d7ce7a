// Reads the operator's status, whose fields differ between 1.7 and 1.15.
import { parseJson } from "../clients/errors";
import { valueAt } from "../spec/tree";
import type { OperatorResource } from "./observation";

function lastReconciled({ status }: OperatorResource): unknown {
  return parseJson(status?.reconciliationStatus?.lastReconciledSpec ?? "");
}

export function wasEverDeployed(resource: OperatorResource): boolean {
  return lastReconciled(resource) !== undefined;
}

/** Whether the status is about the present spec. Before 1.8, the generation is kept inside the recorded spec. */
export function isCurrent(resource: OperatorResource): boolean {
  const recorded = valueAt(lastReconciled(resource), ["resource_metadata", "metadata", "generation"]);
  return Number(resource.status?.observedGeneration ?? recorded ?? 0) >= (resource.metadata?.generation ?? 1);
}

export function isDeployedAsApplied(resource: OperatorResource | undefined): boolean {
  return resource !== undefined && isCurrent(resource) && resource.status?.reconciliationStatus?.state === "DEPLOYED";
}

/** Whether the operator has stopped the job, as opposed to having been asked to. */
export function isSuspended(resource: OperatorResource): boolean {
  const state = resource.status?.jobStatus?.state ?? "";
  const hasStopped = ["FINISHED", "CANCELED", "FAILED", "SUSPENDED"].includes(state);
  return valueAt(lastReconciled(resource), ["spec", "job", "state"]) === "suspended" && hasStopped;
}

/** From DEPLOYED_NOT_READY on, its next pass asks Flink before it acts. A session job has no such status. */
export function missesJobManager({ status }: OperatorResource): boolean {
  return ["DEPLOYING", "MISSING", "ERROR"].includes(status?.jobManagerDeploymentStatus ?? "");
}

/** The savepoint that the operator would start the job from. */
export function recordedSavepoint({ status }: OperatorResource): string | undefined {
  const path = status?.jobStatus?.upgradeSavepointPath ?? status?.jobStatus?.savepointInfo?.lastSavepoint?.location;
  return path?.includes("/") ? path : undefined;
}

export interface OperatorError {
  type: string;
  /** The error and its causes, written as Java writes them. */
  trace: string;
}

export function errorOf({ status }: OperatorResource): OperatorError | undefined {
  if (!status?.error) return undefined;
  const json = parseJson(status.error);
  const causes = valueAt(json, ["throwableList"]);
  if (!json) return { type: "", trace: status.error };
  const lines = [json, ...(Array.isArray(causes) ? (causes as unknown[]) : [])].map(
    (error) => `${String(valueAt(error, ["type"]))}: ${String(valueAt(error, ["message"]))}`,
  );
  return { type: String(valueAt(json, ["type"])).replace(/.*\./, ""), trace: lines.join("\nCaused by: ") };
}

/** What a record keeps of an error, to know it again. Its text may quote a secret, which even a digest would help to guess. */
export function errorMark(error: string | undefined): string | undefined {
  const type = errorOf({ status: { error } })?.type;
  return error && `${type || "error"} of ${error.length} characters`;
}

/** A record in format 1 may hold the error's text instead of its mark. */
export function hasError({ status }: OperatorResource, mark: string | undefined): boolean {
  return mark === errorMark(status?.error) || mark === status?.error;
}
