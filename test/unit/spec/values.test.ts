import fc from "fast-check";
import RELEASES from "../../../scripts/flink-releases.json";
import { isOfficialImage, parseImage } from "../../../sdk/spec/images";
import { withEdits } from "../../../sdk/spec/tree";
import { intendedKey } from "../../../sdk/spec/keySlips";
import { lifeOf, optionOf } from "../../../sdk/spec/options";
import { processMemory } from "../../../sdk/spec/sizing";
import { formatList, parseList, parseMap } from "../../../sdk/spec/structuredValues";
import type { ClusterSpec } from "../../../sdk/spec/types";
import { MEBIBYTE, parseDuration, parseFlinkSize, parseMemory, parseQuantity } from "../../../sdk/spec/units";
import * as versions from "../../../sdk/spec/versions";
import { UNKNOWN } from "../../../sdk/spec/marks";
import { application, keys, memory } from "./arguments";

const GIBIBYTE = 1024 * MEBIBYTE;

describe("units", () => {
  test.each([
    ["2048m", 2 * GIBIBYTE, 2.048, 2 * GIBIBYTE],
    ["1 GB", GIBIBYTE, undefined, GIBIBYTE],
    ["1G", GIBIBYTE, 1e9, GIBIBYTE],
    ["1Gi", undefined, GIBIBYTE, GIBIBYTE],
    ["1.5g", undefined, undefined, 1.5e9],
    ["1e3", undefined, 1000, 1000],
    ["512", 512, 512, 512],
    ["-1m", undefined, undefined, undefined],
    ["", undefined, undefined, undefined],
  ])("%j to Flink, to Kubernetes and to the operator", (text, ...expected) => {
    expect([parseFlinkSize(text), parseQuantity(text), parseMemory(text)]).toEqual(expected);
  });

  test.each([
    ["90 s", 90_000],
    ["5min", 300_000],
    ["5m", 300_000],
    ["250", 250],
    ["1 Day", 86_400_000],
    ["1.5h", undefined],
    ["5 mins", undefined],
  ])("the duration %j", (text, expected) => expect(parseDuration(text)).toBe(expected));

  test("a list survives Flink's syntax", () => {
    const item = fc.string({ unit: fc.constantFrom("a", ";", "'", '"', " ", ",", "[", "]") });
    const property = fc.property(fc.array(item), (items) => void expect(parseList(formatList(items))).toEqual(items));
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  test("a map is read in both of Flink's syntaxes", () => {
    expect([parseMap("a:1,b:'x:y'"), parseMap("{a: 1, b: 'x:y'}")]).toEqual(Array(2).fill({ a: "1", b: "x:y" }));
  });
});

describe("versions", () => {
  test.each([
    ["1.20", "1.20"],
    ["v1_20", "1.20"],
    ["2.2.1", "2.2"],
    ["2", undefined],
    ["v1.20", undefined],
  ])("%j is %j", (text, expected) => expect(versions.parseVersion(text)).toBe(expected));

  test.each([
    ["flink:1.20", "1.20"],
    ["lab.invalid:5000/flink:2.2.1-java17", "2.2"],
    ["my-flink:1.20", undefined],
    ["flink:java17", undefined],
  ])("the image %j has %j", (image, expected) => expect(versions.versionOfImage(image)).toBe(expected));

  test("are ordered by number", () => {
    expect(["2.10", "1.20", "2.2", "1.9"].sort(versions.compareVersions)).toEqual(["1.9", "1.20", "2.2", "2.10"]);
  });

  test("each has its options listed", () => {
    expect(RELEASES.map(versions.parseVersion)).toEqual(versions.KNOWN_VERSIONS);
  });

  test.each(versions.KNOWN_VERSIONS)("the names that are written for Flink %s are ones that it reads", (version) => {
    for (const [current, older] of Object.entries(versions.RENAMED_KEYS)) {
      const key = versions.traitsOf(version).hasRenamedKeys ? current : older;
      expect([optionOf(older, version)?.key, optionOf(current, version)?.key ?? older]).toEqual([key, key]);
    }
    for (const [current, older] of Object.entries(versions.ALIASED_KEYS))
      expect(optionOf(older, version)?.key).toBe(current);
  });
});

describe("options", () => {
  test("have a life", () => {
    expect(lifeOf("jobmanager.heap.size")).toEqual({ since: "1.17", removedIn: "2.0" });
    expect(lifeOf("execution.checkpointing.dir")).toEqual({ since: "1.20" });
    expect(lifeOf("toString")).toBeUndefined();
  });

  test("are suggested only in versions that have them", () => {
    const suggestions = ["1.18", "1.20"].map((version) =>
      intendedKey("execution.checkpointing.savepoints-dir", version),
    );
    expect(suggestions).toEqual([undefined, "execution.checkpointing.savepoint-dir"]);
  });
});

test.each([
  ["flink", { repository: "docker.io/library/flink" }, true],
  [
    "index.docker.io/apache/flink:2.2@sha256:ab",
    { repository: "docker.io/apache/flink", tag: "2.2", digest: "sha256:ab" },
    true,
  ],
  ["localhost:5000/flink", { repository: "localhost:5000/flink" }, false],
  ["team/flink:1", { repository: "docker.io/team/flink", tag: "1" }, false],
])("the image %s", (image, name, isOfficial) => {
  expect([parseImage(image), isOfficialImage(image)]).toEqual([name, isOfficial]);
});

test.each([
  [{}, 1728],
  [{ taskManager: memory("2Gi"), ...keys({ "taskmanager.memory.process.size": "4g" }) }, 2048],
  [keys({ "taskmanager.memory.flink.size": "1g" }), 1024 + 256 + 192],
  [keys({ "taskmanager.memory": { "task.heap.size": "100m", "managed.size": "0" } }), 100 + 256 + 64 + 256 + 192],
  [keys({ "taskmanager.memory.task.heap.size": "384m" }), 1728],
  [keys({ "taskmanager.memory.flink.size": UNKNOWN }), NaN],
  [{ taskManager: memory(UNKNOWN) }, NaN],
])("with %j a TaskManager has %d MiB", (args, expected) => {
  expect(Number(processMemory(application(args).spec as ClusterSpec, "taskManager")) / MEBIBYTE).toBe(expected);
});

test("edits that are made at once all refer to the tree as it was given", () => {
  const tree = { list: ["a", "b", "c"], map: { d: 1 }, gone: { e: 1 } };
  const edits = [
    { path: ["list", 0] },
    { path: ["list", 2], value: "C" },
    { path: ["gone"] },
    { path: ["gone", "e"], value: 2 },
    { path: ["new", "f"], value: 3 },
  ];
  expect(withEdits(tree, edits)).toEqual({ list: ["b", "C"], map: { d: 1 }, new: { f: 3 } });
  expect(tree.list).toEqual(["a", "b", "c"]);
});
