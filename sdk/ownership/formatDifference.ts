// Words a difference that keeps a job from being adopted, without showing what may be secret. Pure.
import { digest } from "../spec/digest";
import { lifeOf } from "../spec/options";
import { redactValue } from "../spec/redact";
import { formatPath, mapLeaves, type Path } from "../spec/tree";
import type { Difference } from "./adoptionDiff";

const LONGEST_VALUE = 200;
const HIDDEN = "[hidden]";
/** Fields for the job's own text, where a password need not look like one. */
const FREE_TEXT = /^(args|command|env|httpHeaders|annotations|sql|options|logConfiguration|extraSpec)$/;
const FREE_TEXT_KEY = /java\.(default-)?opts|global-job-parameters|program-args|annotations|access.key/;

const isFreeTextKey = (key: string): boolean => !lifeOf(key) || FREE_TEXT_KEY.test(key);

function isFreeText(path: Path): boolean {
  if (path[0] === "flinkConfiguration") return isFreeTextKey(String(path[1]));
  const namesVariable = path.at(-1) === "name" && path.at(-3) === "env";
  return !namesVariable && path.some((key) => FREE_TEXT.test(String(key)));
}

/** A line of a file in the ConfigMap. */
function shownLine(line: string): string {
  const [, key = "", value = ""] = /^([\w$.-]+): (.*)/.exec(line) ?? [];
  if (!key) return HIDDEN;
  return `${key}: ${isFreeTextKey(key) ? HIDDEN : String(redactValue(value, ["flinkConfiguration", key]))}`;
}

/** A live resource may hold a password in plain text, and an error may end up in a pull request. */
function shown(value: unknown, path: Path, isFromLive: boolean): string {
  if (value === undefined) return "not set";
  const isFile = path.length === 1 && String(path[0]).includes(".");
  if (isFile && typeof value === "string") return JSON.stringify(shownLine(value));
  let isHidden = false;
  mapLeaves(value, (_, at) => (isHidden ||= isFromLive && isFreeText(at)), path);
  return isHidden ? HIDDEN : JSON.stringify(redactValue(value, path));
}

function whereTheyDiffer(live: unknown, wanted: unknown): string {
  if (!Array.isArray(live) || !Array.isArray(wanted)) return "They differ in a part that is not shown here.";
  const index = live.findIndex((item, at) => digest(item) !== digest(wanted[at]));
  return `They differ from index ${index < 0 ? live.length : index} on.`;
}

export function formatDifference({ path, live, wanted, fix }: Difference): string {
  // The program's value may be a copy of the live one with a change.
  const texts = [live, wanted].map((value) => shown(value, path, live !== undefined));
  const [ofLive, ofProgram] = texts.map((text) =>
    text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text,
  );
  const hint = ofLive === ofProgram ? ` ${whereTheyDiffer(live, wanted)}` : "";
  const lookUp = /\[(hidden|secret)\]/.test(texts[0] ?? "") ? ", which kubectl get -o yaml shows" : "";
  const usual = live === undefined ? "Leave it out." : `Set it to the live value${lookUp}.`;
  return `${formatPath(path)}: live ${ofLive}, program ${ofProgram}.${hint} ${fix ?? usual}`;
}
