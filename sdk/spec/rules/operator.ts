// What the operator's validator rejects, beyond what Flink itself would.
import { hasHighAvailability } from "../configuration";
import { needsStore, storeUrl } from "../files";
import { holdsUnknown } from "../marks";
import { stateDefaultsOf } from "../stateDefaults";
import { parseList } from "../structuredValues";
import { isCluster, isJob, type Configuration, type Spec } from "../types";
import { parseJavaNumber } from "../units";
import { traitsOf } from "../versions";
import {
  atKey,
  effectiveConfiguration,
  isFalse,
  isOmitted,
  isTrue,
  OPERATOR_DEFAULTS,
  when,
  WHOLE_CONFIGURATION,
  type Fault,
  type Rule,
} from "./rule";

const ROLLBACK = "kubernetes.operator.deployment.rollback.enabled";
const HEALTH_CHECK = "kubernetes.operator.cluster.health-check.enabled";
const RECOVERY = "kubernetes.operator.jm-deployment-recovery.enabled";
const SCHEMES = "kubernetes.operator.user.artifacts.allowed-schemes";
const RESTRICTED_HOSTS = "kubernetes.operator.user.artifacts.disallow-restricted-hosts";

/** A time of day to another, or the six or seven fields of a Quartz expression. */
const DAILY = /^\d{1,2}(:\d{1,3}){1,3}\s*-\s*\d{1,2}(:\d{1,3}){1,3}$/;
const CRON = /^\S+(\s+\S+){5,6}$/;

function isExcludedPeriod(text: string): boolean {
  const parts = text.split("&&").map((part) => part.trim());
  const count = (pattern: RegExp): number => parts.filter((part) => pattern.test(part)).length;
  return count(DAILY) <= 1 && count(CRON) <= 1 && count(DAILY) + count(CRON) === parts.length;
}

function autoscalerFaults(spec: Spec, configuration: Configuration): Fault[] {
  const keyOf = (...names: string[]): string =>
    ["job.autoscaler.", "kubernetes.operator.job.autoscaler."]
      .flatMap((prefix) => names.map((name) => prefix + name))
      .find((key) => key in configuration) ?? "";
  if (!isTrue(configuration[keyOf("enabled")])) return [];
  const targetKey = keyOf("utilization.target", "target.utilization");
  const target = parseJavaNumber(configuration[targetKey] ?? "0.7");
  const ranges: [string, number, number][] = [
    [keyOf("scale-down.max-factor"), 0, Infinity],
    [keyOf("scale-up.max-factor"), 0, Infinity],
    [targetKey, 0, 1],
    [keyOf("target.utilization.boundary"), 0, Infinity],
    [keyOf("utilization.max"), target ?? 0, 1],
    [keyOf("utilization.min"), 0, target ?? 1],
    [keyOf("observed-scalability.coefficient-min"), 0.01, 1],
  ];
  const own = (key: string): string | undefined => (spec.flinkConfiguration?.[key] ? configuration[key] : undefined);
  const periods = keyOf("excluded.periods");
  return [
    ...ranges.flatMap(([key, min, max]) => {
      const value = parseJavaNumber(own(key) ?? "") ?? NaN;
      return when(own(key) && !(value >= min && value <= max), {
        ...atKey(spec, key),
        problem: `The autoscaler needs a number ${max === Infinity ? `of at least ${min}` : `from ${min} to ${max}`}.`,
        fix: "Correct it. Utilization must keep min <= target <= max.",
      });
    }),
    ...when(!parseList(own(periods)).every(isExcludedPeriod), {
      ...atKey(spec, periods),
      problem: "It is not a list of periods.",
      fix: 'Write each like "9:30:00-10:50:00", "* * 9-11 * * ?", or one of each joined by "&&".',
    }),
  ];
}

/** Addresses and names that lead into a private network. Judged by the text alone: no name is looked up. */
const PRIVATE_HOSTS = [
  /^(0|10|127|169\.254|172\.(1[6-9]|2\d|3[01])|192\.168|22[4-9]|23\d)(\.\d+){2,3}$/,
  /^\[(::1?\]|f(e[89a-f]|f)[\da-f]+:)/,
  /^[\w-]+$|\.(svc|local|internal|localhost)\.?$/,
];

export const operatorRules: Rule[] = [
  {
    id: "operator-features-have-their-needs",
    severity: "error",
    reason: "The operator rejects rollback without high availability, and health checks without recovery.",
    fix: "Turn on what the feature needs, or turn the feature off.",
    reads: WHOLE_CONFIGURATION,
    check: (spec, context) => {
      if (!isCluster(spec) || spec.managedBy !== "operator") return [];
      const configuration = effectiveConfiguration(spec, context);
      return [
        ...when(isTrue(configuration[ROLLBACK]) && !hasHighAvailability(configuration), {
          ...atKey(spec, ROLLBACK),
          problem: "Rollback needs high availability.",
          fix: "Turn that on, or remove this key.",
        }),
        ...when(isTrue(configuration[HEALTH_CHECK]) && isFalse(configuration[RECOVERY]), {
          ...atKey(spec, HEALTH_CHECK),
          problem: `Health checks restart the job through "${RECOVERY}", which is false.`,
          fix: "Remove one of the two keys.",
        }),
      ];
    },
  },
  {
    id: "operator-can-start-standalone-ha",
    severity: "warning",
    reason: "Operators through 1.15 cannot start Flink 2 in standalone mode with high availability (FLINK-38795).",
    fix: "Use native mode, or an operator later than 1.15.",
    reads: WHOLE_CONFIGURATION,
    check: (spec, context) => {
      if (!isCluster(spec) || spec.managedBy !== "operator" || spec.mode !== "standalone") return [];
      const added =
        context.isManifest || (isJob(spec) && spec.job.upgradeMode === "stateless") ? {} : stateDefaultsOf(spec);
      const isHighlyAvailable = hasHighAvailability({ ...added, ...effectiveConfiguration(spec, context) });
      return when(isHighlyAvailable && !traitsOf(spec.flinkVersion).takesHostArgument, {
        path: ["mode"],
        value: spec.mode,
        problem:
          "With high availability, operators through 1.15 give the JobManager an argument that Flink 2 no longer takes.",
        fix: 'Use "native", or an operator later than 1.15.',
      });
    },
  },
  {
    id: "valid-autoscaler",
    severity: "error",
    reason: "The operator rejects autoscaler settings outside their ranges.",
    fix: "Use a value in the range that the message gives.",
    reads: ["flinkConfiguration"],
    check: (spec, context) =>
      spec.managedBy === "operator" ? autoscalerFaults(spec, effectiveConfiguration(spec, context)) : [],
  },
  {
    id: "operator-may-fetch-the-jar",
    severity: "warning",
    reason:
      "From 1.15 on, the operator fetches a session job's jar only from public https hosts, unless told otherwise.",
    fix: "Allow the scheme or host in the operator's configuration, and repeat that in operatorConfiguration.",
    reads: [OPERATOR_DEFAULTS],
    check: (spec, { operatorConfiguration = {} }) => {
      if (spec.kind !== "sessionJob" || spec.managedBy !== "operator") return [];
      const isInStore = spec.artifactStore && needsStore(spec);
      const value = isInStore ? storeUrl(spec, "") : spec.job.jarURI;
      if (!value || !URL.canParse(value) || value.startsWith("local:") || holdsUnknown(operatorConfiguration))
        return [];
      const { protocol, hostname } = new URL(value);
      const scheme = protocol.slice(0, -1);
      const schemes = parseList(operatorConfiguration[SCHEMES]?.toLowerCase() ?? "https");
      const isRestricted = scheme.startsWith("http") && PRIVATE_HOSTS.some((pattern) => pattern.test(hostname));
      const needs = [
        ...(schemes.includes(scheme) ? [] : [`add "${scheme}" to "${SCHEMES}"`]),
        ...(isRestricted && !isFalse(operatorConfiguration[RESTRICTED_HOSTS])
          ? [`set "${RESTRICTED_HOSTS}" to false`]
          : []),
      ];
      return when(needs.length > 0, {
        path: isInStore ? ["artifactStore"] : ["job", "jarURI"],
        value,
        problem: "Operators from 1.15 on reject this jar, and only their own configuration can allow it.",
        fix: `In the operator's configuration, ${needs.join(" and ")}. Then repeat those settings in operatorConfiguration.`,
      });
    },
  },
  {
    id: "manifest-has-required-fields",
    severity: "error",
    reason: "The operator rejects a custom resource without a service account or a parallelism.",
    fix: "Add the field.",
    reads: [OPERATOR_DEFAULTS],
    check: (spec, context) => {
      const missing = (dotted: string, value: unknown, fix: string): Fault[] =>
        when(context.isManifest && value === undefined && !isOmitted(context, dotted), {
          path: dotted.split("."),
          problem: "The operator requires it.",
          fix,
        });
      const replicas = isCluster(spec) && (isOmitted(context, "taskManager.replicas") || spec.taskManager?.replicas);
      return [
        ...(isCluster(spec) ? missing("serviceAccount", spec.serviceAccount, 'Its Helm chart creates "flink".') : []),
        ...(isJob(spec) && !replicas ? missing("job.parallelism", spec.job.parallelism, "Set it to 1 or more.") : []),
      ];
    },
  },
];
