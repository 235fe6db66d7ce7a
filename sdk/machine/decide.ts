// The state machine. Every change to a record is decided here, and it is right after a crash at any point.
import type { RolloutRecord } from "../record/record";
import { decideAdopt } from "./adopt";
import { decideClusterDelete, decideClusterMoveOut, decideClusterRestart, decideClusterRollout } from "./cluster";
import type { Decision } from "./decision";
import { decideDelete } from "./delete";
import { decideNoteFailure, withHistory } from "./history";
import { decideMoved, decideMoveOut } from "./move";
import type { Observed } from "./observed";
import { withOwnFiles } from "./ownFiles";
import { decideClaim, decideFinalizer, decideRelease } from "./ownership";
import { decideRecover } from "./recover";
import type { Request } from "./request";
import { decideRollout } from "./rollout";
import { traitsOf } from "./traits";
import { decideWait } from "./wait";
import { settleHeldCluster } from "./warm";
import { launchOf } from "../record/progress";

function decideRequest(record: RolloutRecord, request: Request, observed: Observed): Decision {
  switch (request.for) {
    case "rollout":
      return traitsOf(request.desired).hostsJobs
        ? decideClusterRollout(record, request, observed)
        : decideRollout(record, request, observed);
    case "note-failure":
      return decideNoteFailure(record, request, observed);
    case "wait":
      return decideWait(record, request, observed);
    case "delete": {
      const launch = launchOf(record);
      return launch && traitsOf(launch).hostsJobs
        ? decideClusterDelete(record, observed)
        : decideDelete(record, request, observed);
    }
    case "move-out":
      return traitsOf(request.desired).hostsJobs
        ? decideClusterMoveOut(record, request, observed)
        : decideMoveOut(record, request, observed);
    case "moved":
      return decideMoved(record, request);
    case "cluster-restart":
      return decideClusterRestart(record, request, observed);
    case "recover":
      return decideRecover(record, request, observed);
    case "claim":
      return decideClaim(record, request);
    case "finalizer":
      return decideFinalizer(record, request);
    case "adopt":
      return decideAdopt(record, request, observed);
    case "release":
      return decideRelease(record, request);
  }
}

const SETTLES_HELD_CLUSTER: Request["for"][] = ["rollout", "note-failure", "delete", "move-out"];

export function decide(record: RolloutRecord, request: Request, observed: Observed): Decision {
  const settling = SETTLES_HELD_CLUSTER.includes(request.for) ? settleHeldCluster(record, observed) : undefined;
  const decision = settling ?? decideRequest(record, request, observed);
  if (decision.record === record) return decision;
  return { ...decision, record: withOwnFiles(record, withHistory(record, decision, request, observed)) };
}
