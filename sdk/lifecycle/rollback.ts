// Brings the stable version back once the new one has failed. Pulumi has no step left for that, so this applies the objects too.
import { messageOf } from "../clients/errors";
import { inheritedConfiguration } from "../drivers/sessionCluster";
import { desiredFor } from "../machine/desired";
import type { TargetRecord } from "../machine/observed";
import { failedToo, isOfNewVersion, notRolledBack, rolledBack } from "../machine/rollback";
import { faultOf, launchOf, liveOf } from "../record/progress";
import { objectsOf } from "../render";
import { withLaunch } from "../render/launch";
import { waitOptionsOf } from "../spec/wait";
import type { Explanation } from "../status/condition";
import { Failure } from "../status/failure";
import { rootCause } from "../status/javaErrors";
import { closeContext, withVersion, type Context } from "./context";
import { overwriteLaunch } from "./overwrite";
import { reconcile, type Reconciled } from "./reconcile";
import { readStableVersion, stableVersionAt, type StableVersion } from "./stableVersion";

export interface Rollback {
  owner: string;
  /** Of the stable version. */
  revision: string;
  /** What the new version has failed with. */
  fault: Explanation;
}

export interface RolledBack {
  /** What the update fails with. */
  fault: Explanation;
  /** The end of the stable version's wait, if it came to that. */
  waited?: Reconciled;
}

async function launchStable(
  base: Context,
  own: TargetRecord,
  stable: StableVersion,
  { owner, fault }: Rollback,
): Promise<Reconciled> {
  const { clients } = base;
  const { spec, secret, jarId } = stable;
  const objects = objectsOf(stable);
  const inherited = await inheritedConfiguration(clients, spec);
  // Its restores have acted long ago, and it is its own way back until it runs.
  const desired = {
    ...desiredFor(spec, objects, inherited),
    // Pulumi has applied the selectors that go with the failed launch.
    hasAppLabel: launchOf(own.record)?.hasAppLabel,
    restores: [],
    rollsBack: true,
    rollback: { cause: fault.summary },
  };
  const context = withVersion(base, { spec, objects, inherited, secret, jarId });
  const { record } = await reconcile(context, own, { for: "rollout", owner, desired }).finally(() =>
    closeContext(context),
  );
  const launch = launchOf(record);
  if (!launch) throw new TypeError("The rollback has ended without a launch.");

  const wanted = { spec, objects: withLaunch(spec, objects, launch), secret };
  await overwriteLaunch(clients.kubernetes, wanted, () => base.records.refuseIfChanged(own.target));
  // It has run from its own state before, but never from the new version's.
  const proves = isOfNewVersion(launch.origin, record);
  const options = { ...waitOptionsOf({}), timeoutMs: desired.timeoutMs, proves };
  return reconcile(base, { ...own, record }, { for: "wait", launchId: launch.id, options });
}

async function explain({ clients }: Context, error: unknown): Promise<string> {
  const secrets = await clients.secretsBehind(error);
  return secrets ? rootCause(messageOf(error), secrets).join(" ") : messageOf(error);
}

/** `own` must have been read or written through this context, so that another run's change is noticed. */
export async function rollBack(context: Context, own: TargetRecord, rollback: Rollback): Promise<RolledBack> {
  const { kubernetes, report } = context.clients;
  const { revision, fault } = rollback;
  report.warn(`${fault.summary} Rolling back to the previous version.`);
  try {
    const stable = await readStableVersion(kubernetes, own.target, revision);
    if (!stable) {
      const why = `Secret "${stableVersionAt(own.target).metadata.name}" no longer holds the previous version, so revert the program.`;
      return { fault: notRolledBack(fault, why) };
    }
    const waited = await launchStable(context, own, stable, rollback);
    const launch = launchOf(waited.record);
    if (!waited.fault && launch) return { fault: rolledBack(fault, launch), waited };
    return { fault: failedToo(fault, waited.fault ?? fault, waited.record), waited };
  } catch (error) {
    if (error instanceof TypeError) throw error;
    const record = context.records.lastKnown(own.target);
    const isRefusedSubmission =
      error instanceof Failure && record && launchOf(record)?.rollback && faultOf(liveOf(record));
    return {
      fault: isRefusedSubmission
        ? failedToo(fault, error.fault, record)
        : notRolledBack(fault, await explain(context, error)),
    };
  }
}
