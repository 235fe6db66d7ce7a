// A loaded kubeconfig with working credentials, and its renewal.
import type {
  KubeConfig,
  KubernetesObject,
  KubernetesObjectApi,
  RequestContext,
  V1APIResource,
} from "@kubernetes/client-node";
import {
  KubeconfigError,
  kubernetesLibrary,
  loadKubeConfig,
  prepareForRequests,
  type Connection,
  type KubernetesLibrary,
} from "./connection";
import { ApiError, messageOf } from "./errors";
import { ReadAgents } from "./keepAlive";

export interface Session {
  library: KubernetesLibrary;
  config: KubeConfig;
  objects: KubernetesObjectApi;
  readAgents: ReadAgents;
}

export const REQUEST_TIMEOUT_MS = 20_000;

export const pluralOf = (kind: string): string => `${kind.toLowerCase()}${kind.endsWith("s") ? "es" : "s"}`;

export async function withTimeout<T>(request: Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const expiry = new Promise<never>((_, reject) => {
    timer = setTimeout(
      () => reject(new ApiError(0, `no answer in ${REQUEST_TIMEOUT_MS / 1000} s`)),
      REQUEST_TIMEOUT_MS,
    );
  });
  return Promise.race([request, expiry]).finally(() => clearTimeout(timer));
}

function objectApi(library: KubernetesLibrary, config: KubeConfig): KubernetesObjectApi {
  class Objects extends library.KubernetesObjectApi {
    // Known kinds need no discovery request, which would also turn a refusal into an error without a status.
    protected override resource(_apiVersion: string, kind: string): Promise<V1APIResource> {
      return Promise.resolve({ kind, name: pluralOf(kind), namespaced: true, singularName: "", verbs: [] });
    }

    // A request that has been given up would otherwise keep its socket, and with it the process.
    protected override requestPromise<T extends KubernetesObject>(request: RequestContext, type?: string): Promise<T> {
      request.setSignal(AbortSignal.timeout(REQUEST_TIMEOUT_MS + 1000));
      return super.requestPromise(request, type);
    }
  }
  return config.makeApiClient(Objects);
}

/** Runs a credential plugin once, where otherwise each of the first requests would start its own. */
async function fetchCredentials(config: KubeConfig): Promise<void> {
  try {
    await withTimeout(config.applyToHTTPSOptions({}));
  } catch (error) {
    const reason = messageOf(error)
      .replace(/\s+/g, " ")
      .replace(/^ |[. ]+$/g, "");
    const user = config.getCurrentUser()?.name;
    throw new KubeconfigError(
      `The kubeconfig's user "${user}" gets no credentials: ${reason}. Log in again, or check that kubectl works with this context.`,
    );
  }
}

export class Sessions {
  private opened?: Session;
  private opening?: Promise<Session>;

  constructor(private connection: Connection) {}

  async current(): Promise<Session> {
    return this.opened ?? (this.opening ??= this.open().finally(() => (this.opening = undefined)));
  }

  /** Many requests are refused at once when a token expires. They all share the one renewal that follows. */
  renew(): void {
    this.opened = undefined;
  }

  /** Known without credentials. */
  async server(): Promise<string> {
    const config = this.opened?.config ?? (await loadKubeConfig(this.connection));
    return config.getCurrentCluster()?.server ?? "";
  }

  private async open(): Promise<Session> {
    const [library, config] = await Promise.all([kubernetesLibrary(), loadKubeConfig(this.connection)]);
    // A `kubectl config use-context` in another terminal must not move this run to another cluster.
    this.connection = { ...this.connection, context: config.currentContext };
    prepareForRequests(config);
    await fetchCredentials(config);
    return (this.opened = { library, config, objects: objectApi(library, config), readAgents: new ReadAgents() });
  }
}
