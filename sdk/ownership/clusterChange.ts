// What a change to the Kubernetes provider means for a job that runs: the same cluster, another, or one that is lost.
import { loadKubeConfig, type Connection } from "../clients/connection";
import { ApiError } from "../clients/errors";
import { kubernetesFor, type Kubernetes } from "../clients/kubernetes";
import { digest } from "../spec/digest";
import type { Target } from "../spec/types";
import type { ClusterWorld } from "../lifecycle/clusterWorld";
import { checkFailure } from "../status/failure";
import { RecordStore } from "../record/recordStore";

interface Before {
  place: Target;
  connection: Connection;
  home: { server: string; recordUid?: string };
}

const isUnreachable = (error: unknown): boolean =>
  error instanceof ApiError && error.isTransient && error.status !== 401;

/** As the Kubernetes provider decides it. It then creates each object anew, and deletes the old one, which is the same. */
async function replacesObjects(before: Connection, after: Connection): Promise<boolean> {
  if (before.clusterIdentifier && after.clusterIdentifier) return before.clusterIdentifier !== after.clusterIdentifier;
  const settingsOf = ({ kubeconfig, context, cluster }: Connection): string => digest([kubeconfig, context, cluster]);
  if (!before.kubeconfig || !after.kubeconfig || settingsOf(before) === settingsOf(after)) return false;
  const entryOf = async (connection: Connection): Promise<string> =>
    digest({ ...(await loadKubeConfig(connection)).getCurrentCluster(), name: undefined });
  const [old, next] = await Promise.all([entryOf(before).catch(() => undefined), entryOf(after)]);
  return old !== undefined && old !== next;
}

/** Whether the old settings still lead to the cluster that the job runs on. */
async function isStillReached({ connection, place, home }: Before): Promise<boolean> {
  const kubernetes = kubernetesFor(connection).impatient();
  if ((await kubernetes.server().catch(() => undefined)) !== home.server) return false;
  return new RecordStore(kubernetes).read(place).then(
    () => true,
    (error: unknown) => !isUnreachable(error),
  );
}

export async function refuseClusterChange(world: ClusterWorld, olds: Before, connection: Connection): Promise<void> {
  const server = await world.kubernetes.server();
  const isReplaced = await replacesObjects(olds.connection, connection);
  if (server === olds.home.server && !isReplaced) return;
  await world.records.read(olds.place);
  if (world.records.uidOf(olds.place) === olds.home.recordUid) {
    // With the old address gone, the identifier can only have been stored by an update of the provider alone.
    if (!isReplaced || (connection.clusterIdentifier && !(await isStillReached(olds)))) return;
    throw checkFailure({
      summary:
        "The provider's new settings lead to the same cluster, but Pulumi takes it for another, and would delete the job's objects.",
      next: "Go back to the old settings, give the provider a clusterIdentifier of your choice, and run pulumi up; if those settings no longer work, add --target with the provider's URN. Then change the settings, and keep that identifier.",
    });
  }
  const isReached = await isStillReached(olds);
  if (!isReached && (server === olds.home.server || deletesUnreachable(connection))) return;
  const move =
    "To move it, go back to the old provider and remove the resource, which prints its final savepoint. Then add it with the new provider.";
  const lost =
    'If the old cluster is lost for good, set PULUMI_K8S_DELETE_UNREACHABLE=true in the environment, add restore: { id: "<any new name>", from: "latest" } to each stateful job, and run pulumi up --refresh.';
  throw checkFailure({
    summary: `The job runs on ${olds.home.server}, and the provider now points to another cluster, ${server}.`,
    next: isReached ? move : `${move}\n  ${lost}`,
  });
}

function deletesUnreachable(connection: Connection): boolean {
  return [connection.deleteUnreachable, process.env.PULUMI_K8S_DELETE_UNREACHABLE].includes("true");
}

const lostClusters = new WeakMap<Kubernetes, Promise<boolean>>();

/** For a delete. With `deleteUnreachable`, a cluster that does not answer holds nothing up. */
export async function isGivenUp(
  { kubernetes, report }: ClusterWorld,
  { connection, place }: Omit<Before, "home">,
): Promise<boolean> {
  if (!deletesUnreachable(connection)) return false;
  // Asked with patience, so that a moment's overload does not pass for a loss, and therefore only once.
  const lost =
    lostClusters.get(kubernetes.patient) ??
    new RecordStore(kubernetes.patient).read(place).then(() => false, isUnreachable);
  lostClusters.set(kubernetes.patient, lost);
  const isLost = await lost;
  if (isLost)
    report.warn(
      "The cluster does not answer, and deleteUnreachable is set. If the job still runs there, nothing stops it.",
    );
  return isLost;
}
