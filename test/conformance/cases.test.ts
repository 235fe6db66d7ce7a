// Inputs made from public bug reports, each with the result that Flink's or the operator's own code gives it.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { withLocalFiles } from "../../components/localFiles";
import { formatFinding } from "../../sdk/spec/findings";
import { parseSql } from "../../sdk/spec/sql";
import { valueAt } from "../../sdk/spec/tree";
import { imported, rendered } from "../unit/import/programs";
import { parse } from "../unit/spec/arguments";

const folder = join(process.env.FLINK_FIXTURES ?? "", "cases");
const textOf = (file: string) => readFileSync(join(folder, file), "utf8");
const matching = (patterns: RegExp[]) => patterns.map((pattern) => expect.stringMatching(pattern));

/** What the import says, which ends in "A preview fails" where one does. */
const MANIFESTS: Record<string, RegExp[]> = {
  "blue-green-child.yaml": [/^skipped: .*FlinkBlueGreenDeployment "parcels"/],
  "canary-beside-a-job.yaml": [/^skipped: .*"operator-probe" is a canary/],
  "checkpoint-interval-zero.yaml": [/at least 10 ms.*A preview fails/],
  "endless-registration.yaml": [],
  "hdfs-without-hadoop.yaml": [/no Hadoop.*A preview fails/],
  "key-with-extra-prefix.yaml": [/"restart-strategy.type"\?$/, /"restart-strategy.fixed-delay.attempts"\?$/],
  "map-value-with-colons.yaml": [/Quote that value.*A preview fails/],
  "memory-request-in-G.yaml": [/read as 2Gi/, /read as 4Gi/],
  "memory-request-in-m.yaml": [],
  "mount-over-flink-conf.yaml": [/mounted at \/opt\/flink\/conf too.*A preview fails/],
  "mount-without-volume.yaml": [/no volume "scratch".*A preview fails/],
  "other-plugin-than-the-scheme.yaml": [/s3-fs-hadoop.*A preview fails/],
  "reporter-by-class.yaml": [/prom.factory.class" to ".*PrometheusReporterFactory"\.$/],
  "restart-strategy-misspelt.yaml": [/"fixed-delay"\?.*A preview fails/],
  "variable-lost-in-merge.yaml": [/lose "REGION".*merge-arrays-by-name" to true in flinkConfiguration\.$/],
};

/** Further arguments, and the errors of a preview. */
const SCRIPTS: Record<string, [object, RegExp[]]> = {
  "comment-before-begin.sql": [{}, []],
  "ends-with-exit.sql": [{}, []],
  "hint-with-a-path-pattern.sql": [{}, []],
  "no-break-space.sql": [{}, [/Line 3 has U\+00A0/]],
  "set-checkpoint-directory.sql": [
    { storage: { directory: "s3://example-state/flink" } },
    [/Line 1 .*lost with the pod/],
  ],
  "set-parallelism.sql": [{ mode: "standalone" }, [/Line 1 .*needs 4 slots/]],
};

test("every case has its result here", () => {
  const files = readdirSync(folder).filter((file) => /\.(yaml|sql)$/.test(file));
  expect(files.sort()).toEqual(Object.keys({ ...MANIFESTS, ...SCRIPTS }).sort());
});

test.each(Object.entries(MANIFESTS))("%s", async (file, patterns) => {
  const { remarks, constructed } = await imported(textOf(file));
  expect(remarks.filter((remark) => !remark.startsWith("note"))).toEqual(matching(patterns));
  expect(constructed.map(({ name }) => name)).toEqual(file === "blue-green-child.yaml" ? [] : ["parcels"]);
  const errors = constructed.flatMap((one) => rendered(one).errors);
  expect(errors).toHaveLength(patterns.filter(({ source }) => source.endsWith("A preview fails")).length);
});

test.each([
  ["memory-request-in-m.yaml", ["1600m", "4096m"]],
  ["memory-request-in-G.yaml", ["2048m", "4096m"]],
])("%s gives the processes %j", async (file, sizes) => {
  const { resource } = rendered((await imported(textOf(file))).constructed[0]);
  expect(["jobManager", "taskManager"].map((role) => valueAt(resource, ["spec", role, "resource", "memory"]))).toEqual(
    sizes,
  );
});

test.each(Object.entries(SCRIPTS))("%s", async (file, [more, patterns]) => {
  const given = { image: "flink:2.2.1", job: { sql: { file: join(folder, file) } }, ...more };
  const { args, findings } = await withLocalFiles(given, async () => false);
  const all = [...findings, ...parse("application", args).findings];
  expect(all.map(formatFinding)).toEqual(matching(patterns));
  expect(all.filter(({ severity }) => severity !== "error")).toEqual([]);
});

test.each([
  ["comment-before-begin.sql", [/^INSERT INTO report SELECT parcel FROM scans$/, /^INSERT .* -parcel FROM scans$/]],
  ["ends-with-exit.sql", [/^INSERT INTO report SELECT parcel FROM scans$/]],
  ["hint-with-a-path-pattern.sql", [/^INSERT .*scan-\[0-9\]\+'\) \*\/$/]],
])("%s hands Flink its two tables and its inserts", (file, inserts) => {
  const texts = parseSql(textOf(file)).steps.map((step) => valueAt(step, ["text"]));
  expect(texts).toEqual(matching([/^CREATE TABLE scans/, /^CREATE TABLE report/, ...inserts]));
});
