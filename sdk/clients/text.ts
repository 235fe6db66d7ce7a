import { isUtf8 } from "node:buffer";

/** Bytes that are no text in an encoding that is read. Any other encoding would be a guess, which can change values. */
export class NotText extends Error {
  readonly fix = "Save it as UTF-8.";
}

/** UTF-8, or UTF-16 with a byte order mark, which Windows PowerShell's ">" writes. */
export async function decodeText(bytes: Buffer): Promise<string> {
  const { legacyHookDecode } = await import("@exodus/bytes/encoding-lite.js");
  const text = legacyHookDecode(bytes, "utf-8");
  if (text.includes("\0"))
    throw new NotText("It has zero bytes, so it is binary, or UTF-16 without a byte order mark.");
  const damaged = isUtf8(bytes) ? -1 : text.indexOf("\ufffd");
  if (damaged < 0) return text;
  throw new NotText(`Line ${text.slice(0, damaged).split("\n").length} is not UTF-8 text.`);
}
