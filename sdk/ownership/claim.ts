// Takes a name before any Kubernetes object of that name is touched, and adopts what runs under it if that is asked.
import { hasStatus } from "../clients/errors";
import { customResourceAt } from "../drivers/objects";
import { contextOf, type Context } from "../lifecycle/context";
import { reconcile } from "../lifecycle/reconcile";
import { mayBeLost } from "../machine/recover";
import type { Request } from "../machine/request";
import { traitsOf } from "../machine/traits";
import { sharesRecord } from "../record/names";
import { adoptionOf, isActive, isOwnedBy, ownerOf } from "../record/ownership";
import { launchOf } from "../record/progress";
import { EMPTY_RECORD, type RolloutRecord } from "../record/record";
import { LAUNCH_ANNOTATION } from "../render/objects";
import { isSameTarget, type Target } from "../spec/types";
import type { Clients } from "../status/clients";
import { Failure } from "../status/failure";
import { describeAdoption, removeUnimported, takeObjects } from "./adoption";
import { findLiveObjects, type Candidate, type LiveObjects } from "./liveObjects";
import { refuseMissingOperator, refuseNameInUse, refuseOtherOwner, refuseUnfinishedAdoption } from "./refusals";
import { recordsAtFirst } from "./recordsAtFirst";
import { refuseRename, type NewJob } from "./renames";

export interface Claim {
  target: Target;
  /** The URN of the component. */
  owner: string;
  /** With `adopt: true`. */
  candidate?: Candidate;
  /** With `retainOnDelete`. */
  isRetained?: boolean;
  /** To tell a new job from a renamed one. */
  newJob?: Omit<NewJob, "owner">;
}

/** What the same resource had claimed before. An alias gives it another owner. */
export interface EarlierClaim {
  owner: string;
  claimed: Target[];
}

export interface Claimed {
  /** This name, and previous ones that a move has not yet left. */
  claimed: Target[];
  /** What has been adopted. */
  adopted?: LiveObjects;
  recordUid?: string;
}

/** Only a new resource adopts. One that has lost its job to another must not take it back by leaving `adopt` in. */
export async function objectsToAdopt(
  { kubernetes }: Clients,
  { candidate, owner, target }: Claim,
  record: RolloutRecord | undefined,
  isNew: boolean,
): Promise<LiveObjects | undefined> {
  const isUnfinished = isOwnedBy(record, owner) && adoptionOf(record) !== undefined;
  if (isUnfinished && !candidate) refuseUnfinishedAdoption(record, target);
  return candidate && (isNew || isUnfinished) ? findLiveObjects(kubernetes, candidate, owner, record) : undefined;
}

/** For a name that is not adopted. */
export async function refuseTakenName(
  clients: Clients,
  claim: Claim,
  record: RolloutRecord | undefined,
  earlier?: EarlierClaim,
): Promise<void> {
  const { target, owner, newJob } = claim;
  refuseOtherOwner(record, target, earlier ? [owner, earlier.owner] : [owner]);
  // What runs under a name whose record this resource has lost is its own.
  const hasLostRecord =
    mayBeLost(record, earlier?.owner ?? owner) && earlier?.claimed.some((one) => sharesRecord(one, target));
  if (!hasLostRecord) await refuseNameInUse(clients.kubernetes, target, record);
  const isNewName = !earlier && !isActive(record);
  if (newJob && isNewName) refuseRename({ ...newJob, owner }, await recordsAtFirst(clients, target.namespace));
}

async function takeName(
  context: Context,
  target: Target,
  record: RolloutRecord | undefined,
  request: Request,
): Promise<RolloutRecord> {
  try {
    return (await reconcile(context, { target, record: record ?? EMPTY_RECORD }, request)).record;
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
    throw new Failure({
      summary: `There is no namespace "${target.namespace}".`,
      next: "Create it, or correct namespace.",
    });
  }
}

/** Whether a record that knows of no launch was made after the real one had been lost. */
async function runsUnrecorded({ drivers }: Context, target: Target, record: RolloutRecord): Promise<boolean> {
  return !launchOf(record) && (await drivers.of(target).findLaunch(target, {})) !== undefined;
}

/** Returns the earlier names under which the job may still live. The others are given up. */
async function keepPreviousNames(
  context: Context,
  { target, owner, isRetained }: Claim,
  earlier: EarlierClaim,
): Promise<Target[]> {
  const kept: Target[] = [];
  for (const previous of earlier.claimed.filter((one) => !sharesRecord(one, target))) {
    const record = await context.records.read(previous);
    // Its record is lost, and the job may not be.
    if (!record) kept.push(previous);
    if (!record || ![owner, earlier.owner].includes(ownerOf(record)?.urn ?? "")) continue;
    const isInUse = isActive(record) || (await runsUnrecorded(context, previous, record));
    const request: Request = isInUse ? { for: "claim", owner, isRetained } : { for: "release" };
    await reconcile(context, { target: previous, record }, request);
    if (isInUse) kept.push(previous);
  }
  return kept;
}

/** No object shows on which cluster a submitted job runs. So the cluster that it has yet to leave stays claimed. */
function previousClusters({ target }: Claim, earlier: EarlierClaim, record: RolloutRecord | undefined): Target[] {
  const present = launchOf(record)?.target;
  return earlier.claimed.filter((one) => {
    const isOtherCluster = sharesRecord(one, target) && one.cluster !== target.cluster;
    return isOtherCluster && traitsOf({ target: one }).isSubmitted && (!present || isSameTarget(one, present));
  });
}

/** An adoption that was killed before Pulumi had marked the custom resource is known only to the record. */
async function isOtherToolsResource({ kubernetes }: Clients, target: Target): Promise<boolean> {
  const resource = traitsOf({ target }).hasCustomResource && (await kubernetes.get(customResourceAt(target)));
  return resource !== undefined && !resource.metadata?.annotations?.[LAUNCH_ANNOTATION];
}

/** `resourceId` is that of the Pulumi resource which may release the name again. */
export async function claimName(
  clients: Clients,
  claim: Claim,
  resourceId: string,
  earlier?: EarlierClaim,
): Promise<Claimed> {
  const { target, owner, candidate, isRetained } = claim;
  const context = contextOf(clients);
  await refuseMissingOperator(clients.kubernetes, target);
  const record = await context.records.read(target);
  const isUntaken = earlier !== undefined && mayBeLost(record, owner) && (await isOtherToolsResource(clients, target));
  const adopted = await objectsToAdopt(clients, claim, record, !earlier || isUntaken);

  if (adopted && candidate) {
    const adoption = await describeAdoption(clients, candidate, adopted, launchOf(record));
    const taken = await takeName(context, target, record, { for: "adopt", owner, resourceId, ...adoption });
    await takeObjects(clients, candidate, adopted, launchOf(taken));
    // A Claim that --replace creates has the same owner, and its siblings are still in the stack.
    if (!earlier && adopted.adoption.from !== owner) await removeUnimported(clients, candidate, adopted);
  } else {
    await refuseTakenName(clients, claim, record, isUntaken ? undefined : earlier);
    await takeName(context, target, record, { for: "claim", owner, resourceId, isRetained });
  }
  const previous = earlier
    ? [...previousClusters(claim, earlier, record), ...(await keepPreviousNames(context, claim, earlier))]
    : [];
  return { claimed: [target, ...previous], adopted, recordUid: context.records.uidOf(target) };
}
