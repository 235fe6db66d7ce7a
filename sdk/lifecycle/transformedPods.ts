// A launch's revision may lack what Pulumi's `transforms` option has changed in its objects, as the released library did
// not see that. Such a launch is not restarted for a change that its pods already have.
import { hasStatus } from "../clients/errors";
import type { KubernetesApi, ObjectName } from "../clients/kubernetes";
import { desiredFor, type Desired } from "../machine/desired";
import type { Launch } from "../record/launch";
import { objectsOf, type Rendered } from "../render";
import { withLaunch } from "../render/launch";
import { partsOf, type Objects, type RenderedObject } from "../render/objects";
import { holdsUnknown } from "../spec/marks";
import { mapLeaves, valueAt, type Path } from "../spec/tree";

export interface TransformedByPulumi extends Rendered {
  /** What `transformed` would be without that option. Absent if the option changes nothing. */
  beforePulumiTransforms?: Objects;
}

function differingPaths(before: unknown, after: unknown): Path[] {
  const paths: Path[] = [];
  for (const tree of [before, after]) mapLeaves(tree, (_, path) => paths.push(path));
  return paths.filter((path) => valueAt(before, path) !== valueAt(after, path));
}

/** As Kubernetes would store it, with its defaults and its spelling of quantities. Absent if it refuses to say. */
async function asStored(kubernetes: KubernetesApi, object: RenderedObject | undefined): Promise<unknown> {
  if (object?.kind !== "Deployment") return object;
  const metadata = { namespace: object.metadata?.namespace, generateName: "trial-" };
  try {
    return { spec: valueAt(await kubernetes.create({ ...object, metadata }, { dryRun: true }), ["spec"]) };
  } catch (error) {
    if (hasStatus(error, 400, 403, 422)) return undefined;
    throw error;
  }
}

async function hasChange(
  kubernetes: KubernetesApi,
  before: RenderedObject | undefined,
  after: RenderedObject,
): Promise<boolean> {
  const { apiVersion, kind, metadata } = after;
  const live = await kubernetes.get({ apiVersion, kind, metadata } as ObjectName);
  const [from, to] = [await asStored(kubernetes, before), await asStored(kubernetes, after)];
  return (
    Boolean(live && from && to) && differingPaths(from, to).every((path) => valueAt(live, path) === valueAt(to, path))
  );
}

export async function withRevisionThatRuns(
  kubernetes: KubernetesApi,
  desired: Desired,
  { spec, beforePulumiTransforms, transformed = {} }: TransformedByPulumi,
  launch: Launch | undefined,
): Promise<Desired> {
  if (!beforePulumiTransforms || holdsUnknown([spec, transformed])) return desired;
  const plain = objectsOf({ spec, transformed: beforePulumiTransforms });
  if (desiredFor(spec, plain).revision !== launch?.revision) return desired;
  const before = withLaunch(spec, plain, launch);
  for (const [part, after] of partsOf(withLaunch(spec, { ...plain, ...transformed }, launch)))
    if (transformed[part] && !(await hasChange(kubernetes, before[part], after))) return desired;
  return { ...desired, equalRevision: launch.revision };
}
