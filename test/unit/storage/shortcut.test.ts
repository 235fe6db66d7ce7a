// The shell's answer for storage that does not exist yet, with a real shell.
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { searchProgram, type Search } from "../../../sdk/render/searchPod";
import { parseFindings } from "../../../sdk/storage/search";
import { useScratchDirectory } from "../support/scratchDirectory";

const volume = useScratchDirectory();
const at = (name: string) => `file://${path.join(volume.path, name)}`;
const inFolder = (name: string): Search => ({ folders: [{ path: at(name), pattern: ".*" }], paths: [] });

function answerTo(search: Search, jar = "flink-table-runtime-2.jar") {
  const lib = path.dirname(volume.write(`${jar}/lib/${jar}`, ""));
  const script = (searchProgram(search).shortcut ?? "")
    .replace("/opt/flink/lib", lib)
    .replace(">/dev/termination-log", "");
  const { stdout } = spawnSync("bash", ["-c", `${script}printf Java`], { encoding: "utf8" });
  return stdout === "Java" ? stdout : parseFindings(stdout, search);
}

test("where nothing exists, nothing is found without Java", () => {
  expect(answerTo({ ...inFolder("new/job/checkpoints"), files: [at("new/file")], graphs: at("new/ha/job") })).toEqual({
    found: { times: new Map(), submittedAt: 0 },
  });
});

test("anything that exists, cannot be told, or has to be written is left to Java", () => {
  volume.write("old/checkpoints/file", "");
  fs.symlinkSync("nowhere", path.join(volume.path, "broken"));
  const searches = [
    inFolder("old/checkpoints"),
    inFolder("old/checkpoints/file/below"),
    inFolder("broken/checkpoints"),
    inFolder("new/$(echo)"),
    { ...inFolder("new"), paths: [at("old/checkpoints")] },
    { ...inFolder("new"), files: ["s3://bucket/file"] },
    { ...inFolder("new"), graphs: at("old/job") },
    { ...inFolder("new"), create: at("new/file") },
  ];
  expect(searches.map((search) => answerTo(search))).toEqual(searches.map(() => "Java"));
  expect(answerTo(inFolder("new"), "other.jar")).toBe("Java");
});
