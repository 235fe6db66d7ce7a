// The Kubernetes API, as one run sees it.
import type { V1ConfigMap, V1DeleteOptions } from "@kubernetes/client-node";
import { ApiError } from "../../../sdk/clients/errors";
import type { Field, ObjectName, Scope } from "../../../sdk/clients/kubernetes";
import { desiredOf } from "../../../sdk/machine/desired";
import { parseRecord } from "../../../sdk/record/parse";
import { stateOf } from "../../../sdk/record/progress";
import { render } from "../../../sdk/render";
import { CLUSTER_ID_LABEL } from "../../../sdk/render/objects";
import { withLaunch } from "../../../sdk/render/launch";
import { valueAt, withValueAt } from "../../../sdk/spec/tree";
import { deploymentIn } from "./flink";
import { OperatorsResource, type Manifest } from "./operator";
import type { Components } from "./program";
import type { Run } from "./run";
import { runPod } from "./shortLivedPods";
import { deploymentOf, type Universe } from "./universe";

const HA_CONFIG_MAP = /^(.*)-([\da-f]{32}|cluster)-config-map$/;
/** The ReplicaSet that a Deployment has, whichever launch that is of. */
const OF_DEPLOYMENT = "-of-deployment";
const clusterIdIn = (name: string): string => name.replace(/^flink-config-|-jobmanager$/, "");

function hasLabels({ metadata }: V1ConfigMap, selector: string): boolean {
  return selector.split(",").every((term) => {
    const [key, value] = term.split("=");
    return value === undefined ? metadata?.labels?.[key] !== undefined : metadata?.labels?.[key] === value;
  });
}

/** Enough of a record to follow a sequence by. */
function summaryOf(configMap: V1ConfigMap): string {
  const record = parseRecord(configMap);
  return `${configMap.metadata?.name}: ${record.ownership.status}, ${record.progress.step}, ${stateOf(record).kind}`;
}

export function applyCustomResource(universe: Universe, manifest: Manifest): void {
  const { resources } = universe;
  const { name } = manifest.metadata;
  if (resources.has(name)) resources.get(name)?.apply(manifest);
  else resources.set(name, new OperatorsResource(manifest, universe));
}

/** As kubectl would, long before any stack. */
export function applyByHand(universe: Universe, components: Components): void {
  for (const [, spec] of components) {
    const { upgradeMode } = desiredOf(spec, "", { "state.savepoints.dir": "s3://state" });
    const { resource } = withLaunch(spec, render(spec), { id: "", upgradeMode });
    applyCustomResource(universe, { ...resource, metadata: { ...resource!.metadata, annotations: {} } } as Manifest);
    universe.settle();
  }
  universe.settle();
}

export class ModelKubernetes {
  protected readonly universe: Universe;

  constructor(protected readonly run: Run) {
    this.universe = run.universe;
  }

  impatient() {
    return this;
  }

  async server() {
    return "model";
  }

  async serves() {
    return this.universe.setup.managedBy === "operator";
  }

  private beginRead(): void {
    const status = this.run.failureOfRead("kubernetes");
    if (status) throw new ApiError(status, `HTTP ${status}`);
  }

  private configMap(name: string): V1ConfigMap | undefined {
    const [, cluster, jobId] = HA_CONFIG_MAP.exec(name) ?? [];
    if (!cluster) return this.universe.records.get(name);
    const { graphs: haGraphs, checkpoints: haCheckpoints } = this.universe.haData(cluster);
    if (jobId === "cluster")
      return { data: Object.fromEntries([...haGraphs.keys()].map((id) => [`jobGraph-${id}`, ""])) };
    const checkpoint = haCheckpoints.get(jobId);
    return checkpoint && { data: { [`checkpointID-${checkpoint.id}`]: "" } };
  }

  async get({ kind, metadata: { name } }: ObjectName) {
    this.beginRead();
    if (kind === "ConfigMap") return this.configMap(name);
    if (kind === "Secret") return this.universe.secrets.get(name);
    if (kind === "Deployment") return deploymentOf(this.universe.cluster(name));
    if (kind === "ReplicaSet") return this.universe.warm.replicaSets.get(clusterIdIn(name));
    const resource = this.universe.resources.get(name);
    return resource?.manifest.kind === kind ? resource.view() : undefined;
  }

  async wholeLog(_namespace: string, name: string) {
    this.beginRead();
    return this.universe.shortLivedPods.get(name)?.metadata?.annotations?.log ?? "";
  }

  async list({ type, labelSelector = "" }: Scope) {
    this.beginRead();
    const cluster = /^app=([^,]+)/.exec(labelSelector)?.[1];
    if (type.kind === "ReplicaSet" && this.universe.clusters.get(cluster!)?.hasReplicaSet)
      return { items: [{ metadata: { name: cluster + OF_DEPLOYMENT } }] };
    if (type.kind !== "ConfigMap") return { items: [] };
    if (labelSelector.startsWith(CLUSTER_ID_LABEL))
      return { items: [...this.universe.warm.configMaps.values()].filter((one) => hasLabels(one, labelSelector)) };
    if (!cluster) return { items: [...this.universe.records.values()].filter((one) => hasLabels(one, labelSelector)) };
    const { graphs: haGraphs, checkpoints: haCheckpoints } = this.universe.haData(cluster);
    const parts = [...(haGraphs.size > 0 ? ["cluster"] : []), ...haCheckpoints.keys()];
    return { items: parts.map((part) => ({ metadata: { name: `${cluster}-${part}-config-map` } })) };
  }

  protected writeRecord(configMap: V1ConfigMap) {
    const { records } = this.universe;
    const { name = "", resourceVersion } = configMap.metadata ?? {};
    const description = this.universe.isTraced ? summaryOf(configMap) : undefined;
    return this.run.step(description, () => {
      const before = records.get(name)?.metadata;
      if (resourceVersion && !before) throw new ApiError(404, "not found");
      if (before?.resourceVersion !== resourceVersion) throw new ApiError(409, "conflict");
      const version = String(this.universe.storageTime());
      const written = {
        ...configMap,
        metadata: { ...configMap.metadata, uid: before?.uid ?? version, resourceVersion: version },
      };
      records.set(name, written);
      return written;
    });
  }

  async create(object, { dryRun = false } = {}) {
    // The operator's webhook.
    if (dryRun && object.spec?.job?.entryClass?.endsWith("unpullable")) throw new ApiError(422, "The jar is refused.");
    if (dryRun) return object;
    if (object.kind === "ConfigMap") return this.writeRecord(object);
    const { name } = object.metadata;
    return this.run.step(`run pod ${name}`, () => this.universe.shortLivedPods.set(name, runPod(this.run, object)));
  }

  replace(configMap: V1ConfigMap) {
    return this.writeRecord(configMap);
  }

  async apply(manifest) {
    const { name, labels } = manifest.metadata;
    if (labels?.[CLUSTER_ID_LABEL]) {
      if (manifest.kind === "ConfigMap" || manifest.kind === "ReplicaSet")
        await this.run.step(`create ${manifest.kind} ${name}`, () => this.universe.warm.create(manifest));
      return manifest;
    }
    if (manifest.kind === "Secret")
      return this.run.step(`write Secret ${name}`, () => this.universe.secrets.set(name, manifest));
    return this.run.step(`create ${manifest.metadata.name} suspended`, () => {
      if (!this.universe.resources.has(name)) applyCustomResource(this.universe, manifest);
    });
  }

  async patch({ kind, metadata: { name } }: ObjectName, fields) {
    if (kind === "ConfigMap") {
      const { haGraphs } = this.universe.cluster(HA_CONFIG_MAP.exec(name)![1]);
      const ids = Object.keys(fields.data).map((key) => key.split("-")[1]);
      return this.run.step(`remove a job from ${name}`, () => ids.forEach((id) => haGraphs.delete(id)));
    }
    const { warm } = this.universe;
    if (kind === "Pod" && fields.metadata)
      return this.run.step(`release pod ${name}`, () => warm.patchPod(name, fields));
    if (kind === "ReplicaSet" && name.endsWith("-jobmanager"))
      return this.run.step(`patch ReplicaSet ${name}`, () => warm.patchReplicaSet(clusterIdIn(name), fields));
    if (kind !== "Deployment" || fields.spec?.replicas !== 0) return;
    const cluster = this.universe.cluster(name);
    await this.run.step(`remove the pods of ${name}`, () => {
      // The job runs on for as long as its pods take to end.
      this.universe.tick();
      cluster.deploy(cluster.deployment && { ...cluster.deployment, replicas: 0 });
      if (fields.spec.paused === false) cluster.setPaused(false);
    });
  }

  async setFields({ kind, metadata: { name } }: ObjectName, fields, _manager, onlyIf: Field[] = []) {
    const { universe } = this;
    const edited = <T>(object: T) => fields.reduce((all, { path, value }) => withValueAt(all, path, value), object);
    if (kind !== "Deployment" && !kind.startsWith("Flink")) return;
    await this.run.step(`overwrite ${kind} ${name}`, () => {
      const [resource, cluster] = [universe.resources.get(name), universe.cluster(name)];
      const live = kind === "Deployment" ? cluster.deployment?.manifest : resource?.manifest;
      if (live && onlyIf.some(({ path, value }) => valueAt(live, path) !== value)) throw new ApiError(422, "invalid");
      if (kind !== "Deployment") return resource?.apply(edited(resource.manifest));
      if (!cluster.deployment) return;
      const paused = fields.find(({ path }) => path[1] === "paused")?.value;
      if (paused !== undefined) cluster.setPaused(paused);
      if (paused === false) return;
      const manifest = withValueAt(edited(cluster.deployment.manifest), ["spec", "paused"], undefined);
      cluster.deploy(deploymentIn(manifest));
    });
  }

  async delete({ kind, metadata: { name } }: ObjectName, { preconditions }: V1DeleteOptions = {}) {
    const { records, resources, shortLivedPods } = this.universe;
    if (kind === "Pod") return void shortLivedPods.delete(name);
    if (kind === "Secret" && !this.universe.secrets.has(name)) return;
    if (kind === "ReplicaSet" && !name.endsWith("-jobmanager") && !name.endsWith(OF_DEPLOYMENT)) return;
    await this.run.step(`delete ${kind} ${name}`, () => {
      const [, cluster, jobId] = HA_CONFIG_MAP.exec(name) ?? [];
      if (jobId === "cluster") this.universe.haData(cluster).graphs.clear();
      else if (jobId) this.universe.haData(cluster).checkpoints.delete(jobId);
      else if (name.endsWith(OF_DEPLOYMENT)) this.universe.cluster(name.replace(OF_DEPLOYMENT, "")).deleteReplicaSet();
      else if (kind === "ReplicaSet") this.universe.warm.deleteReplicaSet(clusterIdIn(name));
      else if (name.startsWith("flink-config-")) this.universe.warm.deleteConfigMap(clusterIdIn(name));
      else if (kind === "Secret") this.universe.secrets.delete(name);
      else if (kind === "ConfigMap") records.delete(name);
      else if (resources.has(name) && preconditions?.uid !== resources.get(name)?.uid)
        throw new ApiError(409, "conflict");
      else resources.get(name)?.delete();
    });
  }
}
