// YAML or JSON to plain data that remembers its lines. No message quotes the input, which may hold passwords.
import { Composer, isAlias, isMap, isScalar, isSeq, Lexer, LineCounter, Parser, visit } from "yaml";
import type { CST, Document as YamlDocument, Node, YAMLError, YAMLMap } from "yaml";
import { isPlainObject, valueAt, type Path } from "../../sdk/spec/tree";
import type { Input } from "./input";
import { MOST_ALIASES, MOST_BYTES, MOST_DEPTH, MOST_MEBIBYTES, MOST_TOKENS } from "./limits";
import type { Remark } from "./remarks";
import { readUnquoted } from "./scalars";
import { templateLine, UNRENDERED } from "./templates";

export interface Document {
  /** Its numbers and booleans may be Unquoted. Null fields are left out, as the API server leaves them out. */
  value: unknown;
  /** Where a field is, or else the nearest one around it. */
  locate(path: Path): string;
}

const TOO_DEEP = `It is nested more than ${MOST_DEPTH} levels deep, which no manifest is.`;
const STANDARD_TAG = /^(!|tag:yaml\.org,2002:(str|int|float|bool|null|map|seq|merge))$/;
const SYNTAX_FIXES: Record<string, string> = {
  TAB_AS_INDENT: "Indent with spaces.",
  BLOCK_AS_IMPLICIT_KEY: 'Check the indentation, and put a value that holds ": " in quotes.',
  BAD_DQ_ESCAPE: "Double the backslash, or use single quotes.",
};

/** By what the broken line or the next one holds. */
const LIKELY_CAUSES: [RegExp, string][] = [
  [/^```/, "Remove the Markdown fence."],
  [/(^ *|[:-])\u00a0/m, "Replace the no-break space, which is not a space to YAML."],
  [/[[{,] *\$\{/, "Put the ${…} placeholder in quotes."],
];

class Reader {
  readonly remarks: Remark[] = [];
  private readonly lineCounter = new LineCounter();
  /** The offset of each field of each map and list. */
  private readonly offsets = new WeakMap<object, Map<string | number, number>>();
  private readonly targets = new Map<Node, Node | undefined>();
  private aliases = 0;
  private size = 0;

  constructor(private readonly input: Input) {}

  documents(): Document[] {
    this.refuseDenseInput();
    const composer = new Composer({ schema: "failsafe", uniqueKeys: false });
    return Array.from(composer.compose(this.tokens(), true), (document) => this.document(document));
  }

  private where(offset: number): string {
    return `${this.input.name}:${this.lineCounter.linePos(offset).line}`;
  }

  private refusal(offset: number, cause: string): Error {
    return new Error(`${this.where(offset)}: ${cause}`);
  }

  private brokenAt(offset: number, cause: string): Error {
    const line = templateLine(this.input.text, this.lineCounter.linePos(offset).line);
    return line ? new Error(`${this.input.name}:${line}: ${UNRENDERED}`) : this.refusal(offset, cause);
  }

  private syntaxError({ code, message, pos: [offset] }: YAMLError): Error {
    const { line } = this.lineCounter.linePos(offset);
    const nearby = this.input.text.slice(this.lineCounter.lineStarts[line - 1], this.lineCounter.lineStarts[line + 1]);
    const fix =
      LIKELY_CAUSES.find(([sign]) => sign.test(nearby))?.[1] ??
      SYNTAX_FIXES[code] ??
      "Check the indentation, quotes and brackets on this line and above it.";
    const cause = message.replace(/(: |(?<=escape sequence) ).*/s, "");
    return this.brokenAt(offset, `It is not valid YAML: ${cause}. ${fix}`);
  }

  /** Counting tokens is much faster than parsing them. */
  private refuseDenseInput(): void {
    const { name, text } = this.input;
    const lexemes = new Lexer().lex(text);
    for (let count = 0; !lexemes.next().done; count++) {
      if (count < MOST_TOKENS) continue;
      throw new Error(`${name}: It has more than ${MOST_TOKENS} YAML tokens. Give only the Flink resources.`);
    }
  }

  /** Token by token, so that endless nesting is refused before it is parsed. */
  private *tokens(): Generator<CST.Token> {
    const parser = new Parser(this.lineCounter.addNewLine);
    this.lineCounter.addNewLine(0);
    for (const lexeme of new Lexer().lex(this.input.text)) {
      yield* parser.next(lexeme);
      if (parser.stack.length > 2 * MOST_DEPTH) throw this.refusal(parser.offset, TOO_DEEP);
    }
    yield* parser.end();
  }

  private document(document: YamlDocument.Parsed): Document {
    if (document.errors[0]) throw this.syntaxError(document.errors[0]);
    const anchors = new Map<string, Node>();
    visit(document, {
      Node: (_key, node) => {
        if (isAlias(node)) this.targets.set(node, anchors.get(node.source));
        else if (node.anchor) anchors.set(node.anchor, node);
      },
    });
    this.aliases = 0;
    const value = this.valueOf(document.contents, 0);
    const start = document.contents?.range[0] ?? 0;
    const offsetOf = (path: Path): number => {
      const key = path.at(-1);
      if (key === undefined) return start;
      return this.offsets.get(valueAt(value, path.slice(0, -1)) as object)?.get(key) ?? offsetOf(path.slice(0, -1));
    };
    return { value, locate: (path) => this.where(offsetOf(path)) };
  }

  private valueOf(node: Node | null, depth: number): unknown {
    if (!node) return null;
    const offset = node.range?.[0] ?? 0;
    this.size += isScalar(node) ? String(node.value).length : 1;
    if (depth > MOST_DEPTH) throw this.refusal(offset, TOO_DEEP);
    if (this.size > MOST_BYTES) {
      throw this.refusal(offset, `With its aliases written out, it is larger than ${MOST_MEBIBYTES} MiB. Use fewer.`);
    }
    if (node.tag && !STANDARD_TAG.test(node.tag)) {
      throw this.refusal(offset, 'A value that starts with "!" is a YAML tag. Put it in quotes, or write it out.');
    }
    if (isAlias(node)) return this.valueOf(this.targetOf(node, offset), depth);
    if (isMap(node)) return this.mapOf(node as YAMLMap<Node | null, Node | null>, depth);
    if (isSeq(node)) {
      const items = node.items as Node[];
      const list = items.map((item) => this.valueOf(item, depth + 1));
      this.offsets.set(list, new Map(items.map((item, index) => [index, item.range?.[0] ?? offset])));
      return list;
    }
    const text = node.source ?? "";
    return (node.tag ? /int|float|bool|null/.test(node.tag) : node.type === "PLAIN") ? readUnquoted(text) : text;
  }

  private targetOf(alias: Node, offset: number): Node {
    const target = this.targets.get(alias);
    if (!target) {
      throw this.refusal(offset, 'This alias has no anchor above it in its document. If the "*" is text, add quotes.');
    }
    if (++this.aliases > MOST_ALIASES) {
      throw this.refusal(offset, `The document uses aliases more than ${MOST_ALIASES} times. Write the values out.`);
    }
    return target;
  }

  private mapOf(node: YAMLMap<Node | null, Node | null>, depth: number): Record<string, unknown> {
    const fields = new Map<string, unknown>();
    const offsets = new Map<string | number, number>();
    const own = new Set<string>();
    for (const pair of node.items) {
      const offset = (pair.key ?? node).range?.[0] ?? 0;
      const keyNode = isAlias(pair.key) ? this.targetOf(pair.key, offset) : pair.key;
      if (!isScalar(keyNode)) throw this.brokenAt(offset, "A key must be text. Put what starts here in quotes.");
      const [key, value] = [keyNode.source ?? "", this.valueOf(pair.value, depth + 1)];
      this.size += key.length;
      if (key === "<<" && keyNode.type === "PLAIN") {
        for (const base of [value].flat()) {
          if (!isPlainObject(base)) throw this.refusal(offset, '"<<" merges maps only. Give it an alias of one.');
          for (const name of Object.keys(base).filter((name) => !fields.has(name))) {
            fields.set(name, base[name]);
            offsets.set(name, this.offsets.get(base)?.get(name) ?? offset);
          }
        }
        continue;
      }
      if (own.has(key)) this.reportRepeated(key, offset, depth);
      own.add(key);
      fields.set(key, value);
      offsets.set(key, offset);
    }
    const map = Object.fromEntries([...fields].filter(([, value]) => value !== null));
    this.offsets.set(map, offsets);
    return map;
  }

  private reportRepeated(key: string, offset: number, depth: number): void {
    if (depth === 0 && (key === "apiVersion" || key === "kind")) {
      throw this.refusal(offset, `"${key}" is given twice. Put a line of "---" between resources.`);
    }
    const text = `${JSON.stringify(key)} is given twice. The last one counts.`;
    this.remarks.push({ level: "warning", where: this.where(offset), text });
  }
}

export function readDocuments({ name, text }: Input): { documents: Document[]; remarks: Remark[] } {
  // Files that were joined with cat bring their byte order marks along.
  const reader = new Reader({ name, text: text.replace(/\r\n?/g, "\n").replace(/^\ufeff/gm, "") });
  return { documents: reader.documents().filter(({ value }) => value !== null), remarks: reader.remarks };
}
