// Text as TypeScript literals, spelt as Prettier spells them.
import { printable } from "../terminal";
import type { Reference } from "./code";

/** What an editor would hide, or a file could not hold. */
const INVISIBLE = /[\p{Cs}\ufeff]/gu;
const WIDE = /[\p{Emoji_Presentation}\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff01-\uff60]/gu;

function escape(line: string): string {
  const spelt = line.replaceAll("\\", "\\\\").replaceAll("\t", "\\t").replaceAll("\r", "\\r").replaceAll("\n", "\\n");
  return printable(spelt).replace(INVISIBLE, (character) => `\\u${character.charCodeAt(0).toString(16)}`);
}

export function quoted(text: string): string {
  const quote = text.split('"').length > text.split("'").length ? "'" : '"';
  return quote + escape(text).replaceAll(quote, `\\${quote}`) + quote;
}

export function templateLiteral(parts: (string | Reference)[]): string {
  const inText = (text: string): string =>
    text
      .split("\n")
      .map(escape)
      .join("\n")
      .replace(/`|\$\{/g, "\\$&");
  return `\`${parts.map((part) => (typeof part === "string" ? inText(part) : `\${${part.name}}`)).join("")}\``;
}

/** Text of several lines, such as SQL or a logging file, keeps them. */
export function stringLiteral(text: string): string {
  return text.trim().includes("\n") ? templateLiteral([text]) : quoted(text);
}

export function keyLiteral(key: string): string {
  // Written plainly, it would set the object's prototype.
  if (key === "__proto__") return `[${quoted(key)}]`;
  return /^[A-Za-z_$][\w$]*$/.test(key) ? key : quoted(key);
}

/** In columns. */
export function widthOf(line: string): number {
  return [...line.replace(/[\u0300-\u036f]/g, "").replace(WIDE, "  ")].length;
}
