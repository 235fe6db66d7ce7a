// The ConfigMap in which the operator's autoscaler keeps what it has chosen for a job.
import type { V1ConfigMap } from "@kubernetes/client-node";
import { named, TYPES, type KubernetesApi, type ObjectName } from "../clients/kubernetes";
import type { Launch } from "../record/launch";
import { PARALLELISM_OVERRIDES } from "../spec/autoscaler";
import { unlessEmpty } from "../spec/tree";
import type { Target } from "../spec/types";
import type { OperatorResource } from "../status/observation";

/** Its other keys hold metrics and history, which a restart outdates. */
const CHOICES = ["parallelismOverrides", "configOverrides"];

const configMapAt = ({ namespace, name }: Target): ObjectName =>
  named(TYPES.configMap, namespace, `autoscaler-${name}`);

export async function readAutoscaler(
  kubernetes: KubernetesApi,
  target: Target,
  { spec, status }: OperatorResource,
): Promise<Launch["autoscaler"]> {
  if (!status?.reconciliationStatus?.lastReconciledSpec?.includes(PARALLELISM_OVERRIDES)) return undefined;
  const data = (await kubernetes.get<V1ConfigMap>(configMapAt(target)))?.data ?? {};
  const choices = unlessEmpty(Object.fromEntries(Object.entries(data).filter(([key]) => CHOICES.includes(key))));
  return choices && { choices, resetNonce: spec?.job?.autoscalerResetNonce };
}

/** As the operator would make it for `owner`, with which it goes. */
export async function restoreAutoscaler(
  kubernetes: KubernetesApi,
  target: Target,
  { apiVersion = "", kind = "", metadata }: OperatorResource & { apiVersion?: string },
  choices: Record<string, string>,
): Promise<void> {
  const name = configMapAt(target);
  const ownerReferences = [{ apiVersion, kind, name: target.name, uid: metadata?.uid ?? "" }];
  const labels = { app: target.name, component: "autoscaler" };
  // The garbage collector may be about to delete the last resource's.
  await kubernetes.delete(name);
  await kubernetes.apply<V1ConfigMap>({
    ...name,
    metadata: { ...name.metadata, labels, ownerReferences },
    data: choices,
  });
}
