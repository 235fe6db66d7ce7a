// The first of a component's children, and so the last to be deleted. It owns the name, and notices a job that has ended.
import type { dynamic } from "@pulumi/pulumi";
import { hasStatus } from "../sdk/clients/errors";
import { digest } from "../sdk/spec/digest";
import { holdsUnknown } from "../sdk/spec/marks";
import type { Target } from "../sdk/spec/types";
import { waitOptionsOf } from "../sdk/spec/wait";
import { isDown } from "../sdk/status/condition";
import { judgeOnce } from "../sdk/status/wait";
import { findLiveObjects, type LiveObjects, type Candidate } from "../sdk/ownership/liveObjects";
import {
  adoptedOf,
  adoptedRecord,
  announceAdoption,
  removeUnimported,
  restAddressOf,
  takeObjects,
  type Adopted,
} from "../sdk/ownership/adoption";
import { isGivenUp, refuseClusterChange } from "../sdk/ownership/clusterChange";
import type { ClusterWorld } from "../sdk/lifecycle/clusterWorld";
import { Failure } from "../sdk/status/failure";
import { goalOf } from "../sdk/machine/goal";
import { ifReachable, operate, type CommonProps } from "./operation";
import {
  refuseMissingOperator,
  refuseNameInUse,
  refuseOtherOwner,
  refuseUnfinishedAdoption,
} from "../sdk/ownership/refusals";
import { EMPTY_RECORD, sharesRecord, type RolloutRecord } from "../sdk/record/record";
import { recordOrRecovered } from "../sdk/lifecycle/recovery";
import { refuseRename, type NewJob } from "../sdk/ownership/renames";
import { released } from "../sdk/lifecycle/rollout";
import { tearDown } from "../sdk/lifecycle/teardown";
import { customResourceAt } from "../sdk/drivers/workload";

export interface ClaimInputs extends CommonProps {
  place: Target;
  /** With `adopt: true`. */
  candidate?: Candidate;
  /** With `retainOnDelete`. */
  isRetained?: boolean;
  /** To tell a new job from a renamed one. `check` takes it out, as it grows with the program. */
  newJob?: Omit<NewJob, "owner">;
  /** These two are added by `check`, as a preview takes the inputs for the outputs. */
  adopted?: Adopted;
  restAddress?: string;
}

export interface ClaimOutputs extends Omit<ClaimInputs, "candidate" | "newJob"> {
  /** This name, and former ones that a move has not yet left. */
  claimed: Target[];
  /** Which Kubernetes cluster the record is in. */
  home: { server: string; recordUid?: string };
  /** Set by a refresh that finds the job ended or gone, to a new value each time. */
  trouble: string;
}

/** A record with nothing to remember goes. */
async function giveUp(world: ClusterWorld, place: Target, record: RolloutRecord): Promise<void> {
  const isEmpty =
    record.step === "stopped" && record.state.kind === "none" && record.restores.length === 0 && !record.isUnverified;
  await (isEmpty ? world.records.delete(place) : world.writeRecord(place, released(record)));
}

/** The record of a name that the job never got to move to. A job created under it must not start empty. */
function pointedTo(home: RolloutRecord | undefined, record: RolloutRecord): RolloutRecord {
  if (!home?.launch || (home.state.kind === "none" && !home.isUnverified)) return record;
  const { name, namespace } = home.launch.place;
  const hint = `the savepoints of "${name}" in namespace ${namespace}, which it was moving from`;
  return { ...record, state: { kind: "unknown", hint } };
}

/** Only a new resource adopts. One that has lost its job to another must not take it back by leaving `adopt` in. */
async function liveObjectsOf(
  { kubernetes }: ClusterWorld,
  { candidate, owner, place }: ClaimInputs,
  record: RolloutRecord | undefined,
  isNew: boolean,
): Promise<LiveObjects | undefined> {
  const unfinished = record?.owner === owner && record.adoption ? record : undefined;
  if (!candidate) refuseUnfinishedAdoption(unfinished, place);
  return candidate && (isNew || unfinished) ? findLiveObjects(kubernetes, candidate, owner, record) : undefined;
}

/** A name that has a job's record is no new name. */
async function refuseIfRenamed(
  world: ClusterWorld,
  { newJob, owner, place }: ClaimInputs,
  record?: RolloutRecord,
): Promise<void> {
  if (newJob && !record?.isHome) refuseRename({ ...newJob, owner }, await world.records.listOnce(place.namespace));
}

/** What a preview can find out and refuse. It goes on without if the cluster cannot be read. */
async function foresee(
  world: ClusterWorld,
  news: ClaimInputs,
  isNew: boolean,
): Promise<LiveObjects | "unchecked" | undefined> {
  const { place, owner, candidate } = news;
  const unchecked = (): "unchecked" => {
    if (candidate && isNew)
      world.report.warn("The cluster cannot be read yet, so only pulumi up can tell what adopt finds.");
    return "unchecked";
  };
  if (holdsUnknown([place, news.connection])) return unchecked();
  try {
    const record = await world.readRecord(place);
    const found = await liveObjectsOf(world, news, record, isNew);
    if (found && candidate) announceAdoption(world.report, candidate, found, record?.launch);
    if (found || !isNew) return found;
    refuseOtherOwner(record, place, [owner]);
    await refuseNameInUse(world.kubernetes, place, record);
    await refuseIfRenamed(world, news, record);
    return undefined;
  } catch (error) {
    if (error instanceof Failure || error instanceof TypeError) throw error;
    return unchecked();
  }
}

function restAddressAt(place: Target, olds: Partial<ClaimInputs> | undefined, found?: LiveObjects): string | undefined {
  if (found) return restAddressOf(found);
  return olds?.place && sharesRecord(olds.place, place) ? olds.restAddress : undefined;
}

/** The objects of a job that was deleted went with it, and their names may have been taken since. */
function withoutObjects(record: RolloutRecord): RolloutRecord {
  const { owner, launch, step, state } = record;
  const isRemoved = launch && !owner && step === "stopped" && state.kind !== "high-availability";
  return isRemoved ? { ...record, launch: { ...launch, isRemoved } } : record;
}

async function claim(world: ClusterWorld, id: string, inputs: ClaimInputs, olds?: ClaimOutputs): Promise<ClaimOutputs> {
  const { candidate, newJob, ...kept } = inputs;
  const { place, owner } = inputs;
  const owners: [string, ...string[]] = olds ? [owner, olds.owner] : [owner];
  await refuseMissingOperator(world.kubernetes, place);
  const record = await world.readRecord(place);
  const found = await liveObjectsOf(world, inputs, record, !olds);
  if (!found) refuseOtherOwner(record, place, owners);
  const wasHere = olds?.claimed.some((one) => sharesRecord(one, place)) && !record;
  if (!wasHere && !found) await refuseNameInUse(world.kubernetes, place, record);
  if (!olds && !found) await refuseIfRenamed(world, inputs, record);

  const kept2 = {
    ...withoutObjects(record ?? EMPTY_RECORD),
    retained: inputs.isRetained ? record?.retained : undefined,
  };
  const base = found && candidate ? await adoptedRecord(world, candidate, found, kept2) : kept2;
  await world
    .writeRecord(place, { ...base, owner, holders: { ...base.holders, claim: id } })
    .catch((error: unknown) => {
      throw hasStatus(error, 404)
        ? new Failure({
            summary: `There is no namespace "${place.namespace}".`,
            next: "Create it, or correct namespace.",
          })
        : error;
    });
  if (found && candidate) {
    await takeObjects(world, candidate, found, base);
    // A Claim that --replace creates has the same owner, and its siblings are still in the stack.
    if (!olds && found.adoption.from !== owner) await removeUnimported(world, candidate, found);
  }
  const claimed = [place];
  for (const former of olds?.claimed.filter((one) => !sharesRecord(one, place)) ?? []) {
    const left = await world.readRecord(former);
    if (!left?.owner || !owners.includes(left.owner)) continue;
    await (left.isHome ? world.writeRecord(former, { ...left, owner }) : giveUp(world, former, left));
    if (left.isHome) claimed.push(former);
  }
  const home = { server: await world.kubernetes.server(), recordUid: world.records.uidOf(place) };
  const inherited = { adopted: found && adoptedOf(found), restAddress: restAddressAt(place, olds, found) };
  return { ...kept, ...inherited, claimed, home, trouble: olds?.trouble ?? "" };
}

/** Whether a run was killed before Pulumi imported another tool's custom resource, which can then be left as it was. */
async function isStillOthers(world: ClusterWorld, place: Target, { adoption }: RolloutRecord): Promise<boolean> {
  if (!adoption?.keepsLaunch || adoption.from) return false;
  return (await world.kubernetes.get(customResourceAt(place))) !== undefined;
}

/** Whether a refresh should have the next `up` look after the job. */
async function isInTrouble(world: ClusterWorld, record: RolloutRecord | undefined): Promise<boolean> {
  if (!record?.launch) return false;
  const { condition } = await judgeOnce(world.kubernetes, goalOf(record.launch));
  return isDown(condition.phase);
}

export const claimProvider = {
  /** In a preview this is the only method that runs for a new resource, so a name in use is refused here already. */
  check: (olds: Partial<ClaimInputs>, news: ClaimInputs): Promise<dynamic.CheckResult<ClaimInputs>> =>
    operate(
      news,
      async (world) => {
        const seen = olds.place && !news.candidate ? undefined : await foresee(world, news, !olds.place);
        const found = seen === "unchecked" ? undefined : seen;
        const [adopted, restAddress] = [found && adoptedOf(found), restAddressAt(news.place, olds, found)];
        // What could not be checked now is checked when it is created.
        const newJob = seen === "unchecked" && !olds.place ? news.newJob : undefined;
        return (adopted ?? restAddress ?? news.newJob) ? { inputs: { ...news, newJob, adopted, restAddress } } : {};
      },
      { isImpatient: true },
    ),

  diff: (id: string, olds: ClaimOutputs, news: ClaimInputs): Promise<dynamic.DiffResult> =>
    operate(
      news,
      async (world) => {
        const same = (key: keyof ClaimInputs & keyof ClaimOutputs): boolean => digest(olds[key]) === digest(news[key]);
        const read = await ifReachable(news, world, async () => {
          await refuseClusterChange(world, olds, news.connection);
          return holdsUnknown(news.place) ? undefined : world.readRecord(news.place);
        });
        const record = read?.value;
        refuseOtherOwner(record, news.place, [news.owner, olds.owner], olds.isRetained && same("place"));
        if (!news.candidate) refuseUnfinishedAdoption(record, news.place);
        // The record must stop calling the objects retained before the first of them loses that option.
        if (record?.adoption || (record?.retained && !news.isRetained)) return { changes: true };
        if (olds.isRetained !== news.isRetained) return { changes: true };
        const isHeld = !read || record?.holders.claim === id;
        return { changes: !(isHeld && same("place") && same("owner") && same("connection")) };
      },
      { isImpatient: true },
    ),

  create: (inputs: ClaimInputs): Promise<dynamic.CreateResult<ClaimOutputs>> =>
    operate(inputs, async (world) => {
      const id = world.newId();
      return { id, outs: await claim(world, id, inputs) };
    }),

  update: (id: string, olds: ClaimOutputs, news: ClaimInputs): Promise<dynamic.UpdateResult<ClaimOutputs>> =>
    operate(news, async (world) => {
      await refuseClusterChange(world, olds, news.connection);
      return { outs: await claim(world, id, news, olds) };
    }),

  read: (id: string, props: ClaimOutputs): Promise<dynamic.ReadResult<ClaimOutputs>> =>
    operate(
      props,
      async (world) => {
        const troubles = props.claimed.map((place) =>
          world.readRecord(place).then(
            (record) => isInTrouble(world, record),
            () => false,
          ),
        );
        const found = (await Promise.all(troubles)).includes(true);
        return { id, props: found ? { ...props, trouble: new Date().toISOString() } : props };
      },
      { isImpatient: true },
    ),

  delete: (id: string, props: ClaimOutputs): Promise<void> =>
    operate(props, async (world) => {
      if (await isGivenUp(world, props)) return;
      const held: [Target, RolloutRecord][] = [];
      for (const place of props.claimed) {
        const record = await recordOrRecovered(world, { place, owner: props.owner });
        // A record that was made again names no Claim.
        if (!record || (record.holders.claim ?? (record.owner === props.owner && id)) !== id) continue;
        if (await isStillOthers(world, place, record)) {
          await world.records.delete(place);
          continue;
        }
        // The Job resource has done this, unless the run that would have created it was killed.
        held.push([place, record.isHome ? await tearDown(world, record, waitOptionsOf({})) : record]);
      }
      const home = held.find(([, { isHome }]) => isHome)?.[1];
      for (const [place, record] of held) await giveUp(world, place, record.isHome ? record : pointedTo(home, record));
    }),
};
