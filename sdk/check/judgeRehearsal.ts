// What a rehearsal's report means for an upgrade. Pure. It refuses only what it is sure of, and otherwise warns.
import { REHEARSAL_TIMEOUT_MS, type Misfit, type RehearsalReport } from "../render/rehearsal";
import type { JobSpec } from "../spec/types";
import { formatDuration } from "../spec/units";
import { knownCause } from "../status/causes";
import type { Explanation } from "../status/condition";
import { rootCause } from "../status/javaErrors";
import { quote, type Secrets } from "../status/quote";

/** A report with the secrets that its texts may hold, or why there is none. */
export type Rehearsed = { report: RehearsalReport; secrets?: Secrets } | { failure: string[] };

export interface Verdict {
  refusal?: Explanation;
  warnings: string[];
}

type Job = JobSpec["job"];

const OPT_OUT = "If only the rehearsal is at fault, set upgrade: { rehearse: false }.";
/** These say more about the rehearsal's small JVM than about the job. */
const OF_THE_REHEARSAL = /java\.lang\.(OutOfMemoryError|StackOverflowError)/;
const OF_NEWER_FLINK = /Unrecognized checkpoint version/;

const unrehearsed = (why: string): Verdict => ({ warnings: [`The new version could not be rehearsed. ${why}`] });

/** The class of the innermost exception. Its message may differ from run to run. */
function kindOfFailure({ main, trace = "" }: RehearsalReport): string | undefined {
  return main === "threw" ? [...trace.matchAll(/^(?:Caused by: )?((?:[\w$]+\.)+[\w$]+)(?::|$)/gm)].at(-1)?.[1] : main;
}

function mainFault({ main, trace = "" }: RehearsalReport, secrets: Secrets | undefined): Explanation {
  if (main === "returned")
    return { summary: "The job's main() returned without starting a job.", next: `Call execute() in it. ${OPT_OUT}` };
  const { summary = "The new version cannot start.", next = "Correct the cause." } = knownCause(trace) ?? {};
  return { summary, details: rootCause(trace, secrets), next: `${next} ${OPT_OUT}` };
}

function describeMisfit({ kind, id, name, saved, wanted }: Misfit): string {
  const operator = name ?? `The operator with the id ${id}`;
  if (kind === "gone") return `${operator} has state, and is gone.`;
  return kind === "maxParallelism"
    ? `${operator} has a maximum parallelism of ${wanted}, and its state has one of ${saved}.`
    : `${operator} has a parallelism of ${wanted}, above its state's maximum of ${saved}.`;
}

function fixOf({ kind, saved }: Misfit, job: Job): string {
  if (kind === "maxParallelism")
    return `Set the maximum parallelism back to ${saved}, as it cannot change while the state is kept.`;
  if (kind === "parallelism") return `Lower the parallelism to ${saved} or less.`;
  const keep = job.sql ? "Revert the change to the query" : "Give each such operator the uid() that it had";
  return `${keep}, or set job.allowNonRestoredState to drop that state.`;
}

function judgeMisfits(misfits: Misfit[], job: Job, secrets: Secrets | undefined): Verdict {
  const describe = (misfit: Misfit): string => quote(describeMisfit(misfit), secrets).join();
  const isDropped = ({ kind }: Misfit): boolean => kind === "gone" && Boolean(job.allowNonRestoredState);
  const refused = misfits.filter((one) => !isDropped(one));
  if (refused.length === 0)
    return {
      warnings: misfits.map((one) => `${describe(one)} Its state is dropped, as job.allowNonRestoredState says.`),
    };
  const next = [...new Set(refused.map((one) => fixOf(one, job)))].join(" ");
  const refusal = { summary: "The saved state does not fit the new job.", details: refused.map(describe), next };
  return { refusal, warnings: [] };
}

function judgeState(report: RehearsalReport, job: Job, secrets: Secrets | undefined, old?: RehearsalReport): Verdict {
  const { unreadableState, misfits = [], flinkVersion } = report;
  if (unreadableState && OF_NEWER_FLINK.test(unreadableState)) {
    const summary = `The job's state was written by a newer Flink, and Flink ${flinkVersion} cannot read it.`;
    const next = 'Stay on the newer Flink, or start without state: restore: { id: "<any new name>", from: "empty" }.';
    return { refusal: { summary, next }, warnings: [] };
  }
  if (unreadableState) {
    const cause = rootCause(unreadableState, secrets).join(" ");
    return { warnings: [`The new version could not be compared with the job's state. ${cause}`] };
  }
  const isOfOldToo = ({ kind, id }: Misfit): boolean =>
    Boolean(old?.misfits?.some((one) => one.kind === kind && one.id === id));
  const own = misfits.filter((one) => !isOfOldToo(one));
  if (own.length === 0 && misfits.length > 0)
    return unrehearsed("Its operators do not fit the state there, but neither do those of the version that runs.");
  const named = own.map((one) => ({ ...one, name: one.name ?? old?.names?.[one.id] ?? null }));
  return judgeMisfits(named, job, secrets);
}

/** `old` is the rehearsal of the version that runs. What fails in both is taken for a fault of the rehearsal. */
export function judgeRehearsal(rehearsed: Rehearsed, job: Job, old?: RehearsalReport): Verdict {
  if ("failure" in rehearsed) return unrehearsed(rehearsed.failure.join(" "));
  const { report, secrets } = rehearsed;
  if (report.main === "executed") return judgeState(report, job, secrets, old);
  if (report.main === "timed-out")
    return unrehearsed(`Its main() did not get to execute() in ${formatDuration(REHEARSAL_TIMEOUT_MS)}.`);

  const refusal = mainFault(report, secrets);
  const cause = (refusal.details ?? [refusal.summary]).join(" ");
  if (OF_THE_REHEARSAL.test(report.trace ?? "")) return unrehearsed(cause);
  if (old && kindOfFailure(old) === kindOfFailure(report))
    return unrehearsed(`The version that runs fails there in the same way: ${cause}`);
  return { refusal, warnings: [] };
}
