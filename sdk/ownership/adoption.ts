// Takes over a job or cluster that already runs. Every step can be repeated, so a killed run is finished by the next.
import type { KubernetesObject } from "@kubernetes/client-node";
import { hasStatus } from "../clients/errors";
import { named, type Kubernetes } from "../clients/kubernetes";
import { withLaunch } from "../render/launch";
import { partsOf, type Objects, type Part } from "../render/objects";
import { stateLocationsIn } from "../spec/configuration";
import { holdsUnknown } from "../spec/marks";
import { secretNameOf } from "../spec/secrets";
import { ownConfiguration } from "../spec/stateDefaults";
import { formatPath, valueAt, type Path } from "../spec/tree";
import { isJob, targetOf, type Configuration, type Spec } from "../spec/types";
import type { OperatorResource } from "../status/observation";
import { recordedSavepoint, wasEverDeployed } from "../status/operatorStatus";
import { liveUpgradeMode, nameOf, type LiveObjects, type Candidate } from "./liveObjects";
import type { ClusterWorld } from "../lifecycle/clusterWorld";
import { Failure } from "../status/failure";
import { takeOverPatch } from "../clients/fieldOwners";
import { formatPreviewLine } from "../preview/previewLine";
import { stateOfVanishedJob } from "../machine/newestState";
import type { Launch, RolloutRecord, State } from "../record/record";
import { withUsed } from "../machine/restores";
import { keptAs, newLaunch } from "../lifecycle/rolloutDecision";
import { inheritedConfiguration } from "../../providers/rollout";
import { turnsStatelessUnasked, desiredFor, type Desired } from "../machine/desired";
import type { Reporter, Sight } from "../lifecycle/world";

/** What the component needs to know to register its other children. */
export interface Adopted {
  /** The objects that Pulumi is to import, as it does not create one that exists. */
  imports: Part[];
  keepsLaunch: boolean;
}

const PATCH_ATTEMPTS = 5;

/** Pulumi cannot replace an object while it imports it, and the ConfigMap of a job that starts anew may differ. */
export function adoptedOf({ live, adoption: { keepsLaunch } }: LiveObjects): Adopted {
  const imports = partsOf(live).map(([part]) => part);
  return { imports: imports.filter((part) => keepsLaunch || part !== "configMap"), keepsLaunch };
}

/** An import puts the address among the Service's inputs, and Pulumi would replace a Service that then lacks it. */
export function restAddressOf({ live }: LiveObjects): string | undefined {
  const address = live.restService?.spec?.clusterIP;
  return address === "None" ? undefined : address;
}

export function announceAdoption(report: Reporter, candidate: Candidate, found: LiveObjects, last?: Launch): void {
  const { adoption, live, inPlace } = found;
  if (!adoption.keepsLaunch) return;
  if (holdsUnknown(candidate))
    return report.warn(
      "Some arguments are not known yet, so only pulumi up can refuse an adoption that would restart it.",
    );
  if (inPlace.length > 0)
    report.info(`These change without a restart: ${inPlace.map(({ path }) => formatPath(path)).join(", ")}`);
  const mode = live.resource ? liveUpgradeMode(live.resource) : last?.upgradeMode;
  if (isJob(candidate.spec) && candidate.spec.job.upgradeMode === "stateless" && mode !== "stateless")
    report.warn(formatPreviewLine({ action: "turn-stateless", because: "job.upgradeMode changed", dropsState: true }));
}

/** What a job that this library did not start was started from. It is never assumed to have been nothing. */
export function originOf(launch: Launch, resource: OperatorResource, sight: Sight): State {
  if (launch.upgradeMode === "stateless") return { kind: "none" };
  if (!wasEverDeployed(resource))
    return launch.restoreFrom ? { kind: "savepoint", path: launch.restoreFrom, isInitial: true } : { kind: "none" };
  const savepoint = recordedSavepoint(resource);
  if (sight.operator?.isSuspended && savepoint) return { kind: "savepoint", path: savepoint };
  const { restored, completed } = sight.flink?.checkpoints ?? {};
  if (restored?.external_path)
    return { kind: restored.is_savepoint ? "savepoint" : "checkpoint", path: restored.external_path };
  if (completed || sight.flink?.job?.state === "RUNNING") return { kind: "none" };
  return stateOfVanishedJob({ ...launch, hasRun: true }, { ...sight, haCheckpoint: undefined }, { kind: "none" });
}

/** What a launch adds to the configuration waits for the job's next restart. */
function asItRuns(spec: Spec, objects: Objects, inherited: Configuration): Desired {
  const locations = stateLocationsIn({ ...spec.operatorKeys, ...inherited, ...ownConfiguration(spec) });
  return { ...desiredFor(spec, objects, inherited), configuration: undefined, locations };
}

/** The record as it would be had this resource started what runs. */
export async function adoptedRecord(
  world: ClusterWorld,
  { spec, objects }: Candidate,
  { adoption, live }: LiveObjects,
  record: RolloutRecord,
): Promise<RolloutRecord> {
  const base = { ...record, holders: {}, retained: undefined, adoption };
  if (!adoption.keepsLaunch) return base;
  const desired = asItRuns(spec, objects, await inheritedConfiguration(world, spec));
  // Of a session job on a cluster elsewhere, only that cluster could tell.
  const liveMode = live.resource ? liveUpgradeMode(live.resource) : (record.launch?.upgradeMode ?? "stateless");
  if (turnsStatelessUnasked(spec, desired, { upgradeMode: liveMode }))
    throw new Failure({
      summary: `"${spec.name}" keeps its state, and as the program leaves job.upgradeMode out its next upgrade would start empty.`,
      next: `Set job.upgradeMode: "${liveMode}", or "stateless" if that is meant. Nothing has been touched.`,
    });
  const { restores, restoredFrom } = withUsed(record, desired.restores);
  if (record.launch && (adoption.from || record.adoption))
    return {
      ...base,
      restores,
      restoredFrom,
      launch: { ...keptAs(record.launch, desired), restartNonce: desired.restartNonce },
    };

  const resource = (live.resource ?? {}) as OperatorResource;
  const hasRun = wasEverDeployed(resource);
  const restoreFrom = valueAt(resource, ["spec", "job", "initialSavepointPath"]) as string | undefined;
  const launch: Launch = {
    ...newLaunch(desired, world.newId(), { restoreFrom }),
    jobId: resource.status?.jobStatus?.jobId,
    redeployNonce: isJob(spec) ? spec.job.savepointRedeployNonce : undefined,
    hasRun: (hasRun && !desired.isSuspended) || undefined,
    // The operator has suspended it, so its status and HA data say where the state is.
    handOver: hasRun && desired.isSuspended ? {} : undefined,
  };
  const state = originOf(launch, resource, await world.look(launch));
  const { format } = record;
  return {
    format,
    holders: {},
    adoption,
    step: "launched",
    isHome: true,
    launch,
    state,
    hasEverRun: hasRun,
    restores,
    restoredFrom,
  };
}

async function takeFields(kubernetes: Kubernetes, wanted: KubernetesObject, dropped?: Path[]): Promise<void> {
  const name = nameOf(wanted);
  for (let attempt = 1; ; attempt++) {
    const live = await kubernetes.get(name);
    if (!live) return;
    try {
      return await kubernetes.patch(name, { metadata: { ...name.metadata, ...takeOverPatch(live, wanted, dropped) } });
    } catch (error) {
      // A controller has written the status meanwhile.
      if (!hasStatus(error, 409) || attempt === PATCH_ATTEMPTS) throw error;
    }
  }
}

/** Makes the objects ready for Pulumi to import. No spec changes. */
export async function takeObjects(
  { kubernetes }: ClusterWorld,
  { spec, objects }: Candidate,
  { live, dropped }: LiveObjects,
  { launch }: RolloutRecord,
): Promise<void> {
  for (const [part, wanted] of partsOf(launch ? withLaunch(spec, objects, launch) : objects))
    if (live[part]) await takeFields(kubernetes, wanted, part === "resource" ? dropped : undefined);
}

/**
 * Deletes what Pulumi is to create anew, which running pods do not notice. An imported Secret would be in Pulumi's state
 * in plain text. Only for a resource that has no children yet.
 */
export async function removeUnimported(
  { kubernetes }: ClusterWorld,
  { spec }: Candidate,
  { adoption, live }: LiveObjects,
): Promise<void> {
  const { namespace, name } = targetOf(spec);
  if (adoption.from && spec.secrets)
    await kubernetes.delete(named({ apiVersion: "v1", kind: "Secret" }, namespace, secretNameOf(name)));
  if (!adoption.keepsLaunch && live.configMap) await kubernetes.delete(nameOf(live.configMap));
}
