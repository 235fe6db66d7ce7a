// What a program should lead to, from what really runs.
import { parsePreviewLine } from "../../../sdk/preview/previewLine";
import type { Result } from "./commands";
import type { Program } from "./program";
import type { Run } from "./run";
import { canRead } from "./storage";
import type { Universe } from "./universe";

export const OPERATOR_WOULD_REJECT = /^The operator rejects a new flinkVersion.* on Flink (\S+) first/;
export const NAME_IN_USE = /^There is already a \w+ "(\w+)"/;
export const HOW_TO_RELEASE = /kubectl annotate .* configmap (\S+)/;
export const CANNOT_BE_ADOPTED = /from another pulumi-flink resource|^Adopting .* would restart it/;
/** These refusals protect another stack's job, so they are right for as long as that is there. */
export const SPARES_NEIGHBOUR = /would end jobs that are not this stack's|still runs jobs/;

export function runsAsWritten(universe: Universe, { version, isSuspended, name, clusterName }: Program): boolean {
  const active = universe.jobs("main");
  if (isSuspended) return active.length === 0;
  if (universe.setup.isBatch) return active.every(({ graph }) => graph.version === version);
  const { jobs } = universe.cluster(universe.setup.kind === "application" ? name : clusterName);
  // Without the proof, a wait can pass before this version's first checkpoint, and the `up` may go on beyond that.
  const states = version === "failsCheckpoints" && !universe.setup.proves ? ["RUNNING", "RESTARTING"] : ["RUNNING"];
  return active.some(
    ({ state, isBroken, graph }) =>
      states.includes(state) && !isBroken && graph.version === version && jobs?.has(graph.jobId),
  );
}

/** Whether a failure of the program must leave the stable one running. */
export function mustSurvive({ setup }: Universe, stable: Program, program: Program): boolean {
  const isSameTarget = (["name", "clusterName", "clusterTag"] as const).every((key) => stable[key] === program[key]);
  const restartsCluster = setup.kind === "sessionJob" && stable.flinkVersion !== program.flinkVersion;
  const wasGood = ["good", "better"].includes(stable.version) && !stable.isSuspended && !setup.isBatch;
  const mayLeaveUnreadableState = program.version === "poisons";
  return (
    Boolean(setup.rollsBack) &&
    wasGood &&
    isSameTarget &&
    !restartsCluster &&
    !mayLeaveUnreadableState &&
    !program.waitsForNothing
  );
}

export function isSessionClusterDown({ setup, clusters }: Universe): boolean {
  return setup.kind === "sessionJob" && [...clusters.values()].some(({ isCrashing }) => isCrashing);
}

/** Whether nothing stands in the way of this program that it could be blamed for. */
export function isHealthy(universe: Universe, { version, clusterTag }: Program): boolean {
  const { setup } = universe;
  const newest = universe.oracles.main.history.at(-1);
  const canRestore = !newest || canRead(version, newest) || setup.upgradeMode === "stateless";
  const isClusterGood =
    setup.kind === "application" || (clusterTag !== "neverStarts" && !isSessionClusterDown(universe));
  return ["good", "better"].includes(version) && canRestore && isClusterGood;
}

/** Whether the library has stopped a healthy program for a reason that the promises ask for. */
export function isRightlyRefused(
  { setup, oracles, resources, clusters }: Universe,
  result: Result,
  before: { neighbourRan: boolean; isUnwatched: boolean },
): boolean {
  // The operator holds a cluster for a session job that has ended, too.
  const hasNeighbour = before.neighbourRan || resources.has("report");
  if (SPARES_NEIGHBOUR.test(result)) return hasNeighbour && setup.neighbour === "other-stack";
  // HA data does not tell a restored savepoint from a checkpoint, and a checkpoint that is not there may have been lost.
  const advised = /If the last job never took a checkpoint, add .* from: "(.*)"/.exec(result)?.[1];
  if (advised) return advised === oracles.main.history.at(-1)?.path;
  // A killed restart has left it without pods.
  if (/^Session cluster .* does not answer/.test(result))
    return [...clusters.values()].some(({ deployment, hasPods }) => deployment && !hasPods);
  if (result.startsWith("Flink 2.0 cannot read the state")) return setup.upgradeMode !== "stateless";
  if (result.includes("whether it succeeded is not known")) return setup.isBatch;
  // A job that was told to start empty has no latest state until it writes some.
  if (result.startsWith('restore.from is "latest", but') && oracles.main.history.length === 0) return true;
  // What the operator did after a run had ended cannot be told from a loss, unless the job has left newer state.
  if (/^The job is gone|^The operator has lost track|^restore.from is "latest", but/.test(result))
    return before.isUnwatched && setup.managedBy === "operator";
  return OPERATOR_WOULD_REJECT.test(result);
}

/** No restart comes without a line in the preview, and no line without its restart. */
export function judgePreview(universe: Universe, said: Run["said"], isRelaunched: boolean): void {
  const lines = said.flatMap(
    ({ component, message }) => (component !== "neighbour" && parsePreviewLine(message)) || [],
  );
  const isAnnounced = lines.some(({ action }) => action !== "restart-cluster" && action !== "adopt");
  if (isRelaunched && !isAnnounced) universe.violated("the job was restarted, and the preview did not say so");
  if (!isRelaunched && isAnnounced) universe.violated("the preview announced a restart that did not come");
}
