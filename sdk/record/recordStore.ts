// Records in ConfigMaps. Each write names the version that was read, so two runs cannot both act.
import type { V1ConfigMap } from "@kubernetes/client-node";
import { hasStatus, parseJson } from "../clients/errors";
import { named, TYPES, type Kubernetes } from "../clients/kubernetes";
import { valueAt } from "../spec/tree";
import type { Target } from "../spec/types";
import { Failure } from "../status/failure";
import { RELEASED_ANNOTATION } from "../clients/fieldOwners";
import { RECORD_FORMAT, recordNameOf, type RolloutRecord } from "./record";

export const RECORD_LABEL = "pulumi-flink/record";
const CLUSTER_LABEL = "pulumi-flink/cluster";
const KEY = "record.json";

export function parseRecord({ metadata, data }: V1ConfigMap): RolloutRecord {
  const json = parseJson(data?.[KEY] ?? "");
  const format = valueAt(json, ["format"]);
  if (format === RECORD_FORMAT) {
    const record = json as RolloutRecord;
    // It names the claim, so that it says nothing about the next owner.
    const release = metadata?.annotations?.[RELEASED_ANNOTATION];
    return release && release === record.holders.claim ? { retained: {}, ...record } : record;
  }
  const where = `ConfigMap ${metadata?.namespace}/${metadata?.name}`;
  if (typeof format === "number") {
    throw new Failure({
      summary: `${where} was written by a newer pulumi-flink, in format ${format}.`,
      next: "Upgrade pulumi-flink.",
    });
  }
  const next =
    "If it is not a damaged record of this job, choose another name. Otherwise delete it, and name the job's state with restore.";
  throw new Failure({ summary: `${where} is not a record that pulumi-flink can read.`, next });
}

const firstLists = new WeakMap<Kubernetes, Map<string, Promise<RolloutRecord[]>>>();

export class RecordStore {
  private readonly seen = new Map<string, V1ConfigMap>();

  constructor(private readonly kubernetes: Kubernetes) {}

  private remember(configMap: V1ConfigMap): RolloutRecord {
    this.seen.set(`${configMap.metadata?.namespace}/${configMap.metadata?.name}`, configMap);
    return parseRecord(configMap);
  }

  private lastSeen(place: Target): V1ConfigMap | undefined {
    return this.seen.get(`${place.namespace}/${recordNameOf(place)}`);
  }

  /** Of the record as it was last read or written. It differs in another cluster. */
  uidOf(place: Target): string | undefined {
    return this.lastSeen(place)?.metadata?.uid;
  }

  async read(place: Target): Promise<RolloutRecord | undefined> {
    const configMap = await this.kubernetes.get<V1ConfigMap>(
      named(TYPES.configMap, place.namespace, recordNameOf(place)),
    );
    return configMap && this.remember(configMap);
  }

  /** Without a namespace, across all of them. */
  async list(namespace?: string, sessionCluster?: string): Promise<RolloutRecord[]> {
    const labelSelector = sessionCluster
      ? `${RECORD_LABEL}=sessionJob,${CLUSTER_LABEL}=${sessionCluster}`
      : RECORD_LABEL;
    const { items } = await this.kubernetes.list<V1ConfigMap>({ type: TYPES.configMap, namespace, labelSelector });
    return items.map((item) => this.remember(item));
  }

  /** The namespace's records as they were when this run first asked. Every new job of a run asks. */
  listOnce(namespace: string): Promise<RolloutRecord[]> {
    const byNamespace = firstLists.get(this.kubernetes.patient) ?? new Map<string, Promise<RolloutRecord[]>>();
    const list = byNamespace.get(namespace) ?? new RecordStore(this.kubernetes).list(namespace);
    firstLists.set(this.kubernetes.patient, byNamespace.set(namespace, list));
    list.catch(() => byNamespace.delete(namespace));
    return list;
  }

  async write(place: Target, record: RolloutRecord): Promise<void> {
    const { kind, cluster } = record.launch?.place ?? place;
    const before = this.lastSeen(place);
    const text = JSON.stringify(record, undefined, 2);
    if (before?.data?.[KEY] === text) return;
    const configMap = {
      ...TYPES.configMap,
      metadata: {
        name: recordNameOf(place),
        namespace: place.namespace,
        labels: { ...before?.metadata?.labels, [RECORD_LABEL]: kind, [CLUSTER_LABEL]: cluster },
        annotations: before?.metadata?.annotations,
        resourceVersion: before?.metadata?.resourceVersion,
      },
      data: { [KEY]: text },
    };
    try {
      this.remember(await (before ? this.kubernetes.replace(configMap) : this.kubernetes.create(configMap)));
    } catch (error) {
      if (!hasStatus(error, 409)) throw error;
      // A write whose reply was lost conflicts with its own retry.
      await this.read(place);
      if (this.lastSeen(place)?.data?.[KEY] === text) return;
      const summary = `Another run is changing "${place.name}" at this moment.`;
      throw new Failure({ summary, next: "Wait for it to end, and run this again." });
    }
  }

  delete(place: Target): Promise<void> {
    return this.kubernetes.delete(named(TYPES.configMap, place.namespace, recordNameOf(place)));
  }
}
