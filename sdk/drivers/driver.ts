// What a rollout does differently for an application, a session job and a session cluster under each manager.
import type { CheckOptions } from "../check/check";
import type { SecretData } from "../check/trialSecret";
import type { SavepointRequest } from "../clients/flinkTypes";
import type { PodPort } from "../clients/tunnel";
import type { HaData, RunningJob } from "../machine/decision";
import type { EndOfWait, LaunchStatus, SubmitResult } from "../machine/observed";
import type { Rehearsal } from "../machine/rehearsal";
import type { Remembered } from "../machine/request";
import type { Launch, WarmLaunch } from "../record/launch";
import type { Live } from "../record/record";
import type { Rendered } from "../render";
import type { Objects } from "../render/objects";
import type { ClusterTarget, Configuration, Spec, Target } from "../spec/types";
import type { WaitOptions } from "../spec/wait";

/** The desired version, whole. */
export interface Version {
  spec: Spec;
  /** After the transforms. */
  objects: Objects;
  /** The configuration of a session job's cluster. */
  inherited?: Configuration;
  /** The version before it, as the stack remembers that. */
  running?: Rendered;
  /** What its Secret is to hold. */
  secret?: SecretData;
  /** Of a session job's jar, if that is on its JobManager already. */
  jarId?: string;
}

export interface ObserveOptions {
  /** Of the savepoint to ask after. */
  triggerId?: string;
  /** Whether this run has removed the launch's objects. */
  isRemoved?: boolean;
}

/** The root cause, if Flink refuses a request. What came of one that it took is for the next observation to tell. */
export type Refusal = string[] | undefined;

/** Throws if another run has written the record. What was read before this passes is not that run's. */
export type RefuseIfChanged = () => Promise<void>;

export interface Driver {
  /** Paces the loop that calls it. */
  observe(launch: Launch, options?: ObserveOptions): Promise<LaunchStatus>;
  wait(live: Live, options: WaitOptions): Promise<EndOfWait>;
  /** Whether what runs the target is there. This needs no route to Flink, so a preview can ask. */
  exists(target: Target): Promise<boolean>;
  /** What runs under the target's name, for a record that is gone. Absent if nothing of it is left. */
  findLaunch(target: Target, remembered: Remembered): Promise<Live | undefined>;

  /** Throws if the version cannot run. Touches nothing that does. */
  check(version: Version, launch: Launch, options: CheckOptions): Promise<void>;
  /** Throws if its `main()` fails, or its operators do not fit the state. */
  rehearse(version: Version, launch: Launch, rehearsal: Rehearsal): Promise<void>;
  savepoint(job: RunningJob, request: SavepointRequest): Promise<Refusal>;
  cancel(job: RunningJob): Promise<Refusal>;
  /** Returns once nothing is left that could run the launch. A held cluster stays. */
  remove(launch: Launch, haData: HaData, refuseIfChanged: RefuseIfChanged, heldCluster?: string): Promise<void>;
  /** For HA data that no launch takes over. */
  clearHaData(target: ClusterTarget): Promise<void>;
  /** Comes before that. If the record was lost in a warm upgrade, nothing else leads to the second cluster. */
  removeWarmClusters?(target: Target, refuseIfChanged: RefuseIfChanged, except?: string): Promise<void>;
  /** For a warm upgrade, like the next three. Returns what keeps a second cluster from running, if anything does. */
  hold?(version: Version, launch: WarmLaunch): Promise<string | undefined>;
  /** For a job that has ended. Sees to it that no JobManager runs it again, without waiting for pods to go. */
  preventRestart?(launch: Launch): Promise<void>;
  /** Starts the held job, and removes the rest of the old cluster. Returns when the job was first seen to run. */
  handOver?(launch: WarmLaunch, refuseIfChanged: RefuseIfChanged): Promise<number | undefined>;
  removeHeld?(target: Target, clusterId: string, refuseIfChanged: RefuseIfChanged): Promise<void>;
  /** For a job that has no object. Any other is started by applying its objects. */
  submit?(version: Version, launch: Launch): Promise<SubmitResult>;
  /** For a job that is submitted. Keeps its cluster's next JobManager from recovering it. */
  removeGraph?(launch: Launch): Promise<void>;
  /** For a job that is submitted. Returns the id of a copy of the running launch's jar, if a rollback will need one. */
  keepJar?(stable: Spec, next: Spec, launch: Launch): Promise<string | undefined>;
  /** Deletes that copy, if there is one. */
  forgetJar?(target: Target, jobManager: PodPort): Promise<void>;
  /** For a custom resource that was removed. Pulumi still has it in its state, and will update it. `choices` are its autoscaler's. */
  createSuspended?(
    version: Version,
    launch: Launch,
    fieldManager: string,
    choices?: Record<string, string>,
  ): Promise<void>;
  /** Removes what its manager keeps about a name that the job has left for good. */
  forget?(target: Target): Promise<void>;
  /** Removes what was needed only to start a version. */
  close(): Promise<void>;
}
