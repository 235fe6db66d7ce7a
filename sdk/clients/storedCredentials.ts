// A delete or a refresh has only the kubeconfig that the last update stored, and a token in that may have expired since.
import { contextsFor, isInline, type Connection } from "./connection";
import { ApiError, hasStatus } from "./errors";
import { kubernetesFor } from "./kubernetes";

/** Any user who is logged in may ask for this. */
const isRefused = (connection: Connection): Promise<boolean> =>
  kubernetesFor(connection)
    .impatient()
    .serves("apps/v1")
    .then(
      () => false,
      (error: unknown) => hasStatus(error, 401),
    );

/** The stored connection, or if the server refuses that, the context of the user's own kubeconfig for the same server. */
export async function withValidCredentials(stored: Connection, onChange: (text: string) => void): Promise<Connection> {
  if (!isInline(stored.kubeconfig) || !(await isRefused(stored))) return stored;
  const server = await kubernetesFor(stored).server();
  // Of several users, none is picked by chance.
  const [context, another] = await contextsFor(server);
  if (!context || another || (await isRefused({ context }))) {
    throw new ApiError(
      401,
      `${server} no longer accepts the credentials in Pulumi's state. Set KUBECONFIG to a kubeconfig whose current context has that address, or store new credentials with a pulumi up that still has this resource. Then run this again.`,
    );
  }
  onChange(
    `The credentials in Pulumi's state have expired, so those of your kubeconfig's context "${context}" are used.`,
  );
  return { context };
}
