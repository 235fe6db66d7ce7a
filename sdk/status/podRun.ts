import type { V1Pod } from "@kubernetes/client-node";
import { named, TYPES } from "../clients/kubernetes";
import type { Clients } from "./clients";
import { judgeApiProblem } from "./judge";
import { judgeCheckPod } from "./judgePods";
import { waitUntil, type Wait, type WaitResult } from "./wait";

/** Waits for a short-lived pod that has been created, and removes it. */
export async function awaitPod(
  clients: Clients,
  { metadata }: V1Pod,
  wait: Pick<Wait, "timeoutMs" | "onProgress">,
): Promise<WaitResult> {
  const { namespace = "", name = "" } = metadata ?? {};
  try {
    return await waitUntil(clients, {
      ...wait,
      stableForMs: 0,
      question: false,
      target: { kind: "application", managedBy: "pulumi", namespace, name, cluster: name },
      judge: (seen) => (seen.apiProblem ? judgeApiProblem(seen.apiProblem) : judgeCheckPod(seen)),
    });
  } finally {
    await clients.kubernetes
      .impatient()
      .delete(named(TYPES.pod, namespace, name), 0)
      .catch(() => undefined);
  }
}
