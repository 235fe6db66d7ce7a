// Starts the cluster of a warm upgrade, and waits until it holds its job. The old cluster is not touched.
import type { KubernetesObject, V1Deployment, V1ReplicaSet } from "@kubernetes/client-node";
import { hasStatus } from "../clients/errors";
import { named, TYPES, type KubernetesApi } from "../clients/kubernetes";
import { goalOf } from "../machine/goal";
import type { WarmLaunch } from "../record/launch";
import { renderHeldConfigMap, renderHeldObjects, renderHeldReplicaSet, replicaSetNameOf } from "../render/heldCluster";
import { HELD_COMPONENT, HOLD_THREAD } from "../render/hold";
import { withLaunch } from "../render/launch";
import { POD_TYPES, type Objects } from "../render/objects";
import { keepsIdleTaskManagers, mayLackRightsUnseen } from "../render/warmLaunch";
import { taskManagerCount } from "../spec/sizing";
import { withValueAt } from "../spec/tree";
import { ROLES, type ApplicationSpec, type Role } from "../spec/types";
import { waitOptionsOf } from "../spec/wait";
import type { Clients } from "../status/clients";
import { failing, waiting, type Condition, type Explanation, type Fault } from "../status/condition";
import { checkFailure } from "../status/failure";
import { TIMEOUT } from "../status/gracePeriod";
import { isForWantOfRoom, judgeHeld } from "../status/judgeHeld";
import { isLive, ofComponent, type Observation } from "../status/observation";
import { quote } from "../status/quote";
import { waitUntil, type WaitResult } from "../status/wait";
import type { Version } from "./driver";
import { startTaskManagers } from "./earlyTaskManagers";
import { deploymentAt, replicaSetAt } from "./objects";

const OR_RESTART = 'or set upgrade.strategy: "restart".';

/** The handover needs these when the old job has stopped. Kubernetes checks a right before it looks for the object. */
async function checkRights(kubernetes: KubernetesApi, { target: { namespace }, clusterId }: WarmLaunch): Promise<void> {
  const absent = named(TYPES.replicaSet, namespace, clusterId);
  await Promise.all([
    kubernetes.patch(named(TYPES.pod, namespace, clusterId), {}),
    kubernetes.get(absent),
    kubernetes.patch(absent, {}),
    kubernetes.delete(absent),
    kubernetes.list({ type: TYPES.replicaSet, namespace, labelSelector: `app=${clusterId}` }),
  ]);
}

function ownedBy<T extends KubernetesObject>({ apiVersion, kind, metadata }: KubernetesObject, object: T): T {
  return withValueAt(
    object,
    ["metadata", "ownerReferences"],
    [{ apiVersion, kind, name: metadata?.name, uid: metadata?.uid }],
  );
}

async function create(
  kubernetes: KubernetesApi,
  { spec, objects, secret }: Version & { spec: ApplicationSpec },
  clusterId: string,
  owner: V1Deployment,
): Promise<void> {
  const configMap = await kubernetes.apply(ownedBy(owner, renderHeldConfigMap(spec, objects, clusterId)));
  for (const object of renderHeldObjects(spec, objects, secret, clusterId))
    await kubernetes.apply(ownedBy(configMap, object));
  for (const role of ROLES) {
    const deployment = objects[role];
    if (!deployment) continue;
    // A webhook may change the Deployment, which takes over only pods that are exactly as it would make them.
    const trial = withValueAt(deployment, ["metadata", "name"], replicaSetNameOf(clusterId, role));
    const admitted = await kubernetes.create(trial, { dryRun: true });
    await kubernetes.apply(ownedBy(configMap, renderHeldReplicaSet(spec, role, admitted, clusterId)));
  }
}

/** Those that have no pod, as only a ReplicaSet's status says why. */
async function emptyReplicaSets(
  { kubernetes }: Clients,
  launch: WarmLaunch,
  roles: Role[],
  seen: Observation,
): Promise<V1Deployment[]> {
  const wanted = { jobManager: "jobmanager", taskManager: "taskmanager" } as const;
  const empty = seen.apiProblem ? [] : roles.filter((role) => ofComponent(seen.pods, wanted[role]).length === 0);
  const names = empty.map((role) => replicaSetAt(launch.target.namespace, launch.clusterId, role));
  return (await Promise.all(names.map((name) => kubernetes.get<V1ReplicaSet>(name)))).flatMap(
    (one) => one ?? [],
  ) as V1Deployment[];
}

function waitUntilHeld(
  clients: Clients,
  spec: ApplicationSpec,
  objects: Objects,
  launch: WarmLaunch,
): Promise<WaitResult> {
  const { target, clusterId, jobId } = launch;
  const goal = goalOf({ step: "starting", launch });
  // Flink does not replace those that the library has started, and removes them when they have been idle for 30 s.
  const taskManagersIn = ({ pods }: Observation): number =>
    objects.taskManager?.spec?.replicas ??
    (keepsIdleTaskManagers(spec) ? taskManagerCount(spec) : ofComponent(pods, "taskmanager").filter(isLive).length);
  const roles = ROLES.filter((role) => objects[role]);
  let crowded: { fault: Fault; taskManagers: number } | undefined;
  const judge = async (seen: Observation): Promise<Condition> => {
    const deployments = await emptyReplicaSets(clients, launch, roles, seen);
    const taskManagers = taskManagersIn(seen);
    // When it starts, Flink also removes those that have no node yet.
    if (crowded && taskManagers < crowded.taskManagers) return failing({ ...crowded.fault, graceMs: 0 });
    const condition = judgeHeld({ ...seen, deployments }, goal, taskManagers);
    const lacksRoom = condition.status === "failing" && isForWantOfRoom(condition.fault);
    crowded = lacksRoom ? { fault: condition.fault, taskManagers } : undefined;
    if (condition.status !== "ready" || !seen.flink) return condition;
    const threads = await clients
      .flink(seen.flink.jobManager)
      .threadNames()
      .catch((): string[] => []);
    return threads.includes(HOLD_THREAD) ? condition : waiting("the job is initializing");
  };
  return waitUntil(clients, {
    target: { ...target, clusterId },
    question: { jobId },
    timeoutMs: waitOptionsOf(spec).timeoutMs,
    stableForMs: 0,
    judge,
    onProgress: (progress) => clients.report.progress(`starting a second cluster: ${progress}`),
  });
}

const asObstacle = ({ summary, details = [] }: Explanation): string => [summary, ...details].join(" ");

/** Returns what keeps a second cluster from running, if anything does. Throws if the version is at fault. */
export async function hold(clients: Clients, version: Version, launch: WarmLaunch): Promise<string | undefined> {
  const { kubernetes, report } = clients;
  const { spec } = version;
  if (spec.kind !== "application") throw new TypeError("Only an application has a cluster to hold.");
  report.progress("starting a second cluster");
  const owner = await kubernetes.get<V1Deployment>(deploymentAt(launch.target));
  if (owner?.metadata?.labels?.type !== POD_TYPES[spec.mode]) return "Its mode has changed.";
  if (mayLackRightsUnseen(spec))
    return "Before Flink 1.19, nothing shows in time whether your service account may start that cluster's TaskManagers.";

  const objects = withLaunch(spec, version.objects, launch);
  try {
    await checkRights(kubernetes, launch);
    await create(kubernetes, { ...version, spec, objects }, launch.clusterId, owner);
  } catch (error) {
    if (!hasStatus(error, 400, 403, 422)) throw error;
    const fault = {
      summary: "Kubernetes refuses what a warm upgrade needs.",
      details: quote(error.message, undefined),
    };
    if (isForWantOfRoom({ ...fault, code: "" })) return fault.details.join(" ");
    throw checkFailure({ ...fault, next: `Grant that right or have the policy changed, ${OR_RESTART}` });
  }

  const jobManager = objects.jobManager?.spec?.template;
  const refusals = keepsIdleTaskManagers(spec) ? [] : await startTaskManagers(kubernetes, launch, jobManager);
  const ofQuota = refusals.find((message) => isForWantOfRoom({ code: "", details: [message] }));
  if (ofQuota) return quote(ofQuota, undefined).join(" ");
  const { outcome } = await waitUntilHeld(clients, spec, objects, launch);
  if (outcome.status === "passed") return undefined;
  const { fault } = outcome;
  if (isForWantOfRoom(fault)) return asObstacle(fault);
  // The log that the advice names goes with the cluster.
  const next =
    fault.code === TIMEOUT
      ? `Check that your network policies cover the label component: ${HELD_COMPONENT}, raise wait.timeout, ${OR_RESTART}`
      : fault.next.replace(/^Read the whole log: .*/, `Correct the cause, ${OR_RESTART}`);
  throw checkFailure({ ...fault, next });
}
