// Finds the first line of each error in the source. It only parses, and follows names by their spelling.
import * as fs from "node:fs";
import * as path from "node:path";
import ts from "typescript";
import { checkout } from "../support/compiler";
import { read } from "./pages";

/** A first line, as its fixed pieces and the names of what varies between them. */
export type Line = (string | { varies: string })[];

export interface ErrorLine {
  line: Line;
  /** The file and line number. */
  at: string;
}

const FOLDERS = ["cli", "components", "plugin", "policies", "providers", "sdk"];
/** These are bugs of the library, and are shown with a stack trace. */
const INTERNAL = ["TypeError", "RangeError"];
const PARSING = { languageVersion: ts.ScriptTarget.Latest, jsDocParsingMode: ts.JSDocParsingMode.ParseNone };
const MAKES_AN_ERROR = ["userError", "errorForEngine"];
const KINDS = new Set([
  ts.SyntaxKind.CallExpression,
  ts.SyntaxKind.NewExpression,
  ts.SyntaxKind.PropertyAssignment,
  ts.SyntaxKind.ShorthandPropertyAssignment,
  ts.SyntaxKind.ReturnStatement,
]);

export function sourceFiles(): Record<string, string> {
  const files = FOLDERS.flatMap((folder) =>
    fs.readdirSync(path.join(checkout, folder), { recursive: true, encoding: "utf8" }).map((one) => `${folder}/${one}`),
  );
  const own = files.filter((file) => file.endsWith(".ts") && !file.includes("node_modules"));
  return Object.fromEntries(own.map((file) => [file, read(file)]));
}

/** Only the kinds of node that are looked for, as going through all of them again takes seconds. */
function nodesIn(root: ts.Node): ts.Node[] {
  const nodes: ts.Node[] = [];
  const visit = (node: ts.Node): void => {
    if (KINDS.has(node.kind)) nodes.push(node);
    node.forEachChild(visit);
  };
  visit(root);
  return nodes;
}

const nameOf = (node: ts.Node): string | undefined => {
  const name = ts.isPropertyAccessExpression(node) ? node.name : node;
  return ts.isIdentifier(name) ? name.text : undefined;
};

const isExported = (node: ts.Declaration): boolean => (ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Export) > 0;

export const wordsOf = (line: Line): string[] =>
  line.flatMap((piece) => (typeof piece === "string" ? (piece.match(/[A-Za-z]{2,}/g) ?? []) : []));

/** A line without two words of its own only passes on another's text. */
const hasWords = (line: Line): boolean => wordsOf(line).length >= 2;

const joined = (starts: Line[], ends: Line[]): Line[] =>
  starts.flatMap((start) => ends.map((end) => [...start, ...end]));

function firstLineOf(text: Line): Line {
  const end = text.findIndex((piece) => typeof piece === "string" && piece.includes("\n"));
  const line = end < 0 ? text : [...text.slice(0, end), (text[end] as string).split("\n")[0]];
  return line.map((piece, index) => (index === 0 && typeof piece === "string" ? piece.replace(/^error: /, "") : piece));
}

type Declaration = ts.VariableDeclaration | ts.FunctionDeclaration | ts.ParameterDeclaration | ts.BindingElement;

function declarationsIn(scope: ts.Node): readonly Declaration[] {
  if (ts.isFunctionLike(scope)) return scope.parameters;
  if (!ts.isBlock(scope) && !ts.isSourceFile(scope)) return [];
  return scope.statements.flatMap((statement): Declaration[] => {
    if (ts.isFunctionDeclaration(statement)) return [statement];
    if (!ts.isVariableStatement(statement)) return [];
    return statement.declarationList.declarations.flatMap((one): Declaration[] =>
      ts.isObjectBindingPattern(one.name) ? [...one.name.elements] : [one],
    );
  });
}

class Source {
  readonly nodes: ts.Node[];
  private readonly calls: ts.CallExpression[];
  private readonly exported: Declaration[];

  constructor(files: Record<string, string>) {
    const parsed = Object.entries(files).map(([file, text]) => ts.createSourceFile(file, text, PARSING, true));
    this.nodes = parsed.flatMap(nodesIn);
    this.calls = this.nodes.filter(ts.isCallExpression);
    this.exported = parsed.flatMap(declarationsIn).filter(isExported);
  }

  private declarationOf(use: ts.Identifier): Declaration | undefined {
    const isIt = ({ name }: Declaration): boolean => name !== undefined && nameOf(name) === use.text;
    for (let scope: ts.Node | undefined = use; scope; scope = scope.parent) {
      const found = declarationsIn(scope).find(isIt);
      if (found) return found;
    }
    return this.exported.find(isIt);
  }

  /** What the callers of its function give for a parameter. */
  private argumentsFor(parameter: ts.ParameterDeclaration): ts.Expression[] {
    const { parent } = parameter;
    const owner = ts.isArrowFunction(parent) ? parent.parent : parent;
    if (!ts.isFunctionDeclaration(owner) && !ts.isMethodDeclaration(owner) && !ts.isVariableDeclaration(owner))
      return [];
    const name = owner.name && nameOf(owner.name);
    return this.calls
      .filter((call) => nameOf(call.expression) === name)
      .filter((call) => isExported(owner) || call.getSourceFile() === owner.getSourceFile())
      .flatMap((call) => call.arguments[parent.parameters.indexOf(parameter)] ?? []);
  }

  /** The expressions whose value `node` may have. Calls are followed only where they give the whole message. */
  private originsOf(node: ts.Node, isWhole: boolean): ts.Node[] {
    if (ts.isParenthesizedExpression(node)) return [node.expression];
    if (ts.isBinaryExpression(node) && node.operatorToken.getText() === "&&") return [node.right];
    if (ts.isConditionalExpression(node)) return [node.whenTrue, node.whenFalse];
    if (ts.isBinaryExpression(node) && ["??", "||"].includes(node.operatorToken.getText()))
      return [node.left, node.right];
    if (ts.isArrayLiteralExpression(node) && isWhole) return node.elements.slice(0, 1);
    if (ts.isIdentifier(node)) {
      const declaration = this.declarationOf(node);
      if (!declaration || ts.isFunctionDeclaration(declaration)) return [];
      // What is destructured may be anything, besides its default.
      if (ts.isBindingElement(declaration))
        return declaration.initializer ? [declaration.initializer, declaration] : [];
      const given = ts.isParameter(declaration) ? this.argumentsFor(declaration) : [];
      return declaration.initializer ? [...given, declaration.initializer] : given;
    }
    if (!ts.isCallExpression(node) || !isWhole) return [];
    const callee = node.expression;
    if (ts.isPropertyAccessExpression(callee))
      return callee.name.text === "join" && node.arguments[0]?.getText() === '"\\n"' ? [callee.expression] : [];
    const declaration = ts.isIdentifier(callee) && this.declarationOf(callee);
    if (!declaration || !ts.isFunctionDeclaration(declaration)) return [];
    return nodesIn(declaration)
      .filter(ts.isReturnStatement)
      .flatMap(({ expression }) => expression ?? []);
  }

  /** Each text that `node` may stand for. */
  textsOf(node: ts.Node, isWhole = true, seen: ts.Node[] = []): Line[] {
    if (seen.includes(node)) return [];
    const part = (inner: ts.Node): Line[] => this.textsOf(inner, false, [...seen, node]);
    if (ts.isStringLiteralLike(node)) return [[node.text]];
    if (ts.isTemplateExpression(node)) {
      const parts = node.templateSpans.map(({ expression, literal }) => joined(part(expression), [[literal.text]]));
      return parts.reduce(joined, [[node.head.text]]);
    }
    if (ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.PlusToken)
      return joined(part(node.left), part(node.right));
    const texts = this.originsOf(node, isWhole).flatMap((origin) => this.textsOf(origin, isWhole, [...seen, node]));
    // Within a message, a part that may be any text needs no other alternatives.
    const isAnyText = (text: Line): boolean => text.every((piece) => typeof piece !== "string");
    return texts.length === 0 || (!isWhole && texts.some(isAnyText)) ? [[{ varies: nameOf(node) ?? "value" }]] : texts;
  }
}

/** The expressions in `node` that may be an error's message. */
function messagesIn(node: ts.Node): readonly ts.Node[] {
  if (ts.isPropertyAssignment(node) || ts.isShorthandPropertyAssignment(node)) {
    const has = (field: string): boolean => node.parent.properties.some(({ name }) => name && nameOf(name) === field);
    // A command has a summary too. A provider's `check` fails with a property and a reason.
    const isFault = nameOf(node.name) === "summary" && !has("load");
    const isCheckFailure = nameOf(node.name) === "reason" && has("property");
    if (!isFault && !isCheckFailure) return [];
    return [ts.isPropertyAssignment(node) ? node.initializer : node.name];
  }
  if (!ts.isNewExpression(node) && !ts.isCallExpression(node)) return [];
  const name = nameOf(node.expression) ?? "";
  const given = node.arguments ?? [];
  if (ts.isNewExpression(node)) return name.endsWith("Error") && !INTERNAL.includes(name) ? given : [];
  if (name === "write") return given.filter((text) => /^["'`]error: /.test(text.getText()));
  return MAKES_AN_ERROR.includes(name) ? given : [];
}

export function errorLinesIn(files: Record<string, string>): ErrorLine[] {
  const source = new Source(files);
  return source.nodes.flatMap(messagesIn).flatMap((message) => {
    const file = message.getSourceFile();
    const at = `${file.fileName}:${file.getLineAndCharacterOfPosition(message.getStart()).line + 1}`;
    const lines = source.textsOf(message).map(firstLineOf).filter(hasWords);
    return lines.map((line) => ({ line, at }));
  });
}

/** As the page writes it, with a placeholder in capitals for what varies. */
export function withPlaceholders(line: Line): string {
  const placeholder = (name: string): string => name.replace(/(?<=[a-z])(?=[A-Z])/g, "_").toUpperCase();
  return line.map((piece) => (typeof piece === "string" ? piece : placeholder(piece.varies))).join("");
}

/** Any text may stand for what varies. */
export function patternOf(line: Line): RegExp {
  const pieces = line.map((piece) => (typeof piece === "string" ? piece.replace(/[^\w ]/g, "\\$&") : ".*"));
  return new RegExp(`^${pieces.join("")}$`);
}
