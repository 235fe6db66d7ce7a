import { both, JOURNAL, testFaults, type Fault } from "../support/chaos";
import { asApplication, asSessionJob } from "../support/pipeline";
import { S3, startS3 } from "../support/s3";

const inRollback = (...steps: RegExp[]): Fault[] => both("kill -9", ...steps).map((one) => ({ ...one, isBad: true }));

describe("a session job", () =>
  testFaults(asSessionJob(JOURNAL), [
    ...both(
      "kill -9",
      /uploading the jar/,
      /taking a savepoint/,
      /Starting from/,
      /submitting the job/,
      /waiting for its first records/,
    ),
    ...both("Ctrl-C twice", /taking a savepoint/, /submitting the job/),
    ...both("an API server restart", /taking a savepoint/),
    { blow: "a killed JobManager", at: /taking a savepoint/, then: "retry" },
    { blow: "kill -9", at: /rehearsing/, then: "retry" },
    ...inRollback(/Rolling back/, /Rolling back[^]*submitting the job/),
  ]));

describe("an application", () =>
  testFaults(asApplication({ ...JOURNAL, mode: "standalone" }), [
    { blow: "kill -9, and the job runs on", at: /checking the new version: /, then: "revert" },
    ...both("kill -9", /taking a savepoint/, /Starting from/),
    { blow: "kill -9", at: /removing the old pods/, then: "revert" },
    { blow: "kill -9", at: /JobManager is starting/, then: "revert" },
    { blow: "an API server restart", at: /removing the old pods/, then: "retry" },
    { blow: "kill -9", at: /rehearsing/, then: "revert" },
    ...inRollback(/Rolling back[^]*Starting from/),
  ]));

describe("a native application on S3", () =>
  testFaults(
    asApplication({ ...S3, ...JOURNAL }),
    [
      { blow: "kill -9", at: /Starting from savepoint s3:/, then: "revert" },
      { blow: "kill -9 and a lost JobManager", at: /taking a savepoint/, then: "revert" },
      { blow: "a killed JobManager", at: /taking a savepoint/, then: "retry" },
    ],
    startS3,
  ));

describe("an application under the operator", () =>
  testFaults(
    asApplication({ ...JOURNAL, managedBy: "operator" }),
    both("kill -9", /the operator is (stopping|deploying)|JobManager/),
  ));

describe("a session job under the operator", () =>
  testFaults(asSessionJob({ ...JOURNAL, managedBy: "operator" }), both("kill -9", /the operator/)));
