// Brings a job from whatever its record says to the wished version: check, stop, record, clear, launch.
import type { Target } from "../spec/types";
import { Failure } from "../status/failure";
import { handOver } from "./handOver";
import { hasRunToItsEnd } from "../machine/newestState";
import { sharesRecord, withState, type Launch, type RolloutRecord, type State } from "../record/record";
import { pendingRestore, settleRestore } from "../machine/restores";
import { canHandOver, isAsWished, isForgottenBatch, keptAs, needsRevival, newLaunch } from "./rolloutDecision";
import { launchFrom, submit, withoutHaData } from "./start";
import { checkRestorePath, noteRestore, withStoredState } from "./stateSearch";
import { clearAway, removeCustomResource, stopJob } from "./stop";
import { isUnrecorded } from "../machine/storedState";
import type { Desired } from "../machine/desired";
import type { NewVersion, Sight, World } from "./world";

export interface RolloutRequest {
  owner: string;
  desired: Desired;
  version: NewVersion;
  /** Every name that the owner has claimed and not yet given up. */
  claimed: readonly Target[];
  /** The launch that Pulumi remembers, if its record is gone and nothing of it runs. */
  lost?: Launch;
  /** Whether the change is one that the operator makes without a restart. */
  isIgnoredByOperator?: boolean;
}

export async function ownRecord(world: World, place: Target, owner: string): Promise<RolloutRecord> {
  const record = await world.readRecord(place);
  if (record?.owner === owner) return record;
  const summary = record
    ? `"${place.name}" now belongs to ${record.owner ?? "no resource"}.`
    : `The record of "${place.name}" is gone.`;
  throw new Failure({ summary, next: "Run pulumi up --refresh." });
}

/** The job's records under the names it had before. */
export async function formerHomes(
  world: World,
  { owner, desired, claimed }: Omit<RolloutRequest, "version">,
): Promise<[Target, RolloutRecord][]> {
  const homes: [Target, RolloutRecord][] = [];
  for (const place of claimed.filter((one) => !sharesRecord(one, desired.place))) {
    const record = await world.readRecord(place);
    if (record?.owner === owner && record.isHome) homes.push([place, record]);
  }
  return homes;
}

export function released(record: RolloutRecord): RolloutRecord {
  const { owner, isHome, fieldManager, retained, adoption, ...kept } = record;
  return { ...kept, holders: {} };
}

/** An operator's job that was stopped behind its back gets a new custom resource, as the old would refuse new state. */
async function retire(world: World, stopped: RolloutRecord): Promise<RolloutRecord> {
  return removeCustomResource(world, await clearAway(world, stopped));
}

async function stopAndCarry(world: World, request: RolloutRequest, initial: RolloutRecord): Promise<RolloutRecord> {
  const { desired } = request;
  const stop = async (record: RolloutRecord): Promise<RolloutRecord> => {
    const { upgradeMode: mode, timeoutMs, savepointFormat: format } = desired;
    const needsNoState = Boolean(pendingRestore(record, desired));
    return retire(world, await stopJob(world, record, { mode, isForced: false, needsNoState, timeoutMs, format }));
  };
  let record = await stop(initial);
  for (const [place, former] of await formerHomes(world, request)) {
    const stopped = await withStoredState(world, await stop(former), request);
    const { state, earlierState, states, restores, restoredFrom, hasEverRun, isUnsearched } = stopped;
    const carried = {
      state: withoutHaData(state),
      earlierState,
      states,
      restores,
      restoredFrom,
      hasEverRun,
      isUnsearched,
    };
    record = { ...record, ...carried, isUnverified: undefined, isHome: true };
    await world.writeRecord(desired.place, record);
    // What the old name knows is out of date from now on.
    const hint = `the savepoints of "${desired.place.name}" in namespace ${desired.place.namespace}, which it has moved to`;
    const left: State = state.kind === "none" ? state : { kind: "unknown", hint };
    await world.writeRecord(place, released(withState(stopped, left)));
  }
  return record;
}

/** Flink forgets a job that has ended. Without this note, every later wait would fail to find it. */
export function noteEnd(launch: Launch, sight: Sight): Launch {
  if (launch.hasFinished || launch.isForgotten) return launch;
  if (hasRunToItsEnd(sight) || (launch.isBatch && sight.operator?.hasFinished))
    return { ...launch, hasFinished: true, fault: undefined };
  return isForgottenBatch(launch, sight) ? { ...launch, isForgotten: true } : launch;
}

/** The launch to keep or to hand over to the operator, if no stop is needed. */
async function withoutStop(
  world: World,
  { desired, version }: RolloutRequest,
  record: RolloutRecord,
): Promise<Launch | undefined> {
  const { launch, step } = record;
  if (!launch || (step !== "launched" && step !== "submitting")) return undefined;
  const sight = await world.look(launch);
  const isSettled = step === "launched" || (sight.flink?.job !== undefined && !launch.reusesJobId);
  if (isSettled && isAsWished(record, desired) && !needsRevival(launch, sight))
    return keptAs(noteEnd(launch, sight), desired);
  if (isAsWished(record, desired) || !canHandOver(record, desired, sight)) return undefined;
  return handOver(world, { desired, version }, launch, sight);
}

const isLive = ({ launch, step }: RolloutRecord): boolean =>
  launch !== undefined && step !== "stopped" && !launch.isSuspended;

/** All that can be found out before the stop. Storage is read beside the check, whose faults explain more. */
async function checkAndRead(world: World, request: RolloutRequest, initial: RolloutRecord): Promise<RolloutRecord> {
  const { desired, version, lost } = request;
  const formers = (await formerHomes(world, request)).map(([, record]) => record);
  const live = [initial, ...formers].find(isLive);
  const read = async (): Promise<RolloutRecord> => {
    if (live) await checkRestorePath(world, live, request);
    if (formers.length > 0 || !isUnrecorded(initial, lost)) return initial;
    // A job that was created suspended has never run.
    return withStoredState(world, settleRestore({ ...initial, step: "stopped" }), request);
  };
  const [checked, found] = await Promise.allSettled([
    version.check(newLaunch(desired, world.newId(), { jobId: world.newId() })),
    read(),
  ]);
  if (checked.status === "rejected") throw checked.reason;
  if (found.status === "rejected") throw found.reason;
  return found.value;
}

export async function rollOut(world: World, request: RolloutRequest): Promise<Launch> {
  const { owner, desired, version } = request;
  const initial = await ownRecord(world, desired.place, owner);
  const kept = (await formerHomes(world, request)).length === 0 && (await withoutStop(world, request, initial));
  if (kept) {
    await world.writeRecord(desired.place, { ...initial, step: "launched", isHome: true, launch: kept });
    return kept;
  }

  const read = await checkAndRead(world, request, initial);
  const stopped = await stopAndCarry(world, request, read);
  const record = await launchFrom(
    world,
    request,
    read === initial ? await withStoredState(world, stopped, request) : stopped,
  );
  const { launch } = record;
  await noteRestore(world, launch, request);
  if (record.fieldManager) await version.createSuspended(launch, record.fieldManager);
  await world.writeRecord(desired.place, { ...record, fieldManager: undefined });
  const isDone = record.step !== "submitting" || (await submit(world, version, record, launch));
  return isDone ? launch : rollOut(world, { ...request, lost: undefined });
}
