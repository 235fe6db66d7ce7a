// The job's Secret changes only once the old version has stopped. Until then, short-lived pods get the new values from a copy.
import type { V1Secret } from "@kubernetes/client-node";
import { named, TYPES, type KubernetesApi, type ObjectName } from "../clients/kubernetes";
import { digest } from "../spec/digest";
import { UNKNOWN } from "../spec/marks";
import { secretNameOf, withSecretCopy } from "../spec/secrets";
import type { Spec } from "../spec/types";

/** As in a Secret's `data`: each value is in Base64. */
export type SecretData = Record<string, string>;

type Named = Pick<Spec, "namespace" | "name">;

export const secretAt = ({ namespace, name }: Named): ObjectName => named(TYPES.secret, namespace, secretNameOf(name));

export const trialSecretAt = ({ namespace, name }: Named): ObjectName =>
  named(TYPES.secret, namespace, `${secretNameOf(name)}-trial`);

export function dataOf({ data, stringData = {} }: Pick<V1Secret, "data" | "stringData">): SecretData {
  const encoded = Object.entries(stringData).map(([key, value]) => [
    key,
    value === UNKNOWN ? UNKNOWN : Buffer.from(value).toString("base64"),
  ]);
  return { ...data, ...(Object.fromEntries(encoded) as SecretData) };
}

/** `tree` is a spec, or its objects. */
export function withTrialSecret<T>(tree: T, job: Named): T {
  return withSecretCopy(tree, job.name, trialSecretAt(job).metadata.name);
}

export class TrialSecret {
  private creating?: Promise<boolean>;

  constructor(
    private readonly kubernetes: KubernetesApi,
    private readonly job: Named,
    private readonly data: SecretData | undefined,
  ) {}

  private async create(): Promise<boolean> {
    const { kubernetes, job, data } = this;
    if (!data || digest((await kubernetes.get<V1Secret>(secretAt(job)))?.data) === digest(data)) return false;
    await kubernetes.apply({ ...trialSecretAt(job), data });
    return true;
  }

  /** Makes the copy, unless the job's own Secret has these values already. Returns whether there is one. */
  createIfNeeded(): Promise<boolean> {
    return (this.creating ??= this.create());
  }

  async close(): Promise<void> {
    if (await this.creating?.catch(() => false)) await this.kubernetes.delete(trialSecretAt(this.job));
  }
}
