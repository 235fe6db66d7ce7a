// Upgrades of the exactly-once pipeline, with two of the faults in test/chaos.
import { JOURNAL, testFaults } from "../support/chaos";
import { asSessionJob } from "../support/pipeline";

testFaults(asSessionJob(JOURNAL), [
  { blow: "kill -9", at: /taking a savepoint/, then: "revert" },
  { blow: "kill -9", at: /submitting the job/, then: "retry" },
]);
