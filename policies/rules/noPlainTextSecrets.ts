import { z } from "zod";
import { holdsUnknown } from "../../sdk/spec/marks";
import { listAt, valueAt, type Path } from "../../sdk/spec/tree";
import type { Spec } from "../../sdk/spec/types";
import { containersOf, itemsAt } from "../pods";
import { defineRule } from "../rule";

/** By how it ends: "password-file" and "secret-name" only point to one. */
const SECRET_NAME =
  /(password|passwd|secret|token|(secret|api|private)[-_.]?(access[-_.]?)?key)$|^fs\.azure\.account\.key\./i;
const NAMES_A_SECRET = /(tls|pull|password)[-_.]?secret$/i;
/** A password in a URL, a JAAS line or a table's options. */
const SECRET_INSIDE = /:\/\/[^/\s:@]+:[^/\s@$][^/\s@]*@|password['"]?\s*=\s*['"]?[^\s'"$&{]/i;
/** A variable that is filled in later, a file's path, or a switch. */
const NOT_A_SECRET = /^(\$|\{\{|\/[\w.-]+\/|(true|false)?$)/i;

interface Named {
  path: Path;
  name: string;
  value: unknown;
}

function namedValuesOf(spec: Spec): Named[] {
  const maps = ["flinkConfiguration", "env"].flatMap((field) =>
    Object.entries((valueAt(spec, [field]) ?? {}) as Record<string, unknown>).map(([name, value]) => ({
      path: [field, name],
      name,
      value,
    })),
  );
  const variables = containersOf(spec)
    .flatMap((container) => itemsAt(spec, [...container, "env"]))
    .map((variable) => ({
      path: [...variable, "value"],
      name: String(valueAt(spec, [...variable, "name"])),
      value: valueAt(spec, [...variable, "value"]),
    }));
  const args = listAt(spec, ["job", "args"]).map((arg, index, all) => {
    const [, name, value] = /^-([^=\s]+)=(.*)/s.exec(String(arg)) ?? [];
    const flag = String(arg).startsWith("-") ? undefined : /^-([^=]+)$/.exec(String(all[index - 1]))?.[1];
    return { path: ["job", "args", index], name: name ?? flag ?? "", value: value ?? arg };
  });
  return [...maps, ...variables, ...args];
}

export const noPlainTextSecrets = defineRule({
  id: "no-plain-text-secrets",
  reason: "Whoever can read the custom resource, ConfigMap or pod can read a secret that is written into it.",
  fix: "Give it as a Pulumi secret in env or flinkConfiguration, or in a manifest as a variable with secretKeyRef.",
  reads: [],
  settings: {
    secretNames: z.array(z.string()).default([]).describe("More keys, variables and flags whose values are secret."),
  },
  check: (spec, { isManifest }, { secretNames }) =>
    namedValuesOf(spec)
      .filter(({ name, value }) => {
        if (typeof value !== "string") return false;
        // Under such a name, whatever an unknown value turns out to be is in plain text.
        if (!holdsUnknown(value) && SECRET_INSIDE.test(value)) return true;
        return (
          ((SECRET_NAME.test(name) && !NAMES_A_SECRET.test(name)) || secretNames.includes(name)) &&
          !NOT_A_SECRET.test(value)
        );
      })
      .map(({ path }) => ({
        path,
        problem: isManifest
          ? "It looks like a secret, and is stored in the custom resource in plain text, even if it is a Pulumi secret."
          : "It looks like a secret, and is not marked as one.",
        fix: isManifest
          ? "Put it in a Secret, and give it to the pods as a variable with valueFrom.secretKeyRef."
          : "Give it in the cluster's env or flinkConfiguration, as a Pulumi secret or { secretKeyRef }.",
      })),
});
