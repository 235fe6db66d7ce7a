// What every method of the dynamic providers has in common.
import type { Connection } from "../sdk/clients/connection";
import { hasStatus, messageOf } from "../sdk/clients/errors";
import { kubernetesFor } from "../sdk/clients/kubernetes";
import { withValidCredentials } from "../sdk/clients/storedCredentials";
import { reporterFor } from "../sdk/pulumi/engine";
import { whileEngineLives } from "../sdk/pulumi/engineWatch";
import { errorForEngine, PartialFailure } from "../sdk/pulumi/providerErrors";
import { holdsUnknown } from "../sdk/spec/marks";
import { redactorOf } from "../sdk/spec/redact";
import { valueAt, withoutUndefined } from "../sdk/spec/tree";
import type { Clients } from "../sdk/status/clients";
import { ClusterClients } from "../sdk/status/clusterClients";
import { formatFault } from "../sdk/status/condition";
import { rootCause } from "../sdk/status/javaErrors";
import { RecordReads } from "./recordReads";
import { STATE_FORMAT } from "./stateFormat";

export interface CommonProps {
  format: number;
  /** The URN of the component. */
  owner: string;
  connection: Connection;
  /** Values to hide from messages. Dynamic providers are not told which of their inputs are secret. */
  secrets?: string[];
  __provider?: string;
}

export interface OperationOptions {
  /** For previews and refreshes, which change nothing, and do not wait for a cluster that is away. */
  isImpatient?: boolean;
  /** For deletes and refreshes, whose connection is from Pulumi's state and not from the program. */
  isStored?: boolean;
}

/** Runs one of a provider's methods with the clients that it needs. */
export type Operate = <T>(
  props: CommonProps,
  work: (clients: Clients) => Promise<T>,
  options?: OperationOptions,
) => Promise<T>;

/** What is quoted is clean already. The library's own words, such as a savepoint's path, may share a short piece with a secret. */
const SHORTEST_PIECE = 32;

async function explain(error: unknown, clients: Clients): Promise<string> {
  const secrets = await clients.secretsBehind(error);
  if (secrets) {
    const details = rootCause(messageOf(error), secrets);
    return formatFault({
      summary: "Flink refused a request.",
      details,
      next: "Check the JobManager's log, and run this again.",
    });
  }
  if (hasStatus(error, 403))
    return formatFault({
      summary: error.message,
      next: "Grant the verb that this message names to your Kubernetes user, and run the command again.",
    });
  const isBug = error instanceof TypeError || error instanceof RangeError;
  return isBug ? String(error.stack) : messageOf(error);
}

const recordReads = new RecordReads();

export const operateOnCluster: Operate = async (props, work, options = {}) => {
  const clean = redactorOf(Array.isArray(props.secrets) ? props.secrets : [], SHORTEST_PIECE);
  const report = reporterFor(props.owner, clean);
  const given = holdsUnknown(props.connection) ? {} : props.connection;
  const connection = options.isStored
    ? await withValidCredentials(given, (text) => report.info(text)).catch((error: unknown) => {
        throw errorForEngine(messageOf(error));
      })
    : given;
  const kubernetes = kubernetesFor(connection);
  if (!options.isImpatient) recordReads.stopSharing();
  const clients = new ClusterClients(
    options.isImpatient ? recordReads.viewOf(kubernetes.impatient()) : kubernetes,
    report,
  );
  try {
    const result = await whileEngineLives(() => work(clients));
    return result === undefined ? result : withoutUndefined(result);
  } catch (error) {
    throw errorForEngine(clean(await explain(error, clients)), error instanceof PartialFailure ? error : undefined);
  } finally {
    await clients.close();
    await report.flush();
  }
};

/** Any argument of a provider's method may come from Pulumi's state, where a newer library may have put it. */
export function refusingNewerState<P extends Record<string, (...args: never[]) => Promise<unknown>>>(provider: P): P {
  const isNewer = (props: unknown): boolean => Number(valueAt(props, ["format"])) > STATE_FORMAT;
  const message = "This stack was last updated by a newer pulumi-flink. Upgrade pulumi-flink.";
  const methods = Object.entries(provider).map(([name, method]) => [
    name,
    (...args: never[]) => (args.some(isNewer) ? Promise.reject(errorForEngine(message)) : method(...args)),
  ]);
  return Object.fromEntries(methods) as P;
}
