// What `pulumi-flink status` shows, for programs.
import { setTimeout as sleep } from "node:timers/promises";
import { defaultNamespace } from "../clients/connection";
import { Kubernetes } from "../clients/kubernetes";
import { Survey } from "./survey";
import type { FlinkStatusOptions, FlinkStatusReport } from "./types";

export type { FlinkJobStatus, FlinkStatusOptions, FlinkStatusReport } from "./types";

const WATCH_INTERVAL_MS = 2000;
const NAMESPACE_NAME = /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/;

async function startSurvey({ namespace, allNamespaces, kubeconfig, context }: FlinkStatusOptions): Promise<Survey> {
  if (namespace !== undefined && allNamespaces) throw new Error("Give namespace or allNamespaces, not both.");
  if (namespace !== undefined && !NAMESPACE_NAME.test(namespace))
    throw new Error(`${JSON.stringify(namespace)} is not a namespace's name: use lowercase letters, digits and "-".`);
  // Also when it is not needed, so that a kubeconfig that cannot be used is an error and not an empty list.
  const ofContext = await defaultNamespace({ kubeconfig, context });
  return new Survey(new Kubernetes({ kubeconfig, context }), allNamespaces ? undefined : (namespace ?? ofContext));
}

/**
 * Lists Flink jobs and session clusters with their health, also those that this library did not create. It changes
 * nothing, and needs no Pulumi stack.
 *
 * @throws If the options or the kubeconfig cannot be used. What the cluster refuses is in the report's `problems`.
 */
export async function flinkStatus(options: FlinkStatusOptions = {}): Promise<FlinkStatusReport> {
  const survey = await startSurvey(options);
  try {
    return await survey.report();
  } finally {
    survey.close();
  }
}

/** Like {@link flinkStatus}, with a new report every two seconds until the loop is left or `signal` aborts. */
export async function* watchFlinkStatus(
  options: FlinkStatusOptions & { signal?: AbortSignal } = {},
): AsyncGenerator<FlinkStatusReport, void> {
  const { signal } = options;
  const survey = await startSurvey(options);
  try {
    while (!signal?.aborted) {
      yield await survey.report();
      await sleep(WATCH_INTERVAL_MS, undefined, { signal }).catch(() => undefined);
    }
  } finally {
    survey.close();
  }
}
