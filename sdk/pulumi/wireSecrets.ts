// The engine sends a plugin its secrets wrapped, and takes only wrapped values for secrets.
import * as pulumi from "@pulumi/pulumi";
import { isPlainObject } from "../spec/tree";

const { specialSigKey, specialSecretSig } = pulumi.runtime;

export function holdsSecret(value: unknown): boolean {
  return JSON.stringify(value)?.includes(specialSecretSig) ?? false;
}

export function unwrapSecrets(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(unwrapSecrets);
  if (!isPlainObject(value)) return value;
  if (value[specialSigKey] === specialSecretSig) return unwrapSecrets(value.value);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, unwrapSecrets(item)]));
}

/** Makes each property a secret that holds one in `given`. */
export function wrapSecretsLike(given: Record<string, unknown>, properties: object): object {
  const wrapped = Object.entries(properties).map(([key, value]: [string, unknown]) => [
    key,
    holdsSecret(given[key]) ? { [specialSigKey]: specialSecretSig, value } : value,
  ]);
  return Object.fromEntries(wrapped) as object;
}
