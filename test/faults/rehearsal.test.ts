// A version that could not take over is refused while the old one runs, and a good one is never held back.
import { application, failed, image, localJar, ok, sandbox, session, sharedSandbox, type Overrides } from "../support";
import { compileOntoVolume } from "../support/ownJar";

const OPERATOR = { managedBy: "operator", image: image("1.18") };
let jarURI = "";

describe.each<[string, (overrides: Overrides) => string]>([
  ["an application", (overrides) => application(overrides)],
  ["a session job", (overrides) => session(overrides)],
  ["an application under the operator", (overrides) => application({ ...OPERATOR, ...overrides })],
  [
    "a session job under the operator",
    ({ job, ...rest }) => session({ ...rest, job: { jar: undefined, jarURI, ...job } }, OPERATOR),
  ],
])("%s", (kind, program) => {
  const [operator, isSessionJob] = [kind.includes("operator"), kind.includes("session")];
  const running = () => box.kube.runningJobs(isSessionJob ? "shared" : "counter");
  const up = (overrides: Overrides = {}) => {
    box.stack.write(program({ wait: { for: "checkpoint" }, ...overrides }));
    return box.stack.up();
  };
  let jobs: string[];
  const box = sharedSandbox("rehearsal", { flink: [operator ? "1.18" : "2.2"], operator }, async (own) => {
    if (operator && isSessionJob) jarURI = await own.kube.serveJar(localJar("1.18"));
    ok(await up());
    await own.counter.countOn();
    jobs = await running();
  });
  // Flink 1 saves no names with its state, and a session job's old jar is not kept.
  const counting = operator && isSessionJob ? "The operator with the id" : '"Map" (uid "count")';

  test.each<[string, Overrides, ...string[]]>([
    ["a main() that throws", { job: { args: ["fail-main"] } }, "main() threw", "asked to fail in main", "Counter.java"],
    ["a uid that is gone", { job: { args: ["new-uid"] } }, counting, "has state, and is gone", "allowNonRestoredState"],
    ["a new maximum parallelism", { flinkConfiguration: { "pipeline.max-parallelism": 256 } }, "back to 128"],
  ])("%s is refused, and the job never stops", async (_, change, ...messages) => {
    failed(await up(change), ...messages, "Nothing has been stopped");
    expect(await running()).toEqual(jobs);
  });

  test("the revert restarts nothing", async () => {
    ok(await up());
    expect(await running()).toEqual(jobs);
  });

  test("allowNonRestoredState lets a uid go, and says what is dropped", async () => {
    const { output } = ok(await up({ job: { args: ["new-uid"], allowNonRestoredState: true } }));
    expect(output).toContain("is rehearsed first");
    expect(output).toContain(counting);
    expect(output).toContain("Its state is dropped");
    expect(output).not.toContain("could not be");
  });
});

test("a main() that fails only in a rehearsal is upgraded, with a warning", async () => {
  const box = await sandbox("rehearsal");
  const { jarURI } = await compileOntoVolume(box, `${__dirname}/OnlyInItsJobManager.java`, "2.2.1");
  const up = (version: string) => {
    box.stack.write(application({ mode: "standalone", job: { jarURI, args: [version] } }));
    return box.stack.up();
  };
  ok(await up("first"));
  const before = await box.counter.read();
  expect(ok(await up("second")).output).toMatch(/could not be rehearsed.*in the same way.*There is no sidecar/);
  await box.counter.expectContinued(before);
});

test("a SQL query whose state no longer fits is refused", async () => {
  const { stack, kube } = await sandbox("rehearsal");
  const up = (query: string) => {
    const script = `CREATE TABLE a (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '10');
      CREATE TABLE b (n BIGINT) WITH ('connector' = 'blackhole'); INSERT INTO b ${query}`;
    const job = { jarURI: undefined, sql: { script } };
    stack.write(application({ mode: "standalone", job, wait: { for: "checkpoint" } }));
    return stack.up();
  };
  ok(await up("SELECT COUNT(*) FROM a GROUP BY MOD(n, 2)"));
  const pods = await kube.podUids();
  failed(await up("SELECT n FROM a"), "GroupAggregate", "Revert the change to the query", "Nothing has been stopped");
  expect(await kube.podUids()).toEqual(pods);
  expect(ok(await up("SELECT COUNT(*) FROM a GROUP BY MOD(n, 3)")).output).not.toContain("could not be");
});
