// The version that a rollback goes back to. It is kept in a Secret from just before its stop until another has passed its
// wait, because by then Pulumi's state and the job's own objects hold the new version.
import type { V1Secret } from "@kubernetes/client-node";
import { secretAt, type SecretData } from "../check/trialSecret";
import { hasStatus, messageOf } from "../clients/errors";
import { named, TYPES, type KubernetesApi, type ObjectName } from "../clients/kubernetes";
import type { PodPort } from "../clients/tunnel";
import type { Version } from "../drivers/driver";
import type { Launch } from "../record/launch";
import { objectsOf, revisionOf, type Rendered } from "../render";
import { modeOf, type Target } from "../spec/types";
import { checkFailure, Failure } from "../status/failure";
import type { Context } from "./context";
import { overwriteWhatPodsNeed } from "./overwrite";

const KEY = "version.json";

export interface StableVersion extends Rendered {
  revision: string;
  secret?: SecretData;
  jarId?: string;
}

export const stableVersionAt = ({ namespace, name }: Pick<Target, "namespace" | "name">): ObjectName =>
  named(TYPES.secret, namespace, `${name}-stable-version`);

export async function readStableVersion(
  kubernetes: KubernetesApi,
  target: Target,
  revision: string,
): Promise<StableVersion | undefined> {
  const text = (await kubernetes.get<V1Secret>(stableVersionAt(target)))?.data?.[KEY];
  const version = text ? (JSON.parse(Buffer.from(text, "base64").toString()) as StableVersion) : undefined;
  return version?.revision === revision ? version : undefined;
}

async function write(kubernetes: KubernetesApi, stable: StableVersion): Promise<void> {
  const data = { [KEY]: Buffer.from(JSON.stringify(stable)).toString("base64") };
  await kubernetes.apply({ ...stableVersionAt(stable.spec), data });
}

/** After a rollback it is kept already, and the stack remembers only the version that failed. */
async function runningVersion(
  kubernetes: KubernetesApi,
  remembered: Rendered | undefined,
  { target, revision, rollback }: Launch,
): Promise<StableVersion | undefined> {
  if (rollback || !remembered || revisionOf(remembered.spec, objectsOf(remembered)) !== revision)
    return readStableVersion(kubernetes, target, revision);
  const { spec, transformed } = remembered;
  const secret = spec.secrets ? (await kubernetes.get<V1Secret>(secretAt(spec)))?.data : undefined;
  return { spec, transformed, revision, secret };
}

/** Returns whether the launch's version is kept. */
export async function keepStable({ clients, drivers }: Context, next: Version, launch: Launch): Promise<boolean> {
  const { kubernetes, report } = clients;
  try {
    const stable = await runningVersion(kubernetes, next.running, launch);
    // A Deployment's selector names the mode, and cannot change back.
    if (!stable || modeOf(stable.spec) !== modeOf(next.spec)) {
      const why = stable ? "its mode has changed" : "this stack does not know the version that runs";
      report.warn(`If the new version fails, it will not be rolled back, as ${why}.`);
      return false;
    }
    const jarId = await drivers.of(launch.target).keepJar?.(stable.spec, next.spec, launch);
    await write(kubernetes, { ...stable, jarId: jarId ?? stable.jarId });
    return true;
  } catch (error) {
    if (error instanceof Failure || error instanceof TypeError) throw error;
    throw checkFailure({
      summary: `The running version cannot be kept in Secret "${stableVersionAt(launch.target).metadata.name}", so a failed upgrade could not be rolled back.`,
      details: [messageOf(error)],
      next: "Correct the cause, or set upgrade: { rollback: false }.",
    });
  }
}

/** Pulumi has replaced the Secret for a spec that the operator rejects, while the stable version goes on running. */
export async function restoreStableSecret(kubernetes: KubernetesApi, { target, rollsBackTo }: Launch): Promise<void> {
  const stable = rollsBackTo ? await readStableVersion(kubernetes, target, rollsBackTo) : undefined;
  if (stable) await overwriteWhatPodsNeed(kubernetes, { ...stable, objects: {} });
}

/** Once the program's version has passed its wait. */
export async function forgetStable(
  { clients, drivers }: Context,
  target: Target,
  jobManager: PodPort | undefined,
): Promise<void> {
  const kept = await clients.kubernetes.get(stableVersionAt(target)).catch((error: unknown) => {
    // A user who may not read Secrets has kept none.
    if (!hasStatus(error, 403)) throw error;
  });
  if (!kept) return;
  if (jobManager) await drivers.of(target).forgetJar?.(target, jobManager);
  await clients.kubernetes.delete(stableVersionAt(target));
}
