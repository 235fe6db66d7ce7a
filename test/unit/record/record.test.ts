import { recoveredRecord } from "../../../sdk/machine/recover";
import { recordNameOf } from "../../../sdk/record/names";
import { isSameStack } from "../../../sdk/record/ownership";
import { parseRecord } from "../../../sdk/record/parse";
import { ready, stoppedAt } from "../support/records";

const configMap = (text?: string) => ({
  metadata: { namespace: "shop", name: "orders-job-record" },
  data: text === undefined ? undefined : { "record.json": text },
});

describe("parseRecord", () => {
  test("reads what was written", () => {
    const record = stoppedAt({ kind: "savepoint", path: "s3://state/savepoint-1" });
    expect(parseRecord(configMap(JSON.stringify(record)))).toEqual(record);
  });

  test("asks for an upgrade if a newer library wrote it", () => {
    expect(() => parseRecord(configMap('{"format":3}'))).toThrow(/shop\/orders-job-record.*format 3[^]*Upgrade/);
  });

  test.each([undefined, "", "{", "null", "[]", '{"format":"1"}', '{"format":1}', '{"format":2}'])(
    "never takes %j for an empty record",
    (text) => {
      expect(() => parseRecord(configMap(text))).toThrow(/shop\/orders-job-record[^]*restore/);
    },
  );
});

test("an application and a session job of one name share a record, and a cluster has its own", () => {
  const kinds = ["application", "sessionJob", "sessionCluster"] as const;
  expect(kinds.map((kind) => recordNameOf({ kind, name: "a" }))).toEqual([
    "a-job-record",
    "a-job-record",
    "a-cluster-record",
  ]);
});

test("a stack is told by its name and its project", () => {
  const urn = "urn:pulumi:dev::shop::flink:index:FlinkSessionJob::a";
  expect(isSameStack("urn:pulumi:dev::shop::flink:index:FlinkSessionCluster::b", urn)).toBe(true);
  for (const other of [urn.replace("dev", "prod"), urn.replace("shop", "bank"), undefined])
    expect(isSameStack(other, urn)).toBe(false);
});

test("a record that is rebuilt assumes that its job has run and its restores have acted", () => {
  const launch = { id: "a", origin: { kind: "none" }, restoreFrom: "s3://state/savepoint-1" };
  const owner = { urn: "me", resourceIds: {} };
  for (const live of [ready(launch), { step: "starting", launch }])
    expect(recoveredRecord(owner, live, [{ id: "restore:1" }])).toMatchObject({
      ownership: { status: "active", owner },
      progress: { step: "ready" },
      restores: [{ id: "restore:1" }],
    });
});
