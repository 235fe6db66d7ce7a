// Reads records in format 1. Pulumi's state still keeps a launch in that format, so that goes both ways.
import { z } from "zod";
import { withoutUndefined } from "../spec/tree";
import { LAUNCH, NO_STATE, STATE, TARGET, writerOf, type State } from "./launch";
import { faultOf, hasRun, wasSeenRunning } from "./progress";
import { ADOPTION, RECORD_FORMAT, SPEC, type Live, type Ownership, type Progress, type RolloutRecord } from "./record";

const text = z.string().optional();
const flag = z.boolean().optional();

const LAUNCH_1 = LAUNCH.omit({
  target: true,
  origin: true,
  operatorUpgrade: true,
  fieldManager: true,
  isSameSubmission: true,
  rollsBackTo: true,
  rollback: true,
  mayDropState: true,
  unusedRestores: true,
}).extend({
  place: TARGET,
  restore: LAUNCH.shape.restore.unwrap().omit({ lacksFile: true }).optional(),
  handOver: z.object({ error: text, outdatedSavepoint: text, revision: text, jobId: text }).optional(),
  isOriginRecorded: flag,
  hasRun: flag,
  isUnwatched: flag,
  hasFinished: flag,
  isForgotten: flag,
  isRemoved: flag,
  fault: text,
});

export const RECORD_1 = z
  .object({
    format: z.literal(1),
    owner: text,
    holders: z.object({ claim: text, job: text }),
    isHome: flag,
    retained: z.object({ spec: SPEC.optional() }).optional(),
    adoption: ADOPTION.optional(),
    step: z.enum(["submitting", "launched", "savepointing", "cancelling", "stopped"]),
    launch: LAUNCH_1.optional(),
    triggerId: text,
    isSubmissionOpen: flag,
    fieldManager: text,
    state: STATE,
    isUnverified: flag,
    isUnsearched: flag,
    states: z.array(STATE).optional(),
    earlierState: STATE.optional(),
    hasEverRun: flag,
    restores: z.array(z.string()),
    restoredFrom: z.record(z.string(), z.string()).optional(),
  })
  .refine(({ step, launch }) => step === "stopped" || launch !== undefined, { path: ["launch"] })
  .refine(({ step, triggerId }) => step !== "savepointing" || triggerId !== undefined, { path: ["triggerId"] });

export type Launch1 = z.infer<typeof LAUNCH_1>;
export type Record1 = z.infer<typeof RECORD_1>;

export function liveFromFormat1(stored: Launch1, origin: State = NO_STATE, fieldManager?: string): Live {
  const {
    place,
    handOver,
    isOriginRecorded,
    hasRun,
    isUnwatched,
    hasFinished,
    isForgotten,
    isRemoved,
    fault,
    ...rest
  } = stored;
  const operatorUpgrade = handOver && { ...handOver, isOriginKnown: isOriginRecorded };
  const launch = { ...rest, target: place, origin, operatorUpgrade, fieldManager };
  if (hasFinished) return { step: "finished", launch };
  if (isForgotten) return { step: "forgotten", launch };
  const stepAfterRunning = isUnwatched ? "unwatched" : "ready";
  if (fault !== undefined) return { step: "failed", launch, fault, after: hasRun ? stepAfterRunning : "starting" };
  return { step: hasRun || launch.isSuspended ? stepAfterRunning : "starting", launch };
}

/** Without what only the record needs, which keeps Pulumi's state small. */
export function launchInFormat1(live: Live): Launch1 {
  const {
    target,
    origin,
    operatorUpgrade,
    fieldManager,
    autoscaler,
    isUnproven,
    restore,
    isSameSubmission,
    rollsBackTo,
    rollback,
    mayDropState,
    unusedRestores,
    ...rest
  } = live.launch;
  const { isOriginKnown, ...handOver } = operatorUpgrade ?? {};
  return {
    ...rest,
    place: target,
    handOver: operatorUpgrade && handOver,
    isOriginRecorded: isOriginKnown,
    hasRun: hasRun(live) || undefined,
    isUnwatched: (hasRun(live) && !wasSeenRunning(live)) || undefined,
    hasFinished: live.step === "finished" || undefined,
    isForgotten: live.step === "forgotten" || undefined,
    fault: faultOf(live),
  };
}

function ownershipOf({ owner, holders, isHome, retained, adoption }: Record1): Ownership {
  if (!owner) return { status: "released" };
  return { status: isHome ? "active" : "reserved", owner: { urn: owner, resourceIds: holders, retained }, adoption };
}

function progressOf({ step, launch, state, triggerId = "", isSubmissionOpen, fieldManager }: Record1): Progress {
  const was = launch && liveFromFormat1(launch, state, fieldManager);
  if (step === "stopped" || !was)
    return { step: "stopped", was, state, isSubmissionOpen, wasDeleted: launch?.isRemoved };
  if (step === "savepointing") return { step, was, triggerId };
  if (step === "cancelling") return { step, was };
  return step === "submitting" ? { step, launch: was.launch } : was;
}

function searchOf({ isUnsearched, isUnverified }: Record1): RolloutRecord["searchFor"] {
  if (isUnsearched) return "any-state";
  return isUnverified ? "newer-state" : undefined;
}

export function fromFormat1(stored: Record1): RolloutRecord {
  const { earlierState, restores, restoredFrom, states = [], hasEverRun = false } = stored;
  const revision = writerOf(earlierState);
  return withoutUndefined({
    format: RECORD_FORMAT,
    ownership: ownershipOf(stored),
    progress: progressOf(stored),
    searchFor: searchOf(stored),
    states,
    stable: earlierState && revision !== undefined ? { revision, state: earlierState } : undefined,
    restores: restores.map((id) => ({ id, from: restoredFrom?.[id] })),
    hasEverRun,
  });
}
