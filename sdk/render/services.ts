import type { V1Ingress, V1Service, V1ServicePort } from "@kubernetes/client-node";
import { configurationOf } from "../spec/configuration";
import { ingressAddress } from "../spec/ingress";
import { unlessEmpty } from "../spec/tree";
import { mapSetting } from "../spec/structuredValues";
import type { ClusterSpec } from "../spec/types";
import { portOf } from "./flinkConfiguration";
import { metadata, podSelector, restPortOf, SKIP_AWAIT, withProtocol } from "./objects";

/** How TaskManagers find the JobManager without HA. */
export function renderInternalService(spec: ClusterSpec): V1Service {
  return {
    apiVersion: "v1",
    kind: "Service",
    metadata: metadata(spec, spec.name, { labels: podSelector(spec), annotations: SKIP_AWAIT }),
    spec: {
      clusterIP: "None",
      // The JobManager looks up its own address while it starts.
      publishNotReadyAddresses: true,
      selector: podSelector(spec, "jobManager"),
      ports: [
        { name: "jobmanager-rpc", port: portOf(spec, "jobmanager.rpc.port") },
        { name: "blobserver", port: portOf(spec, "blob.server.port") },
      ].map(withProtocol<V1ServicePort>),
    },
  };
}

export function renderRestService(spec: ClusterSpec): V1Service {
  const configuration = configurationOf(spec);
  const exposed = configuration["kubernetes.rest-service.exposed.type"] ?? "ClusterIP";
  return {
    apiVersion: "v1",
    kind: "Service",
    metadata: metadata(spec, `${spec.name}-rest`, {
      labels: { ...mapSetting(configuration, "kubernetes.rest-service.labels"), ...podSelector(spec) },
      annotations: { ...mapSetting(configuration, "kubernetes.rest-service.annotations"), ...SKIP_AWAIT },
    }),
    spec: {
      ...(exposed === "Headless_ClusterIP" ? { type: "ClusterIP", clusterIP: "None" } : { type: exposed }),
      selector: podSelector(spec, "jobManager"),
      ports: [withProtocol<V1ServicePort>({ name: "rest", port: restPortOf(spec), targetPort: "rest" })],
    },
  };
}

export function renderIngress(spec: ClusterSpec): V1Ingress | undefined {
  if (!spec.ingress) return undefined;
  const { className, labels, annotations, tls } = spec.ingress;
  const address = ingressAddress(spec);
  const backend = { service: { name: `${spec.name}-rest`, port: { number: restPortOf(spec) } } };
  const paths = [{ path: address?.path || undefined, pathType: "ImplementationSpecific", backend }];
  return {
    apiVersion: "networking.k8s.io/v1",
    kind: "Ingress",
    metadata: metadata(spec, spec.name, { labels, annotations: { ...annotations, ...SKIP_AWAIT } }),
    spec: {
      ingressClassName: className,
      tls: unlessEmpty(tls),
      rules: [{ host: address?.host || undefined, http: { paths } }],
    },
  };
}
