// The pod whose image, volumes and credentials a search of storage borrows.
import type { V1Deployment, V1PodTemplateSpec } from "@kubernetes/client-node";
import { named, TYPES } from "../clients/kubernetes";
import { predictedPod, withOwnConfiguration } from "../render/checkPod";
import type { Objects } from "../render/objects";
import type { Search } from "../render/searchPod";
import { isCluster, type Spec } from "../spec/types";
import { searchStorage, type SearchResult } from "./search";
import { SearchQueue } from "./searchQueue";
import type { ClusterWorld } from "../lifecycle/clusterWorld";

/** By session cluster. */
const queues = new Map<string, SearchQueue>();

async function templateOf(
  { kubernetes }: ClusterWorld,
  spec: Spec,
  objects: Objects,
): Promise<V1PodTemplateSpec | undefined> {
  if (isCluster(spec))
    return withOwnConfiguration(spec, objects.jobManager?.spec?.template ?? predictedPod(spec, "jobManager"));
  return (await kubernetes.get<V1Deployment>(named(TYPES.deployment, spec.namespace, spec.cluster)))?.spec?.template;
}

export async function searchAs(
  world: ClusterWorld,
  spec: Spec,
  objects: Objects,
  search: Search,
): Promise<SearchResult> {
  const template = await templateOf(world, spec, objects);
  if (!template) return { failure: ["The session cluster has no Deployment."] };
  const { kubernetes, newId } = world;
  const run = (next: Search): Promise<SearchResult> => {
    const name = `${spec.name.slice(0, 50)}-search-${newId().slice(0, 5)}`;
    return searchStorage(kubernetes, { namespace: spec.namespace, name }, template, next);
  };
  if (isCluster(spec)) return run(search);
  const key = [await kubernetes.server(), spec.namespace, spec.cluster].join(" ");
  const queue = queues.get(key) ?? new SearchQueue();
  queues.set(key, queue);
  return queue.search(search, run);
}
