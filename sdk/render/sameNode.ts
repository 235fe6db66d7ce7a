// A ReadWriteOnce volume attaches to one node, so all the pods that mount it have to run there.
import type { V1PodTemplateSpec } from "@kubernetes/client-node";
import { digest } from "../spec/digest";
import { holdsUnknown, UNKNOWN } from "../spec/marks";
import type { ClusterSpec } from "../spec/types";

/** The same on the pods of all clusters that share the claim. */
export const CLAIM_LABEL = "pulumi-flink/claim";

/** The first such pod may go anywhere, since Kubernetes lets a pod satisfy an affinity to its own kind. */
export function onNodeOfClaim({ storage }: ClusterSpec, template: V1PodTemplateSpec): V1PodTemplateSpec {
  if (!storage?.claimName || storage.accessMode !== "ReadWriteOnce") return template;
  // A claim's name may be too long for a label.
  const matchLabels = { [CLAIM_LABEL]: holdsUnknown(storage.claimName) ? UNKNOWN : digest(storage.claimName) };
  const { metadata, spec } = template;
  const { requiredDuringSchedulingIgnoredDuringExecution: own = [], ...rest } = spec?.affinity?.podAffinity ?? {};
  const term = { labelSelector: { matchLabels }, topologyKey: "kubernetes.io/hostname" };
  const podAffinity = { ...rest, requiredDuringSchedulingIgnoredDuringExecution: [...own, term] };
  return {
    metadata: { ...metadata, labels: { ...metadata?.labels, ...matchLabels } },
    spec: { containers: [], ...spec, affinity: { ...spec?.affinity, podAffinity } },
  };
}
