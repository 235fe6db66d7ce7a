// Cuts a SQL script into the steps that the runner takes. Flink parses the statements themselves.
import { keywordsOf, tokensOf, type Token } from "./sqlTokens";

export type SqlStep = { line: number } & (
  | { kind: "set"; key: string; text: string }
  | { kind: "reset"; key: string }
  /** All inserts become one job. A "job" starts one by itself, a "query" would too, and the others start none. */
  | { kind: "insert" | "job" | "query" | "other"; text: string }
);

export interface SqlScript {
  steps: SqlStep[];
  /** The line of a quote, comment or hint that is never closed. */
  unclosedAt?: number;
}

/** The script is in the pod's arguments, each of which Linux holds to 128 KiB, and in etcd. */
export const LONGEST_SCRIPT = 120_000;

/** Stands for an environment variable's value. */
export const SQL_VARIABLE = /\{\{env\.(\w+)\}\}/g;

const NAME = String.raw`'((?:[^']|'')*)'|([\w.$-]+)`;
const SET = new RegExp(String.raw`^SET ?(?:${NAME}) ?= ?(?:'((?:[^']|'')*)'|([^\s']+))$`, "i");
const RESET = new RegExp(String.raw`^RESET ?(?:${NAME})$`, "i");

/** What only groups inserts, which are one job with or without it. */
const AROUND_INSERTS = /^(?:(?:EXECUTE )?STATEMENT SET BEGIN |EXECUTE (?=INSERT )|BEGIN STATEMENT SET |END $)/;
const QUERY = String.raw`(?:\( )*(?:SELECT|WITH|VALUES|TABLE) `;
const IS_QUERY = new RegExp(`^(?:EXECUTE )?${QUERY}`);
const AS_QUERY = new RegExp(` AS ${QUERY}`);
const MAKES_TABLE = /^(?:CREATE (?:OR REPLACE )?|REPLACE )TABLE /;
const STARTS_JOB = /^(?:(?:COMPILE AND )?EXECUTE PLAN|UPDATE|DELETE) /;
const EXIT = /^(?:EXIT|QUIT) $/;

/** The statement on one line, without comments. */
function plainTextOf(tokens: Token[]): string {
  const isJoined = ({ start }: Token, before?: Token): boolean =>
    !before || before.start + before.text.length === start;
  return tokens.map((token, index) => (isJoined(token, tokens[index - 1]) ? "" : " ") + token.text).join("");
}

function settingOf(tokens: Token[], line: number): SqlStep | undefined {
  const plain = plainTextOf(tokens);
  const [key, value] = ((SET.exec(plain) ?? RESET.exec(plain))?.slice(1) ?? [])
    .filter((group) => group !== undefined)
    .map((group) => group.replaceAll("''", "'"));
  if (key === undefined) return undefined;
  return value === undefined ? { kind: "reset", key, line } : { kind: "set", key, text: value, line };
}

function stepOf(script: string, statement: Token[], end: number): SqlStep[] {
  const around = AROUND_INSERTS.exec(keywordsOf(statement))?.[0] ?? "";
  const tokens = statement.slice(around.split(" ").length - 1);
  if (!tokens[0]) return [];
  const { start, line } = tokens[0];
  const [text, keywords] = [script.slice(start, end).trim(), keywordsOf(tokens)];
  const setting = /^(RE)?SET /.test(keywords) && settingOf(tokens, line);
  if (setting) return [setting];
  if (keywords.startsWith("INSERT ")) return [{ kind: "insert", text, line }];
  if (STARTS_JOB.test(keywords) || (MAKES_TABLE.test(keywords) && AS_QUERY.test(keywords)))
    return [{ kind: "job", text, line }];
  return [{ kind: IS_QUERY.test(keywords) ? "query" : "other", text, line }];
}

/** The keywords of a step that is handed to Flink as it is. */
export function keywordsIn(step: SqlStep): string {
  return "key" in step ? "" : keywordsOf(tokensOf(step.text).filter(({ kind }) => kind !== "space"));
}

export function parseSql(given: string): SqlScript {
  // A checkout on Windows must not be a change.
  const script = given.replace(/\r\n?/g, "\n");
  const steps: SqlStep[] = [];
  let statement: Token[] = [];
  let isInPlan = false;
  for (const token of tokensOf(script)) {
    if (token.kind === "unclosed") return { steps, unclosedAt: token.line };
    if (token.kind === "space") continue;
    // A plan of several statements goes on to its END.
    if (token.text === ";" && (!isInPlan || keywordsOf(statement.slice(-2)) === "; END ")) {
      steps.push(...stepOf(script, statement, token.start));
      [statement, isInPlan] = [[], false];
      continue;
    }
    statement.push(token);
    isInPlan ||=
      /^(COMPILE|EXPLAIN)$/i.test(statement[0]?.text ?? "") &&
      keywordsOf(statement.slice(-3)) === "STATEMENT SET BEGIN ";
  }
  steps.push(...stepOf(script, statement, script.length));
  // It ends the SQL client, and the runner ends there anyway.
  const last = steps.at(-1);
  return { steps: last && EXIT.test(keywordsIn(last)) ? steps.slice(0, -1) : steps };
}

/** Whether a value in this step reaches only a connector, and not the job's plan or configuration, which Flink shows. */
export function keepsValuesHidden(step: SqlStep, variable: string): boolean {
  if (step.kind !== "other" && step.kind !== "job") return false;
  const tokens = tokensOf(step.text);
  const keywords = keywordsOf(tokens);
  const query = step.kind === "job" ? keywords.slice(0, keywords.search(AS_QUERY)).split(" ").length : Infinity;
  const isOptionValue = ({ kind }: Token, index: number): boolean =>
    index < query && kind === "string" && tokens[index - 1]?.text === "=" && tokens[index - 2]?.kind === "string";
  return (
    /^(CREATE|ALTER|REPLACE) (TEMPORARY |OR REPLACE )?(TABLE|CATALOG|MODEL) /.test(keywords) &&
    tokens.every((token, index) => !token.text.includes(variable) || isOptionValue(token, index))
  );
}
