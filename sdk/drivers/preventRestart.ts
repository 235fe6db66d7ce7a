// Before a warm upgrade hands over, the old cluster must be unable to run its job again, even if this run is killed.
import type { V1Deployment } from "@kubernetes/client-node";
import type { Launch } from "../record/launch";
import { mainContainerOf } from "../spec/podTemplates";
import type { Clients } from "../status/clients";
import { observeReliably } from "../status/wait";
import { storedGraphsOf } from "./highAvailability";
import { launchIdIn, scaleToZero } from "./removeClusters";

const RESULT_MS = 500;

function keepsResults({ spec }: V1Deployment): boolean {
  return mainContainerOf(spec?.template)?.args?.includes("job-result-store.delete-on-commit=false") ?? false;
}

/** A JobManager runs no job whose result is stored, and Flink takes a job out of the HA data only after storing that. */
export async function preventRestart(clients: Clients, launch: Launch): Promise<void> {
  const { kubernetes } = clients;
  const { target, clusterId: cluster = target.cluster } = launch;
  const deadline = clients.now() + RESULT_MS;
  for (;;) {
    const deployments = (await observeReliably(clients, target, false)).deployments.filter(launchIdIn);
    const jobs = deployments.some(keepsResults) ? await storedGraphsOf(kubernetes, { ...target, cluster }) : undefined;
    if (jobs?.length === 0) return;
    if (jobs && clients.now() < deadline) continue;
    await Promise.all(deployments.map((deployment) => scaleToZero(kubernetes, deployment)));
    return;
  }
}
