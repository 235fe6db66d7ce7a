// Submits a session job, so that it runs once however many replies are lost.
import { UNKNOWN_REVISION, type Launch } from "../record/launch";
import type { Live, RolloutRecord } from "../record/record";
import type { Fault } from "../status/condition";
import { CONTINUE, fail, observe, progressLine, type Decision, type Message } from "./decision";
import type { Observed } from "./observed";
import { withStateNote } from "./stateNote";
import { failed } from "./transitions";

/** A submission whose reply is lost is repeated this often, with the same job id. */
const SUBMIT_ATTEMPTS = 3;

const UNANSWERED = {
  summary: "The session cluster does not answer the submission.",
  next: "Run pulumi up again. That is safe, as it cannot start a second copy of the job.",
};

/** Whether the job under the launch's id may come from an earlier submission of another version or state. */
export const mayBeOtherSubmission = (launch: Launch): boolean =>
  Boolean(launch.reusesJobId) && !launch.isSameSubmission;

export function submitting(record: RolloutRecord, launch: Launch, messages: Message[] = []): Decision {
  return {
    record: { ...record, progress: { step: "submitting", launch } },
    action: { do: "submit", launch },
    messages: [...messages, progressLine("submitting the job")],
    noted: { launchId: launch.id },
  };
}

/** The rollout begins again, with a version that has been checked. */
function startOver(record: RolloutRecord): Decision {
  const noted = { launchId: undefined, stop: undefined, isRemoved: undefined, submissions: [], searches: [] };
  return { record, action: CONTINUE, noted };
}

function refused(record: RolloutRecord, live: Live, fault: Fault, attempts: number): Decision {
  const { origin, reusesJobId } = live.launch;
  const isSubmissionOpen = reusesJobId || attempts > 1 || undefined;
  const was = failed(live, fault.code);
  const stopped: RolloutRecord = { ...record, progress: { step: "stopped", was, state: origin, isSubmissionOpen } };
  return fail(stopped, withStateNote(fault, stopped));
}

/** Absent unless this run has a submission under way. */
export function submit(record: RolloutRecord, { launchId, submissions, status }: Observed): Decision | undefined {
  const { progress: live } = record;
  const result = submissions.at(-1);
  if (live.step !== "submitting" || live.launch.id !== launchId || !result) return undefined;
  const { launch } = live;
  const started: Decision = {
    record: { ...record, progress: { step: "starting", launch } },
    action: { do: "awaitApply" },
  };
  if (result.status === "accepted") return started;
  if (result.status === "refused") return refused(record, live, result.fault, submissions.length);

  if (!status) return observe(record, launch);
  if (status.flink?.job) {
    if (!mayBeOtherSubmission(launch)) return started;
    // What runs under this id may be the earlier submission, of whatever version that was.
    return startOver({ ...record, progress: { step: "starting", launch: { ...launch, revision: UNKNOWN_REVISION } } });
  }
  // Flink remembers the id of a job that it no longer lists.
  if (result.status === "duplicate" && status.flink)
    return startOver({ ...record, progress: { step: "stopped", was: live, state: launch.origin } });
  return submissions.length < SUBMIT_ATTEMPTS ? submitting(record, launch) : fail(record, UNANSWERED);
}
