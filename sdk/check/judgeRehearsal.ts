// What a rehearsal's report means for an upgrade. Pure. It refuses only what it is sure of, and otherwise warns.
import { REHEARSAL_TIMEOUT_MS, type Misfit, type RehearsalReport } from "../render/rehearsal";
import { podTemplateOf, MAIN_CONTAINER } from "../spec/podTemplates";
import { allowsNonRestoredState } from "../spec/stateDefaults";
import type { JobSpec } from "../spec/types";
import { formatDuration } from "../spec/units";
import { knownCause } from "../status/causes";
import type { Explanation } from "../status/condition";
import { rootCause } from "../status/javaErrors";
import { isScriptFailure } from "../status/pythonErrors";
import { quote, type Secrets } from "../status/quote";

/** A report with the secrets that its texts may hold, or why there is none. */
export type Rehearsed = { report: RehearsalReport; secrets?: Secrets } | { failure: string[] };

export interface RehearsalResult {
  refusal?: Explanation;
  warnings: string[];
}

const OPT_OUT = "If the job fails only in this rehearsal, set upgrade: { rehearse: false }.";
/** These say more about the rehearsal's small JVM than about the job. */
const OF_THE_REHEARSAL = /java\.lang\.(OutOfMemoryError|StackOverflowError)|^MemoryError|exits with code: 137/m;
const OF_INPUT_OR_OUTPUT = /\bjava\.(io|net|nio|sql)\.|(Connection\w*|OS|URL|Timeout|Operational|FileNotFound)Error\b/;
const OF_NEWER_FLINK = /Unrecognized checkpoint version/;

const unrehearsed = (why: string): RehearsalResult => ({
  warnings: [`The new version could not be rehearsed. ${why}`],
});

/** The class of the innermost exception. Its message may differ from run to run. */
function kindOfFailure({ main, trace = "" }: RehearsalReport): string | undefined {
  return main === "threw" ? [...trace.matchAll(/^(?:Caused by: )?((?:[\w$]+\.)+[\w$]+)(?::|$)/gm)].at(-1)?.[1] : main;
}

function mainFault({ main, trace = "", pythonOutput }: RehearsalReport, secrets: Secrets | undefined): Explanation {
  if (main === "returned")
    return { summary: "The job's main() returned without starting a job.", next: `Call execute() in it. ${OPT_OUT}` };
  if (pythonOutput && isScriptFailure(trace)) {
    const details = rootCause(pythonOutput, secrets);
    return { summary: "The Python script failed.", details, next: `Correct the script or its arguments. ${OPT_OUT}` };
  }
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

function fixOf({ kind, saved }: Misfit, { job }: JobSpec): string {
  if (kind === "maxParallelism")
    return `Set the maximum parallelism back to ${saved}, as it cannot change while the state is kept.`;
  if (kind === "parallelism") return `Lower the parallelism to ${saved} or less.`;
  const keep = job.sql ? "Revert the change to the query" : "Give each such operator the uid() that it had";
  return `${keep}, or set job.allowNonRestoredState to drop that state.`;
}

function judgeMisfits(misfits: Misfit[], spec: JobSpec, secrets: Secrets | undefined): RehearsalResult {
  const describe = (misfit: Misfit): string => quote(describeMisfit(misfit), secrets).join();
  const isDropped = ({ kind }: Misfit): boolean => kind === "gone" && allowsNonRestoredState(spec);
  const refused = misfits.filter((one) => !isDropped(one));
  if (refused.length === 0)
    return {
      warnings: misfits.map((one) => `${describe(one)} Its state is dropped, as the program allows.`),
    };
  const next = [...new Set(refused.map((one) => fixOf(one, spec)))].join(" ");
  const refusal = { summary: "The saved state does not fit the new job.", details: refused.map(describe), next };
  return { refusal, warnings: [] };
}

function judgeState(
  report: RehearsalReport,
  spec: JobSpec,
  secrets: Secrets | undefined,
  old?: RehearsalReport,
): RehearsalResult {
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
    return unrehearsed(
      "In the rehearsal its operators do not fit the saved state, but neither do those of the running version, so the result proves nothing.",
    );
  const named = own.map((one) => ({ ...one, name: one.name ?? old?.names?.[one.id] ?? null }));
  return judgeMisfits(named, spec, secrets);
}

function hasSidecars(spec: JobSpec): boolean {
  const containers = spec.kind === "application" ? podTemplateOf(spec, "jobManager")?.spec?.containers : undefined;
  return Boolean(containers?.some(({ name }) => name !== MAIN_CONTAINER));
}

/** Absent if nothing speaks against taking a failure of `main()` for the new version's own. */
function doubtAbout(report: RehearsalReport, spec: JobSpec, old: Rehearsed | undefined): string | undefined {
  const trace = [report.trace, report.pythonOutput].join("\n");
  if (OF_THE_REHEARSAL.test(trace)) return "It needs more memory than a rehearsal has";
  if (hasSidecars(spec) && OF_INPUT_OR_OUTPUT.test(trace)) return "It may need a sidecar, and a rehearsal has none";
  if (!old) return undefined;
  const ofOld = "report" in old ? kindOfFailure(old.report) : undefined;
  if (ofOld === kindOfFailure(report)) return "The running version fails its rehearsal in the same way";
  const isOldUntried = !ofOld || ofOld === "timed-out" || ofOld === "unsupported";
  const isCertain = knownCause(trace)?.code === "no-entry-class";
  return isOldUntried && !isCertain
    ? "It fails in the rehearsal, but the running version could not be rehearsed for comparison"
    : undefined;
}

/** `old` is the rehearsal of the version that runs. What fails in both is taken for a fault of the rehearsal. */
export function judgeRehearsal(rehearsed: Rehearsed, spec: JobSpec, old?: Rehearsed): RehearsalResult {
  if ("failure" in rehearsed) return unrehearsed(rehearsed.failure.join(" "));
  const { report, secrets } = rehearsed;
  if (report.main === "executed")
    return judgeState(report, spec, secrets, old && "report" in old ? old.report : undefined);
  if (report.main === "unsupported") return unrehearsed(`This library cannot do that on Flink ${report.flinkVersion}.`);
  if (report.main === "timed-out")
    return unrehearsed(`Its main() did not get to execute() in ${formatDuration(REHEARSAL_TIMEOUT_MS)}.`);

  const refusal = mainFault(report, secrets);
  const doubt = doubtAbout(report, spec, old);
  return doubt
    ? unrehearsed(`${doubt}: ${(refusal.details ?? [refusal.summary]).join(" ")}`)
    : { refusal, warnings: [] };
}
