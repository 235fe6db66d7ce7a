// The pods of a cluster, before they are told what to run.
import type { V1EnvVar, V1PodTemplateSpec, V1Toleration } from "@kubernetes/client-node";
import { configurationOf } from "../spec/configuration";
import { imageOf, podTemplateOf } from "../spec/podTemplates";
import { mapSetting, parseList, parseMap, withPrefix } from "../spec/structuredValues";
import { unlessEmpty } from "../spec/tree";
import type { ClusterSpec, Configuration, Role } from "../spec/types";
import { serviceAccountNameOf } from "./account";
import { literal, podSelector } from "./objects";
import { add, withAdditions, withMainContainer, withPodSpec } from "./podAdditions";
import { isRestricted, restrictedContextOf } from "./podSecurity";
import { resourcesOf } from "./resources";

/** For a map that becomes a list, so that reordering keys in the program restarts nothing. */
function sortedEntries(configuration: Configuration): [string, string][] {
  return Object.entries(configuration).sort(([a], [b]) => (a < b ? -1 : 1));
}

/** The `kubernetes.*` and `containerized.*` keys that Flink applies to the pods it creates. */
export function withPodKeys(template: V1PodTemplateSpec, configuration: Configuration, role: Role): V1PodTemplateSpec {
  const ofRole = (name: string): string => `kubernetes.${role.toLowerCase()}.${name}`;
  const maps = (key: string): Configuration[] => parseList(configuration[key]).map(parseMap);
  const envPrefix = `containerized.${role === "jobManager" ? "master" : "taskmanager"}.env.`;
  const env: V1EnvVar[] = [
    ...sortedEntries(withPrefix(configuration, envPrefix)).map(([name, value]) => ({ name, value: literal(value) })),
    ...maps("kubernetes.env.secretKeyRef").map(({ env: name = "", secret, key = "" }) => ({
      name,
      valueFrom: { secretKeyRef: { name: secret, key } },
    })),
  ];
  const secrets = sortedEntries(mapSetting(configuration, "kubernetes.secrets"));
  const tolerations = maps(ofRole("tolerations")).map(({ tolerationSeconds, ...fields }): V1Toleration => ({
    ...fields,
    tolerationSeconds: tolerationSeconds === undefined ? undefined : Number(tolerationSeconds),
  }));
  const pullSecrets = parseList(configuration["kubernetes.container.image.pull-secrets"]).map((name) => ({ name }));

  const { metadata, spec } = template;
  const withVolumes = add(template, {
    env,
    volumes: secrets.map(([secretName]) => ({ name: `${secretName}-volume`, secret: { secretName } })),
    volumeMounts: secrets.map(([secretName, mountPath]) => ({ name: `${secretName}-volume`, mountPath })),
  });
  return {
    ...withPodSpec(withVolumes, {
      nodeSelector: unlessEmpty({ ...spec?.nodeSelector, ...mapSetting(configuration, ofRole("node-selector")) }),
      tolerations: unlessEmpty([...(spec?.tolerations ?? []), ...tolerations]),
      imagePullSecrets: unlessEmpty([...(spec?.imagePullSecrets ?? []), ...pullSecrets]),
    }),
    metadata: {
      labels: { ...metadata?.labels, ...mapSetting(configuration, ofRole("labels")) },
      annotations: unlessEmpty({ ...metadata?.annotations, ...mapSetting(configuration, ofRole("annotations")) }),
    },
  };
}

/** A pod as far as the user's template and this library's arguments describe it. Native Flink adds the rest itself. */
export function basePod(spec: ClusterSpec, role: Role): V1PodTemplateSpec {
  const given = podTemplateOf(spec, role);
  const resources = resourcesOf(spec, role);
  const withMain = withMainContainer({ metadata: given.metadata, spec: given.spec }, (main) => ({
    ...main,
    image: imageOf(spec, role),
    imagePullPolicy:
      spec.imagePullPolicy ?? configurationOf(spec)["kubernetes.container.image.pull-policy"] ?? main.imagePullPolicy,
    resources: {
      requests: { ...main.resources?.requests, ...resources.requests },
      limits: { ...main.resources?.limits, ...resources.limits },
    },
    securityContext: isRestricted(spec) ? restrictedContextOf(spec, given) : main.securityContext,
  }));
  return withPodSpec(withAdditions(spec, role, withMain), { serviceAccountName: serviceAccountNameOf(spec, role) });
}

/** A pod with everything that Flink would add to one it creates. */
export function wholePod(spec: ClusterSpec, role: Role): V1PodTemplateSpec {
  const pod = withPodKeys(basePod(spec, role), configurationOf(spec), role);
  return { ...pod, metadata: { ...pod.metadata, labels: { ...pod.metadata?.labels, ...podSelector(spec, role) } } };
}
