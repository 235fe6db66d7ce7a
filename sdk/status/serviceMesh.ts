import type { V1Pod } from "@kubernetes/client-node";
import { MESHES } from "../render/serviceMesh";

/** The fix for an init container that could not connect, if it runs before a mesh's proxy and its traffic is sent there. */
export function fixForServiceMesh({ spec }: V1Pod, containerName: string, log: string): string | undefined {
  const container = spec?.initContainers?.find(({ name }) => name === containerName);
  if (!container || !/ cannot be fetched\.$/m.test(log) || !/connect|resolve|UnknownHost/i.test(log)) return undefined;
  const [mesh] =
    Object.entries(MESHES).find(
      ([, { proxy, proxyUser }]) =>
        spec?.containers.some(({ name }) => name === proxy) && container.securityContext?.runAsUser !== proxyUser,
    ) ?? [];
  return (
    mesh &&
    `Check the address. With the mesh's CNI plugin, init containers have no network: turn on its native sidecars, or set serviceMesh: "${mesh}".`
  );
}
