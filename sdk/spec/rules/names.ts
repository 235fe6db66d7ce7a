import { configurationOf, hasKubernetesHa } from "../configuration";
import { holdsUnknown } from "../marks";
import { isCluster, type Parsed } from "../types";
import { when, type Rule } from "./rule";

export const LONGEST_NAME = 45;

const CLUSTER_NAME = /^[a-z]([a-z\d-]*[a-z\d])?$/;
const LABEL_VALUE = /^([a-z\d]([\w.-]{0,61}[a-z\d])?)?$/i;
const LABEL_KEY = /^([a-z\d.-]{1,253}\/)?[a-zA-Z\d]([\w.-]{0,61}[a-zA-Z\d])?$/;

const isClusterName = (name: string): boolean => CLUSTER_NAME.test(name) && name.length <= LONGEST_NAME;

function validNameLike(name: string): string {
  const letters = name.replace(/([a-z\d])([A-Z])/g, "$1-$2").toLowerCase();
  const joined = letters.replace(/[^a-z\d]+/g, "-").replace(/^[^a-z]+/, "");
  return joined.slice(0, LONGEST_NAME).replace(/-+$/, "") || "my-job";
}

export const nameRules: Rule[] = [
  {
    id: "valid-name",
    severity: "error",
    reason: "Kubernetes, Flink and the operator refuse a name that is too long or is not a DNS label.",
    fix: "Use at most 45 lowercase letters, digits and hyphens, starting with a letter.",
    reads: ["name"],
    check: ({ name, kind }, { isManifest }) => {
      if (isManifest && kind === "sessionJob") return [];
      // A session job's name is not a Flink cluster id, so it only has to fit in a label.
      const [pattern, longest] =
        kind === "sessionJob" ? [/^[a-z\d]([a-z\d.-]*[a-z\d])?$/, 63] : [CLUSTER_NAME, LONGEST_NAME];
      return when(!pattern.test(name) || name.length > longest, {
        path: ["name"],
        value: name,
        problem: `A name has at most ${longest} lowercase letters, digits and hyphens, starts with a letter and does not end in a hyphen.`,
        fix: `Set name: "${validNameLike(name)}".${isManifest ? "" : " It defaults to the resource's name."}`,
      });
    },
  },
  {
    id: "valid-namespace",
    severity: "error",
    reason: "Kubernetes refuses a namespace whose name is not a DNS label.",
    fix: "Use at most 63 lowercase letters, digits and hyphens.",
    reads: ["namespace"],
    check: ({ namespace }) =>
      when(!/^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/.test(namespace), {
        path: ["namespace"],
        value: namespace,
        problem: "A namespace has at most 63 lowercase letters, digits and hyphens.",
        fix: "Give the name of an existing namespace.",
      }),
  },
  {
    id: "session-job-names-its-cluster",
    severity: "error",
    reason: "A session job runs on one cluster, in that cluster's namespace.",
    fix: "Name the session cluster in one place only, and use its namespace.",
    reads: ["cluster", "deploymentName", "namespace"],
    check: (spec, context) => {
      const { given, isManifest } = context;
      if (spec.kind !== "sessionJob") return [];
      const { cluster, deploymentName } = given as Parsed<"sessionJob">;
      if (holdsUnknown([cluster, spec.namespace])) return [];
      return [
        ...when(spec.cluster === "", {
          path: [isManifest ? "deploymentName" : "cluster"],
          problem: "It is required.",
          fix: isManifest
            ? "Give the name of a FlinkDeployment without a job."
            : 'Give a FlinkSessionCluster, or { name: "..." } for one in another stack.',
        }),
        ...when(spec.cluster !== "" && !isClusterName(spec.cluster) && !context.cluster, {
          path: cluster ? ["cluster", "name"] : ["deploymentName"],
          value: spec.cluster,
          problem: "No cluster can have this name.",
          fix: `Did you mean "${validNameLike(spec.cluster)}"?`,
        }),
        ...when(cluster && deploymentName && cluster.name !== deploymentName, {
          path: ["deploymentName"],
          value: deploymentName,
          problem: `It names another cluster than the argument cluster does ("${spec.cluster}").`,
          fix: "Remove one of the two.",
        }),
        ...when(cluster?.namespace && cluster.namespace !== spec.namespace, {
          path: ["namespace"],
          value: spec.namespace,
          problem: `A session job lives in its cluster's namespace, "${cluster?.namespace}".`,
          fix: "Remove it.",
        }),
      ];
    },
  },
  {
    id: "valid-labels",
    severity: "error",
    reason: "Kubernetes refuses a label that is too long or has characters that it does not allow.",
    fix: "Keep keys and values to 63 letters, digits, hyphens, dots and underscores.",
    reads: [],
    check: ({ labels = {} }) =>
      Object.entries(labels).flatMap(([key, value]) =>
        when(!LABEL_KEY.test(key) || !LABEL_VALUE.test(value), {
          path: ["labels", key],
          value,
          problem: `A label's name and value have at most 63 letters, digits, "-", "." and "_", and end in a letter or digit.`,
          fix: "Correct it, or make it an annotation.",
        }),
      ),
  },
  {
    id: "service-account-has-rights",
    severity: "warning",
    reason: "The default service account may not create TaskManagers or hold leader locks.",
    fix: "Leave serviceAccount out to have one made, or name one with those rights.",
    reads: ["mode"],
    check: (spec, { isManifest }) => {
      if (!isCluster(spec) || spec.serviceAccount !== "default") return [];
      return when(spec.mode === "native" || hasKubernetesHa(configurationOf(spec)), {
        path: ["serviceAccount"],
        value: spec.serviceAccount,
        problem: `Unless it has been given rights, Flink fails with "Forbidden" on ${spec.mode === "native" ? "pods" : "configmaps"}.`,
        fix: isManifest ? "Name an account that has them." : "Remove it, and an account with those rights is made.",
      });
    },
  },
];
