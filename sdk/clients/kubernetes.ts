// The Kubernetes API, with the retries and token renewal that every caller needs.
import type { KubernetesObject, V1DeleteOptions } from "@kubernetes/client-node";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { withoutUndefined, type Path } from "../spec/tree";
import type { Connection } from "./connection";
import { ApiError, hasStatus, toApiError } from "./errors";
import { pluralOf, REQUEST_TIMEOUT_MS, Sessions, withTimeout, type Session } from "./session";
import { read, requestFromApiServer, type HttpRequest } from "./tunnel";

export interface ObjectType {
  apiVersion: string;
  kind: string;
}

export interface ObjectName extends ObjectType {
  metadata: { name: string; namespace: string };
}

export interface Scope {
  type: ObjectType;
  /** Absent for all namespaces. */
  namespace?: string;
  labelSelector?: string;
}

export interface WriteOptions {
  dryRun?: boolean;
  fieldManager?: string;
}

const FIELD_MANAGER = "pulumi-flink";
/** About a minute in all, which outlasts the restart of an API server. */
export const RETRY_DELAYS_MS = [200, 500, 1000, 2000, 3000, 5000, 5000, 10_000, 10_000, 10_000, 10_000];

export function pathOf({ type, namespace }: Scope): string {
  const root = type.apiVersion === "v1" ? "/api/v1" : `/apis/${type.apiVersion}`;
  return `${root}${namespace ? `/namespaces/${encodeURIComponent(namespace)}` : ""}/${pluralOf(type.kind)}`;
}

function pathOfObject({ metadata, ...type }: ObjectName): string {
  return `${pathOf({ type, namespace: metadata.namespace })}/${encodeURIComponent(metadata.name)}`;
}

export interface Field {
  path: Path;
  value: unknown;
}

export class Kubernetes {
  private readonly sessions: Sessions;
  /** The client that this is an impatient view of, or itself. What is shared per cluster is kept under it. */
  patient: Kubernetes = this;

  constructor(
    private readonly connection: Connection,
    private readonly retryDelaysMs: readonly number[] = RETRY_DELAYS_MS,
  ) {
    this.sessions = new Sessions(connection);
  }

  session(): Promise<Session> {
    return this.patient.sessions.current();
  }

  /** Reads the kubeconfig again and forgets cached tokens. */
  renewCredentials(): void {
    this.patient.sessions.renew();
  }

  /** The same cluster, for callers that retry by themselves or must not wait. */
  impatient(): Kubernetes {
    if (this.patient !== this) return this;
    const client = new Kubernetes(this.connection, [200]);
    client.patient = this;
    return client;
  }

  server(): Promise<string> {
    return this.patient.sessions.server();
  }

  private async call<T>(request: (session: Session) => Promise<T>): Promise<T> {
    for (let attempt = 0; ; attempt++) {
      const session = await this.session();
      try {
        // As JSON, so that times are strings here as they are in a watch.
        return withoutUndefined((await withTimeout(request(session))) ?? null) as T;
      } catch (cause) {
        const error = toApiError(cause);
        if (error.status === 401) this.renewCredentials();
        const delay = this.retryDelaysMs[attempt];
        if (!error.isTransient) throw error;
        if (delay === undefined || (error.status === 401 && attempt > 1)) {
          throw new ApiError(error.status, `The Kubernetes API at ${await this.server()} failed: ${error.message}`);
        }
        await sleep(delay);
      }
    }
  }

  /** Only a 404 means absent. */
  private async unlessAbsent<T>(request: (session: Session) => Promise<T>): Promise<T | undefined> {
    try {
      return await this.call(request);
    } catch (error) {
      if (hasStatus(error, 404)) return undefined;
      throw error;
    }
  }

  private requestObject<T>(request: HttpRequest): Promise<T | undefined> {
    return this.unlessAbsent(async () => {
      const { status, body } = await read(await requestFromApiServer(this, request), request);
      if (status !== 200) throw toApiError({ code: status, body });
      return JSON.parse(body) as T;
    });
  }

  /** A preview does this three times for each job, so it goes round the library, over a connection that is kept. */
  private getPath<T>(path: string): Promise<T | undefined> {
    return this.requestObject({
      method: "GET",
      path,
      headers: { accept: "application/json" },
      timeoutMs: REQUEST_TIMEOUT_MS,
    });
  }

  get<T extends KubernetesObject>(name: ObjectName): Promise<T | undefined> {
    return this.getPath(pathOfObject(name));
  }

  /** Whether the cluster has this API group, which every user may ask. */
  async serves(apiVersion: string): Promise<boolean> {
    return (await this.getPath(`/apis/${apiVersion}`)) !== undefined;
  }

  async list<T extends KubernetesObject>({
    type,
    namespace,
    labelSelector,
  }: Scope): Promise<{ items: T[]; version: string }> {
    const list = await this.call(({ objects }) =>
      objects.list<T>(type.apiVersion, type.kind, namespace, undefined, undefined, undefined, undefined, labelSelector),
    );
    return { items: list.items, version: list.metadata?.resourceVersion ?? "" };
  }

  create<T extends KubernetesObject>(object: T, { dryRun }: WriteOptions = {}): Promise<T> {
    return this.call(({ objects }) => objects.create(object, undefined, dryRun ? "All" : undefined, FIELD_MANAGER));
  }

  replace<T extends KubernetesObject>(object: T): Promise<T> {
    return this.call(({ objects }) => objects.replace(object, undefined, undefined, FIELD_MANAGER));
  }

  /** Server-side apply. */
  apply<T extends KubernetesObject>(
    object: T,
    { dryRun, fieldManager = FIELD_MANAGER }: WriteOptions = {},
  ): Promise<T> {
    return this.call(({ objects, library }) =>
      objects.patch(
        object,
        undefined,
        dryRun ? "All" : undefined,
        fieldManager,
        true,
        library.PatchStrategy.ServerSideApply,
      ),
    );
  }

  /** A merge patch, which does nothing if the object is gone. */
  async patch(name: ObjectName, fields: object): Promise<void> {
    await this.unlessAbsent(({ objects, library }) =>
      objects.patch(
        { ...name, ...fields },
        undefined,
        undefined,
        FIELD_MANAGER,
        undefined,
        library.PatchStrategy.MergePatch,
      ),
    );
  }

  /** Unlike a merge, this drops whatever else each field held. It does nothing if the object is gone, and fails unless `onlyIf` holds. */
  async setFields(name: ObjectName, fields: Field[], fieldManager: string, onlyIf: Field[] = []): Promise<void> {
    const pointerTo = (path: Path): string =>
      path.map((key) => `/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
    const operations = [
      ...onlyIf.map(({ path, value }) => ({ op: "test", path: pointerTo(path), value })),
      ...fields.map(({ path, value }) => ({ op: "add", path: pointerTo(path), value })),
    ];
    const bytes = Buffer.from(JSON.stringify(operations));
    await this.requestObject({
      method: "PATCH",
      path: `${pathOfObject(name)}?fieldManager=${fieldManager}`,
      headers: { "content-type": "application/json-patch+json", "content-length": bytes.length },
      body: () => Readable.from([bytes]),
      timeoutMs: REQUEST_TIMEOUT_MS,
    });
  }

  async delete(name: ObjectName, options?: V1DeleteOptions): Promise<void> {
    await this.unlessAbsent(({ objects }) =>
      objects.delete(name, undefined, undefined, undefined, undefined, undefined, options),
    );
  }

  wholeLog(namespace: string, name: string, container: string): Promise<string> {
    return this.call(({ config, library }) =>
      config.makeApiClient(library.CoreV1Api).readNamespacedPodLog({ namespace, name, container }),
    );
  }

  log(namespace: string, name: string, container: string, previous: boolean): Promise<string> {
    return this.call(({ config, library }) =>
      config
        .makeApiClient(library.CoreV1Api)
        .readNamespacedPodLog({ namespace, name, container, previous, tailLines: 400 }),
    );
  }
}

type Request = "server" | "serves" | "get" | "list" | "create" | "replace" | "apply" | "patch" | "setFields" | "delete";

/** What may be asked of a cluster, without how it is reached. */
export interface KubernetesApi extends Pick<Kubernetes, Request | "wholeLog"> {
  impatient(): KubernetesApi;
}

export const TYPES = {
  pod: { apiVersion: "v1", kind: "Pod" },
  event: { apiVersion: "v1", kind: "Event" },
  configMap: { apiVersion: "v1", kind: "ConfigMap" },
  secret: { apiVersion: "v1", kind: "Secret" },
  claim: { apiVersion: "v1", kind: "PersistentVolumeClaim" },
  deployment: { apiVersion: "apps/v1", kind: "Deployment" },
  replicaSet: { apiVersion: "apps/v1", kind: "ReplicaSet" },
  flinkDeployment: { apiVersion: "flink.apache.org/v1beta1", kind: "FlinkDeployment" },
  flinkSessionJob: { apiVersion: "flink.apache.org/v1beta1", kind: "FlinkSessionJob" },
  flinkStateSnapshot: { apiVersion: "flink.apache.org/v1beta1", kind: "FlinkStateSnapshot" },
  /** Of Spotify's and Google's operators. */
  flinkCluster: { apiVersion: "flinkoperator.k8s.io/v1beta1", kind: "FlinkCluster" },
} as const;

export function named(type: ObjectType, namespace: string, name: string): ObjectName {
  return { ...type, metadata: { namespace, name } };
}

const clients = new Map<string, Kubernetes>();

/** One client for each connection in the process, so that its users share tokens and informers. */
export function kubernetesFor({ kubeconfig, context, cluster }: Connection): Kubernetes {
  const key = JSON.stringify([kubeconfig, context, cluster]);
  const client = clients.get(key) ?? new Kubernetes({ kubeconfig, context, cluster });
  clients.set(key, client);
  return client;
}
