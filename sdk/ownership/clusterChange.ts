// What a change to the Kubernetes provider means for a job that runs: the same cluster, another, or one that is lost.
import { loadKubeConfig, type Connection } from "../clients/connection";
import { ApiError } from "../clients/errors";
import { digest } from "../spec/digest";
import type { Target } from "../spec/types";
import type { Clients } from "../status/clients";
import { checkFailure } from "../status/failure";
import { RecordStore } from "../record/recordStore";

/** Where a name was claimed. */
export interface ClaimedAt {
  target: Target;
  connection: Connection;
  server: string;
  /** Tells the same cluster from another, whatever its address. */
  recordUid?: string;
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
async function isStillReached(clients: Clients, { connection, target, server }: ClaimedAt): Promise<boolean> {
  const kubernetes = clients.kubernetesAt(connection).impatient();
  if ((await kubernetes.server().catch(() => undefined)) !== server) return false;
  return new RecordStore(kubernetes).read(target).then(
    () => true,
    (error: unknown) => !isUnreachable(error),
  );
}

const SAME_CLUSTER =
  "The provider's new settings lead to the same cluster, but Pulumi takes it for another, and would delete the job's objects.";

/** For a preview, and for the default provider, which Pulumi replaces only after the Claim. */
export const REPLACES_OBJECTS = {
  summary: SAME_CLUSTER,
  next: "Go back to the old settings, give the provider a clusterIdentifier of your choice, and run pulumi up; if those settings no longer work, add --target with the provider's URN. Then change the settings, and keep that identifier.",
};

/** Pulumi replaces a provider's objects only in the run that replaces the provider, as it would again for the old settings. */
export const HAS_REPLACED_PROVIDER = {
  summary: SAME_CLUSTER,
  next: "Keep the new settings, and run pulumi up again. Pulumi has stored them now, and then leaves the objects as they are.",
};

/** Returns whether Pulumi would replace the job's objects although the cluster is the same. Throws if it is another. */
export async function judgeClusterChange(
  clients: Clients,
  claimed: ClaimedAt,
  connection: Connection,
): Promise<boolean> {
  const server = await clients.kubernetes.server();
  const isReplaced = await replacesObjects(claimed.connection, connection);
  if (server === claimed.server && !isReplaced) return false;
  const records = new RecordStore(clients.kubernetes);
  await records.read(claimed.target);
  if (records.uidOf(claimed.target) === claimed.recordUid) {
    // With the old address gone, the identifier can only have been stored by an update of the provider alone.
    return isReplaced && (!connection.clusterIdentifier || (await isStillReached(clients, claimed)));
  }
  const isReached = await isStillReached(clients, claimed);
  if (!isReached && (server === claimed.server || deletesUnreachable(connection))) return false;
  const move =
    "To move it, go back to the old provider and remove the resource, which prints its final savepoint. Then add it with the new provider.";
  const lost =
    'If the old cluster is lost for good, set PULUMI_K8S_DELETE_UNREACHABLE=true in the environment, add restore: { id: "<any new name>", from: "latest" } to each stateful job, and run pulumi up --refresh.';
  throw checkFailure({
    summary: `The job runs on ${claimed.server}, and the provider now points to another cluster, ${server}.`,
    next: isReached ? move : `${move}\n  ${lost}`,
  });
}

function deletesUnreachable(connection: Connection): boolean {
  return [connection.deleteUnreachable, process.env.PULUMI_K8S_DELETE_UNREACHABLE].includes("true");
}

/** For a delete. With `deleteUnreachable`, a cluster that does not answer holds nothing up. */
export async function isGivenUp(clients: Clients, connection: Connection, target: Target): Promise<boolean> {
  if (!deletesUnreachable(connection)) return false;
  // It is asked with retries, so that a moment's overload does not pass for a loss, and therefore only once.
  const isLost = await clients.shared("is lost", () =>
    new RecordStore(clients.kubernetesAt(connection)).read(target).then(() => false, isUnreachable),
  );
  if (isLost)
    clients.report.warn(
      "The cluster does not answer, and deleteUnreachable is set. If the job still runs there, nothing stops it.",
    );
  return isLost;
}
