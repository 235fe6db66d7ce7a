// Native Flink asks for a TaskManager only when the job needs slots, seconds after the JobManager's start. But it takes over
// the ones that it finds, as it would after a failover, so the library starts them together with the JobManager.
import { configurationOf } from "./configuration";
import type { Configuration, Spec } from "./types";

/** For this long, Flink waits for the TaskManagers that it has found before it asks for others. */
export const RECOVERY_TIMEOUT = "resourcemanager.previous-worker.recovery.timeout";
export const WAIT_FOR_TASK_MANAGERS: Configuration = { [RECOVERY_TIMEOUT]: "15s" };

/** Part of such a pod's name. Flink reads the number of its attempt there, and counts its own from 1. */
export const EARLY_TASK_MANAGER = "-taskmanager-0-";

/** The families of keys that decide how many TaskManagers Flink starts, and what their pods look like. */
const SHAPES_TASK_MANAGERS =
  /^(kubernetes\.|slotmanager\.|resourcemanager\.|external-resource|security\.kerberos\.|cluster\.fine-grained|taskmanager\.(host$|network\.bind-policy|resource-id|heap\.|cpu\.)|execution\.runtime-mode)/;

/** Those that the library applies to a pod as Flink does, or that say nothing about one. */
const UNDERSTOOD = [
  /^kubernetes\.(cluster-id|namespace|env\.secretKeyRef|entry\.path|service-account)$/,
  /^kubernetes\.(operator|jobmanager|secrets|container\.image|rest-service|client|transactional-operation)\b/,
  /^kubernetes\.taskmanager\.(labels|annotations|node-selector|tolerations|service-account|cpu|memory)\b/,
];

/** If a key says otherwise, the TaskManagers are left to Flink. */
export function isLikeFlinksTaskManagers(configuration: Configuration): boolean {
  return Object.entries(configuration).every(
    ([key, value]) =>
      !SHAPES_TASK_MANAGERS.test(key) || /^streaming$/i.test(value) || UNDERSTOOD.some((known) => known.test(key)),
  );
}

export function mayStartTaskManagersEarly(spec: Spec): boolean {
  const isNative = spec.kind === "application" && spec.managedBy === "pulumi" && spec.mode === "native";
  return isNative && isLikeFlinksTaskManagers(configurationOf(spec));
}
