// What the machine can be asked to do with one record.
import type { Retention } from "../record/history";
import type { Restore } from "../record/launch";
import type { Adoption, Live, Owner, RolloutRecord } from "../record/record";
import type { Target } from "../spec/types";
import type { WaitOptions } from "../spec/wait";
import type { Explanation } from "../status/condition";
import type { Desired } from "./desired";

/** What the owner's stack remembers of its last rollout. A killed run may have outdated it. */
export interface LastRollout {
  live: Live;
  restores: Restore[];
  /** Of the arguments that it was launched with, for a record that has no restart revision. */
  revisions?: Pick<Desired, "revision" | "restartRevision">;
}

/** Bring the job or cluster to where the desired version's objects may be applied. */
export interface RolloutRequest {
  for: "rollout";
  owner: string;
  desired: Desired;
  last?: LastRollout;
  /** Whether the last rollout's record is gone, and nothing of it runs. */
  isLost?: boolean;
  /** Every name that the owner has claimed and not yet given up. */
  claimed?: Target[];
  /** Whether a refresh has dropped the custom resource from Pulumi's state, so that Pulumi will create it. */
  isResourceGone?: boolean;
  /** The arguments that have changed since the last rollout, for the history. */
  changed?: string[];
}

/** Add a rollout to the history that has failed before it launched anything. */
export interface NoteFailureRequest extends Pick<RolloutRequest, "desired" | "changed"> {
  for: "note-failure";
  fault: Explanation;
  hasStoppedJob: boolean;
}

/** Wait until the launch whose objects have been applied has reached its goal. */
export interface WaitRequest {
  for: "wait";
  launchId: string;
  options: WaitOptions;
  /** The Pulumi resource that may delete the job from now on. Absent for a rollback, which no program has asked for. */
  resourceId?: string;
  retained?: Owner["retained"];
  retention?: Retention;
  /** For a launch that does not say what it runs. */
  program?: string;
}

export interface DeleteRequest {
  for: "delete";
  onDelete?: "savepoint" | "cancel";
  timeoutMs: number;
}

/** As much of a launch as the owner's stack remembers. */
export interface Remembered {
  launchId?: string;
  jobId?: string;
  live?: Live;
  restores?: Restore[];
}

/** Give a record again to whatever runs without one. */
export interface RecoverRequest {
  for: "recover";
  owner: string;
  target: Target;
  remembered: Remembered;
  resourceIds?: Owner["resourceIds"];
}

/** Take the name, or keep it under a new URN. */
export interface ClaimRequest {
  for: "claim";
  owner: string;
  /** Absent for a previous name, whose resource ids stay as they are. */
  resourceId?: string;
  isRetained?: boolean;
}

/** Note which Pulumi resource stops the job if the one that waits for it was never created. */
export interface FinalizerRequest {
  for: "finalizer";
  resourceId: string;
}

/** Take over what runs under the name. */
export interface AdoptRequest {
  for: "adopt";
  owner: string;
  resourceId: string;
  adoption: Adoption;
  /** Absent unless the adoption keeps the launch. */
  desired?: Desired;
  /** What another tool's custom resource says. */
  resource?: { wasDeployed: boolean; jobId?: string; initialSavepointPath?: string; redeployNonce?: number };
}

/** Give up the name. */
export interface ReleaseRequest {
  for: "release";
  /** The record of the name that the job was moving from, if it never got here. */
  movingFrom?: RolloutRecord;
  /** Whether a custom resource that was being adopted is left to the tool that applied it. */
  isLeftToOthers?: boolean;
}

/** For the name that a job or cluster is moving from: get ready to be left. */
export interface MoveOutRequest {
  for: "move-out";
  owner: string;
  desired: Desired;
}

/** For the same name, once the new one's record has taken over. */
export interface MovedRequest {
  for: "moved";
  to: Target;
}

/** For a session job whose cluster is about to restart. */
export interface ClusterRestartRequest {
  for: "cluster-restart";
  /** Whether the cluster could not bring the job back. */
  mustStop: boolean;
  timeoutMs: number;
}

export type Request =
  | RolloutRequest
  | NoteFailureRequest
  | WaitRequest
  | DeleteRequest
  | RecoverRequest
  | ClaimRequest
  | FinalizerRequest
  | AdoptRequest
  | ReleaseRequest
  | MoveOutRequest
  | MovedRequest
  | ClusterRestartRequest;
