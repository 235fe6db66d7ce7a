import { RecordReads } from "../../../providers/recordReads";
import { named, TYPES } from "../../../sdk/clients/kubernetes";

const RECORD = named(TYPES.configMap, "jobs", "orders-job-record");

function setUp(get = jest.fn(async () => ({}))) {
  const [reads, kubernetes] = [new RecordReads(), { get, patient: {} }];
  return { reads, get, read: (name = RECORD) => reads.viewOf(kubernetes).get(name) };
}

test("a record is read once, until the run may have changed something", async () => {
  const { reads, get, read } = setUp();
  await read();
  await read();
  expect(get).toHaveBeenCalledTimes(1);
  reads.stopSharing();
  await read();
  await read();
  expect(get).toHaveBeenCalledTimes(3);
});

test("neither a failure nor another object is kept", async () => {
  const { get, read } = setUp(jest.fn().mockRejectedValueOnce(new Error("503")).mockResolvedValue({}));
  await expect(read()).rejects.toThrow("503");
  expect(await read()).toEqual({});
  const other = named(TYPES.configMap, "jobs", "orders-cluster-config-map");
  await read(other);
  await read(other);
  expect(get).toHaveBeenCalledTimes(4);
});
