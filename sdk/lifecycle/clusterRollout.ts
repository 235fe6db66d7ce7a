// Restarts a session cluster without losing the jobs on it.
import { hasEnded, type JobOverview } from "../clients/flinkTypes";
import { errorMark } from "../status/operatorStatus";
import { Failure } from "../status/failure";
import { isSameStack, pathOf, type Launch, type RolloutRecord } from "../record/record";
import { formerHomes, noteEnd, ownRecord, released, type RolloutRequest } from "./rollout";
import { isAsWished, needsRevival, newLaunch } from "./rolloutDecision";
import { stopJob } from "./stop";
import { FAILOVER_MS } from "./stopDecision";
import type { Desired } from "../machine/desired";
import type { Sight, World } from "./world";

/** A JobManager that is only starting will soon say which jobs it has. */
export async function lookAfterFailover(world: World, cluster: Launch): Promise<Sight> {
  for (const since = world.now(); ;) {
    const sight = await world.look(cluster);
    const mayAnswer = sight.jobManager === "starting" || sight.jobManager === "silent";
    if (!mayAnswer || cluster.fault || world.now() - since >= FAILOVER_MS) return sight;
    world.report.progress("waiting for the JobManager");
  }
}

/** Throws if the cluster may be running jobs that cannot be seen. */
export function activeJobs(cluster: Launch, { flink, jobManager, silence }: Sight): JobOverview[] {
  if (jobManager === "silent" && cluster.hasRun && !cluster.fault) {
    throw new Failure({
      summary: `Session cluster "${cluster.place.name}" is up but does not answer, so it may run jobs that this would end.`,
      details: silence ? [silence] : [],
      next: "Restore the connection, or delete its JobManager's pod if that hangs. Nothing has been changed.",
    });
  }
  return flink?.jobs.filter((job) => !hasEnded(job)) ?? [];
}

/** Flink's name for a job is whatever its main() chose, so a record's is better where there is one. */
export function listJobs(jobs: JobOverview[], records: RolloutRecord[]): string[] {
  return jobs.map(({ name, jid }) => {
    const { launch, owner } = records.find((record) => record.launch?.jobId === jid) ?? {};
    return launch && owner ? `${launch.place.name} (${jid}), of ${owner}` : `${name} (${jid})`;
  });
}

/** Whether the cluster's jobs come back by themselves. HA data is not read across Flink versions. */
export function recoversJobs(old: Pick<Launch, "locations" | "flinkVersion">, desired: Desired): boolean {
  const store = old.locations.highAvailability;
  return (
    store !== undefined && store === desired.locations.highAvailability && old.flinkVersion === desired.flinkVersion
  );
}

export function mayRun({ step, launch }: RolloutRecord): boolean {
  return step !== "stopped" && !launch?.isSuspended && !launch?.hasFinished && !launch?.isForgotten;
}

/** The records of this stack's jobs on the cluster. Throws if others' jobs run there too. */
async function ownJobs(world: World, owner: string, cluster: Launch, sight: Sight): Promise<RolloutRecord[]> {
  const active = activeJobs(cluster, sight);
  const records = await world.readJobRecords(cluster.place);
  if (!sight.flink && cluster.locations.highAvailability && records.some(mayRun)) {
    throw new Failure({
      summary: `Session cluster "${cluster.place.name}" does not answer, so its jobs cannot be stopped, and after this change it could not bring them back.`,
      next: "Repair it first, keeping its name, Flink version and storage. Nothing has been changed.",
    });
  }
  const own = new Map<string | undefined, RolloutRecord>();
  for (const record of records) {
    if (!record.launch || !isSameStack(record.owner, owner)) continue;
    const jobId = (await world.look(record.launch)).jobId;
    if (active.some(({ jid }) => jid === jobId)) own.set(jobId, record);
  }
  const others = active.filter(({ jid }) => !own.has(jid));
  if (others.length === 0) return [...own.values()];
  throw new Failure({
    summary:
      "This change would end jobs that are not this stack's, as the cluster cannot bring them back through high availability.",
    details: listJobs(others, records),
    next: "Stop them first. If one is this stack's and has lost its record, run pulumi up once without this change. Nothing has been changed.",
  });
}

/** Each of these jobs' own rollout, which comes after the cluster's, finds it stopped and starts it again. */
async function evacuate(world: World, records: RolloutRecord[], { timeoutMs }: Desired): Promise<void> {
  for (const record of records) {
    const mode = record.launch?.upgradeMode === "stateless" ? "stateless" : "savepoint";
    const stopped = await stopJob(world, record, { mode, isForced: false, timeoutMs });
    const { launch, state } = stopped;
    // One that has finished meanwhile is not to be started again.
    if (launch?.hasFinished || launch?.isForgotten)
      await world.writeRecord(launch.place, { ...stopped, step: "launched" });
    world.report.info(`Stopped session job "${launch?.place.name}"${pathOf(state) ? ` at ${pathOf(state)}` : ""}`);
  }
}

/** A cluster that restarts forgets the jobs that have finished, and the savepoints of those that a killed run stopped. */
async function noteEndedJobs(world: World, { owner, desired }: RolloutRequest, cluster: Launch): Promise<void> {
  for (const record of await world.readJobRecords(cluster.place)) {
    if (!record.launch || !mayRun(record) || !isSameStack(record.owner, owner)) continue;
    const sight = await world.look(record.launch);
    const isStopping = record.step === "savepointing" || record.step === "cancelling";
    if (isStopping && sight.flink?.job) await evacuate(world, [record], desired);
    const launch = record.step === "launched" ? noteEnd(record.launch, sight) : record.launch;
    if (launch !== record.launch) await world.writeRecord(launch.place, { ...record, launch });
  }
}

export async function rollOutCluster(world: World, request: RolloutRequest): Promise<Launch> {
  const { owner, desired, version } = request;
  const record = await ownRecord(world, desired.place, owner);
  const old = record.launch;
  const sight = old && (await lookAfterFailover(world, old));
  const isOperators = desired.place.managedBy === "operator";
  if (
    old &&
    sight &&
    record.step === "launched" &&
    isAsWished(record, desired) &&
    (isOperators || !needsRevival(old, sight))
  )
    return old;

  const launch = {
    ...newLaunch(desired, world.newId(), {}),
    handOver: isOperators ? { error: errorMark(sight?.operator?.error) } : undefined,
  };
  // Under a new name, the old cluster runs on until Pulumi deletes it, and this stack's jobs move by themselves.
  const formers = await formerHomes(world, request);
  for (const [, { launch: former }] of formers)
    if (former) await ownJobs(world, owner, former, await lookAfterFailover(world, former));
  const losesJobs = old !== undefined && !recoversJobs(old, desired) && !(isOperators && request.isIgnoredByOperator);
  // A launch that never came up must not hold back its own revert.
  const jobs = losesJobs && sight && (sight.flink || old.hasRun) ? await ownJobs(world, owner, old, sight) : [];
  await version.check(launch);

  await evacuate(world, jobs, desired);
  if (old && sight?.flink) await noteEndedJobs(world, request, old);
  if (old && !isOperators) {
    await world.writeRecord(desired.place, { ...record, step: "stopped" });
    world.report.progress("removing the old pods");
    await world.removePods(desired.place);
    if (losesJobs && sight?.flink) await world.clearHighAvailability(desired.place);
  }
  await world.writeRecord(desired.place, { ...record, step: "launched", isHome: true, launch });
  for (const [place, former] of formers) await world.writeRecord(place, released({ ...former, step: "stopped" }));
  return launch;
}
