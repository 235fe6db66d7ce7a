// What every method of the dynamic providers has in common.
import type { Connection } from "../sdk/clients/connection";
import { hasStatus, messageOf } from "../sdk/clients/errors";
import { kubernetesFor } from "../sdk/clients/kubernetes";
import { holdsUnknown } from "../sdk/spec/marks";
import { redact, redactorOf, type Redact } from "../sdk/spec/redact";
import { valueAt, withoutUndefined } from "../sdk/spec/tree";
import { rootCause } from "../sdk/status/javaErrors";
import { secretsBehind } from "../sdk/status/secretProbe";
import { formatFault } from "../sdk/status/condition";
import { ClusterWorld } from "../sdk/lifecycle/clusterWorld";
import { reporterFor } from "../sdk/pulumi/engine";
import { whileEngineLives } from "../sdk/pulumi/engineWatch";
import { errorForEngine, PartialFailure } from "../sdk/pulumi/providerErrors";
import { Failure } from "../sdk/status/failure";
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

/** What is quoted is clean already. The library's own words, such as a savepoint's path, may share a short piece with a secret. */
const SHORTEST_PIECE = 32;

function forPulumi(error: unknown, clean: Redact): Error {
  const lacksRight = hasStatus(error, 403) && {
    summary: error.message,
    next: "Grant the verb that this names, and run it again.",
  };
  const isBug = error instanceof TypeError || error instanceof RangeError;
  const message = clean(lacksRight ? formatFault(lacksRight) : isBug ? String(error.stack) : messageOf(error));
  return errorForEngine(message, error instanceof PartialFailure ? error : undefined);
}

/** Any argument of a provider's method may come from Pulumi's state, where a newer library may have put it. */
export function refusingNewerState<P extends Record<string, (...args: never[]) => Promise<unknown>>>(provider: P): P {
  const isNewer = (props: unknown): boolean => Number(valueAt(props, ["format"])) > STATE_FORMAT;
  const message = "This stack was last updated by a newer pulumi-flink. Upgrade pulumi-flink.";
  const methods = Object.entries(provider).map(([name, method]) => [
    name,
    (...args: never[]) =>
      args.some(isNewer) ? Promise.reject(forPulumi(new Error(message), redact)) : method(...args),
  ]);
  return Object.fromEntries(methods) as P;
}

export interface OperationOptions {
  /** For previews and refreshes, which do not wait for a cluster that is away. */
  isImpatient?: boolean;
}

export async function operate<T>(
  props: CommonProps,
  work: (world: ClusterWorld) => Promise<T>,
  options: OperationOptions = {},
): Promise<T> {
  const clean = redactorOf(Array.isArray(props.secrets) ? props.secrets : [], SHORTEST_PIECE);
  const report = reporterFor(props.owner, clean);
  const kubernetes = kubernetesFor(holdsUnknown(props.connection) ? {} : props.connection);
  const world = new ClusterWorld(options.isImpatient ? kubernetes.impatient() : kubernetes, report);
  try {
    const result = await whileEngineLives(() => work(world));
    return result === undefined ? result : withoutUndefined(result);
  } catch (error) {
    const secrets = await secretsBehind(kubernetes, error);
    const details = secrets && rootCause(messageOf(error), secrets);
    const next = "Check the JobManager's log, and run this again.";
    throw forPulumi(details ? new Failure({ summary: "Flink refused a request.", details, next }) : error, clean);
  } finally {
    world.close();
    await report.flush();
  }
}

/** What a preview can read from the cluster. It goes on without, as a preview of Kubernetes objects does. */
export async function ifReachable<T>(
  props: CommonProps,
  world: ClusterWorld,
  read: () => Promise<T>,
): Promise<{ value: T } | undefined> {
  if (holdsUnknown(props.connection)) return undefined;
  try {
    return { value: await read() };
  } catch (error) {
    if (error instanceof Failure) throw error;
    world.report.warn(
      `The job's record cannot be read, so an unfinished rollout would go unnoticed: ${messageOf(error)}`,
    );
    return undefined;
  }
}
