// What the `restricted` Pod Security level and OpenShift's `restricted-v2` constraint ask of a pod.
import type { V1PodSecurityContext, V1PodTemplateSpec, V1SecurityContext } from "@kubernetes/client-node";
import { mainContainerOf } from "../spec/podTemplates";
import type { ClusterSpec } from "../spec/types";

const FLINK_USER = 9999;

/** OpenShift gives each pod a user and a group from its namespace's range, and refuses any other. */
export const choosesIds = ({ podSecurity }: Pick<ClusterSpec, "podSecurity">): boolean => podSecurity !== "openshift";

/** A custom resource is passed on as it was written, unless the program asks for more. */
export const isRestricted = ({ managedBy, podSecurity }: ClusterSpec): boolean =>
  managedBy === "pulumi" || podSecurity !== undefined;

/** For Flink's container, as far as the user's template has not said otherwise. */
export function restrictedContextOf(spec: ClusterSpec, template: V1PodTemplateSpec): V1SecurityContext | undefined {
  const own = mainContainerOf(template)?.securityContext;
  const pod = template.spec?.securityContext;
  const { runAsUser, runAsNonRoot, seccompProfile } = { ...pod, ...own };
  if (runAsUser === 0 || runAsNonRoot === false || own?.privileged || own?.capabilities?.add) return own;
  return {
    // Official images through 2.1 start as root, and would then change to this user themselves.
    ...(runAsUser === undefined && runAsNonRoot === undefined && choosesIds(spec) && { runAsUser: FLINK_USER }),
    runAsNonRoot: true,
    allowPrivilegeEscalation: false,
    capabilities: { drop: ["ALL"] },
    ...(!seccompProfile && { seccompProfile: { type: "RuntimeDefault" } }),
    ...own,
  };
}

/** A new volume belongs to root. Absent if the pod needs no change for that. */
export function contextForClaim(spec: ClusterSpec, template: V1PodTemplateSpec): V1PodSecurityContext | undefined {
  const own = template.spec?.securityContext;
  if (!spec.storage?.claimName || own?.fsGroup !== undefined) return undefined;
  return { ...(choosesIds(spec) && { fsGroup: FLINK_USER }), fsGroupChangePolicy: "OnRootMismatch", ...own };
}
