import { escapeColours } from "../sdk/pulumi/colours";
import { formatFinding, type Finding } from "../sdk/spec/findings";
import { MAIN_CONTAINER } from "../sdk/spec/podTemplates";
import { mapLeaves } from "../sdk/spec/tree";
import { pathInManifest } from "./manifest";
import type { Subject } from "./subject";

/** Fixed values of the operator's fields, which messages use as words of their own. */
const OWN_WORDS = ["stateless", "savepoint", "last-state", "native", "standalone", "running", "suspended"]
  .concat("kubernetes", "operator", "flink", "default", "true", "false")
  .concat(MAIN_CONTAINER);
/** Messages are full of words and amounts, which would be taken for any field that has the same. */
const WORD_OR_AMOUNT = /^([a-z]+|[\d.]{1,4} ?[A-Za-z]{0,3})$/;
const SHORTEST_VALUE = 4;
/** A message may have shortened a value, so a long one is known by its start. */
const KNOWN_BY = 32;

/** Finds the value also where a fix has changed its case or punctuation. */
function patternOf(value: string): RegExp | undefined {
  const characters = value.slice(0, 1000).match(/[\p{L}\p{N}]/gu) ?? [];
  if (characters.length < SHORTEST_VALUE || OWN_WORDS.includes(value)) return undefined;
  const start = characters.slice(0, KNOWN_BY).join(String.raw`[^\p{L}\p{N}]*`);
  const rest = characters.length > KNOWN_BY ? '[^"]*' : String.raw`(?![\p{L}\p{N}])`;
  return new RegExp(String.raw`(?<![\p{L}\p{N}])${start}${rest}`, "giu");
}

/** A policy is not told which of a custom resource's values were Pulumi secrets, so it prints none of them. */
function withoutValues(finding: Finding, { resource, context }: Subject, generalFix: string): Finding {
  const values = typeof finding.value === "string" || typeof finding.value === "number" ? [String(finding.value)] : [];
  mapLeaves([resource.props, context.cluster], (leaf, path) => {
    const isName = path[1] === "kind" || (path.at(-1) === "name" && path.at(-3) === "env");
    const text = typeof leaf === "string" || typeof leaf === "number" ? String(leaf) : "";
    if (text && !isName && !WORD_OR_AMOUNT.test(text)) values.push(text);
  });
  // Pulumi prints the resource's name anyway.
  const patterns = values
    .filter((value) => value !== resource.name)
    .sort((a, b) => b.length - a.length)
    .flatMap((value) => patternOf(value) ?? []);
  const hide = (text: string): string => patterns.reduce((rest, pattern) => rest.replace(pattern, "…"), text);
  const fix = hide(finding.fix);
  return { ...finding, value: undefined, problem: hide(finding.problem), fix: fix.includes('"…"') ? generalFix : fix };
}

/** Pulumi reads "<{%" as the start of a colour, and a terminal obeys control characters. */
export function asText(message: string): string {
  return escapeColours(message).replace(/\p{Cc}/gu, " ");
}

/** `generalFix` is the rule's, for when little is left of the finding's own. */
export function describe(finding: Finding, subject: Subject, generalFix: string): string {
  if (!subject.context.isManifest) return formatFinding(finding);
  return formatFinding({ ...withoutValues(finding, subject, generalFix), path: pathInManifest(finding.path) });
}
