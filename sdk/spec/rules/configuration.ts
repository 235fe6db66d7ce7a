import { KEYS, plainConfiguration, spellingsOf } from "../configuration";
import { secretNameOf } from "../secrets";
import { valueAt } from "../tree";
import { isCluster, type ClusterSpec, type Spec } from "../types";
import { traitsOf } from "../versions";
import { OPERATOR_KEYS } from "./manager";
import { when, type Rule } from "./rule";

const FORBIDDEN_KEYS = {
  "kubernetes.namespace": "Use namespace.",
  "kubernetes.cluster-id": "Use name.",
  "high-availability.cluster-id": "Use name.",
};

/** Their values end up in objects, records or messages. */
const KEYS_READ_IN_THE_OPEN = [
  KEYS.checkpointDirectory,
  KEYS.savepointDirectory,
  KEYS.haType,
  KEYS.haDirectory,
  KEYS.slots,
]
  .flatMap(spellingsOf)
  .concat("scheduler-mode", "rest.port");

const isReadInTheOpen = (key: string): boolean =>
  KEYS_READ_IN_THE_OPEN.includes(key) || /^(job|task)manager\.memory\./.test(key);

function isPulumiSecret(spec: Spec, key: string): boolean {
  return valueAt(spec, ["flinkConfiguration", key, "secretKeyRef", "name"]) === secretNameOf(spec.name);
}

/** Flink hides the values of such keys in its log and web UI. */
export const MASKED_BY_FLINK =
  /password|secret|fs\.azure\.account\.key|apikey|auth-params|service-key|token|basic-auth|jaas\.config|http-headers/i;

/** The operator writes the legacy file for all of Flink 1.x. */
export function usesLegacyFile(spec: ClusterSpec): boolean {
  if (spec.managedBy === "operator") return spec.flinkVersion.startsWith("1.");
  return traitsOf(spec.flinkVersion).configFile === "flink-conf.yaml";
}

function keysFromSecrets(spec: Spec): string[] {
  return Object.entries(spec.flinkConfiguration ?? {}).flatMap(([key, value]) =>
    typeof value === "string" ? [] : [key],
  );
}

export const configurationRules: Rule[] = [
  {
    id: "no-forbidden-keys",
    severity: "error",
    reason: "The name and namespace decide these keys, and the operator rejects them.",
    fix: "Remove the key.",
    reads: [],
    hasRemedy: true,
    check: (spec) =>
      Object.entries(FORBIDDEN_KEYS).flatMap(([key, fix]) => {
        const value = spec.flinkConfiguration?.[key];
        const path = ["flinkConfiguration", key];
        const isRedundant = value === (key === "kubernetes.namespace" ? spec.namespace : spec.name);
        const fault = { path, value, problem: "It is set for you.", fix, ...(isRedundant && { remedy: [{ path }] }) };
        return when(value !== undefined && (isCluster(spec) || spec.managedBy === "pulumi"), fault);
      }),
  },
  {
    id: "valid-keys",
    severity: "error",
    reason: "Flink's configuration file cannot hold an empty key, or one with a space or a hash sign.",
    fix: "Correct the key.",
    reads: [],
    check: (spec) =>
      Object.keys(spec.flinkConfiguration ?? {}).flatMap((key) =>
        when(!/^[^\s#]+$/.test(key), {
          path: ["flinkConfiguration", key],
          problem: 'A key cannot be empty or hold spaces or "#".',
          fix: "Correct the key.",
        }),
      ),
  },
  {
    id: "values-fit-the-config-file",
    severity: "error",
    reason: "flink-conf.yaml cuts a value at a hash sign or a line break.",
    fix: "Write the value without them, or use Flink 2.",
    reads: ["flinkVersion", "managedBy"],
    ignoresScript: true,
    check: (spec) =>
      Object.entries(isCluster(spec) && usesLegacyFile(spec) ? plainConfiguration(spec) : {}).flatMap(([key, value]) =>
        when(/[#\r\n]/.test(value.trim()) && !OPERATOR_KEYS.test(key), {
          // The value is left out: what holds a "#" is often a password.
          path: ["flinkConfiguration", key],
          problem: 'This cluster reads flink-conf.yaml, which cuts a value at "#" or a line break.',
          fix: "Write the value without them, or use Flink 2 (or from 1.19 on, no operator).",
        }),
      ),
  },
  {
    id: "secret-keys-can-be-delivered",
    severity: "error",
    reason: "A secret reaches Flink only through a cluster's own pods, and cannot shape Kubernetes objects.",
    fix: "Set it on the cluster, in a key that holds only the credential.",
    reads: [],
    check: (spec) =>
      keysFromSecrets(spec).flatMap((key) => {
        const path = ["flinkConfiguration", key];
        if (spec.kind === "sessionJob") {
          const problem = "A session job has no pod of its own to read a Secret in.";
          return [{ path, problem, fix: "Set this key on the session cluster." }];
        }
        return when(isReadInTheOpen(key), {
          path,
          problem: "It cannot be secret: its value shapes the Kubernetes objects and appears in messages.",
          fix: "Give it as plain text, with pulumi.unsecret() if need be, and keep credentials in keys of their own.",
        });
      }),
  },
  {
    id: "secret-keys-are-masked",
    severity: "error",
    reason: "Flink logs every value whose key does not look secret.",
    fix: "Pass the value through env.",
    reads: [],
    check: (spec) =>
      keysFromSecrets(spec).flatMap((key) =>
        when(isCluster(spec) && !MASKED_BY_FLINK.test(key) && !isReadInTheOpen(key), {
          path: ["flinkConfiguration", key],
          problem:
            'Flink shows this value in its own log and web UI, as the key has no word such as "password" or "secret".',
          fix: "Pass it through env, such as AWS_ACCESS_KEY_ID for S3, or give it as plain text if it is not secret.",
          // A Secret of the user's own often holds more than secrets, such as an access key's id.
          severity: isPulumiSecret(spec, key) ? undefined : "warning",
        }),
      ),
  },
];
