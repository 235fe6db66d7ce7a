import type { V1Pod, V1PodSpec, V1PodTemplateSpec } from "@kubernetes/client-node";
import { withoutUndefined } from "../spec/tree";
import { APP_LABEL, POD_TYPES } from "./objects";
import { CLAIM_LABEL } from "./sameNode";

/** A pod that runs once, with the template's account and nodes, and takes no part in its placement among the others. */
export function shortLivedPod(
  { namespace, name }: { namespace: string; name: string },
  { metadata, spec }: V1PodTemplateSpec,
  fields: V1PodSpec,
): V1Pod {
  const { affinity, topologySpreadConstraints, readinessGates, ...pod } = spec ?? {};
  // It may run on another node than the claim is on, and must not draw other pods there.
  const { [CLAIM_LABEL]: claim, [APP_LABEL]: app, ...labels } = metadata?.labels ?? {};
  return withoutUndefined({
    apiVersion: "v1",
    kind: "Pod",
    metadata: {
      name,
      namespace,
      // The user's labels stay, for admission and network policies; Flink's selectors must not match.
      labels: { ...labels, app: name, type: POD_TYPES.check, component: "check" },
      annotations: metadata?.annotations,
    },
    spec: {
      ...pod,
      restartPolicy: "Never",
      affinity: affinity?.nodeAffinity && { nodeAffinity: affinity.nodeAffinity },
      ...fields,
    },
  });
}

/** For a pod that needs a volume which is attached to this node. */
export function onNode(node: string | undefined): Pick<V1PodSpec, "affinity"> {
  if (!node) return {};
  const matchFields = [{ key: "metadata.name", operator: "In", values: [node] }];
  const nodeAffinity = { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{ matchFields }] } };
  return { affinity: { nodeAffinity } };
}

export const sizedAt = (cpu: string, memory: string): Record<"requests" | "limits", Record<string, string>> => ({
  requests: { cpu, memory },
  limits: { cpu, memory },
});
