// Observations and goals for the pure judge, and a wait on a clock that the test turns.
import { waitOptionsOf } from "../../../sdk/spec/wait";
import { judge } from "../../../sdk/status/judge";
import { consider } from "../../../sdk/status/gracePeriod";
import { formatFault } from "../../../sdk/status/condition";
import { CLUSTER, customResource, deployment, job, JOB_ID, NOW, pod } from "./liveObjects";

export function goal(target = {}, more = {}) {
  const orders = { kind: "application", managedBy: "pulumi", namespace: "jobs", name: "orders", cluster: "orders" };
  return { target: { ...orders, ...target }, until: "running", launchId: "launch-1", jobId: JOB_ID, ...more };
}

export const operatorGoal = (more = {}, target = {}) => goal({ managedBy: "operator", ...target }, more);

export function flink(more = {}) {
  const jobManager = { namespace: "jobs", pod: "orders-jobmanager", port: 8081 };
  return { jobManager, jobs: [], job: job(), cluster: CLUSTER, exceptions: [], isFinal: false, ...more };
}

/** A healthy job, under either manager, except for what is given. */
export function seen(more = {}) {
  const pods = [pod(), pod("orders", "taskmanager")];
  return { deployments: [deployment()], pods, events: [], logs: {}, resource: undefined, flink: flink(), ...more };
}

export const seenByOperator = (resource = {}, more = {}) => seen({ resource: customResource(resource), ...more });

/** The JobManager's proxy and port are forbidden, so only Kubernetes' objects can be seen. */
export const FLINK_FORBIDDEN = { flink: undefined, flinkProblem: { status: 403, message: "grant pods/proxy" } };

/**
 * Waits as a deployment does, four looks a second. `world` is an observation, or gives the one at each second. Returns
 * the outcome, when it came, and its text.
 */
export function replay(world, wanted = goal(), wait = {}) {
  let waiting = { startedAt: NOW };
  for (let seconds = 0; ; seconds += 0.25) {
    const now = NOW + seconds * 1000;
    const condition = judge({ ...(typeof world === "function" ? world(seconds) : world), now }, wanted);
    const { outcome, ...step } = consider(waiting, condition, now, waitOptionsOf({ wait }));
    const { status, phase, fault } = outcome;
    if (status !== "pending") return { status, phase, seconds, code: fault?.code, text: fault && formatFault(fault) };
    waiting = step.waiting;
  }
}
