// Finds a store's file server, and waits for it.
import type { KubernetesObject, V1Deployment } from "@kubernetes/client-node";
import { named, TYPES, type ObjectType } from "../clients/kubernetes";
import type { StoreApi } from "../clients/store";
import { STORE_WRITE_PORT } from "../render/store";
import { storeObjectName } from "../spec/files";
import { holdsUnknown } from "../spec/marks";
import type { Spec } from "../spec/types";
import { judgeStore } from "../status/judgeStore";
import { isReady } from "../status/observation";
import { waitUntil } from "../status/wait";
import type { Clients } from "../status/clients";
import { Failure } from "../status/failure";
import { artifactReferencesOf, type StoreName } from "./references";

export async function openStore(
  clients: Clients,
  { name, namespace }: StoreName,
  { timeoutMs, generation }: { timeoutMs: number; generation?: number },
): Promise<StoreApi> {
  const cluster = storeObjectName(name);
  const { outcome, observation } = await waitUntil(clients, {
    timeoutMs,
    stableForMs: 0,
    question: false,
    target: { kind: "sessionCluster", managedBy: "pulumi", namespace, name: cluster, cluster },
    judge: (seen) => judgeStore(seen, { name, namespace, generation }),
    onProgress: (progress) => clients.report.progress(progress),
  });
  if (outcome.status === "failed") throw new Failure(outcome.fault);
  const pod = observation.pods.find(isReady)?.metadata?.name ?? "";
  return clients.store({ namespace, pod, port: STORE_WRITE_PORT });
}

/** The uid of the claim that a job's files are on. When it changes, they have to be sent again. Absent if it is not known. */
export async function storeVolumeOf({ kubernetes }: Clients, spec: Spec): Promise<string | undefined> {
  const store = artifactReferencesOf(spec)?.store;
  if (!store || holdsUnknown(store)) return undefined;
  const get = <T extends KubernetesObject>(type: ObjectType, name: string): Promise<T | undefined> =>
    kubernetes.get<T>(named(type, store.namespace, name)).catch(() => undefined);
  const deployment = await get<V1Deployment>(TYPES.deployment, storeObjectName(store.name));
  const claim = deployment?.spec?.template.spec?.volumes?.find(({ name }) => name === "data")?.persistentVolumeClaim;
  return claim && (await get(TYPES.claim, claim.claimName))?.metadata?.uid;
}
