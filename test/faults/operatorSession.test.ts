// Faults and day-2 operations of a session job that the operator manages.
import { failed, image, localJar, ok, session, sharedSandbox, UNREHEARSED, type Overrides } from "../support";
import { expectOneCopy, operateSessionJob } from "./sessionJob";

let jarURI: string;
const CLUSTER = { managedBy: "operator", image: image("1.18") };
const program = ({ job, ...rest }: Overrides, cluster: Overrides = {}) =>
  session({ ...rest, job: { jar: undefined, jarURI, ...job } }, { ...CLUSTER, ...cluster });

const box = sharedSandbox("operator-session", { flink: ["1.18"], operator: true }, async ({ kube }) => {
  jarURI = await kube.serveJar(localJar("1.18"));
  ok(await up({ job: { args: ["v0"] } }));
});

function up(job: Overrides, { cluster = {}, more = "" } = {}) {
  box.stack.write(program(job, cluster) + more);
  return box.stack.up();
}

test.each<[string, string, string]>([
  ["main() throws", "fail-main", "asked to fail in main"],
  ["the savepoint does not fit", "new-uid", "does not fit"],
])("%s: the error says so, and a revert keeps the state", async (_, argument, message) => {
  const before = await box.counter.read();
  failed(await up({ job: { args: [argument] }, ...UNREHEARSED }), message);
  ok(await up({}));
  await expectOneCopy(box, before);
});

test("suspend and resume, restartOn, and a new name all keep the state", () => operateSessionJob(box, up));

test("a restart of the cluster loses no job and no state", async () => {
  const before = await box.counter.read();
  ok(await up({}, { cluster: { restartNonce: 1 } }));
  expect((await box.counter.read()).first).toBeGreaterThan(Math.max(1, before.last - 40));
  expect(await box.kube.runningJobs("shared")).toHaveLength(1);
});

test("a savepoint on demand can be restored, once; and so can nothing", async () => {
  const cluster = { restartNonce: 1 };
  const more = 'exports.path = new flink.FlinkSavepoint("now", { job }).path;';
  const from = ok(await up({}, { cluster, more })).outputs.path;
  expect(ok(await up({ restore: { id: "back", from } }, { cluster })).outputs.restoredFrom).toBe(from);
  expect(ok(await up({ restore: { id: "back", from } }, { cluster })).changes).toEqual({});

  const before = await box.counter.read();
  ok(await up({ restore: { id: "fresh", from: "empty" } }, { cluster }));
  expect((await box.counter.read(before)).counts).toContain(1);
});

test("destroy and up keep the state", async () => {
  const before = await box.counter.read();
  expect(ok(await box.stack.destroy()).output).toContain("Final savepoint");
  ok(await up({}));
  expect((await box.counter.read()).first).toBeGreaterThan(before.last);
});
