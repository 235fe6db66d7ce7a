import { redactAbout, redactValue } from "./redact";
import { formatPath, type Path } from "./tree";

/** One thing that is wrong with the arguments. */
export interface Finding {
  /** The id of the rule that found it. */
  rule: string;
  severity: "error" | "warning";
  path: Path;
  value?: unknown;
  problem: string;
  fix: string;
  /** Edits that remove the fault and change nothing else that runs. */
  remedy?: Edit[];
}

/** Sets an argument, or removes it if there is no value. */
export interface Edit {
  path: Path;
  value?: unknown;
}

const LONGEST_VALUE = 100;

export function formatFinding({ path, value, problem, fix }: Finding): string {
  const json = value === undefined ? "" : JSON.stringify(redactValue(value, path));
  const shown = json.length > LONGEST_VALUE ? `${json.slice(0, LONGEST_VALUE)}…` : json;
  return `${formatPath(path)}${shown && ` = ${shown}`}: ${redactAbout(value, path, `${problem} ${fix}`)}`;
}

export function formatErrors(subject: string, errors: readonly Finding[]): string {
  const count = errors.length === 1 ? "an invalid argument" : `${errors.length} invalid arguments`;
  return [`${subject} has ${count}:`, ...errors.map((error) => `  - ${formatFinding(error)}`)].join("\n");
}
