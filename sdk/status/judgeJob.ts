// What Flink's own answers say about a job.
import { flinkNow, hasEnded, isFullyRunning, unplacedTasksOf, type JobOverview } from "../clients/flinkTypes";
import { knownCause } from "./causes";
import { mayDoWithEarlyTaskManagers } from "./earlyTaskManagers";
import { rootCause } from "./javaErrors";
import { isReady, ofComponent, type FlinkView, type Observation } from "./observation";
import { isScriptFailure, pythonCause } from "./pythonErrors";
import { quote, quoteJob, type Secrets } from "./quote";
import { failing, GRACE_MS, waiting, type Fault, type Goal, type Condition } from "./condition";

/** Failures older than this are history. */
const RECENT_MS = 120_000;
/** This many recent failures are a restart loop. */
const LOOP_FAILURES = 3;
/** After a failure, a job must run this long to count as recovered. */
const RECOVERED_AFTER_MS = 10_000;
const BRING_BACK = "Run pulumi up --refresh, which starts it from its newest state.";

export function recentFailures({ job, exceptions }: Pick<FlinkView, "job" | "exceptions">): number {
  return job ? exceptions.filter(({ timestamp }) => flinkNow(job) - timestamp < RECENT_MS).length : 0;
}

/** Flink calls a job that was stopped with a savepoint FINISHED too. */
export function wasStopped({ checkpoints }: Pick<FlinkView, "checkpoints">): boolean {
  const { savepoint, completed } = checkpoints ?? {};
  return savepoint?.checkpoint_type === "SYNC_SAVEPOINT" && savepoint.id >= (completed?.id ?? 0);
}

export function faultFromTrace(stackTrace: string, secrets: Secrets | undefined, summary: string, graceMs = 0): Fault {
  const unknown = { code: "job-failure", summary, next: "Correct the cause, or revert the change." };
  return { ...(knownCause(stackTrace) ?? unknown), details: rootCause(stackTrace, secrets), graceMs };
}

/** Flink's exception says only that the script's process has exited. */
function scriptFault(trace: string, { logs, secrets }: Observation): Fault | undefined {
  if (!isScriptFailure(trace)) return undefined;
  const inLog = quoteJob(Object.values(logs).join("\n"), secrets, (clean) => pythonCause(clean) ?? []);
  const details = inLog.length > 0 ? inLog : rootCause(trace, secrets);
  const next = "Correct the script or its arguments, or revert the change. The JobManager's log has its whole output.";
  return { code: "main-throws", summary: "The Python script failed.", details, next, graceMs: 0 };
}

function judgeEnded(job: JobOverview, flink: FlinkView, observation: Observation): Condition {
  const trace = flink.exceptions[0]?.stacktrace;
  if (job.state === "FAILED" && (trace || flink.isFinal))
    return failing(
      scriptFault(trace ?? "", observation) ?? faultFromTrace(trace ?? "", observation.secrets, "The job failed."),
    );
  if (job.state === "CANCELED" || wasStopped(flink)) {
    const summary = `The job was ${job.state === "CANCELED" ? "cancelled" : "stopped with a savepoint"} from outside this program.`;
    return failing({ code: "ended", summary, next: BRING_BACK, graceMs: 0 });
  }
  if (job.state === "FINISHED" && flink.isFinal) return { status: "ready", phase: "finished" };
  return waiting("the job has ended; reading how", job.state === "FAILED" ? "failed" : "finished");
}

function checkpointFault({ checkpoints }: FlinkView, { secrets }: Observation): Fault | undefined {
  const { failed, completed } = checkpoints ?? {};
  const message = failed?.failure_message ?? "";
  // Other failures are routine: a checkpoint that expired, or was overtaken by a restart.
  if (
    !failed ||
    failed.id < (completed?.id ?? 0) ||
    !/Asynchronous task|IO-related|IOException|finalize/i.test(message)
  )
    return undefined;
  return {
    code: "storage",
    summary: "Checkpoints cannot be written.",
    details: rootCause(message, secrets),
    next: "Check that the pods may write to the checkpoint directory. The JobManager's log has the whole error.",
    graceMs: GRACE_MS.brief,
  };
}

function judgeRunning(job: JobOverview, flink: FlinkView, observation: Observation, goal: Goal): Condition {
  const fault = checkpointFault(flink, observation);
  if (fault) return failing(fault, "running");
  const [failure] = flink.exceptions;
  if (failure && flinkNow(job) - failure.timestamp < RECOVERED_AFTER_MS) {
    return waiting(`running again after ${rootCause(failure.stacktrace, observation.secrets)[0]}`, "restarting");
  }
  if (goal.until === "finished")
    return waiting(
      `waiting for the job to finish: ${job.tasks.finished} of ${job.tasks.total} tasks have finished`,
      "running",
    );
  if (goal.until === "checkpoint" && !flink.checkpoints?.completed) {
    if (flink.checkpoints) return waiting("waiting for the first checkpoint", "running");
    const next = 'Add storage or set "execution.checkpointing.interval", or change wait.for.';
    return failing(
      {
        code: "no-checkpoints",
        summary: "The job runs, but takes no checkpoints to wait for.",
        next,
        graceMs: GRACE_MS.brief,
      },
      "running",
    );
  }
  return { status: "ready", phase: "running", streak: `${job.jid}/${job["last-modification"]}/${failure?.timestamp}` };
}

function judgeRestarts(flink: FlinkView, { secrets }: Observation): Condition | undefined {
  const failures = recentFailures(flink);
  if (failures === 0) return undefined;
  const trace = flink.exceptions[0]?.stacktrace ?? "";
  const isLoop = failures >= LOOP_FAILURES;
  const summary = isLoop
    ? `The job's tasks keep failing: ${failures} restarts so far.`
    : "A task failed, and the job has not recovered.";
  return failing(faultFromTrace(trace, secrets, summary, isLoop ? 0 : GRACE_MS.recovery), "restarting");
}

/** Only the JobManager's log tells when native Flink cannot get TaskManagers. */
export function taskManagerFault({ logs, secrets }: Observation): Fault | undefined {
  const text = Object.values(logs).join("\n");
  const refusal =
    /Failure executing: (?:POST|GET at: \S*\/deployments\/\S*) .*?Message: (.*?)(?: Received status|$)/m.exec(
      text,
    )?.[1];
  const exits = [...text.matchAll(/is terminated\. Diagnostics: (.*)/g)].map((match) => match[1] ?? "");
  if (!refusal && exits.length < 2) return undefined;
  return {
    code: "no-task-managers",
    summary: refusal ? "Kubernetes refuses to create a TaskManager pod." : "TaskManagers exit as soon as they start.",
    details: refusal ? quote(refusal, secrets) : quoteJob(exits.at(-1) ?? "", secrets),
    next: refusal
      ? "Check the quota, and that the service account may create pods and get Deployments."
      : "Check taskManager's memory and podTemplate.",
    graceMs: GRACE_MS.brief,
  };
}

function slotFault(job: JobOverview, observation: Observation): Fault | undefined {
  const cluster = observation.flink?.cluster;
  const replicas = ofComponent(observation.deployments, "taskmanager")[0]?.spec?.replicas;
  const unplaced = unplacedTasksOf(job);
  if (!cluster || replicas === undefined || cluster.taskmanagers < replicas) return undefined;
  if (job.state !== "RUNNING" || job.tasks.running > 0 || unplaced === 0 || cluster["slots-available"] > 0)
    return undefined;
  return {
    code: "too-few-slots",
    summary: `The cluster has too few slots: all ${cluster["slots-total"]} are taken, and ${unplaced} of the job's tasks still wait.`,
    next: `Lower job.parallelism, or raise the cluster's taskManager.replicas or "taskmanager.numberOfTaskSlots".`,
    graceMs: GRACE_MS.brief,
    atFirst: "waiting for slots",
  };
}

export function judgeJob(flink: FlinkView, observation: Observation, goal: Goal): Condition {
  const { job } = flink;
  if (!job) {
    const isSubmitted = goal.target.kind === "sessionJob" && goal.target.managedBy === "pulumi";
    if (!goal.hasRun && !isSubmitted) return waiting("waiting for main() to submit the job");
    return failing(
      { code: "missing", summary: "The cluster no longer has the job.", next: BRING_BACK, graceMs: GRACE_MS.recovery },
      "missing",
    );
  }
  if (hasEnded(job)) return judgeEnded(job, flink, observation);
  if (isFullyRunning(job)) return judgeRunning(job, flink, observation, goal);

  const restarts = judgeRestarts(flink, observation);
  const fault = mayDoWithEarlyTaskManagers(observation)
    ? undefined
    : (slotFault(job, observation) ?? taskManagerFault(observation));
  if (restarts) return restarts;
  if (fault) return failing(fault, "starting");
  if (job.state !== "RUNNING")
    return waiting(`the job is ${job.state.toLowerCase()}`, job.state === "RESTARTING" ? "restarting" : "starting");
  const hasTaskManager = ofComponent(observation.pods, "taskmanager").some(isReady) && flink.cluster?.taskmanagers;
  const tasks = `${job.tasks.running + job.tasks.finished} of ${job.tasks.total} tasks run`;
  return waiting(hasTaskManager ? tasks : `${tasks}; waiting for a TaskManager`);
}
