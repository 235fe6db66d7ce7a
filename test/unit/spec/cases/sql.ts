import { keys } from "../arguments";
import { INSERT, sql, STANDALONE, type Cases } from "./common";

const before = (statements: string, args = {}) => sql(`${statements};\n${INSERT}`, args);
const LAKE = "CREATE CATALOG lake WITH ('type' = 'paimon')";

export const SQL_CASES: Record<string, Cases> = {
  "sql-can-be-read": {
    fails: [
      [sql("INSERT INTO a\nSELECT\u00a01"), "Line 2 has U+00A0, which is not a space"],
      [sql("INSERT INTO a SELECT\u30001"), "U+3000"],
      [sql(`\u200b${INSERT}; ${INSERT}`), "the invisible character U+200B"],
      [
        sql("INSERT INTO a SELECT \u2018b\u2019"),
        "(U+2018), which Flink does not read outside quotes. Write ' instead",
      ],
      [sql("INSERT INTO a SELECT 1\uff0c2"), "Write , instead"],
      [sql("INSERT INTO a SELECT 1 AS \ud55c"), "put the name in backticks"],
      [sql("INSERT INTO a SELECT '\0'"), "U+0000"],
      [before("SET 'a' = '\0'"), "U+0000"],
      [before('CREATE TABLE a (n INT) WITH ("connector" = "print")'), "single quotes"],
      [before("# tables\nUSE a"), 'Write "--"'],
      [before("USE a;\nexit"), "Line 2 ends the script"],
      ...["SET", "RESET", "help", "CLEAR", "SHOW JOBS", "STOP JOB 'a'", "DESCRIBE JOB 'a'", "REMOVE JAR 'a'"].map(
        (command): Cases["fails"][number] => [before(command), "Line 1 is a command of Flink's SQL client"],
      ),
      [before("ALTER MATERIALIZED TABLE a REFRESH"), "SQL gateway"],
      [before("SOURCE tables.sql"), "another file"],
      [before("SET table.exec.state.ttl = 1 h"), "Write SET 'key' = 'value'"],
      [before("SET 'a' = 'b'\nUSE c"), "end it with a semicolon"],
      [before("CRATE TABLE a (n INT)"), "Correct its first word"],
      [sql(`${INSERT};\nEXPLAIN STATEMENT SET BEGIN ${INSERT};`), "Line 2 opens a statement set"],
    ],
    passes: [
      sql(
        "INSERT INTO `a\u00a0\ud55c` SELECT '\u2018\u00a0#\"' AS \u540d\u524d, gr\u00f6\u00dfe -- \u00a0\u2018\nFROM b",
      ),
      before("SET\u00a0'pipeline.name' = 'a'"),
      before("SHOW JARS; DESCRIBE job; ADD JAR 'a.jar'; LOAD MODULE hive"),
      before('SET table.sql-dialect=hive; MSCK REPAIR TABLE a; CREATE TABLE b (n INT) COMMENT "c"'),
    ],
  },
  "sql-can-run-again": {
    fails: [
      [before("USE CATALOG lake;\nDROP TABLE IF EXISTS a"), "Line 2 destroys data"],
      [before("TRUNCATE TABLE a"), "Line 1 destroys data"],
      [before("drop /* old */ table `lake` . sales.a"), "destroys data"],
      [before(`${LAKE}; DROP DATABASE lake.sales CASCADE`), "destroys data"],
      [before("USE lake.sales; DROP MATERIALIZED TABLE a"), "destroys data"],
      [before("USE CATALOG lake; ALTER TABLE a DROP IF EXISTS PARTITION (day = 1)"), "destroys data"],
      [sql("CREATE OR REPLACE TABLE lake.sales.a AS SELECT 1"), "destroys data"],
      [before("USE CATALOG lake; CREATE TABLE a (n INT)"), "Add IF NOT EXISTS"],
      [before("USE CATALOG lake; DROP VIEW a"), "Add IF EXISTS"],
    ],
    passes: [
      before("DROP TABLE IF EXISTS a"),
      before(`${LAKE}; DROP TABLE sales.a; CREATE TABLE a (n INT)`),
      before("USE CATALOG lake; DROP TEMPORARY TABLE a; DROP VIEW IF EXISTS b; CREATE TABLE IF NOT EXISTS c (n INT)"),
      before(
        "USE CATALOG lake; DROP TABLE default_catalog.default_database.a; USE CATALOG default_catalog; DROP TABLE b",
      ),
      before("CREATE CATALOG own WITH ('type' = 'generic_in_memory'); USE CATALOG own; DROP TABLE IF EXISTS a"),
      before("DROP TABLE own.sales.a", keys({ "table.builtin-catalog-name": "own" })),
      before("USE CATALOG lake; ALTER TABLE a SET ('comment' = 'DROP PARTITION')"),
    ],
  },
  "sql-settings-take-effect": {
    fails: [
      [before("SET 'taskmanager.numberOfTaskSlots' = '4'"), "Move it to flinkConfiguration"],
      [before("SET 'high-availability.type' = 'kubernetes'"), "already running"],
      [before("SET 's3.endpoint' = 'http://minio:9000'"), "already running"],
      [before("SET 'parallelism.default' = '4'", { job: { parallelism: 2 } }), "overrides job.parallelism (2)"],
      [before("SET 'pipeline.name' = 'a';\nUSE b;\nRESET 'pipeline.name'"), "Line 3 does not undo the SET of line 1"],
    ],
    passes: [
      before("SET 'parallelism.default' = '4'; SET 'pipeline.name' = '#1'; SET 'sql-client.verbose' = 'true'"),
      before("USE b; SET 'pipeline.name' = 'a'; RESET 'pipeline.name'"),
    ],
  },
  "sql-parallelism-has-slots": {
    fails: [
      [
        before("SET 'parallelism.default' = '4'", STANDALONE),
        'Line 1 sets "parallelism.default". The job needs 4 slots',
      ],
      [before("SET 'table.exec.resource.default-parallelism' = '2'", STANDALONE), "write job.parallelism: 2"],
      [sql(INSERT, { ...STANDALONE, ...keys({ "table.exec.resource.default-parallelism": 2 }) }), "have 1"],
    ],
    passes: [
      before("SET 'parallelism.default' = '4'", { ...STANDALONE, ...keys({ "taskmanager.numberOfTaskSlots": 4 }) }),
      before("SET 'parallelism.default' = '4'; SET 'execution.runtime-mode' = 'batch'", STANDALONE),
    ],
  },
};
