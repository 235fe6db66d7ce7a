// Takes secrets out of the arguments, leaving references to a Kubernetes Secret in their place.
import { digest, secretDigest } from "./digest";
import type { Finding } from "./findings";
import { holdsUnknown, SecretValue, UNKNOWN } from "./marks";
import { deliveryAdvice } from "./secretAdvice";
import { listAt, mapLeaves, valueAt, withValueAt, type Path } from "./tree";
import type { Kind } from "./types";

export interface SeparatedSecrets {
  args: unknown;
  /** The contents of the component's Secret. */
  values: Record<string, string>;
  refused: Finding[];
}

export function secretNameOf(name: string): string {
  return `${name}-secrets`;
}

const REFERENCES: unknown[] = ["secretKeyRef", "secretRef", "secret"];

/** Whether this leaf of a spec or an object names the component's own Secret. */
export function isOwnSecretReference(name: string, leaf: unknown, path: Path): boolean {
  return leaf === secretNameOf(name) && REFERENCES.includes(path.at(-2));
}

/** The tree, with a copy in place of the component's own Secret. */
export function withSecretCopy<T>(tree: T, name: string, copy: string): T {
  return mapLeaves(tree, (leaf, path) => (isOwnSecretReference(name, leaf, path) ? copy : leaf)) as T;
}

function refusal(kind: Kind, args: unknown, path: Path): Finding {
  const otherwise =
    valueAt(args, path) instanceof SecretValue ? " If it is not secret, wrap it in pulumi.unsecret()." : "";
  return {
    rule: "secret-delivery",
    severity: "error",
    path,
    problem: "It is a secret, and from here it would be written to Kubernetes or to Flink's log in plain text.",
    fix: deliveryAdvice(kind, args, path) + otherwise,
  };
}

export function separateSecrets(kind: Kind, name: string, args: unknown): SeparatedSecrets {
  const values: Record<string, string> = {};
  const refused: Finding[] = [];
  const replace = (leaf: unknown, path: Path): unknown => {
    if (!(leaf instanceof SecretValue)) return leaf;
    const [field, settingName] = path;
    const isSetting = path.length === 2 && (field === "env" || field === "flinkConfiguration");
    if (kind === "sessionJob" || !isSetting) {
      refused.push(refusal(kind, args, path));
      return UNKNOWN;
    }
    const validKey = /^[\w.-]+$/.test(String(settingName)) ? settingName : digest(settingName);
    const key = `${field === "env" ? "env" : "config"}.${validKey}`;
    values[key] = String(leaf.reveal());
    return { secretKeyRef: { name: secretNameOf(name), key } };
  };
  const references = listAt(args, ["job", "args"]).flatMap((arg, index) =>
    valueAt(arg, ["secretKeyRef"]) ? [["job", "args", index]] : [],
  );
  refused.push(...references.map((path) => refusal(kind, args, path)));
  const rest = references.reduce((all, path) => withValueAt(all, path, UNKNOWN), args);
  return { args: mapLeaves(rest, replace), values, refused };
}

/** A fingerprint of values that may be secret or unknown. */
export function fingerprint(value: unknown, salt: string): string {
  let hasSecret = false;
  const revealed = mapLeaves(value, (leaf) => {
    hasSecret ||= leaf instanceof SecretValue;
    return leaf instanceof SecretValue ? leaf.reveal() : leaf;
  });
  if (holdsUnknown(revealed)) return UNKNOWN;
  return hasSecret ? secretDigest(revealed, salt) : digest(revealed);
}
