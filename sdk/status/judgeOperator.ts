// Whether the operator has taken up the applied spec, and what it says about it.
import { LAUNCH_ANNOTATION } from "../render/objects";
import { CHECK_IMAGE, isPullRetried } from "./imagePull";
import { rootCause } from "./javaErrors";
import { faultFromTrace } from "./judgeJob";
import {
  eventsAbout,
  eventTime,
  isReady,
  ofComponent,
  timeOf,
  type Observation,
  type OperatorResource,
} from "./observation";
import { errorOf, hasError, isCurrent, isDeployedAsApplied, isSuspended, wasEverDeployed } from "./operatorStatus";
import { quote, quoteJob } from "./quote";
import { failing, GRACE_MS, waiting, type Fault, type Goal, type Condition } from "./condition";

/** The operator has called a job that throws on every record STABLE and RUNNING for a whole pass, 15 s. */
const UNCONFIRMED_STABLE_MS = 35_000;

/** The operator tries again after 5 s. */
const RETRY_MS = 8000;

const BRING_BACK = "Run pulumi up --refresh, which starts it from its newest state.";
const OPERATOR_LOG = "The operator's log says more.";

/** The operator names one setting at a time, in its status or through its webhook. */
export function fixForRefusedJar(message: string): string | undefined {
  if (!/jarURI (scheme .* allowlist|host .* restricted)/.test(message)) return undefined;
  const prefix = "kubernetes.operator.user.artifacts";
  return `In the operator's own configuration, add the URL's scheme to ${prefix}.allowed-schemes, and for a private host set ${prefix}.disallow-restricted-hosts to false.`;
}

function errorFault(resource: OperatorResource, goal: Goal, observation: Observation): Fault | undefined {
  const { flink, secrets } = observation;
  const error = errorOf(resource);
  if (!error) return undefined;
  // An error from before the apply stays until the operator's next pass. If it outlasts that, it has been repeated.
  const isStale = hasError(resource, goal.staleError);
  const leastGraceMs = isStale ? GRACE_MS.operator : 0;
  const isRefusal = error.type === "ValidationException";
  // A refusal is about the spec alone, so it can quote no Secret.
  const unread = isRefusal ? undefined : isStale ? secrets?.unreadForEarlier : secrets?.unread;
  const ofError = secrets && { ...secrets, unread };
  const details = rootCause(error.trace, ofError);
  if (isRefusal) {
    const next =
      fixForRefusedJar(error.trace) ??
      "Correct the argument that the operator names. What ran before has not been touched.";
    return {
      code: "operator-rejects",
      summary: "The operator rejects the spec.",
      details,
      next,
      graceMs: leastGraceMs,
    };
  }
  if (/Manual restore required|HA metadata (is )?not available/.test(error.trace)) {
    const next = "Name the state to start from with restore: { id, from }.";
    return {
      code: "operator-lost-state",
      summary: "The operator has lost track of the job's state.",
      details,
      next,
      graceMs: leastGraceMs,
    };
  }
  if (error.trace === "Job Not Found") {
    // It also says so of a main() that is slow to submit its job, until its next pass.
    const summary = "The operator finds no job on the JobManager.";
    const next = "The JobManager's log says why: kubectl logs, with --previous if it has restarted.";
    return { code: "job-not-found", summary, next, graceMs: GRACE_MS.operator };
  }
  const graceMs = Math.max(leastGraceMs, RETRY_MS);
  if (/FileNotFoundException: https?:/.test(error.trace)) {
    const summary = "The operator cannot download the job's jar.";
    return { code: "jar-not-found", summary, details, next: "Correct job.jarURI.", graceMs };
  }
  if (/ErrImagePull|ImagePullBackOff/.test(resource.status?.error ?? "")) {
    // The operator repeats the pod's status, and only the pod's events say whether another attempt can help.
    if (isPullRetried(observation)) return undefined;
    return { code: "image-pull", summary: "The image cannot be pulled.", details, next: CHECK_IMAGE, graceMs };
  }
  if (flink?.refusal) return faultFromTrace(flink.refusal, secrets, "The job failed as it started.", leastGraceMs);
  const hasFailed = resource.status?.jobStatus?.state === "FAILED" && isCurrent(resource);
  const fault = faultFromTrace(
    error.trace,
    ofError,
    hasFailed ? "The job failed." : "The operator cannot deploy the job.",
  );
  return { ...fault, graceMs: hasFailed ? leastGraceMs : graceMs };
}

/** The operator silently skips a session job until it calls the cluster ready, which is some passes after Flink answers. */
function awaitsItsCluster({ clusterResource, flink }: Observation): boolean {
  const status = clusterResource?.status?.jobManagerDeploymentStatus;
  return flink !== undefined && (status === "DEPLOYING" || status === "DEPLOYED_NOT_READY");
}

function judgeUntouched(resource: OperatorResource, observation: Observation, earlier?: Fault): Condition {
  const applied = (resource.metadata?.managedFields ?? []).filter(({ manager }) => manager?.startsWith("pulumi"));
  const appliedAt = Math.max(0, ...applied.map(({ time }) => timeOf(time)));
  const events = eventsAbout(observation.events, resource).filter((event) => eventTime(event) >= appliedAt);
  const unsupported = events.find(({ reason }) => reason === "UnsupportedFlinkVersion");
  if (unsupported) {
    const details = quote(unsupported.message ?? "", observation.secrets);
    const next = "Use a Flink version that this operator supports, or upgrade the operator.";
    return failing({
      code: "operator-rejects",
      summary: "The operator does not support this Flink version.",
      details,
      next,
      graceMs: GRACE_MS.brief,
    });
  }
  const details = earlier && [`Its last error: ${earlier.details?.join(" ") ?? earlier.summary}`];
  if (events.some(({ reason }) => reason === "Suspended"))
    return waiting(["the operator is stopping the old job", ...(details ?? [])].join(". "));
  const isNew = !resource.status && !resource.metadata?.finalizers?.length;
  if (!isNew && awaitsItsCluster(observation))
    return waiting("waiting for the operator to find the session cluster ready");
  const summary = isNew
    ? `No Flink operator has picked up this ${resource.kind}.`
    : "The operator has not taken up the new spec.";
  const next = `Check that the operator is running and watches namespace ${resource.metadata?.namespace}. ${isNew ? 'Or use managedBy: "pulumi".' : OPERATOR_LOG}`;
  const graceMs = isNew ? GRACE_MS.brief * 2 : GRACE_MS.operator;
  const atFirst = "waiting for the operator to take up the change";
  return failing({ code: "operator-ignores", summary, details, next, graceMs, atFirst }, "starting");
}

/** The operator silently waits for a savepoint, be it the upgrade's or a periodic one. Flink gives up on one in time. */
function judgeSavepoint({ flink }: Observation): Condition | undefined {
  const pending = flink?.checkpoints?.pendingSavepoint;
  if (!pending) return undefined;
  const reason = `the operator is taking a savepoint: ${pending.num_acknowledged_subtasks} of ${pending.num_subtasks} tasks have written theirs`;
  return { status: "waiting", phase: "starting", reason, isUntimed: true };
}

/** Absent once the operator has deployed this spec: from then on, the pods and Flink know more than it does. */
export function judgeOperator(observation: Observation, goal: Goal): Condition | undefined {
  const { resource, clusterResource } = observation;
  if (!resource || resource.metadata?.deletionTimestamp) {
    const next = "Run pulumi up --refresh, which creates it again.";
    const atFirst = "looking for the custom resource";
    return failing(
      { code: "missing", summary: "The custom resource is gone.", next, graceMs: GRACE_MS.brief, atFirst },
      "missing",
    );
  }
  if (goal.launchId && resource.metadata?.annotations?.[LAUNCH_ANNOTATION] !== goal.launchId)
    return notApplied(resource.kind);
  const isAtRest = !wasEverDeployed(resource) || isSuspended(resource);
  const error = errorFault(resource, goal, observation);
  // Neither a resource created suspended nor some ways of suspending ever advance the generation.
  if (goal.until === "suspended" && isAtRest && error?.code !== "operator-rejects")
    return { status: "ready", phase: "suspended" };
  if (goal.target.kind === "sessionJob" && !clusterResource) return noCluster(goal);

  const state = resource.status?.reconciliationStatus?.state;
  // After an error, the operator may be asking for one savepoint after another.
  const savepointing = error || isDeployedAsApplied(resource) ? undefined : judgeSavepoint(observation);
  if (savepointing) return savepointing;
  if (!isCurrent(resource)) {
    // An error from before the apply is about the old job, unless it is a refusal, which the new spec may have met too.
    const isRefusal = error?.code === "operator-rejects" || error?.code === "operator-lost-state";
    const isAboutThisSpec = isRefusal || !hasError(resource, goal.staleError);
    return error && isAboutThisSpec ? failing(error, "starting") : judgeUntouched(resource, observation, error);
  }
  if (state === "ROLLING_BACK" || state === "ROLLED_BACK") {
    const summary = "The operator rolled the change back, as the new version did not become stable.";
    const causes = eventsAbout(observation.events, resource).filter(({ type }) => type === "Warning");
    const firstLines = causes
      .slice(-2)
      .flatMap(({ message = "" }) => quoteJob(message, observation.secrets, (clean) => clean.split("\n", 1)));
    const details = [...new Set(firstLines)];
    return failing({
      code: "operator-rolled-back",
      summary,
      details,
      next: "Correct the new version, or revert the change.",
      graceMs: 0,
    });
  }
  if (state === "DEPLOYED" && goal.until !== "suspended") return undefined;
  return error
    ? failing(error, "starting")
    : waiting(`the operator is ${goal.until === "suspended" ? "suspending" : "deploying"} it`);
}

export function notApplied(kind: string | undefined): Condition {
  const summary = `The ${kind} in the cluster is not the one that this update applied.`;
  const next = "Something else has changed it, or it was left out by --target. Run pulumi up --refresh.";
  const atFirst = `waiting for the ${kind} to show the change`;
  return failing({ code: "superseded", summary, next, graceMs: GRACE_MS.operator, atFirst }, "starting");
}

export function noCluster({ target }: Pick<Goal, "target">): Condition {
  const summary = `There is no session cluster "${target.cluster}" with managedBy: "${target.managedBy}" in namespace ${target.namespace}.`;
  return failing(
    { code: "missing", summary, next: "Create it first, or correct cluster.", graceMs: GRACE_MS.brief },
    "missing",
  );
}

/** The operator's word, for when Flink itself has not answered. */
export function judgeByStatus(observation: Observation, goal: Goal): Condition | undefined {
  const { resource, clusterResource, pods, deployments } = observation;
  if (!resource) return undefined;
  const { lifecycleState, jobStatus } = resource.status ?? {};
  const jobManagers = ofComponent(pods, "jobmanager");
  // A session job's status freezes while its cluster is down, and every status does while the operator is.
  const isUp =
    (clusterResource ?? resource).status?.jobManagerDeploymentStatus === "READY" && jobManagers.some(isReady);
  if (lifecycleState === "STABLE") {
    if (jobStatus?.state === "FINISHED") return { status: "ready", phase: "finished" };
    if (isUp && goal.target.kind === "sessionCluster") return { status: "ready", phase: "running" };
    if (isUp && jobStatus?.state === "RUNNING" && goal.until === "running") {
      return { status: "ready", phase: "running", streak: jobStatus.jobId ?? "", leastStableMs: UNCONFIRMED_STABLE_MS };
    }
  }
  const error = errorFault(resource, goal, observation);
  if (error) return failing(error);
  const reported = judgeReportedState(jobStatus?.state);
  if (reported || lifecycleState !== "STABLE" || jobManagers.length + deployments.length > 0) return reported;
  const summary = "The operator calls it stable, but it has no JobManager.";
  return failing({ code: "missing", summary, next: BRING_BACK, graceMs: GRACE_MS.recovery }, "missing");
}

function judgeReportedState(state: string | undefined): Condition | undefined {
  const failure = { code: "job-failure", next: "The JobManager's and TaskManagers' logs say why." };
  if (state === "RESTARTING")
    return failing({ ...failure, summary: "The job keeps restarting.", graceMs: GRACE_MS.recovery }, "restarting");
  if (state === "FAILED") return failing({ ...failure, summary: "The job failed.", graceMs: GRACE_MS.brief });
  if (state !== "CANCELED") return undefined;
  const summary = "The job was cancelled from outside this program.";
  return failing({ code: "ended", summary, next: BRING_BACK, graceMs: GRACE_MS.brief });
}
