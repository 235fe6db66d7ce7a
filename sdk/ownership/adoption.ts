// Takes over a job or cluster that already runs. Every step can be repeated, so a killed run is finished by the next.
import type { KubernetesObject } from "@kubernetes/client-node";
import { hasStatus } from "../clients/errors";
import { takeOverPatch } from "../clients/fieldOwners";
import { named, TYPES, type KubernetesApi } from "../clients/kubernetes";
import { inheritedConfiguration } from "../drivers/sessionCluster";
import { patchMetadata } from "../drivers/objects";
import { desiredFor, type Desired } from "../machine/desired";
import { turnsStatelessUnasked } from "../machine/refusals";
import type { AdoptRequest } from "../machine/request";
import { formatPreviewLine } from "../preview/previewLine";
import type { Launch } from "../record/launch";
import { EMPTY_RECORD } from "../record/record";
import { withLaunch } from "../render/launch";
import { partsOf, type Part } from "../render/objects";
import { stateLocationsIn } from "../spec/configuration";
import { holdsUnknown } from "../spec/marks";
import { secretNameOf } from "../spec/secrets";
import { ownConfiguration } from "../spec/stateDefaults";
import { formatPath, valueAt, type Path } from "../spec/tree";
import { isJob, targetOf } from "../spec/types";
import type { Clients, Reporter } from "../status/clients";
import { Failure } from "../status/failure";
import type { OperatorResource } from "../status/observation";
import { wasEverDeployed } from "../status/operatorStatus";
import { liveUpgradeMode, nameOf, type Candidate, type LiveObjects } from "./liveObjects";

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
      "Some arguments are not known yet, so the preview cannot tell whether adopting the job would restart it. If it would, pulumi up refuses.",
    );
  if (inPlace.length > 0)
    report.info(`These change without a restart: ${inPlace.map(({ path }) => formatPath(path)).join(", ")}`);
  const mode = live.resource ? liveUpgradeMode(live.resource) : last?.upgradeMode;
  if (isJob(candidate.spec) && candidate.spec.job.upgradeMode === "stateless" && mode !== "stateless")
    report.warn(formatPreviewLine({ action: "turn-stateless", because: "job.upgradeMode changed", dropsState: true }));
}

/** What a launch adds to the configuration waits for the job's next restart. */
async function desiredAsItRuns(clients: Clients, { spec, objects }: Candidate): Promise<Desired> {
  const inherited = await inheritedConfiguration(clients, spec);
  const locations = stateLocationsIn({ ...spec.operatorKeys, ...inherited, ...ownConfiguration(spec) });
  return { ...desiredFor(spec, objects, inherited), configuration: undefined, locations };
}

function factsOf(resource: OperatorResource, { spec }: Candidate): AdoptRequest["resource"] {
  return {
    wasDeployed: wasEverDeployed(resource),
    jobId: resource.status?.jobStatus?.jobId,
    initialSavepointPath: valueAt(resource, ["spec", "job", "initialSavepointPath"]) as string | undefined,
    redeployNonce: isJob(spec) ? spec.job.savepointRedeployNonce : undefined,
  };
}

/** What the machine needs to know to adopt what runs. `last` is the launch in its record, if it has one. */
export async function describeAdoption(
  clients: Clients,
  candidate: Candidate,
  { adoption, live }: LiveObjects,
  last: Launch | undefined,
): Promise<Pick<AdoptRequest, "adoption" | "desired" | "resource">> {
  if (!adoption.keepsLaunch) return { adoption };
  const desired = await desiredAsItRuns(clients, candidate);
  // Of a session job on a cluster elsewhere, only that cluster could tell.
  const liveMode = live.resource ? liveUpgradeMode(live.resource) : (last?.upgradeMode ?? "stateless");
  if (turnsStatelessUnasked(EMPTY_RECORD, desired, liveMode)) {
    throw new Failure({
      summary: `"${candidate.spec.name}" keeps its state today, but the program does not set job.upgradeMode, so its next upgrade would start empty.`,
      next: `Set job.upgradeMode: "${liveMode}", or "stateless" if that is meant. Nothing has been touched.`,
    });
  }
  return { adoption, desired, resource: live.resource && factsOf(live.resource, candidate) };
}

async function takeFields(kubernetes: KubernetesApi, wanted: KubernetesObject, dropped?: Path[]): Promise<void> {
  const name = nameOf(wanted);
  for (let attempt = 1; ; attempt++) {
    const live = await kubernetes.get(name);
    if (!live) return;
    try {
      return await patchMetadata(kubernetes, name, takeOverPatch(live, wanted, dropped));
    } catch (error) {
      // A controller has written the status meanwhile.
      if (!hasStatus(error, 409) || attempt === PATCH_ATTEMPTS) throw error;
    }
  }
}

/** Makes the objects ready for Pulumi to import. No spec changes. */
export async function takeObjects(
  { kubernetes }: Clients,
  { spec, objects }: Candidate,
  { live, dropped }: LiveObjects,
  launch: Launch | undefined,
): Promise<void> {
  for (const [part, wanted] of partsOf(launch ? withLaunch(spec, objects, launch) : objects))
    if (live[part]) await takeFields(kubernetes, wanted, part === "resource" ? dropped : undefined);
}

/**
 * Deletes what Pulumi is to create anew, which running pods do not notice. An imported Secret would be in Pulumi's state
 * in plain text. Only for a resource that has no children yet.
 */
export async function removeUnimported(
  { kubernetes }: Clients,
  { spec }: Candidate,
  { adoption, live }: LiveObjects,
): Promise<void> {
  const { namespace, name } = targetOf(spec);
  if (adoption.from && spec.secrets) await kubernetes.delete(named(TYPES.secret, namespace, secretNameOf(name)));
  if (!adoption.keepsLaunch && live.configMap) await kubernetes.delete(nameOf(live.configMap));
}
