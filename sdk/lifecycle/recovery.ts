// A missing record never means that there is nothing to do. A job that runs without one gets one again from what runs.
import type { V1Deployment } from "@kubernetes/client-node";
import { Flink } from "../clients/flink";
import { hasEnded } from "../clients/flinkTypes";
import { LAUNCH_ANNOTATION } from "../render/objects";
import { stateLocationsIn } from "../spec/configuration";
import { mainContainerOf } from "../spec/podTemplates";
import { valueAt } from "../spec/tree";
import type { Configuration, Target, UpgradeMode } from "../spec/types";
import { ofComponent, type Observation } from "../status/observation";
import { jobIdPrefixOf } from "../storage/layout";
import type { ClusterWorld } from "./clusterWorld";
import { newestHaCheckpoint } from "../drivers/highAvailability";
import { EMPTY_RECORD, type Launch, type Restore, type RolloutRecord } from "../record/record";
import { withUsed } from "../machine/restores";
import { isGone } from "../drivers/workload";

/** The launch counts as having run, so that its state is asked of Flink and never assumed. */
export function recoveredRecord(record: RolloutRecord, launch: Launch, restores: Restore[]): RolloutRecord {
  const recovered: RolloutRecord = {
    ...EMPTY_RECORD,
    owner: record.owner,
    holders: record.holders,
    isHome: true,
    step: "launched",
    launch: { ...launch, hasRun: true, restore: undefined },
    state: launch.restoreFrom ? { kind: "savepoint", path: launch.restoreFrom } : { kind: "none" },
    isUnverified: launch.isSuspended,
    hasEverRun: true,
  };
  return withUsed(recovered, restores);
}

/** What a preview goes by when both the record and the job are gone. */
export function lostRecord(assumed: RolloutRecord): RolloutRecord {
  const isStateful = assumed.launch?.upgradeMode !== "stateless";
  return {
    ...assumed,
    step: "stopped",
    isHome: false,
    state: isStateful ? { kind: "unknown", hint: "", mayRunElsewhere: true } : { kind: "none" },
  };
}

function jobIdIn({ spec }: V1Deployment): string | undefined {
  const args = mainContainerOf(spec?.template)?.args ?? [];
  return /(?:--job-id |pipeline\.job-id=)([\da-f]{32})/.exec(args.join(" "))?.[1];
}

/** Which launch the cluster has under this name, as far as its objects and Flink's list of jobs tell. */
function identify(
  place: Target,
  { resource, deployments, flink }: Observation,
  jobId?: string,
): Pick<Launch, "id" | "jobId"> | undefined {
  if (place.managedBy === "operator") {
    const id = resource?.metadata?.annotations?.[LAUNCH_ANNOTATION];
    return id ? { id } : undefined;
  }
  if (place.kind === "sessionJob") {
    const own = flink?.jobs.filter(({ jid }) => jid === jobId || jid.startsWith(jobIdPrefixOf(place))) ?? [];
    const job = own.find((one) => !hasEnded(one)) ?? own.find(({ jid }) => jid === jobId);
    return job && { id: job.jid.slice(-12), jobId: job.jid };
  }
  const [deployment] = ofComponent(deployments, "jobmanager");
  const id = deployment?.spec?.template.metadata?.annotations?.[LAUNCH_ANNOTATION];
  return deployment && id ? { id, jobId: jobIdIn(deployment) ?? flink?.jobs[0]?.jid } : undefined;
}

/** Absent if nothing of the job is left. `remembered` is what Pulumi's state says, which a killed run may have outdated. */
export async function findLiveLaunch(
  world: ClusterWorld,
  place: Target,
  remembered: Partial<Launch> = {},
): Promise<Launch | undefined> {
  if (await isGone(world, place)) return undefined;
  const observation = await world.observe(place, {});
  const { flink, resource } = observation;
  const isSubmitted = place.kind === "sessionJob" && place.managedBy === "pulumi";
  const { id = "", jobId, isSuspended } = remembered;
  // A session job has no object to show that it is suspended, or that a cluster which is down will bring it back.
  const mayComeBack = async (): Promise<boolean> =>
    isSubmitted &&
    jobId !== undefined &&
    (isSuspended || !flink || (await newestHaCheckpoint(world.kubernetes, place, jobId)) !== undefined);
  const live = identify(place, observation, jobId) ?? ((await mayComeBack()) ? { id, jobId } : undefined);
  if (!live) return undefined;
  const isRemembered = isSubmitted ? live.jobId === jobId : live.id === id;
  if (isRemembered && remembered.revision !== undefined) return remembered as Launch;

  const ofCluster = flink && (await new Flink(world.kubernetes, flink.jobManager).configuration());
  const own = resource?.spec?.flinkConfiguration as Configuration | undefined;
  const locations = (ofCluster ?? own) ? stateLocationsIn({ ...ofCluster, ...own }) : (remembered.locations ?? {});
  // Of a JobManager that is down, it cannot be known that its job has no state.
  const mayHaveState = place.kind !== "sessionCluster" && (!flink || (locations.checkpoints ?? locations.savepoints));
  const written = valueAt(resource, ["spec", "job", "upgradeMode"]) as UpgradeMode | undefined;
  const upgradeMode = remembered.upgradeMode ?? written ?? (mayHaveState ? "savepoint" : "stateless");
  return { ...live, place, revision: "", upgradeMode, locations, flinkVersion: remembered.flinkVersion };
}

/** The owner's record, made anew and written if it is gone while something of the job is not. */
export async function recordOrRecovered(
  world: ClusterWorld,
  { place, owner }: { place: Target; owner: string },
  remembered: { launch?: Partial<Launch>; restores?: Restore[]; holders?: RolloutRecord["holders"] } = {},
): Promise<RolloutRecord | undefined> {
  const record = await world.readRecord(place);
  if (record && (record.launch || record.isHome || record.owner !== owner)) return record;
  const launch = await findLiveLaunch(world, place, remembered.launch);
  if (!launch) return record;
  const base = { ...EMPTY_RECORD, owner, holders: { ...record?.holders, ...remembered.holders } };
  const recovered = recoveredRecord(base, launch, remembered.restores ?? []);
  await world.writeRecord(place, recovered);
  world.report.warn(`The record of "${place.name}" was gone, and has been made again from what runs.`);
  return recovered;
}
