// What the record keeps of a job that has stopped.
import { pathOf, writerOf, type State } from "../record/launch";
import { faultOf, isOver, ranWell } from "../record/progress";
import type { Live, RolloutRecord } from "../record/record";
import { STATE_DOES_NOT_FIT } from "../status/causes";
import { hasRunToItsEnd, isToldByFlink } from "./newestState";
import { hasGraphInHaData } from "./observed";
import { isForgottenBatch } from "./restartReason";
import { settleRestore } from "./restores";
import type { Stopping } from "./stopStep";
import { stableAt, withState } from "./transitions";

function liveAtTheEnd({ step, live, status }: Stopping): Live {
  const launch = { ...live.launch, jobId: status.jobId ?? live.launch.jobId };
  if (live.step === "finished" || hasRunToItsEnd(status)) return { step: "finished", launch };
  // A job that vanishes while it is being stopped has not been forgotten.
  const isForgotten = step === live.step && step !== "submitting" && isForgottenBatch(live, status);
  return isForgotten ? { step: "forgotten", launch } : { ...live, launch };
}

function isStateCertain({ step, live, status, mode }: Stopping, state: State): boolean {
  if (mode === "stateless") return true;
  // The savepoint may have completed, and HA data never points to one. A pointer without a graph is left from such a stop.
  const mayHaveSavepoint = step === "savepointing" || !hasGraphInHaData(status);
  if (mayHaveSavepoint && state.kind === "high-availability") return false;
  // After the operator's upgrade, the state that a finished job started from may be known only to storage.
  const hasNoStateOfItsOwn = isOver(live) || live.launch.isBatch || hasRunToItsEnd(status);
  return hasNoStateOfItsOwn ? !live.launch.operatorUpgrade : isToldByFlink(status, state);
}

/** What a revert goes back to if it cannot read what this launch wrote. No other version's work may lie in between. */
function stableAfter({ stable }: RolloutRecord, stop: Stopping, state: State): RolloutRecord["stable"] {
  const { live } = stop;
  const { origin, revision } = live.launch;
  if (state.kind === "none") return undefined;
  // A version that has run well before is still the one to go back to, and from its newest state.
  if (ranWell(live) || (stable && stable.revision === writerOf(state))) return stableAt(state);

  // Its origin may be an earlier launch's. The operator's upgrade and its wait have seen to this.
  if (live.launch.operatorUpgrade) return stable;

  const hasWrittenNothing =
    faultOf(live) === STATE_DOES_NOT_FIT || (pathOf(state) === pathOf(origin) && isStateCertain(stop, state));
  const followsStable = pathOf(origin) === pathOf(stable?.state) || writerOf(origin) === revision;
  return hasWrittenNothing || followsStable ? stable : stableAt(origin);
}

export function stoppedAt(state: State, record: RolloutRecord, stop: Stopping): RolloutRecord {
  const isSubmissionOpen = (stop.step === "submitting" && !stop.status.flink?.job) || undefined;
  return settleRestore({
    ...withState(record, state),
    progress: { step: "stopped", was: liveAtTheEnd(stop), state, isSubmissionOpen },
    searchFor: isStateCertain(stop, state) ? undefined : "newer-state",
    stable: stableAfter(record, stop, state),
  });
}
