// SQL as Flink's lexer reads it, as far as is needed to tell statements and their keywords from what is quoted.

export interface Token {
  /** A "name" is in backticks. "unclosed" is the start of a quote, comment or hint that has no end, and comes last. */
  kind: "word" | "string" | "name" | "symbol" | "space" | "unclosed";
  text: string;
  start: number;
  line: number;
}

/** The letters and digits of a name without backticks. */
const LETTER = String.raw`\w$\xc0-\xd6\xd8-\xf6\xf8-\u1fff\u3040-\u318f\u3300-\u337f\u3400-\u3d2d\u4e00-\u9fff\uf900-\ufaff`;

const PATTERNS: [Token["kind"] | "skipped", string][] = [
  // The "//" of a URL in an unquoted setting starts no comment.
  ["skipped", String.raw`[ \t\n\r\f]+|(?:--|(?<![:/])//)[^\n]*`],
  ["space", String.raw`\s`],
  // Double quotes are Hive's.
  ["string", String.raw`[Ee]'(?:[^'\\]|\\[^]|'')*'|'(?:[^']|'')*'|"[^"]*"`],
  ["name", "`(?:[^`\\n]|``)*`"],
  ["word", String.raw`\{\{env\.\w+\}\}|[${LETTER}]+`],
  ["unclosed", "['\"`]"],
  ["symbol", String.raw`/\*\+?|\*/|[^]`],
];
const TOKEN = new RegExp(PATTERNS.map(([, pattern]) => `(${pattern})`).join("|"), "uy");

/** Without comments and plain white space. A hint is no comment: it holds tokens, and strings among them. */
export function tokensOf(script: string): Token[] {
  const tokens: Token[] = [];
  let hint: Token | undefined;
  let isBetweenStatements = true;
  for (let start = 0, line = 1; start < script.length;) {
    TOKEN.lastIndex = start;
    const groups = TOKEN.exec(script)?.slice(1) ?? [];
    const index = groups.findIndex((group) => group !== undefined);
    let [kind, text] = [PATTERNS[index]?.[0] ?? "symbol", groups[index] ?? ""];
    // No statement starts with a hint, so there it is a banner.
    if (text === "/*" || (text === "/*+" && isBetweenStatements)) {
      const end = script.indexOf("*/", start + 2);
      [kind, text] = end < 0 ? ["unclosed", text] : ["skipped", script.slice(start, end + 2)];
    }
    if (kind !== "skipped") {
      const token = { kind, text, start, line };
      if (hint && text === ";") break;
      tokens.push(token);
      if (kind === "unclosed") return tokens;
      if (text === "/*+" || text === "*/") hint = text === "/*+" ? token : undefined;
      if (kind !== "space") isBetweenStatements = text === ";";
    }
    start += text.length;
    line += text.split("\n").length - 1;
  }
  return hint ? [...tokens, { ...hint, kind: "unclosed" }] : tokens;
}

/** In capitals with one space after each, and "_" for what is quoted. */
export function keywordsOf(tokens: readonly Token[]): string {
  return tokens.map(({ kind, text }) => `${kind === "string" || kind === "name" ? "_" : text.toUpperCase()} `).join("");
}

/** What a string or name stands for. */
export function unquoted({ kind, text }: Token): string {
  const quote = kind === "name" ? "`" : "'";
  return text.startsWith(quote) ? text.slice(1, -1).replaceAll(quote + quote, quote) : text;
}

/** Each 'key' = 'value' among the tokens. */
export function optionsIn(tokens: readonly Token[]): Map<string, string> {
  const pairs = tokens.flatMap((key, index): [string, string][] => {
    const [equals, value] = [tokens[index + 1], tokens[index + 2]];
    return key.kind === "string" && equals?.text === "=" && value ? [[unquoted(key), unquoted(value)]] : [];
  });
  return new Map(pairs);
}
