// Which Secrets a cluster's pods are given, and whether what those hold now is what the pods got. Pure.
import type { V1Pod, V1Secret } from "@kubernetes/client-node";
import { isPlainObject, listAt, valueAt } from "../spec/tree";
import { timeOf } from "./observation";

export interface SecretUse {
  name: string;
  /** Absent for all of them. */
  keys?: string[];
  isOptional: boolean;
  /** When a container first ran with it. Absent if none is known to have. */
  since?: number;
}

/** Before 1.21, Kubernetes mounts this in every pod. A token is known by its form. */
const ACCOUNT_TOKEN = /-token-[b-df-hj-np-tv-z2-9]{5}$/;

function useAt(field: string, node: unknown): SecretUse[] {
  const name = valueAt(node, ["secretName"]) ?? valueAt(node, ["name"]);
  if (!["secretKeyRef", "secretRef", "secret"].includes(field) || typeof name !== "string") return [];
  if (field === "secret" && ACCOUNT_TOKEN.test(name)) return [];
  const keys = [node, ...listAt(node, ["items"])].map((one) => valueAt(one, ["key"])).filter(Boolean);
  const isOptional = valueAt(node, ["optional"]) === true;
  return [{ name, keys: keys.length > 0 ? keys.map(String) : undefined, isOptional }];
}

/** Variables, `envFrom`, volumes and projected volumes, in a pod or in anything that holds a pod's template. */
export function usesIn(tree: unknown): SecretUse[] {
  if (Array.isArray(tree)) return tree.flatMap(usesIn);
  return isPlainObject(tree)
    ? Object.entries(tree).flatMap(([key, node]) => [...useAt(key, node), ...usesIn(node)])
    : [];
}

/** The start of the oldest container whose words can still be read. */
export function firstStartOf({ status }: V1Pod): number | undefined {
  const starts = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])]
    .flatMap(({ state, lastState }) => [state?.running, state?.terminated, lastState?.terminated])
    .map((state) => timeOf(state?.startedAt))
    .filter((time) => time > 0);
  return starts.length > 0 ? Math.min(...starts) : undefined;
}

function changedAt({ metadata }: V1Secret): number {
  const writers = metadata?.managedFields?.filter(
    ({ fieldsV1 = {} }) => "f:data" in fieldsV1 || "f:stringData" in fieldsV1,
  );
  return Math.max(timeOf(metadata?.creationTimestamp), ...(writers ?? []).map(({ time }) => timeOf(time)));
}

/** Whether a container may hold a value that the Secret no longer has. */
export function isOutdated({ since, isOptional }: SecretUse, secret: V1Secret | undefined): boolean {
  if (since === undefined) return false;
  return secret ? changedAt(secret) > since : !isOptional;
}

export function valuesOf({ keys }: SecretUse, secret: V1Secret | undefined): string[] {
  return Object.entries(secret?.data ?? {})
    .filter(([key]) => keys?.includes(key) ?? true)
    .map(([, value]) => Buffer.from(value, "base64").toString());
}
