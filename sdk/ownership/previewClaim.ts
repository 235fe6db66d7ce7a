// What a preview can find out about a claim, and refuse. It goes on without if the cluster cannot be read.
import type { Connection } from "../clients/connection";
import { ifReachable } from "../lifecycle/ifReachable";
import { adoptionOf, ownerOf } from "../record/ownership";
import { launchOf } from "../record/progress";
import { RecordStore } from "../record/recordStore";
import { digest } from "../spec/digest";
import { holdsUnknown } from "../spec/marks";
import { isSameTarget } from "../spec/types";
import type { Clients } from "../status/clients";
import { checkFailure, Failure } from "../status/failure";
import { announceAdoption } from "./adoption";
import { objectsToAdopt, refuseTakenName, type Claim } from "./claim";
import { judgeClusterChange, REPLACES_OBJECTS, type ClaimedAt } from "./clusterChange";
import type { LiveObjects } from "./liveObjects";
import { refuseOtherOwner, refuseUnfinishedAdoption } from "./refusals";

export interface PreviewedClaim {
  /** False if the cluster could not be read. */
  isChecked: boolean;
  adopted?: LiveObjects;
}

async function checkClaim(clients: Clients, claim: Claim, isNew: boolean): Promise<PreviewedClaim> {
  const record = await new RecordStore(clients.kubernetes).read(claim.target);
  const adopted = await objectsToAdopt(clients, claim, record, isNew);
  if (adopted && claim.candidate) announceAdoption(clients.report, claim.candidate, adopted, launchOf(record));
  else if (isNew) await refuseTakenName(clients, claim, record);
  return { isChecked: true, adopted };
}

export async function previewClaim(
  clients: Clients,
  claim: Claim,
  connection: Connection,
  isNew: boolean,
): Promise<PreviewedClaim> {
  if (!isNew && !claim.candidate) return { isChecked: true };
  try {
    if (!holdsUnknown([claim.target, connection])) return await checkClaim(clients, claim, isNew);
  } catch (error) {
    if (error instanceof Failure || error instanceof TypeError) throw error;
  }
  if (claim.candidate && isNew)
    clients.report.warn(
      "The cluster cannot be read yet, so only pulumi up can tell whether there is anything to adopt.",
    );
  return { isChecked: false };
}

export interface HeldClaim extends ClaimedAt, Pick<Claim, "owner" | "isRetained"> {
  resourceId: string;
}

/** Whether the name has to be claimed again. */
export async function isClaimDue(
  clients: Clients,
  claim: Claim,
  connection: Connection,
  held: HeldClaim,
  isProviderStored = false,
): Promise<boolean> {
  const { target, owner, isRetained } = claim;
  const read = await ifReachable(clients, !holdsUnknown(connection), async () => {
    // Only an update can note that it has refused the stored settings.
    if ((await judgeClusterChange(clients, held, connection)) && !isProviderStored)
      throw checkFailure(REPLACES_OBJECTS);
    return holdsUnknown(target) ? undefined : new RecordStore(clients.kubernetes).read(target);
  });
  const record = read?.value;
  const keepsTarget = isSameTarget(held.target, target);
  refuseOtherOwner(record, target, [owner, held.owner], held.isRetained && keepsTarget);
  if (!claim.candidate) refuseUnfinishedAdoption(record, target);

  const isUnchanged =
    keepsTarget &&
    owner === held.owner &&
    isRetained === held.isRetained &&
    digest(connection) === digest(held.connection);
  // The record must stop calling the objects retained before the first of them loses that option.
  const isWronglyRetained = ownerOf(record)?.retained !== undefined && !isRetained;
  const isHeld = !read || ownerOf(record)?.resourceIds.claim === held.resourceId;
  return !isUnchanged || !isHeld || isWronglyRetained || adoptionOf(record) !== undefined;
}
