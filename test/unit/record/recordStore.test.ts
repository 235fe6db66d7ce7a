import { ApiError } from "../../../sdk/clients/errors";
import { decide } from "../../../sdk/machine/decide";
import { RecordStore } from "../../../sdk/record/recordStore";
import { withValueAt } from "../../../sdk/spec/tree";
import { goal } from "../support/observations";
import { observed, OWNER, ready, recordAt } from "../support/records";

const { target } = goal();
const SAVEPOINT = { kind: "savepoint", path: "s3://state/savepoint-1" };
const LAUNCH = { id: "launch-1", revision: "v1", upgradeMode: "savepoint", locations: {} };
const FORMAT_1 = {
  format: 1,
  holders: { claim: "claim-1" },
  step: "savepointing",
  state: SAVEPOINT,
  restores: ["restore:a"],
  owner: OWNER,
  isHome: true,
  launch: { ...LAUNCH, place: target, hasRun: true },
  triggerId: "trigger",
  triggeredAt: 1_748_779_200_000,
};
const FORMAT_2 = recordAt(ready({ ...LAUNCH, target, origin: SAVEPOINT }));
const FORMATS = [FORMAT_1, FORMAT_2];

/** A cluster with at most one ConfigMap, which refuses a write that names an old version. */
function clusterWith(json) {
  let configMap;
  let version = 0;
  const put = (object) =>
    (configMap = { ...object, metadata: { ...object.metadata, resourceVersion: String(++version) } });
  const write = async (object) => {
    if (object.metadata.resourceVersion !== configMap?.metadata.resourceVersion) throw new ApiError(409, "conflict");
    return put(object);
  };
  const metadata = { namespace: "jobs", name: "orders-job-record" };
  if (json) put({ metadata, data: { "record.json": JSON.stringify(json) } });
  return {
    get: async () => configMap,
    create: jest.fn(write),
    replace: jest.fn(write),
    delete: async () => void (configMap = undefined),
    annotate: (annotations) => put({ ...configMap, metadata: { ...configMap.metadata, annotations } }),
    stored: () => JSON.parse(configMap.data["record.json"]),
  };
}

async function opened(json) {
  const cluster = clusterWith(json);
  const store = new RecordStore(cluster);
  return { cluster, store, record: await store.read(target) };
}

describe.each(FORMATS)("a record in format $format", (json) => {
  test("is not written again unchanged, whatever the order of its fields", async () => {
    const { cluster, store, record } = await opened(json);
    const reordered = Object.fromEntries(Object.entries({ ...record, stable: undefined }).reverse());
    expect([await store.write(target, record), await store.write(target, reordered)]).toEqual([false, false]);
    expect(cluster.replace).not.toHaveBeenCalled();
    expect(cluster.stored()).toEqual(json);
  });

  test("is not written by its owner's repeated claim", async () => {
    const { store, record } = await opened(json);
    const claim = { for: "claim", owner: OWNER, resourceId: record.ownership.owner.resourceIds.claim };
    expect(await store.write(target, decide(record, claim, observed()).record)).toBe(false);
  });

  test("is written in format 2 once it changes", async () => {
    const { cluster, store, record } = await opened(json);
    expect(await store.write(target, { ...record, hasEverRun: true })).toBe(true);
    expect(cluster.stored()).toEqual({ ...record, format: 2, hasEverRun: true });
  });
});

describe("a damaged record", () => {
  test.each([
    [1, "step", "paused"],
    [1, "launch", undefined],
    [1, "triggerId", undefined],
    [1, "holders", undefined],
    [1, "restores", "restore:a"],
    [1, "state", undefined],
    [1, "state.path", undefined],
    [1, "launch.place.kind", "job"],
    [1, "launch.hasRun", "yes"],
    [2, "progress", undefined],
    [2, "progress.step", "launched"],
    [2, "progress.launch", undefined],
    [2, "progress.launch.origin.path", 1],
    [2, "progress.launch.target.managedBy", "helm"],
    [2, "ownership.status", "adopting"],
    [2, "ownership.owner", undefined],
    [2, "hasEverRun", undefined],
  ])("in format %i is refused for its %s", async (format, field, value) => {
    const damaged = withValueAt(FORMATS[format - 1], field.split("."), value);
    const { message } = await opened(damaged).catch((error) => error);
    expect(message).toContain("jobs/orders-job-record is not a record");
    expect(message).toContain(`missing or wrong: ${field}\n`);
  });

  test("is never written", async () => {
    const { cluster, store, record } = await opened(FORMAT_2);
    await expect(store.write(target, { ...record, progress: { step: "stopped" } })).rejects.toThrow("progress.state");
    expect(cluster.stored()).toEqual(FORMAT_2);
  });
});

describe("a newer library's optional field", () => {
  const withNewField = (json, parent) => withValueAt(json, [...parent, "isNew"], true);

  test.each([
    [[]],
    [["progress"]],
    [["progress", "launch"]],
    [["progress", "launch", "origin"]],
    [["ownership", "owner"]],
  ])("in %j is kept when the record is written", async (parent) => {
    const json = withNewField(FORMAT_2, parent);
    const { cluster, store, record } = await opened(json);
    await store.write(target, { ...record, hasEverRun: true });
    expect(cluster.stored()).toEqual({ ...json, hasEverRun: true });
  });

  test("in a launch of format 1 is kept through the migration", async () => {
    const { record } = await opened(withNewField(FORMAT_1, ["launch"]));
    expect(record.progress.was.launch.isNew).toBe(true);
  });
});

describe("refuseIfChanged", () => {
  const ANOTHER_RUN = 'Another run is changing "orders"';

  async function changeInAnotherRun(cluster) {
    const other = new RecordStore(cluster);
    await other.write(target, { ...((await other.read(target)) ?? FORMAT_2), hasEverRun: true });
  }

  test.each([...FORMATS, undefined])("passes while the record is as it was read: %#", async (json) => {
    const { store } = await opened(json);
    await expect(store.refuseIfChanged(target)).resolves.toBeUndefined();
  });

  test("passes after this run's own write, and after a change to an annotation", async () => {
    const { cluster, store, record } = await opened(FORMAT_1);
    await store.write(target, { ...record, hasEverRun: true, stable: undefined });
    cluster.annotate({ team: "a" });
    await expect(store.refuseIfChanged(target)).resolves.toBeUndefined();
    expect(await store.write(target, record)).toBe(true);
  });

  test.each([...FORMATS, undefined])("refuses once another run has written it: %#", async (json) => {
    const { cluster, store } = await opened(json);
    await changeInAnotherRun(cluster);
    await expect(store.refuseIfChanged(target)).rejects.toThrow(ANOTHER_RUN);
  });

  test("refuses once it has been deleted", async () => {
    const { cluster, store } = await opened(FORMAT_2);
    await cluster.delete();
    await expect(store.refuseIfChanged(target)).rejects.toThrow(ANOTHER_RUN);
  });

  test("does not take a read that fails for no change", async () => {
    const { cluster, store } = await opened(FORMAT_2);
    cluster.get = () => Promise.reject(new ApiError(500, "away"));
    await expect(store.refuseIfChanged(target)).rejects.toThrow("away");
  });

  test("is not needed before a write, which is refused by itself", async () => {
    const { cluster, store, record } = await opened(FORMAT_2);
    await changeInAnotherRun(cluster);
    await expect(store.write(target, { ...record, searchFor: "newer-state" })).rejects.toThrow(ANOTHER_RUN);
  });
});
