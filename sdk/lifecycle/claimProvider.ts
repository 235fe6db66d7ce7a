// The first of a component's children, and so the last to be deleted. It owns the name, and notices a job that has ended.
import type { dynamic } from "@pulumi/pulumi";
import { hasStatus } from "../clients/errors";
import { digest } from "../spec/digest";
import { holdsUnknown } from "../spec/marks";
import type { Place } from "../spec/types";
import { waitOptionsOf } from "../spec/wait";
import { isDown } from "../status/verdict";
import { glance } from "../status/wait";
import type { ClusterWorld } from "./clusterWorld";
import { Failure } from "./failure";
import { goalOf } from "./goal";
import { ifReachable, operate, type CommonProps } from "./operation";
import { refuseMissingOperator, refuseNameInUse, refuseOtherOwner } from "./ownership";
import { EMPTY_RECORD, sharesRecord, type RolloutRecord } from "./record";
import { released } from "./rollout";
import { tearDown } from "./teardown";

export interface ClaimInputs extends CommonProps {
  place: Place;
}

export interface ClaimOutputs extends ClaimInputs {
  /** This name, and former ones that a move has not yet left. */
  claimed: Place[];
  /** Which Kubernetes cluster the record is in. */
  home: { server: string; recordUid?: string };
  /** Set by a refresh that finds the job ended or gone, to a new value each time. */
  trouble: string;
}

async function refuseOtherCluster(world: ClusterWorld, olds: ClaimOutputs): Promise<void> {
  const server = await world.kubernetes.server();
  if (server === olds.home.server) return;
  await world.records.read(olds.place);
  if (world.records.uidOf(olds.place) === olds.home.recordUid) return;
  throw new Failure({
    summary: `The job runs on ${olds.home.server}, and the provider now points to another cluster, ${server}.`,
    next: "To move it, go back to the old provider and remove the resource, which prints its final savepoint. Then add it with the new provider and that restore line.",
  });
}

/** A record with nothing to remember goes. */
async function giveUp(world: ClusterWorld, place: Place, record: RolloutRecord): Promise<void> {
  const isEmpty = record.step === "stopped" && record.state.kind === "none" && record.restores.length === 0;
  await (isEmpty ? world.records.delete(place) : world.writeRecord(place, released(record)));
}

/** The record of a name that the job never got to move to. A job created under it must not start empty. */
function pointedTo(home: RolloutRecord | undefined, record: RolloutRecord): RolloutRecord {
  if (!home?.launch || home.state.kind === "none") return record;
  const { name, namespace } = home.launch.place;
  const hint = `the savepoints of "${name}" in namespace ${namespace}, which it was moving from`;
  return { ...record, state: { kind: "unknown", hint } };
}

async function claim(world: ClusterWorld, id: string, inputs: ClaimInputs, olds?: ClaimOutputs): Promise<ClaimOutputs> {
  const { place, owner } = inputs;
  const owners: [string, ...string[]] = olds ? [owner, olds.owner] : [owner];
  await refuseMissingOperator(world.kubernetes, place);
  const record = await world.readRecord(place);
  refuseOtherOwner(record, place, owners);
  const wasHere = olds?.claimed.some((one) => sharesRecord(one, place)) && !record;
  if (!wasHere) await refuseNameInUse(world.kubernetes, place, record);

  const base = record ?? EMPTY_RECORD;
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
  const claimed = [place];
  for (const former of olds?.claimed.filter((one) => !sharesRecord(one, place)) ?? []) {
    const left = await world.readRecord(former);
    if (!left?.owner || !owners.includes(left.owner)) continue;
    await (left.isHome ? world.writeRecord(former, { ...left, owner }) : giveUp(world, former, left));
    if (left.isHome) claimed.push(former);
  }
  const home = { server: await world.kubernetes.server(), recordUid: world.records.uidOf(place) };
  return { ...inputs, claimed, home, trouble: olds?.trouble ?? "" };
}

/** Whether a refresh should have the next `up` look after the job. */
async function isInTrouble(world: ClusterWorld, record: RolloutRecord | undefined): Promise<boolean> {
  if (!record?.launch) return false;
  const { verdict } = await glance(world.kubernetes, goalOf(record.launch));
  return isDown(verdict.phase);
}

export const claimProvider = {
  /** In a preview this is the only method that runs for a new resource, so a name in use is refused here already. */
  check: (olds: Partial<ClaimInputs>, news: ClaimInputs): Promise<dynamic.CheckResult<ClaimInputs>> =>
    operate(
      news,
      async (world) => {
        if (olds.place || holdsUnknown([news.place, news.connection])) return {};
        const record = await world.readRecord(news.place).catch(() => undefined);
        refuseOtherOwner(record, news.place, [news.owner]);
        return {};
      },
      { isImpatient: true },
    ),

  diff: (id: string, olds: ClaimOutputs, news: ClaimInputs): Promise<dynamic.DiffResult> =>
    operate(
      news,
      async (world) => {
        const same = (key: keyof ClaimInputs): boolean => digest(olds[key]) === digest(news[key]);
        const read = await ifReachable(news, world, async () => {
          await refuseOtherCluster(world, olds);
          return holdsUnknown(news.place) ? undefined : world.readRecord(news.place);
        });
        if (read) refuseOtherOwner(read.value, news.place, [news.owner, olds.owner]);
        const isHeld = !read || read.value?.holders.claim === id;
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
      await refuseOtherCluster(world, olds);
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
      const held: [Place, RolloutRecord][] = [];
      for (const place of props.claimed) {
        const record = await world.readRecord(place);
        if (record?.holders.claim !== id) continue;
        // The Job resource has done this, unless the run that would have created it was killed.
        held.push([place, record.isHome ? await tearDown(world, record, waitOptionsOf({})) : record]);
      }
      const home = held.find(([, { isHome }]) => isHome)?.[1];
      for (const [place, record] of held) await giveUp(world, place, record.isHome ? record : pointedTo(home, record));
    }),
};
