// Tries a new version while the old one still runs: a dry run of its objects and pods, then a short-lived pod.
import type { KubernetesObject, V1PersistentVolumeClaim, V1Pod, V1PodTemplateSpec } from "@kubernetes/client-node";
import { ApiError, hasStatus } from "../clients/errors";
import { named, TYPES } from "../clients/kubernetes";
import { predictedPod, renderCheckPod } from "../render/checkPod";
import { partsOf, PREREQUISITES, type Objects } from "../render/objects";
import { mainContainerOf, podTemplateOf } from "../spec/podTemplates";
import { podCountsOf } from "../spec/sizing";
import { isCluster, targetOf, ROLES, type ClusterSpec, type Role, type Spec } from "../spec/types";
import { waitOptionsOf } from "../spec/wait";
import { DAMAGED_FILE } from "../status/checkFaults";
import { fixForRefusedJar } from "../status/judgeOperator";
import { fixForRefusedPod } from "../status/judgePods";
import { runPod } from "../status/podRun";
import { observeReliably } from "../status/wait";
import { quote } from "../status/quote";
import type { Fault } from "../status/condition";
import type { Clients } from "../status/clients";
import { checkFailure, type Failure } from "../status/failure";
import { fitsQuotaAfterStop } from "./quota";
import { shipFiles } from "../artifacts/shipping";

const NO_POD_MONITORS = {
  summary: "This cluster does not know PodMonitors.",
  next: "Install the Prometheus operator, or remove metrics.prometheus.podMonitor.",
};

function rejection(what: string, { message }: ApiError): Failure {
  const isAccount = /serviceaccount "[^"]*" not found/.test(message);
  const next = isAccount
    ? "Create that account, or leave serviceAccount out to have one made."
    : (fixForRefusedJar(message) ??
      fixForRefusedPod(message) ??
      "Change the setting that Kubernetes objects to, or have the quota or policy changed.");
  return checkFailure({
    summary: `Kubernetes would reject ${what}.`,
    details: quote(message, undefined, (clean) => [clean.replace(/^\S+ "[^"]*" is forbidden: /, "")]),
    next,
  });
}

const isQuota = (error: ApiError): boolean => error.message.includes("exceeded quota");
const lacksRight = (error: ApiError): boolean => error.message.includes("cannot create resource");

/** A create is tried even if the object exists: admission and validation come before the name is found taken. */
async function dryRun({ kubernetes }: Clients, object: KubernetesObject): Promise<ApiError | undefined> {
  try {
    await kubernetes.create(object, { dryRun: true });
    return undefined;
  } catch (error) {
    if (hasStatus(error, 404) && object.kind === "PodMonitor") throw checkFailure(NO_POD_MONITORS);
    if (!hasStatus(error, 400, 403, 409, 422)) throw error;
    return error.status === 409 ? undefined : error;
  }
}

async function checkObject(clients: Clients, object: KubernetesObject): Promise<void> {
  const error = await dryRun(clients, object);
  if (!error) return;
  const { apiVersion = "", kind = "", metadata: { namespace = "", name = "" } = {} } = object;
  const countsItself = isQuota(error) || error.message.includes("already allocated");
  if (countsItself && (await clients.kubernetes.get(named({ apiVersion, kind }, namespace, name)))) return;
  throw rejection(`the ${kind} "${name}"`, error);
}

async function checkAdmission(
  clients: Clients,
  spec: ClusterSpec,
  templates: Record<Role, V1PodTemplateSpec>,
  oldPods: V1Pod[],
): Promise<void> {
  const podOf = (role: Role): V1Pod => ({
    ...TYPES.pod,
    metadata: {
      ...templates[role].metadata,
      name: undefined,
      generateName: `${spec.name}-`,
      namespace: spec.namespace,
    },
    spec: templates[role].spec,
  });
  const counts = podCountsOf(spec);
  const newPods = ROLES.flatMap((role) => Array<V1Pod>(counts[role]).fill(podOf(role)));
  for (const role of ROLES) {
    const error = await dryRun(clients, podOf(role));
    if (!error || lacksRight(error) || (isQuota(error) && fitsQuotaAfterStop(error.message, oldPods, newPods)))
      continue;
    throw rejection(`the ${role === "jobManager" ? "JobManager" : "TaskManager"}'s pod`, error);
  }
}

/** The claims that only one node can attach. Mounting one could block on the running job, or bind it in the wrong zone. */
async function busyClaims({ kubernetes }: Clients, namespace: string, template: V1PodTemplateSpec): Promise<string[]> {
  const busy: string[] = [];
  for (const name of (template.spec?.volumes ?? []).flatMap(
    (volume) => volume.persistentVolumeClaim?.claimName ?? [],
  )) {
    const claim = await kubernetes
      .get<V1PersistentVolumeClaim>(named(TYPES.claim, namespace, name))
      .catch((error: unknown) => {
        if (hasStatus(error, 403)) return { spec: undefined };
        throw error;
      });
    if (!claim)
      throw checkFailure({
        summary: `There is no PersistentVolumeClaim "${name}" in namespace ${namespace}.`,
        next: "Create it, or correct its name.",
      });
    if (!claim.spec?.accessModes?.some((mode) => mode.endsWith("Many"))) busy.push(name);
  }
  return busy;
}

const CHECKING = "checking the new version";

async function runCheckPod(
  clients: Clients,
  spec: ClusterSpec,
  role: Role,
  template: V1PodTemplateSpec,
): Promise<Fault | undefined> {
  const { report } = clients;
  const name = `${spec.name}-check-${clients.newId().slice(0, 5)}`;
  const pod = renderCheckPod(spec, template, {
    name,
    busyClaims: await busyClaims(clients, spec.namespace, template),
    checksJar: role === "jobManager",
  });
  const ran = await runPod(clients, pod, { timeoutMs: waitOptionsOf(spec).timeoutMs, purpose: CHECKING });
  // The real pods have passed admission, so this is about the check pod alone: a quota, a limit range or a right.
  if ("refusal" in ran) return void report.warn(`The new version is not tried before it starts: ${ran.refusal}`);
  const { outcome, observation, message: doubt } = ran;
  if (outcome.status === "failed") return outcome.fault;
  if (doubt) report.warn(`The script could not be tried to its end: ${quote(doubt, observation.secrets).join()}`);
  return undefined;
}

export interface CheckOptions {
  skipsCheckPod?: boolean;
}

export async function checkVersion(
  clients: Clients,
  spec: Spec,
  objects: Objects,
  { skipsCheckPod }: CheckOptions = {},
): Promise<void> {
  clients.report.progress(CHECKING);
  // A binding cannot be tried before its role exists.
  const applied = partsOf(objects).filter(([part]) => !PREREQUISITES.includes(part) && part !== "roleBinding");
  await Promise.all(applied.map(([, object]) => checkObject(clients, object)));
  if (!isCluster(spec) || (spec.kind === "application" && spec.job.state === "suspended")) return;
  // The operator's own configuration then names the image.
  if (spec.managedBy === "operator" && !spec.image && !mainContainerOf(podTemplateOf(spec, "jobManager"))?.image)
    return;

  const templateOf = (role: Role): V1PodTemplateSpec => objects[role]?.spec?.template ?? predictedPod(spec, role);
  const templates = { jobManager: templateOf("jobManager"), taskManager: templateOf("taskManager") };
  const { pods } = await observeReliably(clients, targetOf(spec), false);
  await checkAdmission(clients, spec, templates, pods);
  if (skipsCheckPod || (spec.kind === "application" && spec.upgrade?.check === false)) return;
  const hasWorkerPool = spec.kind === "application" && spec.job.beam?.python;
  const roles =
    (spec.taskManager?.podTemplate ?? spec.jobManager?.podTemplate ?? hasWorkerPool) ? ROLES : ROLES.slice(0, 1);
  const tryPods = async (): Promise<Fault | undefined> =>
    (await Promise.all(roles.map((role) => runCheckPod(clients, spec, role, templates[role])))).find(Boolean);
  let fault = await tryPods();
  if (fault?.code === DAMAGED_FILE) {
    clients.report.warn(`${fault.details?.at(-1)} The file is being uploaded again.`);
    await shipFiles(clients, spec, true);
    fault = await tryPods();
  }
  if (fault) throw checkFailure(fault);
}
