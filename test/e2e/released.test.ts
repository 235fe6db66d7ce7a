// One cell of test/released.
import { expectNoRestartThenUpgrade } from "../support/libraryUpgrade";
import { asApplication } from "../support/pipeline";

test("the pipeline that the released version deployed is not restarted, and is then upgraded and destroyed", () =>
  expectNoRestartThenUpgrade(asApplication()));
