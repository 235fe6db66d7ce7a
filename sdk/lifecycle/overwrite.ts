// Changes a job's objects behind Pulumi's back: for a rollback, and to make way for Pulumi's next apply.
import type { V1ConfigMap, V1Secret } from "@kubernetes/client-node";
import { secretAt, type SecretData } from "../check/trialSecret";
import { HEIR } from "../clients/fieldOwners";
import { named, TYPES, type Field, type KubernetesApi, type ObjectName } from "../clients/kubernetes";
import type { RefuseIfChanged } from "../drivers/driver";
import { LAUNCH_ANNOTATION, type Objects, type Part } from "../render/objects";
import { digest } from "../spec/digest";
import { valueAt, type Path } from "../spec/tree";
import type { Spec } from "../spec/types";

interface Wanted {
  spec: Spec;
  objects: Objects;
  secret?: SecretData;
}

interface Overwrite {
  name: ObjectName;
  fields: Field[];
  onlyIf?: Field[];
}

type Paths = Partial<Record<Part, Path[]>>;

const LAUNCH_OF_RESOURCE: Path = ["metadata", "annotations", LAUNCH_ANNOTATION];
const LAUNCH_OF_DEPLOYMENT: Path = ["spec", "template", ...LAUNCH_OF_RESOURCE];

const NEEDED_BY_PODS: Paths = {
  role: [["rules"]],
  configMap: [["data"]],
  service: [["spec", "ports"]],
};

/** The JobManager's Deployment is last, as the launch counts as deployed once that names it. */
const WORKLOADS: Paths = {
  taskManager: [["spec"]],
  jobManager: [["spec"]],
  resource: [["spec"], LAUNCH_OF_RESOURCE],
};

function overwritesOf(objects: Objects, pathsByPart: Paths): Overwrite[] {
  return (Object.entries(pathsByPart) as [Part, Path[]][]).flatMap(([part, paths]) => {
    const { apiVersion = "", kind = "", metadata } = objects[part] ?? {};
    if (!metadata) return [];
    const name = named({ apiVersion, kind }, metadata.namespace ?? "", metadata.name ?? "");
    return { name, fields: paths.map((path) => ({ path, value: valueAt(objects[part], path) })) };
  });
}

async function overwrite(kubernetes: KubernetesApi, overwrites: Overwrite[]): Promise<void> {
  for (const { name, fields, onlyIf } of overwrites) await kubernetes.setFields(name, fields, HEIR, onlyIf);
}

/** An object that is not there is left for Pulumi to create. */
export async function overwriteWhatPodsNeed(
  kubernetes: KubernetesApi,
  { spec, objects, secret }: Wanted,
): Promise<void> {
  await overwrite(kubernetes, overwritesOf(objects, NEEDED_BY_PODS));
  if (secret) await kubernetes.setFields(secretAt(spec), [{ path: ["data"], value: secret }], HEIR);
}

async function onlyOverPresentLaunch(kubernetes: KubernetesApi, workload: Overwrite): Promise<Overwrite> {
  const path = workload.name.kind === TYPES.deployment.kind ? LAUNCH_OF_DEPLOYMENT : LAUNCH_OF_RESOURCE;
  const value = valueAt(await kubernetes.get(workload.name), path);
  return value === undefined ? workload : { ...workload, onlyIf: [{ path, value }] };
}

/** Starts the launch in `objects`. A run that was cancelled may get here late, and must not start it over the next run's. */
export async function overwriteLaunch(
  kubernetes: KubernetesApi,
  wanted: Wanted,
  refuseIfChanged: RefuseIfChanged,
): Promise<void> {
  const workloads = await Promise.all(
    overwritesOf(wanted.objects, WORKLOADS).map((one) => onlyOverPresentLaunch(kubernetes, one)),
  );
  await refuseIfChanged();
  await overwriteWhatPodsNeed(kubernetes, wanted);
  try {
    await overwrite(kubernetes, workloads);
  } catch (error) {
    // Kubernetes does not say that it was the condition which failed.
    await refuseIfChanged();
    throw error;
  }
}

/** From version 4.29, Pulumi's Kubernetes provider does not create an object whose predecessor is still there. */
export async function removeOutdated(kubernetes: KubernetesApi, { spec, objects, secret }: Wanted): Promise<void> {
  const { metadata, data } = objects.configMap ?? {};
  const configMap = named(TYPES.configMap, metadata?.namespace ?? "", metadata?.name ?? "");
  for (const [name, wanted] of [
    [configMap, data],
    [secretAt(spec), secret],
  ] as const) {
    const live = wanted && (await kubernetes.get<V1ConfigMap | V1Secret>(name));
    if (live && digest(live.data) !== digest(wanted)) await kubernetes.delete(name);
  }
}
