import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import fc from "fast-check";
import RUNNER from "../../../sdk/render/sqlRunner.json";
import { formatFinding } from "../../../sdk/spec/findings";
import { SecretValue } from "../../../sdk/spec/marks";
import { parseSql } from "../../../sdk/spec/sql";
import { desiredOf } from "../../../sdk/machine/desired";
import { application, keys, on, sessionJob, STORAGE } from "./arguments";
import { INSERT, sql } from "./cases/common";

const stepsOf = (script: string) => parseSql(script).steps.map(({ line, ...step }) => Object.values(step));

test("a semicolon in a string, a name or a comment ends nothing", () => {
  const insert = "INSERT INTO `a;b` /* ; */ SELECT 'it''s; so' -- ;\nFROM c";
  expect(stepsOf(`-- don't;\n${insert};\n/* the end; */`)).toEqual([["insert", insert]]);
});

test.each([
  "INSERT INTO a SELECT * FROM b /*+ OPTIONS('path' = '/in/*/;', 'x' = '/*') */ WHERE c = ';'",
  "INSERT INTO a SELECT /*+ BROADCAST(b) -- */ ;\n */ 1",
  "INSERT INTO a SELECT E'it\\'s; so', CASE WHEN b THEN 'x' ELSE'\\' END",
  "INSERT INTO `a``;` SELECT 2 /* it's */ * 3",
])("a hint, an escape or a doubled backtick ends nothing: %s", (insert) => {
  expect(stepsOf(`${insert};\n${insert}`)).toEqual(Array(2).fill(["insert", insert]));
});

test.each([
  ["INSERT INTO a\nSELECT /*+ BROADCAST(b)\n1;\nINSERT INTO a SELECT 2 /* c */", 2],
  ["INSERT INTO `a\nSELECT `b` FROM `c", 1],
  ["USE a;\n\n/* the rest", 3],
])("what is not closed is found at its own line: %j", (script, line) => {
  expect(parseSql(script).unclosedAt).toBe(line);
});

test("any text in a string literal stays as it is", () => {
  const literal = fc
    .string({ unit: fc.constantFrom(..."';-/*`\"\n aé$") })
    .map((text) => `'${text.replaceAll("'", "''")}'`);
  fc.assert(
    fc.property(fc.array(literal, { minLength: 1 }), (literals) => {
      const inserts = literals.map((one) => `INSERT INTO a SELECT ${one}`);
      expect(stepsOf(inserts.join(";\n"))).toEqual(inserts.map((text) => ["insert", text]));
    }),
  );
});

test.each([
  "EXECUTE STATEMENT SET BEGIN\n  -- two\n  INSERT INTO a VALUES (1);\n  insert into b VALUES (2);\nEND;",
  "EXECUTE /* a */ STATEMENT -- b\n SET /* c; */ BEGIN INSERT INTO a VALUES (1); insert into b VALUES (2); END -- d\n;",
  "EXECUTE -- one\nINSERT INTO a VALUES (1);\u00a0\ninsert into b VALUES (2);\nquit -- done\n;",
  "/*+++ it's a banner +++*/ INSERT INTO a VALUES (1); /**/ insert into b VALUES (2); EXIT",
  "BEGIN STATEMENT SET; INSERT INTO a VALUES (1); insert into b VALUES (2); END",
  "\uFEFFEXECUTE INSERT INTO a VALUES (1);;\r\ninsert into b VALUES (2)\r\n",
])("every way to write two inserts gives the same steps: %j", (script) => {
  expect(stepsOf(script)).toEqual([
    ["insert", "INSERT INTO a VALUES (1)"],
    ["insert", "insert into b VALUES (2)"],
  ]);
});

test.each([
  ["SET 'pipeline.name' = 'it''s -- mine' -- why", ["set", "pipeline.name", "it's -- mine"]],
  ["set table.exec.state.ttl=1h", ["set", "table.exec.state.ttl", "1h"]],
  ["SET 'a' = ''", ["set", "a", ""]],
  ["RESET 'a.b'", ["reset", "a.b"]],
])("%s", (script, step) => expect(stepsOf(script)).toEqual([step]));

test.each([
  ["job", "CREATE TABLE a WITH ('connector' = 'print') AS\n(SELECT 1)"],
  ["job", "CREATE OR REPLACE TABLE a AS WITH b AS (SELECT 1) SELECT * FROM b"],
  ["job", "EXECUTE PLAN '/plan.json'"],
  ["other", "CREATE TABLE a (n AS 1, m INT COMMENT 'as select') WITH ('connector' = 'print')"],
  ["other", "CREATE VIEW a AS SELECT 1"],
  ["query", "(SELECT 1)"],
])("%s: %s", (kind, script) => expect(parseSql(script).steps[0].kind).toBe(kind));

describe("a setting in a script is judged as in flinkConfiguration", () => {
  test.each([
    ["state.checkpoints.dir", "file:///tmp/checkpoints", STORAGE],
    ["execution.checkpointing.dir", "/mnt/checkpoints", {}],
    ["execution.checkpointing.savepoint-dir", "file:///tmp/savepoints", STORAGE],
    ["execution.checkpointing.dir", "s3://b/c", on("1.18")],
    ["execution.checkpointing.interval", "5 mins", {}],
    ["table.exec.state.tll", "1 h", {}],
    ["state.backend", "rocksbd", {}],
    [
      "execution.checkpointing.externalized-checkpoint-retention",
      "DELETE_ON_CANCELLATION",
      { ...STORAGE, job: { upgradeMode: "last-state" } },
    ],
  ])("%s = %s", (key, value, args) => {
    const { findings } = sql(INSERT, { ...args, ...keys({ [key]: value }) });
    expect(findings.length).toBeGreaterThan(0);
    expect(sql(`USE a;\nSET '${key}' = '${value}';\n${INSERT}`, args).findings).toEqual(
      findings.map(({ rule, severity, problem, fix }) => {
        return { rule, severity, path: ["job", "sql"], problem: `Line 2 sets "${key}". ${problem}`, fix };
      }),
    );
  });

  const set = (value: string) => `SET 'state.checkpoints.dir' = '${value}';\n`;
  const said = ({ findings }: ReturnType<typeof sql>) => findings.map(formatFinding);

  test("once its variables are filled in", () => {
    const script = set("{{env.DIR}}/c") + INSERT;
    expect(said(sql(script, { ...STORAGE, env: { DIR: "file:///tmp" } }))).toEqual([
      expect.stringMatching(/lost with/),
    ]);
    expect(said(sql(script, { ...STORAGE, env: { DIR: "s3://b" } }))).toEqual([]);
  });

  test("unless a later statement takes it back", () => {
    expect(said(sql(set("file:///tmp") + set("s3://b/c") + INSERT, STORAGE))).toEqual([]);
    expect(said(sql(`${set("file:///tmp")}RESET 'state.checkpoints.dir'; ${INSERT}`, STORAGE))).toEqual([]);
  });

  test("and against a session job's cluster", () => {
    const job = { jarURI: undefined, sql: { script: `SET parallelism.default=3;\n${set("file:///tmp/c")}${INSERT}` } };
    expect(said(sessionJob({ job }, { ...STORAGE, mode: "standalone" }))).toEqual([
      expect.stringMatching(/Line 1 .* more than the one slot/),
      expect.stringMatching(/Line 2 .* lost with the pod/),
    ]);
  });

  test("and against the other arguments", () => {
    expect(said(sql(`SET pipeline.max-parallelism=2; ${INSERT}`, { job: { parallelism: 4 } }))).toEqual([
      expect.stringMatching(/^job.parallelism = 4: With the script's settings: A parallelism of 4/),
    ]);
  });

  test("a rollout looks for checkpoints where the script sends them", () => {
    expect(desiredOf(sql(set("s3://other/c") + INSERT, STORAGE).spec, "").locations.checkpoints).toBe("s3://other/c");
  });
});

test.each([
  ["error", "DROP TABLE lake.sales.orders"],
  ["warning", "CREATE TABLE lake.sales.orders (n INT)"],
])("in a lasting catalog, this is an %s: %s", (severity, statement) => {
  expect(sql(`${statement}; ${INSERT}`).findings).toMatchObject([{ rule: "sql-can-run-again", severity }]);
});

test("ten times as many settings take about ten times as long, not a hundred", () => {
  const [few, lots] = [700, 7000].map((count) => {
    const start = process.cpuUsage();
    sql(Array.from({ length: count }, (_, index) => `SET a${index}=b;`).join("") + INSERT);
    return process.cpuUsage(start).user;
  });
  expect(lots).toBeLessThan(30 * few + 500_000);
}, 120_000);

test("a script with a Pulumi secret in it is refused with the way that works", () => {
  const { findings } = application({ job: { jarURI: undefined, sql: { script: new SecretValue("hunter2") } } });
  expect(findings.map(formatFinding)).toEqual([expect.stringContaining("write '{{env.NAME}}' in the script")]);
});

test("the runner's jar was built from its source. To make it so: scripts/sql-runner", () => {
  const source = readFileSync(`${__dirname}/../../../sdk/render/SqlRunner.java`, "utf8").replaceAll("\r\n", "\n");
  expect(RUNNER.source).toBe(createHash("sha256").update(source).digest("hex"));
});
