// Why pods do not run.
import type { V1ContainerStatus, V1Pod, V1PodCondition } from "@kubernetes/client-node";
import { CLUSTER_ID_LABEL } from "../render/objects";
import { MAIN_CONTAINER } from "../spec/podTemplates";
import { knownCause } from "./causes";
import { checkFault } from "./checkFaults";
import { judgePull } from "./imagePull";
import { causeInLog } from "./javaErrors";
import { containersOf, eventsAbout, eventTime, isLive, timeOf, wasEndedByNode, type Observation } from "./observation";
import { quote } from "./quote";
import { fixForServiceMesh } from "./serviceMesh";
import { failing, GRACE_MS, waiting, type Fault, type Condition } from "./condition";

/** The codes of the faults that keep a pod from starting. Kubernetes goes on trying, so they can end by themselves. */
export const POD_CANNOT_START = ["image-pull", "unschedulable", "pod-refused", "mount", "container-config"];

const ROLE_NAMES: Record<string, string> = {
  jobmanager: "JobManager",
  taskmanager: "TaskManager",
  files: "File server",
};
/** A crash that long ago says nothing about the present. */
const RECENT_CRASH_MS = 300_000;

const isCheck = (pod: V1Pod): boolean => pod.metadata?.labels?.component === "check";

function describe(pod: V1Pod): string {
  const role = ROLE_NAMES[pod.metadata?.labels?.component ?? ""];
  return role ? `${role} pod ${pod.metadata?.name}` : "The new version's pod";
}

function startFault(pod: V1Pod, { state }: V1ContainerStatus, observation: Observation): Fault | undefined {
  const { reason = "", message = "" } = state?.waiting ?? {};
  if (!/CreateContainer(Config)?Error/.test(reason)) return undefined;
  return {
    code: "container-config",
    summary: `${describe(pod)} cannot start.`,
    details: quote(message, observation.secrets),
    next: /not found|couldn't find key/.test(message)
      ? `Create it in namespace ${pod.metadata?.namespace}, or correct its name.`
      : "Correct podTemplate.",
    graceMs: GRACE_MS.brief,
  };
}

/** Such a container's log says nothing about its end. */
function wasEndedByProbe(pod: V1Pod, container: string, startedAt: number, { events }: Observation): boolean {
  return eventsAbout(events, pod).some(
    (event) => event.message?.includes(`${container} failed liveness probe`) && eventTime(event) > startedAt,
  );
}

function crashFault(pod: V1Pod, container: V1ContainerStatus, observation: Observation): Fault | undefined {
  const { logs, now, secrets } = observation;
  const ended = container.state?.terminated ?? container.lastState?.terminated;
  if (!ended?.exitCode || (container.state?.running && now - timeOf(ended.finishedAt) > RECENT_CRASH_MS))
    return undefined;
  const isMain = container.name === MAIN_CONTAINER;
  const isSidecar = !isMain && pod.status?.containerStatuses?.includes(container);
  if (isCheck(pod) && isSidecar) return undefined;

  const log = logs[`${pod.metadata?.name}/${container.name}`] || (ended.message ?? "");
  const details = causeInLog(log, secrets);
  const where = isMain ? describe(pod) : `Container ${container.name} of ${describe(pod).replace(/^The/, "the")}`;
  if (ended.reason === "OOMKilled") {
    const next = `Raise resource.memory of ${pod.metadata?.labels?.component === "taskmanager" ? "taskManager" : "jobManager"}.`;
    return { code: "out-of-memory", summary: `${where} was killed for using too much memory.`, next, graceMs: 0 };
  }
  const meshFix = fixForServiceMesh(pod, container.name, log);
  if (isCheck(pod)) {
    const fault = checkFault(log, isMain ? undefined : `${where} exits with code ${ended.exitCode}.`, secrets);
    return { ...fault, next: meshFix ?? fault.next };
  }
  const known = knownCause(log);
  if (known) return { ...known, details, graceMs: 0 };
  const crashes = container.restartCount + (container.state?.running ? 0 : 1);
  const previous = container.state?.terminated ? "" : " --previous";
  const how = wasEndedByProbe(pod, container.name, timeOf(ended.startedAt), observation)
    ? { summary: `${where} failed its liveness probe, so Kubernetes has restarted it.` }
    : { summary: `${where} ${crashes > 1 ? "keeps crashing" : "crashed"}, with exit code ${ended.exitCode}.`, details };
  return {
    code: "crash",
    ...how,
    next:
      meshFix ??
      `Read the whole log: kubectl logs -n ${pod.metadata?.namespace} ${pod.metadata?.name} -c ${container.name}${previous}`,
    graceMs: crashes > 1 ? 0 : GRACE_MS.recovery,
  };
}

function unschedulableOf({ status }: V1Pod): V1PodCondition | undefined {
  return status?.conditions?.find(({ type, reason }) => type === "PodScheduled" && reason === "Unschedulable");
}

/** Absent if no autoscaler has said anything about this pod. */
function isScalingUpFor(pod: V1Pod, { events }: Observation): boolean | undefined {
  const event = eventsAbout(events, pod).findLast(({ reason }) =>
    /^(TriggeredScaleUp|Nominated|NotTriggerScaleUp|FailedScaleUp)$/.test(reason ?? ""),
  );
  return event && /^(Triggered|Nominated)/.test(event.reason ?? "");
}

/** Karpenter limits the rate of its events, so a pod that has none goes by the others that wait with it. */
function isNodeComing(pod: V1Pod, observation: Observation): boolean {
  const pending = observation.pods.filter((one) => isLive(one) && unschedulableOf(one));
  return isScalingUpFor(pod, observation) ?? pending.some((one) => isScalingUpFor(one, observation));
}

function judgeScheduling(pod: V1Pod, observation: Observation): Condition | undefined {
  const condition = unschedulableOf(pod);
  if (!condition) return undefined;
  // The ending is about the scheduler's search for pods to evict.
  const ending = /\s*(no new claims to deallocate, )?preemption: .*|(?<=\.) not found$/s;
  const message = quote(condition.message ?? "", undefined, (clean) => [clean.replace(ending, "")]).join();
  if (isNodeComing(pod, observation) || pod.status?.nominatedNodeName) {
    return waiting(`${describe(pod)} waits for a node that is being added or freed: ${message}`);
  }
  const isVolume = /persistentvolumeclaim/i.test(message);
  return failing({
    code: "unschedulable",
    summary: `${describe(pod)} cannot be scheduled.`,
    details: [message],
    next: isVolume
      ? "Create the claim, or check its storage class."
      : "Ask for less CPU or memory in resource, loosen podTemplate's placement, or add nodes.",
    graceMs: !isVolume ? GRACE_MS.scheduling : message.includes('" not found') ? GRACE_MS.brief : GRACE_MS.recovery,
    atFirst: isVolume ? "waiting for a volume" : undefined,
  });
}

/** A volume that only a pod on its way out has is detached in time. */
function isUsedByOtherPod(message: string, { pods }: Observation): boolean {
  const names = /used by pod\(s\) (.*)/.exec(message)?.[1]?.split(/,? /) ?? [];
  return pods.some((one) => isLive(one) && names.includes(one.metadata?.name ?? ""));
}

function judgeMounts(pod: V1Pod, observation: Observation): Condition | undefined {
  const event = eventsAbout(observation.events, pod).findLast(({ reason }) => reason !== "Scheduled");
  if (pod.status?.phase !== "Pending" || event?.type !== "Warning" || !/Mount|Attach|SandBox/.test(event.reason ?? ""))
    return undefined;
  const message = quote(event.message ?? "", undefined).join();
  if (message.includes("Multi-Attach") && isUsedByOtherPod(message, observation)) {
    const next =
      'If that is the claim in storage, set storage.accessMode: "ReadWriteOnce". Otherwise place the pods on one node.';
    const summary = `${describe(pod)} needs a volume that is attached to another node.`;
    return failing({ code: "mount", summary, details: [message], next, graceMs: GRACE_MS.brief });
  }
  // On a new node, a volume's driver starts at the same time as the pod.
  const awaitsDriver = /registered CSI drivers|csinode/i.test(message);
  if (awaitsDriver || !/not found|non-existent|type check failed/.test(message))
    return waiting(`${describe(pod)} has not started: ${message}`);
  const next = message.includes('"flink-config-')
    ? `Run pulumi up --refresh, which ${pod.metadata?.labels?.[CLUSTER_ID_LABEL] ? "restarts the job" : "creates it again"}.`
    : `Create it in namespace ${pod.metadata?.namespace}, or correct the volume in podTemplate.`;
  return failing({
    code: "mount",
    summary: `${describe(pod)} cannot mount a volume.`,
    details: [message],
    next,
    graceMs: GRACE_MS.brief,
  });
}

export function fixForRefusedPod(message: string): string | undefined {
  const rest = "If that is set already, correct what this message names in podTemplate.";
  if (message.includes("security context constraint")) return `Set podSecurity: "openshift". ${rest}`;
  return message.includes('violates PodSecurity "restricted') ? `Set podSecurity: "restricted". ${rest}` : undefined;
}

function refusedPods({ deployments }: Observation): Condition[] {
  const conditions = deployments.flatMap(({ status }) => status?.conditions ?? []);
  return conditions
    .filter(({ type, status }) => type === "ReplicaFailure" && status === "True")
    .map(({ message = "" }) =>
      failing({
        code: "pod-refused",
        summary: "Kubernetes refuses to create a pod.",
        details: quote(message, undefined),
        next:
          fixForRefusedPod(message) ?? "Change podTemplate or resource to fit, or have the quota or policy changed.",
        graceMs: GRACE_MS.brief,
      }),
    );
}

/** The most urgent thing that is wrong with the pods, if anything is. */
export function judgePods(observation: Observation): Condition | undefined {
  const conditions = observation.pods.filter(isLive).flatMap((pod) => {
    const faults = containersOf(pod).flatMap(
      (one) => startFault(pod, one, observation) ?? crashFault(pod, one, observation) ?? [],
    );
    return [
      ...containersOf(pod).flatMap((one) => judgePull(pod, one, observation) ?? []),
      ...faults.map((fault) => failing(fault)),
      judgeScheduling(pod, observation) ?? [],
      judgeMounts(pod, observation) ?? [],
    ].flat();
  });
  const urgency = (condition: Condition): number =>
    condition.status === "failing" ? condition.fault.graceMs : Number.MAX_SAFE_INTEGER;
  return [...refusedPods(observation), ...conditions].sort((a, b) => urgency(a) - urgency(b))[0];
}

export function isPulling(pod: V1Pod, { events }: Observation): boolean {
  return eventsAbout(events, pod).at(-1)?.reason === "Pulling";
}

/** What a pod that nothing is wrong with is doing. */
export function progressOf(pod: V1Pod | undefined, what: string, observation: Observation): string {
  if (!pod) return `waiting for ${what} to be created`;
  if (!pod.spec?.nodeName) return `waiting for ${what} to be scheduled`;
  return isPulling(pod, observation) ? `pulling the image for ${what}` : `${what} is starting`;
}

/** The check pod has passed when its script has, and every other container has at least been created. */
export function judgeCheckPod(observation: Observation): Condition {
  const [pod] = observation.pods;
  const containers = pod?.status?.containerStatuses ?? [];
  const hasPassed = containers.some(({ name, state }) => name === MAIN_CONTAINER && state?.terminated?.exitCode === 0);
  if (hasPassed && containers.every(({ state }) => !state?.waiting)) return { status: "ready", phase: "finished" };
  if (pod && wasEndedByNode(pod)) {
    return failing({
      code: "pod-refused",
      summary: "The check pod was ended by its node.",
      details: quote(pod.status?.message ?? "", observation.secrets),
      next: "Run pulumi up again.",
      graceMs: 0,
    });
  }
  return judgePods(observation) ?? waiting(progressOf(pod, "the check pod", observation));
}
