// Starts a job that has stopped: what its next launch starts from, and a session job's submission.
import { isSamePath, jobIdFor } from "../storage/layout";
import { Failure } from "../status/failure";
import { pathOf, withState, type Launch, type RolloutRecord, type State } from "../record/record";
import { hasActed, pendingRestore } from "../machine/restores";
import { canResume, describeState, newLaunch, stateToStartFrom } from "./rolloutDecision";
import { unknownStateFailure } from "./stateSearch";
import { withStateNote } from "./waitResult";
import type { Desired } from "../machine/desired";
import type { NewVersion, World } from "./world";

/** A submission whose reply is lost is repeated this often, with the same job id. */
const SUBMIT_ATTEMPTS = 3;

/** The state as a path, for a launch that cannot take over the HA data. */
export function withoutHaData(state: State): State {
  return state.kind === "high-availability" ? { ...state, kind: "checkpoint" } : state;
}

function announceStart({ report }: World, desired: Desired, record: RolloutRecord, state: State): void {
  const newest = record.state.kind === "unknown" ? (record.state.last ?? record.state) : record.state;
  const from = describeState(state);
  if (state.kind === "none") {
    if (pathOf(newest))
      report.warn(`Starting from empty state, as the program says. The job's last state was ${describeState(newest)}.`);
    return;
  }
  report.info(desired.isSuspended ? `Suspended at ${from}` : `Starting from ${from}`);
  if (pendingRestore(record, desired) && pathOf(newest) && !isSamePath(pathOf(newest), pathOf(state)))
    report.warn(
      `The restore leaves the job's newest state behind, so it may write again what it has written since. That state is ${describeState(newest)}.`,
    );
  else if (record.launch?.hasFinished)
    report.warn("The last version ran to its end, and Flink keeps no state of that. What it wrote is written again.");
}

export async function launchFrom(
  world: World,
  { desired, lost }: { desired: Desired; lost?: Launch },
  record: RolloutRecord,
): Promise<RolloutRecord & { launch: Launch }> {
  const old = record.launch;
  const chosen = stateToStartFrom(record, desired);
  if (chosen.kind === "unknown") throw unknownStateFailure(chosen, lost);
  const mayResume = old && chosen === record.state && canResume(record, desired);
  const isResumed = Boolean(mayResume && (await world.look(old)).haCheckpoint !== undefined);
  const state = isResumed ? chosen : withoutHaData(chosen);
  if (!isResumed && record.state.kind === "high-availability" && old) await world.clearHighAvailability(old.place);

  const reusesJobId = record.isSubmissionOpen && old?.place.cluster === desired.place.cluster;
  const start = {
    jobId: isResumed || reusesJobId ? old?.jobId : jobIdFor(desired.place, world.newId()),
    restoreFrom: isResumed ? old?.restoreFrom : pathOf(state),
  };
  const restores = desired.restores.filter((restore) => !hasActed(record, restore));
  const launch: Launch = {
    ...newLaunch(desired, world.newId(), start),
    reusesJobId,
    isResumed: isResumed || undefined,
    restore: restores.length > 0 ? { restores, before: withoutHaData(record.state) } : undefined,
  };
  const isSubmitted =
    desired.place.kind === "sessionJob" && desired.place.managedBy === "pulumi" && !desired.isSuspended;
  announceStart(world, desired, record, state);
  return {
    ...withState(record, state),
    step: isSubmitted ? "submitting" : "launched",
    isHome: true,
    launch,
    isSubmissionOpen: reusesJobId,
  };
}

/** Returns false if the job that now runs under this id is an earlier submission's. */
export async function submit(
  world: World,
  version: NewVersion,
  record: RolloutRecord,
  launch: Launch,
): Promise<boolean> {
  const settle = (fields: Partial<RolloutRecord>): Promise<void> =>
    world.writeRecord(launch.place, { ...record, ...fields });
  for (let attempt = 1; attempt <= SUBMIT_ATTEMPTS; attempt++) {
    world.report.progress("submitting the job");
    const result = await version.submit(launch);
    if (result.status === "refused") {
      const refused = { ...launch, fault: result.fault.code };
      await settle({ step: "stopped", launch: refused, isSubmissionOpen: record.isSubmissionOpen || attempt > 1 });
      throw new Failure(withStateNote(result.fault, { ...record, launch: refused }));
    }
    if (result.status !== "accepted" && !(await world.look(launch)).flink?.job) {
      // Flink remembers the id of a job that it no longer lists.
      if (result.status === "no-reply") continue;
      await settle({ step: "stopped", isSubmissionOpen: undefined });
      return false;
    }
    const isOurs = result.status === "accepted" || !launch.reusesJobId;
    await settle({
      step: "launched",
      launch: isOurs ? launch : { ...launch, revision: "" },
      isSubmissionOpen: undefined,
    });
    return isOurs;
  }
  throw new Failure({
    summary: "The session cluster does not answer the submission.",
    next: "Run pulumi up again. It cannot start a second copy.",
  });
}
