import type { V1Pod } from "@kubernetes/client-node";
import { named, TYPES, type Kubernetes } from "../clients/kubernetes";
import { judgeApiProblem } from "./judge";
import { judgeCheckPod } from "./judgePods";
import { waitUntil, type Wait, type WaitResult } from "./wait";

/** Waits for a short-lived pod that has been created, and removes it. */
export async function awaitPod(
  kubernetes: Kubernetes,
  { metadata }: V1Pod,
  wait: Pick<Wait, "timeoutMs" | "onProgress">,
): Promise<WaitResult> {
  const { namespace = "", name = "" } = metadata ?? {};
  try {
    return await waitUntil(kubernetes, {
      ...{ ...wait, stableForMs: 0, question: false },
      place: { kind: "application", managedBy: "pulumi", namespace, name, cluster: name },
      judge: (seen) => (seen.apiProblem ? judgeApiProblem(seen.apiProblem) : judgeCheckPod(seen)),
    });
  } finally {
    await kubernetes
      .impatient()
      .delete(named(TYPES.pod, namespace, name), 0)
      .catch(() => undefined);
  }
}
