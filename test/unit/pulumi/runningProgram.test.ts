import * as pulumi from "@pulumi/pulumi";
import { withLocalStorage } from "@pulumi/pulumi/runtime/state";
import { setImmediate } from "node:timers/promises";
import { keyOfRunningProgram } from "../../../sdk/pulumi/runningProgram";
import { eventually } from "../support/eventually";
import { mockEngine } from "./support/mocks";

/** As the Automation API runs an inline program. Returns the keys that it sees at its start and later. */
function runInline() {
  return withLocalStorage(async () => {
    const keys: object[] = [];
    await mockEngine();
    await pulumi.runtime.runInPulumiStack(async () => {
      keys.push(keyOfRunningProgram());
      await setImmediate();
      keys.push(keyOfRunningProgram());
    });
    await eventually(() => expect(keys).toHaveLength(2));
    return keys;
  });
}

test("two programs in one process each keep a key of their own", async () => {
  const [first, second] = await Promise.all([runInline(), runInline()]);
  // Jest would take long to print a resource.
  const same = { first: first[0] === first[1], second: second[0] === second[1], both: first[0] === second[0] };
  expect(same).toEqual({ first: true, second: true, both: false });
});
