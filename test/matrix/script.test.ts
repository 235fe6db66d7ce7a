// A script as people write it for Flink's SQL client.
import { application, eventually, failed, ok, sandbox, TASK_MANAGERS } from "../support";

const SCRIPT = `SET 'state.checkpoints.dir' = 'file:///flink-data/elsewhere';
CREATE TABLE ticks (n BIGINT) WITH ('connector' = 'datagen', 'rows-per-second' = '5');
CREATE TABLE report (n BIGINT) WITH ('connector' = 'print');
EXECUTE STATEMENT SET -- both in one job
BEGIN
  INSERT INTO report /*+ OPTIONS('print-identifier' = 'a*/;') */ SELECT COUNT(*) FROM ticks;
  INSERT INTO report /*+ OPTIONS('print-identifier' = 'b') */ SELECT n FROM ticks;
END;
exit;`;

const programOf = (script: string) =>
  application({
    job: { jarURI: undefined, sql: { script }, upgradeMode: "last-state" },
    taskManager: { resources: { requests: { cpu: 0.1, memory: "1200m" } } },
    wait: { for: "checkpoint" },
  });

test("its hints, statement set and EXIT run, and an upgrade finds the checkpoints where its SET sent them", async () => {
  const { stack, kube } = await sandbox("script");
  stack.write(programOf(SCRIPT));
  ok(await stack.up());
  await eventually("both inserts to print", async () => {
    const log = await kube.kubectl("logs", "--selector", TASK_MANAGERS, "--tail=-1");
    return /^a\*\/;> \+[IU]/m.test(log) && /^b> \+I/m.test(log);
  });
  const memory = "jsonpath={.items[0].spec.containers[0].resources.requests.memory}";
  expect(await kube.kubectl("get", "pods", "--selector", TASK_MANAGERS, "-o", memory)).toBe("1200Mi");

  const pods = await kube.podUids();
  stack.write(programOf(SCRIPT.replace("flink-data/elsewhere", "tmp/checkpoints")));
  failed(await stack.up(), 'Line 1 sets "state.checkpoints.dir"', "lost with the pod");
  expect(await kube.podUids()).toEqual(pods);

  stack.write(programOf(`SET 'pipeline.name' = 'renamed';\n${SCRIPT}`));
  const { outputs } = ok(await stack.up());
  expect(outputs.restoredFrom).toMatch(/\/flink-data\/elsewhere\/\w+\/chk-\d+/);
}, 420_000);
