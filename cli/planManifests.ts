// What the operator does with a change to a hand-written custom resource.
import { isManifest, isRendered, subjectOf } from "../policies/subject";
import { changedFields, restartingFields } from "../sdk/spec/changes";
import { upgradeModeOf } from "../sdk/spec/configuration";
import { redact } from "../sdk/spec/redact";
import { isJob, type Spec } from "../sdk/spec/types";
import type { Consequence } from "./planConsequence";
import type { Step } from "../sdk/pulumi/previewJson";
import { resourceNameIn } from "../sdk/ownership/renames";
import { typeIn } from "../sdk/pulumi/urns";

/** What Pulumi prints for a secret, which can be the whole spec. */
const MASK = '"[secret]"';

const isStateful = (spec: Spec): boolean => isJob(spec) && upgradeModeOf(spec) !== "stateless";
const isSuspended = (spec: Spec): boolean => isJob(spec) && spec.job.state === "suspended";

function initialState(spec: Spec): string | undefined {
  if (!isJob(spec)) return undefined;
  return spec.job.initialSavepointPath ? `savepoint ${redact(spec.job.initialSavepointPath)}` : "empty state";
}

function update(before: Spec, after: Spec): Consequence | undefined {
  const nonce = "job.savepointRedeployNonce";
  const isRedeployed =
    isJob(after) && after.job.savepointRedeployNonce !== undefined && changedFields(before, after).includes(nonce);
  const fields = [...restartingFields(before, after), ...(isRedeployed ? [nonce] : [])];
  const turnsStateless = isStateful(before) && !isStateful(after);
  if (fields.length === 0)
    return turnsStateless
      ? { action: "turn-stateless", because: "job.upgradeMode changed", dropsState: true }
      : undefined;
  const because = `${fields.join(", ")} changed`;
  if (!isJob(after)) return { action: "restart-cluster", because, dropsState: false };

  const allowsNonRestored =
    isJob(before) && !before.job.allowNonRestoredState && after.job.allowNonRestoredState === true;
  const dropsState = turnsStateless || (isStateful(before) && (isRedeployed || allowsNonRestored));
  const kept = upgradeModeOf(after) === "savepoint" && !isSuspended(before) ? "a new savepoint" : "its newest state";
  const state = isRedeployed ? initialState(after) : isStateful(after) ? kept : "empty state";
  if (isSuspended(after))
    return { action: isSuspended(before) ? "stay-suspended" : "suspend", state, because, dropsState };
  return { action: isSuspended(before) ? "resume" : "restart", state, because, dropsState };
}

export function consequenceOfManifest({ op, urn, oldState, newState }: Step): Consequence | undefined {
  const type = typeIn(urn);
  if (!isManifest(type)) return undefined;
  const [before, after] = [oldState, newState].map((state) => {
    const resource = { type, urn, name: resourceNameIn(urn), props: state?.inputs };
    return state && !isRendered(resource) ? subjectOf(resource).spec : undefined;
  });
  if (op === "create" && after) {
    return isSuspended(after)
      ? { action: "create-suspended", dropsState: false }
      : { action: "start", state: initialState(after), dropsState: false };
  }
  const isMasked = [oldState, newState].some((state) => JSON.stringify(state?.inputs?.spec)?.includes(MASK));
  const unseen = { action: "restart", because: "a secret in it may have changed", dropsState: false } as const;
  if (op === "update" && before && after) return update(before, after) ?? (isMasked ? unseen : undefined);
  const dropsState = (before !== undefined && isStateful(before)) || JSON.stringify(oldState?.inputs?.spec) === MASK;
  // The operator forgets where a deleted resource's state is.
  if (op === "delete" && before) {
    const because = "it was removed from the program";
    if (oldState?.retainOnDelete) return { action: "abandon", because, dropsState: false };
    return { action: "stop", because, dropsState };
  }
  if (op !== "replace" || !before || !after) return undefined;
  const action = isJob(after) ? "restart" : "restart-cluster";
  return { action, state: initialState(after), because: "it is replaced", dropsState };
}
