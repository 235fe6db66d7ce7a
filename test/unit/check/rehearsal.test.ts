import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { judgeRehearsal } from "../../../sdk/check/judgeRehearsal";
import { desiredOf } from "../../../sdk/machine/desired";
import { rehearsalOf } from "../../../sdk/machine/rehearsal";
import { render } from "../../../sdk/render";
import HOLD_JAR from "../../../sdk/render/holdJar.json";
import { isRehearsed, parseReport } from "../../../sdk/render/rehearsal";
import JAR from "../../../sdk/render/rehearsalJar.json";
import { renderRehearsalPod } from "../../../sdk/render/rehearsalPod";
import { redactorOf } from "../../../sdk/spec/redact";
import { application, on, sessionJob, STORAGE } from "../spec/arguments";
import { launchOf, ready, recordAt } from "../support/records";

const secrets = { redact: redactorOf(["hunter2-hunter2"]) };
const report = (fields) => ({ flinkVersion: "1.20.5", main: "executed", ...fields });
const threw = (cause: string) =>
  report({
    main: "threw",
    trace: `a.ProgramInvocationException: The main method caused an error\nCaused by: ${cause}\n`,
  });
const judge = (own, { old = undefined, ...args } = {}) =>
  judgeRehearsal({ report: own, secrets }, application(args).spec, old && (old.main ? { report: old } : old));
const GONE = { kind: "gone", id: "ab12", name: null, saved: 128 };

describe("the result of a rehearsal", () => {
  test("quotes no secret", () => {
    expect(judge(threw("java.sql.SQLException: bad hunter2-hunter2")).refusal?.details).toContain(
      "SQLException: bad [secret]",
    );
  });

  test.each([
    ['Traceback (most recent call last):\n  File "/a/job.py", line 3\nKeyError: hunter2-hunter2', "KeyError: [secret]"],
    ["job.py: error: unrecognized arguments: --lable", "job.py: error: unrecognized arguments: --lable"],
  ])("on a Python script quotes how its output ended", (pythonOutput, cause) => {
    const { refusal } = judge({
      ...threw("java.lang.RuntimeException: Python process exits with code: 1"),
      pythonOutput,
    });
    expect(refusal?.details?.[0]).toBe(cause);
  });

  test("refuses what the running version does not fail at", () => {
    for (const old of [report({}), threw("java.io.IOException: no")])
      expect(judge(threw("java.lang.NoClassDefFoundError: a/B"), { old }).refusal).toBeDefined();
  });

  test.each([
    ["fails as the running version does", threw("java.io.IOException: pod a"), threw("java.io.IOException: pod b")],
    ["returns as the running version does", report({ main: "returned" }), report({ main: "returned" })],
    ["fits no worse than the running version", report({ misfits: [GONE] }), report({ misfits: [GONE] })],
    ["fails while the running version cannot be tried", threw("java.io.IOException: no"), { failure: ["No quota."] }],
    ["is on a Flink that the rehearsal does not know", report({ main: "unsupported" }), undefined],
    ["is slow", report({ main: "timed-out" }), undefined],
    ["needs more memory than the rehearsal has", threw("java.lang.OutOfMemoryError: Java heap space"), undefined],
    ["cannot read the state", report({ unreadableState: "java.io.IOException: Access Denied" }), undefined],
  ])("only warns of a version that %s", (_, own, old) => {
    expect(judge(own, { old })).toEqual({ warnings: [expect.stringContaining("could not be")] });
  });

  test("does not hold a connection that fails against a job with a sidecar", () => {
    const podTemplate = { spec: { containers: [{ name: "proxy", image: "proxy" }] } };
    expect(judge(threw("java.net.ConnectException: refused"), { podTemplate }).refusal).toBeUndefined();
    expect(judge(threw("java.lang.IllegalArgumentException: no"), { podTemplate }).refusal).toBeDefined();
  });

  test("honours Flink's own key for dropping state", () => {
    const flinkConfiguration = { "execution.savepoint.ignore-unclaimed-state": true };
    expect(judge(report({ misfits: [GONE] }), { flinkConfiguration }).refusal).toBeUndefined();
  });

  test("lets allowNonRestoredState drop an operator, but not change its maximum parallelism", () => {
    const job = { allowNonRestoredState: true };
    expect(judge(report({ misfits: [GONE] }), { job })).toEqual({ warnings: [expect.stringContaining("ab12")] });
    const changed = { ...GONE, kind: "maxParallelism", wanted: 256 };
    expect(judge(report({ misfits: [GONE, changed] }), { job }).refusal?.details).toEqual([
      expect.stringContaining("of 256"),
    ]);
  });
});

test("a report that was cut short is none", () => {
  expect(parseReport(JSON.stringify(report({ misfits: [GONE] })).slice(0, -5))).toBeUndefined();
});

const sql = (script: string, dryRun?: boolean) => ({ job: { jarURI: undefined, sql: { script, dryRun } } });

test.each([
  [true, application({})],
  [true, application(sql("CREATE TABLE a (n INT); INSERT INTO a VALUES (1)"))],
  [true, sessionJob({})],
  [true, application({ job: { jarURI: undefined, python: { module: "job" } } })],
  [false, application({ upgrade: { rehearse: false } })],
  [false, application({ upgrade: { check: false } })],
  [false, application({ job: { state: "suspended" } })],
  [false, application(sql("INSERT INTO a VALUES (1)", false))],
  [false, application(sql("/* Lasts. */ create\n catalog c WITH ('type' = 'hive'); INSERT INTO a VALUES (1)"))],
  [false, application(sql("CREATE TABLE b AS SELECT * FROM a"))],
])("what is rehearsed, case %#: %s", (expected, { spec }) => {
  expect(isRehearsed(spec)).toBe(expected);
});

describe("the state that it is compared with", () => {
  const desired = (args = {}) => desiredOf(application({ ...STORAGE, ...args }).spec, "new");
  const launch = {
    ...launchOf(desired()),
    revision: "old",
    jobId: "id",
    origin: { kind: "savepoint", path: "s3://origin" },
  };
  const statesOf = (args) => rehearsalOf(recordAt(ready(launch)), desired(args))?.states;

  test("is the job's newest, or what a restore names", () => {
    expect(statesOf({})).toEqual([`${launch.locations.checkpoints}/id`, "s3://origin"]);
    expect(statesOf({ restore: { id: 1, from: "s3://other" } })).toEqual(["s3://other"]);
    expect(statesOf({ restore: { id: 1, from: "empty" } })).toEqual([]);
    expect(statesOf({ job: { upgradeMode: "stateless" } })).toEqual([]);
  });

  test("is never an origin of which the job has dropped a part", () => {
    const record = recordAt(ready({ ...launch, allowNonRestoredState: true }));
    expect(rehearsalOf(record, desired())?.states).not.toContain("s3://origin");
  });

  test("is not the restore's for the version that runs", () => {
    const { ownStates } = rehearsalOf(recordAt(ready(launch)), desired({ restore: { id: 1, from: "s3://other" } }));
    expect(ownStates).toEqual(statesOf({}));
  });

  test("does not matter for the same version, or after a failure", () => {
    expect(rehearsalOf(recordAt(ready({ ...launch, revision: "new" })), desired())).toBeUndefined();
    const failed = { step: "failed", launch, fault: "job-failure", after: "ready" };
    expect(rehearsalOf(recordAt(failed), desired())).toBeUndefined();
  });
});

test("the pod fetches a jar that Flink would fetch itself, and takes the job's arguments as they are", () => {
  const args = ["$(HOME)", "a b", "'\"`", "é"];
  const { spec } = application({ job: { jarURI: "https://example.com/job.jar", args } });
  const pod = renderRehearsalPod(spec, render(spec).jobManager.spec.template, { name: "a", states: [] }).spec;
  const request = JSON.parse(Buffer.from(pod.containers[0].args.at(-1), "base64").toString());
  expect(request.args).toEqual(args);
  const fetcher = pod.initContainers.at(-1);
  expect([...fetcher.command, ...(fetcher.args ?? [])].slice(-3)).toEqual([
    "https://example.com/job.jar",
    "",
    request.jar,
  ]);
  expect(fetcher.volumeMounts.some(({ mountPath }) => request.jar.startsWith(mountPath))).toBe(true);
});

test.each([
  ["rehearsal", JAR],
  ["hold", HOLD_JAR],
])("the jar was built from its source. To make it so: scripts/java-jar %s", (program, { source }) => {
  const folder = `${__dirname}/../../../sdk/render/${program}`;
  const sources = readdirSync(folder)
    .sort()
    .map((name) => readFileSync(`${folder}/${name}`, "utf8"));
  expect(source).toBe(createHash("sha256").update(sources.join("").replaceAll("\r\n", "\n")).digest("hex"));
});

test.each(["1.18", "1.20", "2.2"])("on Flink %s the pod's JVM has the JobManager's options", (release) => {
  const { spec } = application({ ...on(release), flinkConfiguration: { "env.java.opts.jobmanager": "-Dteam=a" } });
  const pod = renderRehearsalPod(spec, render(spec).jobManager.spec.template, { name: "a", states: [] }).spec;
  expect(pod.containers[0].args.at(-2)).toMatch(/--add-opens=java.base\/java.util=.* -Dteam=a$/);
});
