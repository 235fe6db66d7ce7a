import type { V1PolicyRule } from "@kubernetes/client-node";
import { configurationOf, hasKubernetesHa } from "../spec/configuration";
import { podTemplateOf } from "../spec/podTemplates";
import { stateDefaultsOf } from "../spec/stateDefaults";
import type { ClusterSpec, Role } from "../spec/types";
import { metadata, SKIP_AWAIT, type Objects } from "./objects";

/** An account that the user has named somewhere other than in `serviceAccount`. */
function accountNamedElsewhere(spec: ClusterSpec): string | undefined {
  return (
    configurationOf(spec)["kubernetes.service-account"] ?? podTemplateOf(spec, "jobManager").spec?.serviceAccountName
  );
}

export function serviceAccountNameOf(spec: ClusterSpec, role?: Role): string {
  const ofRole = role && configurationOf(spec)[`kubernetes.${role.toLowerCase()}.service-account`];
  if (ofRole) return ofRole;
  if (spec.serviceAccount === undefined) return accountNamedElsewhere(spec) ?? spec.name;
  return typeof spec.serviceAccount === "string" ? spec.serviceAccount : (spec.serviceAccount.name ?? spec.name);
}

function rulesFor(spec: ClusterSpec): V1PolicyRule[] {
  const ownDeployment = { apiGroups: ["apps"], resourceNames: [spec.name] };
  // Flink may not delete its Deployment: that belongs to Pulumi or the operator.
  const toStartTaskManagers = [
    { apiGroups: [""], resources: ["pods"], verbs: ["get", "list", "watch", "create", "delete"] },
    { ...ownDeployment, resources: ["deployments"], verbs: ["get"] },
    { ...ownDeployment, resources: ["deployments/finalizers"], verbs: ["update"] },
  ];
  const forHighAvailability = [
    {
      apiGroups: [""],
      resources: ["configmaps"],
      verbs: ["get", "list", "watch", "create", "update", "patch", "delete"],
    },
  ];
  return [
    ...(spec.mode === "native" ? toStartTaskManagers : []),
    ...(hasKubernetesHa({ ...stateDefaultsOf(spec), ...configurationOf(spec) }) ? forHighAvailability : []),
  ];
}

export function renderAccount(spec: ClusterSpec): Objects {
  const given = spec.serviceAccount ?? accountNamedElsewhere(spec) ?? {};
  if (typeof given === "string") return {};
  const name = serviceAccountNameOf(spec);
  const serviceAccount = {
    apiVersion: "v1",
    kind: "ServiceAccount",
    metadata: metadata(spec, name, { annotations: { ...given.annotations, ...SKIP_AWAIT } }),
  };
  const rules = rulesFor(spec);
  if (rules.length === 0) return { serviceAccount };

  const apiGroup = "rbac.authorization.k8s.io";
  // Named after the account, so that when that changes, the old one keeps its rights until the update has ended.
  const rbac = { apiVersion: `${apiGroup}/v1`, metadata: metadata(spec, name) };
  return {
    serviceAccount,
    role: { ...rbac, kind: "Role", rules },
    roleBinding: {
      ...rbac,
      kind: "RoleBinding",
      roleRef: { apiGroup, kind: "Role", name },
      subjects: [{ kind: "ServiceAccount", name, namespace: spec.namespace }],
    },
  };
}
