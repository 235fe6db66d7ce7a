// A launch's revision may lack what Pulumi's `transforms` option has changed in its objects, as the released library did
// not see that. Such a launch is not restarted for a change that its pods already have.
import type { KubernetesApi, ObjectName } from "../clients/kubernetes";
import { desiredFor, type Desired } from "../machine/desired";
import type { Launch } from "../record/launch";
import { objectsOf, type Rendered } from "../render";
import { partsOf, type Objects } from "../render/objects";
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

export function hasChange(live: unknown, before: unknown, after: unknown): boolean {
  return differingPaths(before, after).every((path) => valueAt(live, path) === valueAt(after, path));
}

export async function withRevisionThatRuns(
  kubernetes: KubernetesApi,
  desired: Desired,
  version: TransformedByPulumi,
  launch: Launch | undefined,
): Promise<Desired> {
  const { spec, beforePulumiTransforms, transformed = {} } = version;
  if (!beforePulumiTransforms || holdsUnknown([spec, transformed])) return desired;
  const before = objectsOf({ spec, transformed: beforePulumiTransforms });
  if (desiredFor(spec, before).revision !== launch?.revision) return desired;
  for (const [part, after] of partsOf(transformed)) {
    const { apiVersion, kind, metadata } = after;
    if (!hasChange(await kubernetes.get({ apiVersion, kind, metadata } as ObjectName), before[part], after))
      return desired;
  }
  return { ...desired, equalRevision: launch.revision };
}
