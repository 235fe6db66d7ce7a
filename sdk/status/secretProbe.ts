// Reads the Secrets that a cluster's pods are given, to keep their values out of messages. Only when there is text to clean.
import type { V1ConfigMap, V1Pod, V1Secret } from "@kubernetes/client-node";
import { parseDocument } from "yaml";
import { hasStatus } from "../clients/errors";
import { FlinkError } from "../clients/flink";
import { named, TYPES, type Kubernetes } from "../clients/kubernetes";
import { plainSecretsOf } from "../spec/credentials";
import { redact, redactorOf } from "../spec/redact";
import type { Target } from "../spec/types";
import { timeOf, type Observation } from "./observation";
import type { Secrets } from "./quote";
import { firstStartOf, isOutdated, usesIn, valuesOf, type SecretUse } from "./secretUses";

const READ_INTERVAL_MS = 5000;

export type SecretUsers = Pick<Observation, "pods" | "deployments" | "resource" | "clusterResource">;
type Cluster = Pick<Target, "namespace" | "cluster">;

export interface SecretValues {
  values: string[];
  /** Set if some are not known. It follows "it may quote". */
  why?: string;
  /** The same for what earlier pods were given. */
  whyForEarlier?: string;
}

function hasTextToClean({ flink, flinkProblem, logs, resource, pods }: Observation): boolean {
  const states = pods
    .flatMap(({ status }) => [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])])
    .flatMap(({ state, lastState }) => [state?.waiting, state?.terminated, lastState?.terminated]);
  return [
    ...[flink?.exceptions.length, flink?.refusal, flink?.checkpoints?.failed, flink?.savepoint?.status === "failed"],
    ...[flinkProblem, Object.keys(logs).length, states.some((state) => state?.message)],
    ...[resource?.status?.error, resource?.status?.reconciliationStatus?.state?.startsWith("ROLL")],
  ].some(Boolean);
}

/** `why` follows "it may quote". */
function unread(why: string, { namespace, cluster }: Cluster, { pods, resource }: Partial<SecretUsers>): string {
  const left = `The rest is left out, as it may quote ${why}.`;
  // A short-lived pod is gone by the time that this is read.
  if (pods?.[0]?.metadata?.labels?.component === "check")
    return `${left} To see all of it, run this again when that Secret can be read.`;
  const inStatus =
    resource?.status?.error && `kubectl describe -n ${namespace} ${resource.kind} ${resource.metadata?.name}`;
  return `${left} To read it: ${inStatus || `kubectl logs -n ${namespace} -l app=${cluster} --all-containers --tail=500`}`;
}

export class SecretProbe {
  private readonly kubernetes: Kubernetes;
  private last?: { key: string; at: number; secrets: Secrets };

  constructor(
    kubernetes: Kubernetes,
    private readonly target: Cluster,
  ) {
    this.kubernetes = kubernetes.impatient();
  }

  async secretsFor(observation: Observation): Promise<Secrets> {
    if (observation.apiProblem || !hasTextToClean(observation))
      return { redact, unread: unread("a Secret that has not been read", this.target, observation) };
    const key = JSON.stringify(observation.pods.map((pod) => [pod.metadata?.uid, firstStartOf(pod)]));
    if (this.last?.key !== key || Date.now() - this.last.at >= READ_INTERVAL_MS)
      this.last = { key, at: Date.now(), secrets: await this.read(observation) };
    return this.last.secrets;
  }

  async read(users: SecretUsers): Promise<Secrets> {
    const { values, why, whyForEarlier } = await this.values(users);
    const [now, earlier] = [why, why ?? whyForEarlier].map((reason) => reason && unread(reason, this.target, users));
    return { redact: redactorOf(values), unread: now, unreadForEarlier: earlier };
  }

  async values({ pods, deployments, resource, clusterResource }: SecretUsers): Promise<SecretValues> {
    const specs = [...pods, ...deployments, resource, clusterResource].map((object) => object?.spec);
    const templates = await this.taskManagerTemplates(specs).catch(() => undefined);
    // A JobManager remembers the exceptions of TaskManagers that are gone, so a template counts from the first start.
    const starts = pods.flatMap((pod) => firstStartOf(pod) ?? []);
    const deployedAt = (clusterResource ?? resource)?.status?.reconciliationStatus?.reconciliationTimestamp;
    const ranSince = pods.length === 0 && deployedAt ? deployedAt : undefined;
    const since = starts.length > 0 ? Math.min(...starts) : ranSince;
    const uses = usesIn([specs, templates]).map((use): SecretUse => ({ ...use, since }));

    const values = plainSecretsOf([specs, templates]).flatMap(({ parts }) => parts);
    let why = templates ? undefined : "a Secret of the TaskManagers, whose template cannot be read";
    let whyForEarlier: string | undefined;
    const createdAt = timeOf(resource?.metadata?.creationTimestamp) || undefined;
    for (const name of new Set(uses.map((use) => use.name))) {
      const own = uses.filter((use) => use.name === name);
      try {
        const secret = await this.kubernetes.get<V1Secret>(named(TYPES.secret, this.target.namespace, name));
        values.push(...own.flatMap((use) => valuesOf(use, secret)));
        if (own.some((use) => isOutdated(use, secret))) why ??= `what Secret "${name}" held when the pods started`;
        if (own.some((use) => isOutdated({ ...use, since: createdAt }, secret)))
          whyForEarlier ??= `what Secret "${name}" held for earlier pods`;
      } catch (error) {
        why ??= `Secret "${name}", which ${hasStatus(error, 403) ? "this user may not get" : "cannot be read"}`;
      }
    }
    return { values: [...new Set(values)], why, whyForEarlier };
  }

  /** Native TaskManagers come and go, and only a file of the JobManager's says what they are given. */
  private async taskManagerTemplates(specs: unknown[]): Promise<unknown[]> {
    const text = JSON.stringify(specs);
    if (!text.includes('"pod-template-volume"')) return [];
    const { namespace, cluster } = this.target;
    const scope = { type: TYPES.configMap, namespace, labelSelector: `app=${cluster}` };
    const { items } = await this.kubernetes.list<V1ConfigMap>(scope);
    // After a warm upgrade, the pods use a copy of the application's ConfigMap.
    const mounted = items.filter(({ metadata }) => text.includes(`"${metadata?.name}"`));
    return (mounted.length > 0 ? mounted : items)
      .flatMap(({ data }) => Object.entries(data ?? {}))
      .filter(([file]) => file.endsWith("pod-template.yaml"))
      .map(([, text]): unknown => parseDocument(text).toJS());
  }
}

/** The secrets that an error of Flink's REST API may quote. Absent for any other error. */
export async function secretsBehind(kubernetes: Kubernetes, error: unknown): Promise<Secrets | undefined> {
  if (!(error instanceof FlinkError)) return undefined;
  const { namespace, pod: name } = error.jobManager;
  const pod = await kubernetes
    .impatient()
    .get<V1Pod>(named(TYPES.pod, namespace, name))
    .catch(() => undefined);
  if (!pod)
    return { redact, unread: `The rest is left out, as it may quote a Secret of pod ${name}, which cannot be read.` };
  const target = { namespace, cluster: pod.metadata?.labels?.app ?? "" };
  return new SecretProbe(kubernetes, target).read({ pods: [pod], deployments: [] });
}
