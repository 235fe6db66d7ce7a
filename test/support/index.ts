// The end-to-end harness. Importing it gives a test file its time limit and its clean-up.
import { stopOperator } from "./lab";
import { cleanUp } from "./sandbox";

export type { Reading } from "./counter";
export { JOB_MANAGERS, TASK_MANAGERS } from "./kube";
export { BUSYBOX_IMAGE, CPU_LIMITS, image, JAR_IN_IMAGE, JAR_URI, localJar, SMALL, type Flink } from "./lab";
export { application, GOOD, session, UNREHEARSED, type Overrides } from "./programs";
export { sandbox, sharedSandbox, type Sandbox } from "./sandbox";
export { eventually } from "./shell";
export { failed, ok, type Result, type Stack } from "./stack";

jest.setTimeout(15 * 60_000);
afterEach(() => cleanUp());
afterAll(stopOperator);
