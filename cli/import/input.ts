// Reads a file or standard input as text.
import { createReadStream } from "node:fs";
import { messageOf } from "../../sdk/clients/errors";
import { decodeText, NotText } from "../../sdk/clients/text";
import { valueAt } from "../../sdk/spec/tree";
import { UsageError } from "../command";
import { MOST_BYTES, MOST_MEBIBYTES } from "./limits";

export interface Input {
  name: string;
  text: string;
}

const READ_FAULTS: Record<string, string> = {
  ENOENT: "There is no such file.",
  EISDIR: "It is a directory. Name the files in it, or pipe in kubectl kustomize or helm template.",
};

async function readBytes(stream: AsyncIterable<Buffer>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > MOST_BYTES) throw new Error(`It is larger than ${MOST_MEBIBYTES} MiB. Give only the Flink resources.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export async function readInput(file: string): Promise<Input> {
  if (file === "-" && process.stdin.isTTY) throw new UsageError("Pipe manifests in, or name their files.");
  const name = file === "-" ? "<stdin>" : file;
  try {
    return { name, text: await decodeText(await readBytes(file === "-" ? process.stdin : createReadStream(file))) };
  } catch (error) {
    const cause = READ_FAULTS[String(valueAt(error, ["code"]))] ?? messageOf(error);
    throw new Error(`${name}: ${cause}${error instanceof NotText ? ` ${error.fix}` : ""}`, { cause: error });
  }
}
