// Finds the way to a JobManager's REST API: by the pod proxy or by port-forward, and with or without TLS.
import { clientCertificateFor, type Get } from "./clientCertificate";
import { ApiError, hasStatus, messageOf } from "./errors";
import { named, type Kubernetes } from "./kubernetes";
import {
  MOVED_TO_TLS,
  portForward,
  proxy,
  type HttpRequest,
  type HttpResponse,
  type PodPort,
  type Route,
} from "./tunnel";

/** The proxy can present no client certificate. */
function portForwardWithTls(cluster: Kubernetes): Route {
  let secureContext: Awaited<ReturnType<typeof clientCertificateFor>>;
  return async (kubernetes, target, request) => {
    const get: Get = (kind, name) => cluster.impatient().get(named({ apiVersion: "v1", kind }, target.namespace, name));
    secureContext ??= await clientCertificateFor(get, target.pod).catch((error: unknown) => {
      throw new Error(messageOf(error), { cause: error });
    });
    // As with the proxy, the API server vouches for the pod, whose certificate is made out to other names.
    return portForward(kubernetes, target, request, { secureContext, rejectUnauthorized: false });
  };
}

/** Each list starts with the route that last worked. */
interface Routes {
  plain: Route[];
  /** For the pods that have turned out to have TLS, by namespace and name. */
  secure: Map<string, Route[]>;
}

const byCluster = new WeakMap<Kubernetes, Routes>();

const VERBS: Record<string, string> = { GET: "get", POST: "create", PATCH: "patch", DELETE: "delete" };

async function requestBy(
  routes: Route[],
  kubernetes: Kubernetes,
  target: PodPort,
  request: HttpRequest,
): Promise<HttpResponse> {
  const errors: unknown[] = [];
  for (const route of [...routes]) {
    try {
      const response = await route(kubernetes, target, request);
      routes.unshift(...routes.splice(routes.indexOf(route), 1));
      return response;
    } catch (error) {
      // A write that may have arrived is not sent again: its caller looks at what happened first.
      if (request.method !== "GET" && !hasStatus(error, 403)) throw error;
      errors.push(error);
    }
  }
  // Only a fault of the client certificate is no ApiError, and it explains the other route's failure too.
  const other = errors.find((error) => !(error instanceof ApiError)) ?? errors.find((error) => !hasStatus(error, 403));
  const lacksPortForward = /certificate/.test(messageOf(other)) && errors.some((error) => hasStatus(error, 403));
  if (other && !lacksPortForward) throw new ApiError(0, messageOf(other));
  const ofProxy = lacksPortForward ? "" : `"${VERBS[request.method]}" on pods/proxy, or `;
  throw new ApiError(
    403,
    `This user may not reach Flink's REST API. In namespace ${target.namespace}, grant ${ofProxy}"get" and "create" on pods/portforward.`,
  );
}

export async function requestFromPod(
  kubernetes: Kubernetes,
  target: PodPort,
  request: HttpRequest,
): Promise<HttpResponse> {
  const routes = byCluster.get(kubernetes.patient) ?? {
    plain: [proxy("http"), portForward],
    secure: new Map<string, Route[]>(),
  };
  byCluster.set(kubernetes.patient, routes);
  const pod = `${target.namespace}/${target.pod}`;
  if (!routes.secure.has(pod)) {
    const response = await requestBy(routes.plain, kubernetes, target, request);
    if (response.status !== MOVED_TO_TLS) return response;
  }
  const secure = routes.secure.get(pod) ?? [proxy("https"), portForwardWithTls(kubernetes)];
  routes.secure.set(pod, secure);
  return requestBy(secure, kubernetes, target, request);
}
