import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

/** A directory that lasts as long as the tests of one file. */
export function useScratchDirectory() {
  const path = mkdtempSync(join(tmpdir(), "pulumi-flink-"));
  afterAll(() => rmSync(path, { recursive: true }));
  const write = (name: string, text: string, mode = 0o600) => {
    const file = join(path, name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { mode });
    return file;
  };
  return { path, write };
}
