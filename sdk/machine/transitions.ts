// The small changes to a record that the decisions are made of.
import { lastKnown, pathOf, writerOf, type Launch, type State } from "../record/launch";
import { hasRun, isLiveStep, stateOf, wasSeenRunning } from "../record/progress";
import type { Live, RolloutRecord } from "../record/record";

const KEPT_STATES = 10;

export function withLaunchFields(live: Live, fields: Partial<Launch>): Live {
  return { ...live, launch: { ...live.launch, ...fields } };
}

/** Replaces the last launch, and leaves a stop that is under way or over as it is. */
export function withLive(record: RolloutRecord, live: Live): RolloutRecord {
  const { progress } = record;
  return { ...record, progress: isLiveStep(progress) ? live : { ...progress, was: live } };
}

export function failed(live: Live, fault: string): Live {
  const stepAfterRunning = wasSeenRunning(live) ? "ready" : "unwatched";
  return { step: "failed", launch: live.launch, fault, after: hasRun(live) ? stepAfterRunning : "starting" };
}

/** No pointer to state is overwritten: each goes into the list first. */
function statesWith(record: RolloutRecord, state: State): State[] {
  const pointers = [...record.states, stateOf(record), state].flatMap((one) => lastKnown(one) ?? []);
  const paths = pointers.map(pathOf);
  return pointers.filter((one, index) => pathOf(one) && paths.indexOf(pathOf(one)) === index).slice(-KEPT_STATES);
}

/** Sets what the job has stopped at, or else what it started from. */
export function withState(record: RolloutRecord, state: State): RolloutRecord {
  const { progress } = record;
  const listed = { ...record, states: statesWith(record, state) };
  if (progress.step === "stopped") return { ...listed, progress: { ...progress, state } };
  return withLive(listed, withLaunchFields(isLiveStep(progress) ? progress : progress.was, { origin: state }));
}

/** For a launch that has made no state of its own. */
export function asStopped(record: RolloutRecord): RolloutRecord {
  const { progress } = record;
  if (progress.step === "stopped") return record;
  const was = isLiveStep(progress) ? progress : progress.was;
  // A suspended launch keeps the id of an open submission for the launch after it.
  const isSubmissionOpen = was.launch.reusesJobId;
  return { ...record, progress: { step: "stopped", was, state: stateOf(record), isSubmissionOpen } };
}

export function withoutLaunch(record: RolloutRecord): RolloutRecord {
  return { ...record, progress: { step: "stopped", state: stateOf(record) } };
}

/** State is something to go back to only if it is known which version wrote it. */
export function stableAt(state: State): RolloutRecord["stable"] {
  const revision = writerOf(state);
  return revision === undefined ? undefined : { revision, state };
}

export function activated(record: RolloutRecord): RolloutRecord {
  const { ownership } = record;
  return ownership.status === "reserved" ? { ...record, ownership: { ...ownership, status: "active" } } : record;
}

export function released(record: RolloutRecord): RolloutRecord {
  const { progress } = record;
  const unowned: RolloutRecord = { ...record, ownership: { status: "released" } };
  const live = isLiveStep(progress) ? progress : progress.was;
  // The next owner's stack has a field manager of its own.
  return live ? withLive(unowned, withLaunchFields(live, { fieldManager: undefined, autoscaler: undefined })) : unowned;
}
