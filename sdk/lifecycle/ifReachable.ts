import { messageOf } from "../clients/errors";
import type { Clients } from "../status/clients";
import { Failure } from "../status/failure";

/** What a preview can read from the cluster. It goes on without, as a preview of Kubernetes objects does. */
export async function ifReachable<T>(
  clients: Clients,
  isClusterKnown: boolean,
  read: () => Promise<T>,
): Promise<{ value: T } | undefined> {
  if (!isClusterKnown) return undefined;
  try {
    return { value: await read() };
  } catch (error) {
    if (error instanceof Failure) throw error;
    clients.report.warn(
      `The job's record cannot be read, so an unfinished rollout would go unnoticed: ${messageOf(error)}`,
    );
    return undefined;
  }
}
