// The objects of warm upgrades, and what the controllers of Deployments and ReplicaSets do with them.
import type { V1ConfigMap, V1Deployment, V1ReplicaSet } from "@kubernetes/client-node";
import { HANDOVER_ANNOTATION } from "../../../sdk/render/hold";
import { CLUSTER_ID_LABEL } from "../../../sdk/render/objects";
import { digest } from "../../../sdk/spec/digest";
import { isPlainObject, withValueAt } from "../../../sdk/spec/tree";
import { deploymentIn } from "./flink";
import type { Universe } from "./universe";

const labelsOf = ({ metadata }: V1ConfigMap | V1ReplicaSet) => metadata!.labels!;
const withoutHash = ({ spec }: V1ReplicaSet | V1Deployment) =>
  withValueAt(spec!.template, ["metadata", "labels", "pod-template-hash"], undefined);

function merged(object, patch) {
  if (!isPlainObject(patch)) return patch;
  return {
    ...object,
    ...Object.fromEntries(Object.entries(patch).map(([key, one]) => [key, merged(object?.[key], one)])),
  };
}

/** A held cluster is one more of the universe's, under its cluster id. At its adoption, its JobManager moves to the Deployment's. */
export class WarmObjects {
  /** By cluster id. */
  readonly configMaps = new Map<string, V1ConfigMap>();
  /** The JobManagers', by cluster id. */
  readonly replicaSets = new Map<string, V1ReplicaSet>();

  /** How many changes of a pod the kubelet will miss. */
  missedChanges = 0;

  constructor(private readonly universe: Universe) {}

  create(object: V1ConfigMap | V1ReplicaSet): void {
    const { app, [CLUSTER_ID_LABEL]: id } = labelsOf(object);
    if (object.kind === "ConfigMap") return void this.configMaps.set(id, object);
    // Kubernetes deletes what has lost its owner.
    if (!this.configMaps.has(id)) return;
    this.replicaSets.set(id, object);
    this.universe.cluster(id, app).deploy(deploymentIn(object as V1Deployment));
  }

  patchReplicaSet(id: string, fields: object): void {
    const [old, held] = [this.replicaSets.get(id), this.universe.clusters.get(id)];
    if (!old) return;
    const patched = merged(old, fields);
    this.replicaSets.set(id, patched);
    if (held?.deployment) held.deployment = { ...held.deployment, manifest: patched };
  }

  patchPod(id: string, { metadata }): void {
    const cluster = this.universe.clusters.get(id);
    if (this.missedChanges-- > 0) return;
    if (cluster?.hasPods && metadata) cluster.handover = metadata.annotations[HANDOVER_ANNOTATION];
  }

  deleteReplicaSet(id: string): void {
    this.replicaSets.delete(id);
    this.universe.clusters.get(id)?.deploy(undefined);
    this.universe.clusters.delete(id);
  }

  deleteConfigMap(id: string): void {
    this.configMaps.delete(id);
    this.deleteReplicaSet(id);
  }

  tick(): void {
    for (const [id, configMap] of this.configMaps) {
      const own = this.universe.cluster(labelsOf(configMap).app);
      const [replicaSet, held] = [this.replicaSets.get(id), this.universe.clusters.get(id)];
      if (!own.deployment) this.deleteConfigMap(id);
      if (!own.deployment || !held || !replicaSet || !labelsOf(replicaSet).component) continue;
      const isKept =
        own.deployment.replicas > 0 &&
        digest(withoutHash(own.deployment.manifest!)) === digest(withoutHash(replicaSet));
      if (isKept && !own.hasPods) own.takeOver(held);
      else if (own.deployment.replicas > 0) this.universe.violated("an adoption restarted the job");
      this.universe.clusters.delete(id);
      this.patchReplicaSet(id, { metadata: { ownerReferences: [{ controller: true }] } });
    }
  }

  /** The ids of those that no Deployment runs. */
  leftOver(): string[] {
    const isRun = ([id, configMap]: [string, V1ConfigMap]) =>
      this.universe.cluster(labelsOf(configMap).app).id === id && !this.universe.clusters.has(id);
    return [...this.configMaps].filter((entry) => !isRun(entry)).map(([id]) => id);
  }
}
