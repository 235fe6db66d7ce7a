// A circle can leave a module half loaded, and one among types shows a module that knows too much.
import { readdirSync, readFileSync } from "node:fs";
import * as path from "node:path";
import ts from "typescript";
import { checkout } from "../support/compiler";

const FOLDERS = ["cli", "components", "policies", "providers", "sdk"];

const sourcesIn = (folder) =>
  readdirSync(path.join(checkout, folder), { recursive: true })
    .map((file) => path.join(folder, file))
    .filter((file) => file.endsWith(".ts") && !file.includes("node_modules"));

const SOURCES = ["index.ts", ...FOLDERS.flatMap(sourcesIn)].sort();

function importsOf(file) {
  const { importedFiles } = ts.preProcessFile(readFileSync(path.join(checkout, file), "utf8"), true, true);
  return importedFiles
    .filter(({ fileName }) => fileName.startsWith(".") && !fileName.endsWith(".json"))
    .map(({ fileName }) => {
      const base = path.join(path.dirname(file), fileName).replace(/\.js$/, "");
      return [`${base}.ts`, path.join(base, "index.ts")].find((one) => SOURCES.includes(one)) ?? base;
    });
}

/** One circle for each import that leads back to a file that is still being followed. */
function circlesIn(graph) {
  const [circles, visited] = [new Set(), new Set()];
  const follow = (file, trail) => {
    if (trail.includes(file)) circles.add([...trail.slice(trail.indexOf(file)), file].join(" -> "));
    if (visited.has(file)) return;
    visited.add(file);
    for (const next of graph[file] ?? []) follow(next, [...trail, file]);
  };
  for (const file of Object.keys(graph)) follow(file, []);
  return [...circles];
}

const GRAPH = Object.fromEntries(SOURCES.map((file) => [file, importsOf(file)]));

test("a circle is found, and two ways to one file are none", () => {
  expect(circlesIn({ a: ["b", "c"], b: ["d"], c: ["d"], d: [] })).toEqual([]);
  expect(circlesIn({ a: ["b"], b: ["c"], c: ["b"] })).toEqual(["b -> c -> b"]);
});

test("every import is followed, also one of types only", () => {
  expect(
    Object.values(GRAPH)
      .flat()
      .filter((file) => !SOURCES.includes(file)),
  ).toEqual([]);
  expect(GRAPH["sdk/record/names.ts"]).toEqual(["sdk/spec/types.ts"]);
});

test("no source file imports itself through others", () => {
  expect(circlesIn(GRAPH)).toEqual([]);
});
