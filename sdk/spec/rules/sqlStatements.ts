// Statements that Flink's parser or the runner would reject.
import { keywordsIn, type SqlStep } from "../sql";
import { tokensOf, type Token } from "../sqlTokens";
import type { Fault } from "./rule";
import { atLine } from "./script";

const FIRST_WORDS =
  /^(CREATE|REPLACE|ALTER|DROP|TRUNCATE|USE|SHOW|DESC|DESCRIBE|EXPLAIN|LOAD|UNLOAD|ADD|COMPILE|EXECUTE|ANALYZE|CALL|\{\{ENV\.\w+\}\}) /;

const ONLY_IN_CLIENT = "is a command of Flink's SQL client or gateway, which a job cannot run.";

/** By keywords: what is wrong, and the fix. */
const REFUSED: [RegExp, string, string][] = [
  [/^(EXIT|QUIT) /, "ends the script, so the statements after it would never run.", "Remove it, or them."],
  [/^RESET $/, ONLY_IN_CLIENT, "Name the key: RESET 'key'."],
  [/^(SET $|CLEAR |HELP |SHOW JOBS |DESC(RIBE)? JOB _ |STOP JOB |REMOVE JAR )/, ONLY_IN_CLIENT, "Remove it."],
  [/^ALTER MATERIALIZED TABLE .*\b(SUSPEND|RESUME|REFRESH|AS) /, ONLY_IN_CLIENT, "Run it in the SQL gateway."],
  [/^SOURCE /, "reads another file, which a job does not have.", "Put that file's statements in the script."],
  [/^SET /, "is not a setting that Flink can read.", "Write SET 'key' = 'value', and end it with a semicolon."],
  [/^RESET /, "is not a setting that Flink can read.", "Write RESET 'key', and end it with a semicolon."],
  [/^END /, "has more after its END.", "Put a semicolon after END."],
  [/^(COMPILE|EXPLAIN) (?=.*\bSTATEMENT SET BEGIN )(?!.*; END $)/, "opens a statement set.", "Close it with END."],
];

const codePointOf = (text: string): string =>
  `U+${(text.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;

/** What a token is and what to write instead, if Flink's lexer has no place for it. */
function strayOf({ kind, text }: Token, isHive: boolean): [string, string] | undefined {
  if (text.includes("\0")) return ["U+0000, which no pod's arguments can hold", "Remove it."];
  if (kind === "space")
    return [`${codePointOf(text)}, which is not a space to Flink`, "Replace it with a plain space."];
  if (kind === "string" && text.startsWith('"') && !isHive)
    return ["double quotes, which Flink does not read", "Put text in single quotes, and a name in backticks."];
  if (kind !== "symbol") return undefined;
  if (text === "#") return ['"#", which starts no comment in Flink', 'Write "--".'];
  if (/^[!-~]+$/.test(text)) return undefined;
  if (/\p{C}/u.test(text)) return [`the invisible character ${codePointOf(text)}`, "Remove it."];
  const plain = /[\u2018-\u201f\u00b4]/.test(text) ? "'" : /\p{Pd}|\u2212/u.test(text) ? "-" : text.normalize("NFKC");
  const fix = /^[!-~]$/.test(plain) ? `Write ${plain} instead.` : "Remove it, or put the name in backticks.";
  return [`${text} (${codePointOf(text)}), which Flink does not read outside quotes`, fix];
}

function strayFault(step: SqlStep, isHive: boolean): Fault | undefined {
  if (step.kind === "reset" || (step.kind === "set" && !`${step.key}${step.text}`.includes("\0"))) return undefined;
  for (const token of tokensOf(step.kind === "set" ? "\0" : step.text)) {
    const stray = strayOf(token, isHive);
    if (stray) return atLine(step.line + token.line - 1, `has ${stray[0]}.`, stray[1]);
  }
  return undefined;
}

/** `isHive` says that the script may be in Hive's dialect, which has more statements and quotes. */
export function statementFaults(step: SqlStep, isHive: boolean): Fault[] {
  const stray = strayFault(step, isHive);
  if (stray) return [stray];
  if (step.kind !== "other") return [];
  const keywords = keywordsIn(step);
  const refused = REFUSED.find(([pattern]) => pattern.test(keywords));
  if (refused) return [atLine(step.line, refused[1], refused[2])];
  if (isHive || FIRST_WORDS.test(keywords)) return [];
  return [
    atLine(step.line, "starts no statement that Flink can run.", 'Correct its first word, or put "--" before it.'),
  ];
}
