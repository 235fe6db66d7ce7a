// Runs a new version's main() up to execute() while the old one still runs, and refuses it if it could not take over.
import type { FlinkApi } from "../clients/flink";
import type { Rehearsal } from "../machine/rehearsal";
import { objectsOf, type Rendered } from "../render";
import type { Objects } from "../render/objects";
import type { RehearsalRequest } from "../render/rehearsal";
import type { ApplicationSpec, SessionJobSpec } from "../spec/types";
import type { Clients } from "../status/clients";
import { checkFailure } from "../status/failure";
import { judgeRehearsal, type RehearsalResult } from "./judgeRehearsal";
import { rehearseInPod } from "./rehearseInPod";
import { rehearseOnCluster } from "./rehearseOnCluster";

const REHEARSING = "rehearsing the new version";

function conclude({ report }: Clients, { refusal, warnings }: RehearsalResult): void {
  if (refusal) throw checkFailure(refusal);
  for (const warning of warnings) report.warn(warning);
}

/** `running` is the version that runs, as far as the stack knows. */
export async function rehearseApplication(
  clients: Clients,
  { spec, objects, running }: { spec: ApplicationSpec; objects: Objects; running?: Rendered },
  { states, ownStates }: Rehearsal,
): Promise<void> {
  clients.report.progress(REHEARSING);
  const rehearsed = await rehearseInPod(clients, spec, objects, { states });
  const result = judgeRehearsal(rehearsed, spec);
  if ("failure" in rehearsed || running?.spec.kind !== "application") return conclude(clients, result);

  // Before Flink 2, only the old version knows what the operators that are gone were called.
  const unnamed = (rehearsed.report.misfits ?? []).filter(({ name }) => !name).map(({ id }) => id);
  if (!result.refusal && unnamed.length === 0) return conclude(clients, result);
  clients.report.progress("rehearsing the version that runs, to compare");
  const old = await rehearseInPod(clients, running.spec, objectsOf(running), {
    states: ownStates,
    operatorsToName: unnamed,
  });
  conclude(clients, judgeRehearsal(rehearsed, spec, old));
}

export async function rehearseSessionJob(
  clients: Clients,
  spec: SessionJobSpec,
  flink: FlinkApi,
  request: RehearsalRequest,
): Promise<void> {
  clients.report.progress(REHEARSING);
  conclude(
    clients,
    judgeRehearsal(await rehearseOnCluster(clients, `${spec.namespace}/${spec.cluster}`, flink, request), spec),
  );
}
