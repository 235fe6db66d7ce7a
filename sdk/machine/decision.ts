// The machine's answer: the record to write, and what to do once it is written.
import type { SavepointRequest } from "../clients/flinkTypes";
import type { PodPort } from "../clients/tunnel";
import type { Launch, WarmLaunch } from "../record/launch";
import type { Live, RolloutRecord } from "../record/record";
import type { Search } from "../render/searchPod";
import type { ClusterTarget, Target } from "../spec/types";
import type { WaitOptions } from "../spec/wait";
import type { Explanation } from "../status/condition";
import type { Observed, TargetRecord } from "./observed";
import type { Rehearsal } from "./rehearsal";
import type { Remembered, Request } from "./request";

/** A job as the JobManager that answered knows it. */
export interface RunningJob {
  jobManager: PodPort;
  jobId: string;
}

/** What becomes of the HA data when a cluster's pods are removed. */
export type HaData = "clear" | "keep" | "keep-checkpoints";

/** These only read, or try something apart from the job. */
type Reading =
  | { do: "continue" }
  | { do: "observe"; launch: Launch; triggerId?: string; isRemoved?: boolean }
  | { do: "observeJobs"; cluster: Target; owner?: string }
  | { do: "findLaunch"; target: Target; remembered: Remembered }
  | { do: "check"; launch: Launch; skipsCheckPod?: boolean; search?: Search; rehearsal?: Rehearsal }
  | { do: "keepStable"; launch: Launch }
  | { do: "search"; search: Search }
  | { do: "wait"; live: Live; options: WaitOptions };

type Change =
  | { do: "savepoint"; launch: Launch; job: RunningJob; request: SavepointRequest }
  | { do: "cancel"; launch: Launch; job: RunningJob }
  | { do: "remove"; launch: Launch; haData: HaData; heldCluster?: string }
  /** These four are a warm upgrade's. */
  | { do: "hold"; launch: WarmLaunch }
  | { do: "preventRestart"; launch: Launch }
  | { do: "handOver"; launch: WarmLaunch }
  | { do: "removeHeld"; target: Target; clusterId: string }
  /** Takes a session job's graph out of the HA data, so that the cluster's next JobManager does not recover it. */
  | { do: "removeGraph"; launch: Launch }
  | { do: "clearHaData"; target: ClusterTarget; heldCluster?: string }
  | { do: "createSuspended"; launch: Launch; fieldManager: string; choices?: Record<string, string> }
  | { do: "submit"; launch: Launch }
  /** Runs the same loop on other records. */
  | { do: "changeOthers"; others: (TargetRecord & { request: Request })[] };

/** These end the loop. At "awaitApply" the launch's objects are applied, and a wait request takes it from there. */
export type Ending =
  | { do: "awaitApply" }
  | { do: "deleteRecord" }
  /** A wait that has failed is done too, with its fault. */
  | { do: "done"; fault?: Explanation }
  | { do: "fail"; fault: Explanation };

export type Action = Reading | Change | Ending;

// As records, so that the compiler refuses an action that is left out.
const ENDINGS: Record<Ending["do"], true> = { awaitApply: true, deleteRecord: true, done: true, fail: true };
const CHANGES: Record<Change["do"], true> = {
  savepoint: true,
  cancel: true,
  remove: true,
  hold: true,
  preventRestart: true,
  handOver: true,
  removeHeld: true,
  removeGraph: true,
  clearHaData: true,
  createSuspended: true,
  submit: true,
  changeOthers: true,
};

export const isEnding = (action: Action): action is Ending => action.do in ENDINGS;

export const changesJob = (action: Action): action is Change => action.do in CHANGES;

/** A status is out of date after anything that takes time or changes the job. The machine then asks for a new one. */
export function afterAction(observed: Observed, action: Action): Observed {
  const keepsStatus = action.do === "continue" || action.do === "observeJobs";
  return keepsStatus ? observed : { ...observed, status: undefined, jobs: undefined };
}

export interface Message {
  level: "progress" | "info" | "warn";
  text: string;
}

export interface Decision {
  record: RolloutRecord;
  action: Action;
  messages?: Message[];
  /** What the run is to remember of this decision. */
  noted?: Partial<Observed>;
}

export const progressLine = (text: string): Message => ({ level: "progress", text });
export const info = (text: string): Message => ({ level: "info", text });
export const warn = (text: string): Message => ({ level: "warn", text });

export const CONTINUE: Action = { do: "continue" };

export const observe = (record: RolloutRecord, launch: Launch): Decision => ({
  record,
  action: { do: "observe", launch },
});

export const done = (record: RolloutRecord): Decision => ({ record, action: { do: "done" } });

export const fail = (record: RolloutRecord, fault: Explanation): Decision => ({
  record,
  action: { do: "fail", fault },
});
