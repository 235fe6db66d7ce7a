import { EMPTY_RECORD, type RolloutRecord } from "../../../sdk/record/record";
import { canHandOver, newLaunch } from "../../../sdk/lifecycle/rolloutDecision";
import { desiredOf } from "../../../sdk/machine/desired";
import { specOf, STORAGE } from "../render/rendering";

const desired = desiredOf(specOf({ managedBy: "operator", storage: { ...STORAGE, highAvailability: false } }), "new");
const operator = { isCurrent: true, isSuspended: false };

test.each([
  ["has run well", undefined, false, true],
  ["has failed, and is between two crashes", "state-does-not-fit", false, false],
  ["has failed, but may not be asked", "state-does-not-fit", true, true],
])("whether the operator gets the upgrade of a silent JobManager that %s", (_, fault, isForbidden, expected) => {
  const record: RolloutRecord = {
    ...EMPTY_RECORD,
    step: "launched",
    launch: { ...newLaunch(desired, "a", {}), fault },
  };
  expect(canHandOver(record, desired, { isDeployed: true, jobManager: "silent", isForbidden, operator })).toBe(
    expected,
  );
});
