// A mesh's CNI plugin redirects a pod's traffic before any container runs, to a proxy that starts after the init containers.
import type { V1Container, V1PodTemplateSpec } from "@kubernetes/client-node";
import type { ClusterSpec } from "../spec/types";

/** `awaitsProxy` has the mesh start the other containers only once the proxy is ready. */
export const MESHES = {
  istio: {
    proxy: "istio-proxy",
    proxyUser: 1337,
    awaitsProxy: { "proxy.istio.io/config": "holdApplicationUntilProxyStarts: true" },
  },
  linkerd: { proxy: "linkerd-proxy", proxyUser: 2102, awaitsProxy: { "config.linkerd.io/proxy-await": "enabled" } },
};

/** For an init container that needs the network. The traffic of the proxy's own user is not redirected. */
export function asProxyUser({ serviceMesh }: ClusterSpec, container: V1Container): V1Container {
  if (!serviceMesh) return container;
  return { ...container, securityContext: { ...container.securityContext, runAsUser: MESHES[serviceMesh].proxyUser } };
}

export function awaitingProxy({ serviceMesh }: ClusterSpec, template: V1PodTemplateSpec): V1PodTemplateSpec {
  if (!serviceMesh) return template;
  const annotations = { ...MESHES[serviceMesh].awaitsProxy, ...template.metadata?.annotations };
  return { ...template, metadata: { ...template.metadata, annotations } };
}
