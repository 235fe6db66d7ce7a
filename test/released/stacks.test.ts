import {
  expectDestroyedJobBack,
  expectKilledRolloutFinished,
  expectNoRestartThenUpgrade,
} from "../support/libraryUpgrade";
import { asApplication, asSessionJob } from "../support/pipeline";

const operator = { managedBy: "operator" };

// Every session job brings its cluster along, and the operator's also an artifact store.
test.each([
  ["an application", asApplication()],
  ["a session job", asSessionJob()],
  ["an application under the operator", asApplication(operator)],
  ["a session job under the operator", asSessionJob(operator)],
])("%s is not restarted by the new library, which then upgrades and destroys it", (_, deployment) =>
  expectNoRestartThenUpgrade(deployment),
);

test.each([
  ["an application", /taking a savepoint/, asApplication()],
  ["an application", /Starting from/, asApplication({ mode: "standalone" })],
  ["a session job", /submitting the job/, asSessionJob()],
  ["an application under the operator", /the operator is/, asApplication(operator)],
])("the rollout of %s that was killed at %s is finished by the new library", (_, at, deployment) =>
  expectKilledRolloutFinished(deployment, at),
);

test("a job that was destroyed comes back from its final savepoint", () => expectDestroyedJobBack(asSessionJob()));
