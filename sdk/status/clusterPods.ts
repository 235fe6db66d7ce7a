// The JobManager and TaskManager pods of one cluster, kept current for a command that outlasts them.
import type { V1Pod } from "@kubernetes/client-node";
import type { ApiError } from "../clients/errors";
import { TYPES, type Kubernetes } from "../clients/kubernetes";
import type { Target } from "../spec/types";
import { Failure } from "./failure";
import { leaseInformer, type Lease } from "./informer";
import { ofComponent, timeOf } from "./observation";
import { FLINK_LABELS } from "./observer";
import { appOf } from "./podsOfCluster";

const byAge = ({ metadata: a }: V1Pod, { metadata: b }: V1Pod): number =>
  timeOf(a?.creationTimestamp) - timeOf(b?.creationTimestamp) || (a?.name ?? "").localeCompare(b?.name ?? "");

export class ClusterPods {
  private constructor(
    private readonly lease: Lease<V1Pod>,
    private readonly cluster: string,
  ) {}

  static async watch(kubernetes: Kubernetes, { namespace, cluster }: Target): Promise<ClusterPods> {
    const lease = leaseInformer<V1Pod>(kubernetes, { type: TYPES.pod, namespace, labelSelector: FLINK_LABELS });
    await lease.informer.started;
    const { problem } = lease.informer;
    if (!problem) return new ClusterPods(lease, cluster);
    lease.release();
    throw new Failure({
      summary: `The pods in namespace ${namespace} cannot be listed.`,
      details: [problem.message],
      next: problem.status === 403 ? 'Grant "list" on pods.' : "Check the connection and the credentials.",
    });
  }

  /** Set while the pods may be out of date. */
  get problem(): ApiError | undefined {
    return this.lease.informer.problem;
  }

  /** The JobManagers come first, and the older pods before the newer. */
  items(): V1Pod[] {
    const pods = this.lease.informer.items().filter((pod) => appOf(pod) === this.cluster);
    pods.sort(byAge);
    return [...ofComponent(pods, "jobmanager"), ...ofComponent(pods, "taskmanager")];
  }

  close(): void {
    this.lease.release();
  }
}
