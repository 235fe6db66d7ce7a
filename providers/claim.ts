// The first of a component's children, and so the last to be deleted. It owns the name, and notices a job that has ended.
import { hasDrift, isCustomResourceGone } from "../sdk/lifecycle/refresh";
import { adoptedOf, restAddressOf, type Adopted } from "../sdk/ownership/adoption";
import { claimName, type Claim } from "../sdk/ownership/claim";
import { HAS_REPLACED_PROVIDER, isGivenUp, judgeClusterChange, REPLACES_OBJECTS } from "../sdk/ownership/clusterChange";
import type { LiveObjects } from "../sdk/ownership/liveObjects";
import { isClaimDue, previewClaim, type HeldClaim } from "../sdk/ownership/previewClaim";
import { releaseNames } from "../sdk/ownership/release";
import { PartialFailure } from "../sdk/pulumi/providerErrors";
import type { StoredProvider } from "../sdk/pulumi/providerSettings";
import { sharesRecord } from "../sdk/record/names";
import type { Target } from "../sdk/spec/types";
import type { Clients } from "../sdk/status/clients";
import { checkFailure } from "../sdk/status/failure";
import type { Checking, Methods, ReadingAndDeleting } from "./methods";
import type { CommonProps, Operate } from "./operation";

export interface ClaimInputs extends CommonProps, StoredProvider, Pick<Claim, "candidate" | "isRetained" | "newJob"> {
  place: Target;
  /** These two are added by `check`, as a preview takes the inputs for the outputs. */
  adopted?: Adopted;
  restAddress?: string;
  /** Added by `check` for a new resource. A component that an older library created gains no child. */
  hasFinalizer?: boolean;
}

export interface ClaimOutputs extends Omit<ClaimInputs, "candidate" | "newJob" | keyof StoredProvider> {
  /** This name, and previous ones that a move has not yet left. */
  claimed: Target[];
  /** Which Kubernetes cluster the record is in. */
  home: { server: string; recordUid?: string };
  /** Set by a refresh that finds the job ended or gone, to a new value each time. */
  trouble: string;
  /** Whether that refresh also found the custom resource gone. */
  isResourceGone?: boolean;
}

function claimOf({ place, owner, candidate, isRetained, newJob }: ClaimInputs): Claim {
  return { target: place, owner, candidate, isRetained, newJob };
}

function heldClaimOf(resourceId: string, { place, owner, connection, isRetained, home }: ClaimOutputs): HeldClaim {
  return { target: place, owner, connection, isRetained, resourceId, ...home };
}

/** What the other children need to know of an adoption. The Service keeps its address for as long as it keeps its name. */
function importsOf(
  news: ClaimInputs,
  olds: Partial<ClaimInputs> | undefined,
  found?: LiveObjects,
): Pick<ClaimInputs, "adopted" | "restAddress"> {
  if (found) return { adopted: adoptedOf(found), restAddress: restAddressOf(found) };
  const keepsName = olds?.place && sharesRecord(olds.place, news.place);
  return { adopted: undefined, restAddress: keepsName ? olds.restAddress : undefined };
}

async function claim(clients: Clients, id: string, news: ClaimInputs, olds?: ClaimOutputs): Promise<ClaimOutputs> {
  const { claimed, adopted, recordUid } = await claimName(clients, claimOf(news), id, olds);
  const { candidate, newJob, provider, isProviderStored, ...kept } = news;
  const home = { server: await clients.kubernetes.server(), recordUid };
  return {
    ...kept,
    ...importsOf(news, olds, adopted),
    claimed,
    home,
    trouble: olds?.trouble ?? "",
    isResourceGone: olds?.isResourceGone,
  };
}

async function refuseClusterChange(clients: Clients, id: string, olds: ClaimOutputs, news: ClaimInputs): Promise<void> {
  const { connection, isProviderStored } = news;
  if (!(await judgeClusterChange(clients, heldClaimOf(id, olds), connection))) return;
  if (!isProviderStored) throw checkFailure(REPLACES_OBJECTS);
  // Pulumi compares the next run's settings with these, and so must the Claim.
  throw new PartialFailure(checkFailure(HAS_REPLACED_PROVIDER).message, id, { ...olds, connection });
}

type ClaimProvider = Checking<ClaimInputs> & Methods<ClaimInputs, ClaimOutputs> & ReadingAndDeleting<ClaimOutputs>;

export const claimProvider = (operate: Operate): ClaimProvider => ({
  // In a preview this is the only method that runs for a new resource, so a name in use is refused here already.
  check: (olds, news) =>
    operate(
      news,
      async (clients) => {
        const isNew = !olds.place;
        const { isChecked, adopted } = await previewClaim(clients, claimOf(news), news.connection, isNew);
        const imports = importsOf(news, olds, adopted);
        // It grows with the program, so it is stored only if it still has to be checked when the resource is created.
        const newJob = isNew && !isChecked ? news.newJob : undefined;
        const hasFinalizer = isNew || olds.hasFinalizer;
        // Pulumi compares another provider with the one that the objects have, in every run until they have moved.
        const isProviderStored = news.isProviderStored && olds.provider === news.provider;
        const isChanged = imports.adopted ?? imports.restAddress ?? news.newJob ?? hasFinalizer ?? news.provider;
        return isChanged ? { inputs: { ...news, ...imports, newJob, hasFinalizer, isProviderStored } } : {};
      },
      { isImpatient: true },
    ),

  diff: (id, olds, news) =>
    operate(
      news,
      async (clients) => ({
        changes: await isClaimDue(
          clients,
          claimOf(news),
          news.connection,
          heldClaimOf(id, olds),
          news.isProviderStored,
        ),
      }),
      { isImpatient: true },
    ),

  create: (inputs) =>
    operate(inputs, async (clients) => {
      const id = clients.newId();
      return { id, outs: await claim(clients, id, inputs) };
    }),

  update: (id, olds, news) =>
    operate(news, async (clients) => {
      await refuseClusterChange(clients, id, olds, news);
      return { outs: await claim(clients, id, news, olds) };
    }),

  read: (id, props) =>
    operate(
      props,
      async (clients) => {
        if (!(await hasDrift(clients, props.claimed))) return { id, props };
        const isResourceGone = (await isCustomResourceGone(clients, props.place)) || undefined;
        return { id, props: { ...props, trouble: new Date(clients.now()).toISOString(), isResourceGone } };
      },
      { isImpatient: true, isStored: true },
    ),

  delete: (id, props) =>
    operate(
      props,
      async (clients) => {
        if (await isGivenUp(clients, props.connection, props.place)) return;
        await releaseNames(clients, props.claimed, props.owner, id);
      },
      { isStored: true },
    ),
});
