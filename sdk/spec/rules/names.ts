import { holdsUnknown } from "../marks";
import type { Parsed } from "../types";
import { when, type Rule } from "./rule";

const LONGEST_NAME = 45;

function validNameLike(name: string): string {
  const letters = name.replace(/([a-z\d])([A-Z])/g, "$1-$2").toLowerCase();
  const joined = letters.replace(/[^a-z\d]+/g, "-").replace(/^[^a-z]+/, "");
  return joined.slice(0, LONGEST_NAME).replace(/-+$/, "") || "my-job";
}

export const nameRules: Rule[] = [
  {
    id: "valid-name",
    severity: "error",
    reads: ["name"],
    check: ({ name, kind }) => {
      // A session job's name is not a Flink cluster id, so it only has to fit in a label.
      const [pattern, longest] =
        kind === "sessionJob" ? [/^[a-z\d]([a-z\d.-]*[a-z\d])?$/, 63] : [/^[a-z]([a-z\d-]*[a-z\d])?$/, LONGEST_NAME];
      return when(!pattern.test(name) || name.length > longest, {
        path: ["name"],
        value: name,
        problem: `A name has at most ${longest} lowercase letters, digits and hyphens, starts with a letter and does not end in a hyphen.`,
        fix: `Set name: "${validNameLike(name)}". It defaults to the resource's name.`,
      });
    },
  },
  {
    id: "valid-namespace",
    severity: "error",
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
    reads: ["cluster", "deploymentName", "namespace"],
    check: (spec, { given }) => {
      if (spec.kind !== "sessionJob") return [];
      const { cluster, deploymentName } = given as Parsed<"sessionJob">;
      if (holdsUnknown(cluster)) return [];
      return [
        ...when(spec.cluster === "", {
          path: ["cluster"],
          problem: "It is required.",
          fix: 'Give a FlinkSessionCluster, or { name: "..." } for one in another stack.',
        }),
        ...when(cluster && deploymentName && cluster.name !== deploymentName, {
          path: ["deploymentName"],
          value: deploymentName,
          problem: `It names another cluster than cluster does ("${spec.cluster}").`,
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
];
