// The last of a component's children. It waits and explains; being deleted first, it also takes the final savepoint.
import { isSameStoreAndJob } from "../sdk/artifacts/references";
import { keepOnly, letGo } from "../sdk/artifacts/storeCleanUp";
import { deleteJob } from "../sdk/lifecycle/delete";
import { refreshedPhase } from "../sdk/lifecycle/refresh";
import { refuseReplacement } from "../sdk/lifecycle/replacement";
import { ifReachable } from "../sdk/lifecycle/ifReachable";
import { isWaitDue, waitForLaunch } from "../sdk/lifecycle/wait";
import { isGivenUp } from "../sdk/ownership/clusterChange";
import { PartialFailure } from "../sdk/pulumi/providerErrors";
import { isAboutToReplace } from "../sdk/pulumi/replacement";
import type { Retention } from "../sdk/record/history";
import type { Restore } from "../sdk/record/launch";
import type { Owner } from "../sdk/record/record";
import { digest } from "../sdk/spec/digest";
import { holdsUnknown } from "../sdk/spec/marks";
import { unlessEmpty } from "../sdk/spec/tree";
import type { JobSpec, Target } from "../sdk/spec/types";
import { waitOptionsOf } from "../sdk/spec/wait";
import type { Clients } from "../sdk/status/clients";
import { formatFault, isDown, type Phase } from "../sdk/status/condition";
import type { Methods, ReadingAndDeleting } from "./methods";
import type { CommonProps, Operate } from "./operation";
import { referencesIn, type StoredReferences } from "./stateFormat";

export interface JobInputs extends CommonProps, Pick<JobSpec, "wait" | "onDelete"> {
  place: Target;
  launchId: string;
  holding?: StoredReferences;
  /** For a record whose launch does not say what it runs. */
  program?: string;
  /** The program's, for a delete that finds no record to say which have acted. */
  restores?: Restore[];
  /**
   * Whatever else is a reason to wait again: the number of pods, the Deployment's generation, a session job's cluster,
   * and any other change to the arguments.
   */
  surroundings: Record<string, string | number>;
  /** Always "", and made to depend on the object that runs the job. Pulumi asks with it unknown before it replaces that. */
  workload?: string;
  /** What the last refresh found. */
  trouble: string;
  /** With `retainOnDelete`. By the time this child is reached, all the others have that option too. */
  retained?: Owner["retained"];
  retention?: Retention;
}

/** An absent value is "", as Pulumi takes a missing output for an unknown one. */
export interface JobStatus {
  phase: Phase;
  jobId: string;
  restoredFrom: string;
  lastSavepoint: string;
}

export interface JobOutputs extends Omit<JobInputs, "retained" | "workload" | "program" | "retention">, JobStatus {
  /** The files of earlier versions under another name or in another store, until a version has passed without them. */
  former?: StoredReferences[];
}

const REASONS_TO_WAIT_AGAIN = [
  "place",
  "owner",
  "connection",
  "launchId",
  "holding",
  "surroundings",
  "trouble",
  "wait",
  "onDelete",
  "secrets",
] as const;

function allReferencesIn(outs: JobOutputs | undefined): StoredReferences[] {
  return [outs?.holding ?? [], outs?.former ?? []].flat();
}

async function wait(clients: Clients, id: string, news: JobInputs, olds?: JobOutputs): Promise<JobOutputs> {
  const { retained, workload, program, retention, ...inputs } = news;
  const options = waitOptionsOf(news);
  const request = { launchId: news.launchId, options, resourceId: id, retained, program, retention };
  const waited = await waitForLaunch(clients, news.place, news.owner, request);
  const { phase, jobId = "", restoredFrom = "", lastSavepoint = "", fault } = waited;

  const current = news.holding && referencesIn(news.holding);
  const former = allReferencesIn(olds).filter((one) => !isSameStoreAndJob(referencesIn(one), current));
  const outs = { ...inputs, phase, jobId, restoredFrom, lastSavepoint, former: unlessEmpty(former) };
  if (fault) throw new PartialFailure(formatFault(fault), id, outs);
  // The old version may still run.
  if (options.for === "nothing") return outs;

  if (current) await keepOnly(clients, current);
  for (const references of former) await letGo(clients, referencesIn(references));
  return { ...outs, former: undefined };
}

async function hasChanges(clients: Clients, id: string, olds: JobOutputs, news: JobInputs): Promise<boolean> {
  if (isAboutToReplace(news.workload) && !(await isGivenUp(clients, olds.connection, olds.place)))
    await refuseReplacement(clients, olds.place);
  if (REASONS_TO_WAIT_AGAIN.some((key) => digest(olds[key]) !== digest(news[key]))) return true;
  // A refresh shows as drift only what this reports.
  if (isDown(olds.phase)) return true;
  const request = { resourceId: id, retained: news.retained, options: waitOptionsOf(news) };
  const read = await ifReachable(clients, !holdsUnknown(news.connection), () =>
    isWaitDue(clients, news.place, request),
  );
  // Without the record, only the wait can tell whether the job is what Pulumi's state says.
  return read?.value ?? true;
}

async function remove(clients: Clients, id: string, props: JobOutputs): Promise<void> {
  const { place: target, owner, launchId, jobId, restores, onDelete } = props;
  if (await isGivenUp(clients, props.connection, target)) return;
  const remembered = { launchId, jobId: jobId || undefined, restores };
  const { timeoutMs } = waitOptionsOf(props);
  if (!(await deleteJob(clients, { target, owner, child: "job", resourceId: id, remembered, onDelete, timeoutMs })))
    return;
  for (const references of allReferencesIn(props)) await letGo(clients, referencesIn(references));
}

type JobProvider = Methods<JobInputs, JobOutputs> & ReadingAndDeleting<JobOutputs>;

export const jobProvider = (operate: Operate): JobProvider => ({
  diff: (id, olds, news) =>
    operate(news, async (clients) => ({ changes: await hasChanges(clients, id, olds, news) }), { isImpatient: true }),

  create: (inputs) =>
    operate(inputs, async (clients) => {
      const id = clients.newId();
      return { id, outs: await wait(clients, id, inputs) };
    }),

  update: (id, olds, news) => operate(news, async (clients) => ({ outs: await wait(clients, id, news, olds) })),

  read: (id, props) =>
    operate(
      props,
      async (clients) => ({ id, props: { ...props, phase: await refreshedPhase(clients, props.place, props.phase) } }),
      { isImpatient: true, isStored: true },
    ),

  delete: (id, props) => operate(props, (clients) => remove(clients, id, props), { isStored: true }),
});
