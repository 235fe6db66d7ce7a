// The namespace or the whole cluster is lost, and the storage remains.
import * as fs from "node:fs";
import * as path from "node:path";
import { failed, localJar, ok, sandbox, session, type Overrides } from "../support";
import { Orders } from "../support/orders";
import { asApplication } from "../support/pipeline";
import { S3, S3_SECRET, startS3 } from "../support/s3";

const LATEST = { restore: { id: "after-the-loss", from: "latest" } };
const BOTH_LINES = ['from: "latest"', 'from: "empty"', "may still run somewhere else"];

test('the pipeline\'s namespace is deleted, and "latest" loses and doubles nothing', async () => {
  const { needs, program } = asApplication();
  const box = await sandbox("lost", needs);
  const orders = await Orders.start(await sandbox("orders", needs));
  const up = (overrides: Overrides = {}) => {
    box.stack.write(program({ job: { args: orders.args() }, ...overrides }));
    return box.stack.up("--refresh");
  };
  ok(await up());
  await orders.verify(0);
  await box.loseNamespace();

  // Two savepoints that were cut short are newer than any checkpoint.
  const savepoints = path.join(box.volume, box.namespace, "counter/savepoints");
  for (const name of ["savepoint-aaaaaa-1", "savepoint-aaaaaa-2"])
    fs.mkdirSync(path.join(savepoints, name), { recursive: true });
  fs.chmodSync(savepoints, 0o777);
  fs.writeFileSync(path.join(savepoints, "savepoint-aaaaaa-2/_metadata"), Buffer.from("4960672d0000", "hex"));

  failed(await up(), ...BOTH_LINES, /Its newest state is \S+\/chk-\d+/);
  expect(ok(await up(LATEST)).outputs.restoredFrom).toContain("/chk-");
  await orders.verify(0);
  expect(ok(await box.stack.up()).changes).toEqual({});

  // A stack that knows nothing, with that restore left in its program.
  await box.loseNamespace();
  const heir = await box.addStack("heir");
  heir.write(program({ job: { args: orders.args() }, ...LATEST }));
  failed(await heir.up(), ...BOTH_LINES);
});

test("on S3, the namespace is lost and the pipeline is sent to another", async () => {
  const { needs } = asApplication(S3);
  const [first, second] = [await sandbox("lost", needs), await sandbox("second", needs)];
  await Promise.all([startS3(second), first.kube.apply(S3_SECRET)]);
  const orders = await Orders.start(second);
  const flinkConfiguration = { ...S3.flinkConfiguration, "s3.endpoint": `http://s3.${second.namespace}:8333` };
  const write = (overrides: Overrides = {}) =>
    first.stack.write(
      asApplication({ ...S3, flinkConfiguration }).program({ job: { args: orders.args() }, ...overrides }),
    );
  write();
  ok(await first.stack.up());
  await orders.verify(0);
  await first.loseNamespace();

  write({ namespace: second.namespace });
  expect(ok(await first.stack.preview()).output).toContain("which up refuses without a restore");
  failed(await first.stack.up(), ...BOTH_LINES);
  write({ namespace: second.namespace, ...LATEST });
  expect(ok(await first.stack.up()).outputs.restoredFrom).toMatch(
    new RegExp(`^s3://flink/state/${first.namespace}/.*/chk-`),
  );
  await orders.verify(0);
});

test("the record goes with the namespace after a destroy: each session job carries on, and a used restore stays used", async () => {
  const box = await sandbox("lost");
  const neighbour = `exports.neighbour = new FlinkSessionJob("neighbour", { cluster,
    job: { sql: { script: "CREATE TABLE a (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '1'); CREATE TABLE b (n INT) WITH ('connector' = 'blackhole'); INSERT INTO b SELECT n FROM a", dryRun: false } } }).restoredFrom;`;
  const up = (overrides: Overrides) => {
    box.stack.write(session({ job: { jar: localJar("2.2") }, ...overrides }) + neighbour);
    return box.stack.up();
  };
  const used = { restore: { id: "once", from: "empty" } };
  ok(await up(used));
  const before = await box.counter.read();
  const { output } = ok(await box.stack.destroy());
  await box.loseNamespace();

  const { outputs } = ok(await up(used));
  for (const from of [outputs.restoredFrom, outputs.neighbour]) expect(output).toContain(`Final savepoint: ${from}`);
  expect(outputs.restoredFrom).not.toBe(outputs.neighbour);
  await box.counter.expectContinued(before);
});
