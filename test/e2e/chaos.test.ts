import { session, sharedSandbox } from "../support";
import { Chaos, faultName, type Fault } from "../support/chaos";

// Two of the faults in test/chaos.
const FAULTS: Fault[] = [
  { blow: "kill -9", at: /taking a savepoint/, then: "revert" },
  { blow: "kill -9", at: /submitting the job/, then: "retry" },
];

let chaos: Chaos;
sharedSandbox("chaos", {}, (box) => {
  chaos = new Chaos(box, (args) => session({ job: { args } }, Chaos.JOURNAL), "shared");
  return chaos.start();
});

for (const fault of FAULTS) test(faultName(fault), () => chaos.strike(fault));
