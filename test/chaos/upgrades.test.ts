import { application, image, session, sharedSandbox, type Sandbox } from "../support";
import { Chaos, faultName, type Fault } from "../support/chaos";
import type { Needs } from "../support/lab";
import { S3, startS3 } from "../support/s3";

const both = (blow: Fault["blow"], ...steps: RegExp[]): Fault[] =>
  steps.flatMap((at) => (["retry", "revert"] as const).map((then) => ({ blow, at, then })));

function suite(
  name: string,
  needs: Needs,
  program: (args: string[]) => string,
  faults: Fault[],
  prepare?: (box: Sandbox) => Promise<void>,
) {
  describe(name, () => {
    let chaos: Chaos;
    sharedSandbox("chaos", needs, async (box) => {
      await prepare?.(box);
      chaos = new Chaos(box, program, name.includes("session") ? "shared" : "counter");
      await chaos.start();
    });
    for (const fault of faults) test(faultName(fault), () => chaos.strike(fault));
  });
}

suite("a session job", {}, (args) => session({ job: { args } }, Chaos.JOURNAL), [
  ...both("kill -9", /uploading the jar/, /taking a savepoint/, /Starting from/, /submitting the job/, /must stay so/),
  ...both("Ctrl-C twice", /taking a savepoint/, /submitting the job/),
  ...both("an API server restart", /taking a savepoint/),
  { blow: "a killed JobManager", at: /taking a savepoint/, then: "retry" },
]);

suite("an application", {}, (args) => application({ ...Chaos.JOURNAL, mode: "standalone", job: { args } }), [
  { blow: "kill -9", at: /checking the new version: /, then: "revert" },
  ...both("kill -9", /taking a savepoint/, /Starting from/),
  { blow: "kill -9", at: /removing the old pods/, then: "revert" },
  { blow: "kill -9", at: /JobManager is starting/, then: "revert" },
  { blow: "an API server restart", at: /removing the old pods/, then: "retry" },
]);

suite(
  "a native application on S3",
  { flink: ["s3"] },
  (args) => application({ ...S3, env: Chaos.JOURNAL.env, job: { args } }),
  [
    { blow: "kill -9", at: /Starting from savepoint s3:/, then: "revert" },
    { blow: "kill -9 and a lost JobManager", at: /taking a savepoint/, then: "revert" },
    { blow: "a killed JobManager", at: /taking a savepoint/, then: "retry" },
  ],
  startS3,
);

suite(
  "an application under the operator",
  { flink: ["1.18"], operator: true },
  (args) => application({ ...Chaos.JOURNAL, managedBy: "operator", image: image("1.18"), job: { args } }),
  both("kill -9", /the operator is (stopping|deploying)|JobManager/),
);
