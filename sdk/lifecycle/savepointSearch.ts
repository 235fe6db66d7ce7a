// Flink tells a savepoint's path only to whoever asks the JobManager that took it. If that is lost, storage is searched.
import type { V1Deployment } from "@kubernetes/client-node";
import { named, TYPES, type Kubernetes } from "../clients/kubernetes";
import { LONGEST_SEARCH_SECONDS, renderSearchPod, type Search } from "../render/searchPod";
import type { Place } from "../spec/types";
import { judgeCheckPod } from "../status/judgePods";
import { waitUntil } from "../status/wait";

export async function searchSavepoint(
  kubernetes: Kubernetes,
  place: Place,
  name: string,
  search: Search,
): Promise<string | undefined> {
  const { namespace } = place;
  const deployment = await kubernetes.get<V1Deployment>(named(TYPES.deployment, namespace, place.cluster));
  if (!deployment?.spec) return undefined;
  await kubernetes.create(renderSearchPod({ namespace, name }, deployment.spec.template, search));
  try {
    const { outcome, observation } = await waitUntil(kubernetes, {
      timeoutMs: LONGEST_SEARCH_SECONDS * 1000,
      stableForMs: 0,
      place: { ...place, managedBy: "pulumi", name, cluster: name },
      question: false,
      judge: judgeCheckPod,
      onProgress: () => undefined,
    });
    if (outcome.status === "failed") throw new Error([outcome.fault.summary, outcome.fault.details?.[0]].join(" "));
    return observation.pods[0]?.status?.containerStatuses?.[0]?.state?.terminated?.message || undefined;
  } finally {
    await kubernetes.delete(named(TYPES.pod, namespace, name), 0);
  }
}
