import { ApiError } from "../../../sdk/clients/errors";
import { removeSnapshots } from "../../../sdk/drivers/snapshots";

const target = { kind: "application", managedBy: "operator", namespace: "jobs", name: "orders", cluster: "orders" };
const snapshot = (name, jobReference, savepoint = {}) => ({ metadata: { name }, spec: { jobReference, savepoint } });

test("the operator's snapshots of the job are deleted, and their savepoints are not disposed of", async () => {
  const own = { kind: "FlinkDeployment", name: "orders" };
  const items = [
    snapshot("upgrade", own),
    snapshot("disposing", own, { disposeOnDelete: true }),
    snapshot("of-another", { ...own, name: "stock" }),
    snapshot("of-a-session-job", { ...own, kind: "FlinkSessionJob" }),
  ];
  const calls = [];
  const kubernetes = {
    list: async ({ labelSelector }) => calls.push(labelSelector) && { items },
    patch: async ({ metadata }, { spec }) => calls.push([metadata.name, spec.savepoint]),
    delete: async ({ metadata }) => calls.push(metadata.name),
  };
  await removeSnapshots(kubernetes, target);
  expect(calls).toEqual([
    "snapshot.trigger-type in (UPGRADE,PERIODIC)",
    "upgrade",
    ["disposing", { disposeOnDelete: false }],
    "disposing",
  ]);
});

test("an operator without that kind holds nothing up, but a failed read does", async () => {
  const failing = (status) => ({ list: () => Promise.reject(new ApiError(status, "no")) });
  await expect(removeSnapshots(failing(404), target)).resolves.toBeUndefined();
  await expect(removeSnapshots(failing(503), target)).rejects.toThrow("no");
});
