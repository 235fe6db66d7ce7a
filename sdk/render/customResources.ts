// The operator's resources. A spec that uses none of this library's own arguments is passed on as it was written.
import type { V1PodTemplateSpec } from "@kubernetes/client-node";
import { configurationOf, upgradeModeOf } from "../spec/configuration";
import { digest } from "../spec/digest";
import { holdsUnknown, UNKNOWN } from "../spec/marks";
import { mergeByName, podTemplateOf } from "../spec/podTemplates";
import { cpuOf, hasMemory, limitFactor, processMemory } from "../spec/sizing";
import { isPlainObject, unlessEmpty, withoutUndefined } from "../spec/tree";
import {
  isCluster,
  ROLES,
  type ClusterSpec,
  type Configuration,
  type JobSpec,
  type Role,
  type Spec,
} from "../spec/types";
import { formatFlinkSize } from "../spec/units";
import { operatorVersionName } from "../spec/versions";
import { serviceAccountNameOf } from "./account";
import { metadata, OPERATOR_API_VERSION, PATCH_FORCE, type CustomResource } from "./objects";
import { withAdditions, withMainContainer } from "./podAdditions";
import { isRestricted, restrictedContextOf } from "./podSecurity";
import { programOf } from "./program";

/** The operator restarts a job when any key changes, also one that Flink does not know. */
const RESTART_KEY = "pulumi-flink.restart-on";

function jobOf(spec: JobSpec): Record<string, unknown> {
  const { parallelism, jar, dependencies, python, sql, beam, ...own } = spec.job;
  const { jarURI, entryClass, args } = programOf(spec);
  const job = { ...own, jarURI, entryClass };
  const replicasDecide = spec.kind === "application" && spec.taskManager?.replicas !== undefined;
  const upgradeMode = job.upgradeMode ?? (upgradeModeOf(spec) === "savepoint" ? "savepoint" : undefined);
  return { ...job, args: unlessEmpty(args), parallelism: parallelism ?? (replicasDecide ? undefined : 1), upgradeMode };
}

const STORAGE = "ephemeral-storage";

/** `resource.ephemeralStorage` is both request and limit. */
function hasOwnStorageLimit(spec: ClusterSpec, role: Role): boolean {
  const { requests, limits } = spec[role]?.resources ?? {};
  return limits?.[STORAGE] !== undefined && limits[STORAGE] !== requests?.[STORAGE];
}

/** What `resource` has no field for, such as a GPU, goes to Flink's container, where later operators put it too. */
function withOtherResources(spec: ClusterSpec, role: Role, template: V1PodTemplateSpec): V1PodTemplateSpec {
  const isOther = ([name]: [string, string]): boolean =>
    name === STORAGE ? hasOwnStorageLimit(spec, role) : name !== "cpu" && name !== "memory";
  const [requests, limits] = (["requests", "limits"] as const).map((bound) =>
    unlessEmpty(Object.fromEntries(Object.entries(spec[role]?.resources?.[bound] ?? {}).filter(isOther))),
  );
  if (!requests && !limits) return template;
  return withMainContainer(template, (main) =>
    mergeByName(main, { resources: withoutUndefined({ requests, limits }) }),
  );
}

/** Operators through 1.15 have no `resources`, so those become `resource` and limit factors. */
function resourceOf(spec: ClusterSpec, role: Role): Record<string, unknown> | undefined {
  const { resource, resources } = spec[role] ?? {};
  const hasCpu = (resource?.cpu ?? resources?.requests?.cpu ?? resources?.limits?.cpu) !== undefined;
  const memory = resources || !hasMemory(spec, role) ? processMemory(spec, role) : undefined;
  return unlessEmpty({
    cpu: hasCpu ? cpuOf(spec, role) : undefined,
    memory: memory ? formatFlinkSize(memory) : resource?.memory,
    ephemeralStorage: hasOwnStorageLimit(spec, role)
      ? undefined
      : (resources?.requests?.[STORAGE] ?? resource?.ephemeralStorage),
  });
}

function limitFactors(spec: ClusterSpec): Configuration {
  const factors = ROLES.filter((role) => spec[role]?.resources).flatMap((role) =>
    (["cpu", "memory"] as const).map((resource): [string, string] => [
      `kubernetes.${role.toLowerCase()}.${resource}.limit-factor`,
      String(limitFactor(spec, role, resource)),
    ]),
  );
  return Object.fromEntries(factors.filter(([, factor]) => factor !== "1"));
}

function withoutEmptyFields(object: object | undefined): object | undefined {
  const isFilled = (value: unknown): boolean => typeof value !== "object" || unlessEmpty(value ?? {}) !== undefined;
  return unlessEmpty(Object.fromEntries(Object.entries(object ?? {}).filter(([, value]) => isFilled(value))));
}

/** Deeper in a pod an empty map can mean something, as in `emptyDir: {}`. */
function tidy(template: V1PodTemplateSpec | undefined): object | undefined {
  return withoutEmptyFields({ ...template, metadata: withoutEmptyFields(template?.metadata) });
}

function podsOf(spec: ClusterSpec): Record<string, unknown> {
  const groups = ROLES.map((role) => {
    const merged = podTemplateOf(spec, role);
    const secured = isRestricted(spec)
      ? withMainContainer(merged, (main) => ({ ...main, securityContext: restrictedContextOf(spec, merged) }))
      : merged;
    return { role, merged, extended: withOtherResources(spec, role, withAdditions(spec, role, secured)) };
  });
  // The operator merges lists by position, which would mix additions into the user's entries. So they are merged here.
  const isExtended = groups.some(({ merged, extended }) => merged !== extended);
  const roles = groups.map(({ role, extended }): [Role, unknown] => [
    role,
    unlessEmpty({
      replicas: spec[role]?.replicas,
      resource: resourceOf(spec, role),
      podTemplate: tidy(isExtended ? extended : spec[role]?.podTemplate),
    }),
  ]);
  return { podTemplate: isExtended ? undefined : tidy(spec.podTemplate), ...Object.fromEntries(roles) };
}

function clusterFields(spec: ClusterSpec): Record<string, unknown> {
  return {
    image: spec.image,
    imagePullPolicy: spec.imagePullPolicy,
    flinkVersion: operatorVersionName(spec.flinkVersion),
    mode: spec.mode === "standalone" ? spec.mode : undefined,
    serviceAccount: serviceAccountNameOf(spec),
    logConfiguration: unlessEmpty(spec.logConfiguration),
    ingress: withoutEmptyFields(spec.ingress),
    ...podsOf(spec),
  };
}

function withExtra(base: unknown, extra: unknown): unknown {
  if (!isPlainObject(base) || !isPlainObject(extra)) return extra;
  return {
    ...base,
    ...Object.fromEntries(Object.entries(extra).map(([key, value]) => [key, withExtra(base[key], value)])),
  };
}

export function renderCustomResource(spec: Spec): CustomResource {
  const triggers = [spec.restartOn, spec.secrets];
  const fields = {
    ...(isCluster(spec) ? clusterFields(spec) : { deploymentName: spec.cluster }),
    job: spec.kind === "sessionCluster" ? undefined : jobOf(spec),
    restartNonce: spec.restartNonce,
    flinkConfiguration: unlessEmpty({
      ...configurationOf(spec),
      ...(spec.kind === "application" && programOf(spec).configuration),
      ...(isCluster(spec) && limitFactors(spec)),
      ...(triggers.some(Boolean) && { [RESTART_KEY]: holdsUnknown(triggers) ? UNKNOWN : digest(triggers) }),
    }),
  };
  return {
    apiVersion: OPERATOR_API_VERSION,
    kind: isCluster(spec) ? "FlinkDeployment" : "FlinkSessionJob",
    metadata: metadata(spec, spec.name, { annotations: PATCH_FORCE }),
    spec: withExtra(fields, spec.extraSpec ?? {}) as Record<string, unknown>,
  };
}
