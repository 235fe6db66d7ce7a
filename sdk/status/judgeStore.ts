import { judgeApiProblem } from "./judge";
import { judgePods, progressOf } from "./judgePods";
import { isLive, isReady, type Observation } from "./observation";
import { failing, GRACE_MS, waiting, type Condition } from "./condition";

/** Whether an artifact store's file server runs, in this generation of its Deployment or a later one. */
export function judgeStore(
  observation: Observation,
  { name, namespace, generation = 0 }: { name: string; namespace: string; generation?: number },
): Condition {
  const { apiProblem, deployments, pods } = observation;
  if (apiProblem) return judgeApiProblem(apiProblem);
  const [{ metadata, spec, status } = {}] = deployments;
  if (!spec?.replicas) {
    const summary = `No FlinkArtifactStore "${name}" runs in namespace ${namespace}.`;
    const next = "Correct artifactStore, or run pulumi up --refresh in the store's stack.";
    return failing({ code: "missing", summary, next, graceMs: GRACE_MS.brief }, "missing");
  }
  const isCurrent = (status?.observedGeneration ?? 0) >= Math.max(generation, metadata?.generation ?? 0);
  const isReplaced = isCurrent && status?.updatedReplicas === status?.replicas;
  if (isReplaced && status?.readyReplicas && pods.some(isReady)) return { status: "ready", phase: "running" };
  return (
    (isCurrent && judgePods(observation)) || waiting(progressOf(pods.find(isLive), "the file server", observation))
  );
}
