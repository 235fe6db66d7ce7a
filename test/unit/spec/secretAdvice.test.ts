import { formatFinding } from "../../../sdk/spec/findings";
import { SecretValue } from "../../../sdk/spec/marks";
import { redact } from "../../../sdk/spec/redact";
import { parsed } from "../render/rendering";

const secret = (text = "hunter2") => new SecretValue(text);
const JAAS = secret('PlainLoginModule required username="app" password="hunter2";');
const jarURI = "https://example.com/orders.jar";
const withArgs = (...args: unknown[]) => ({ job: { jarURI, args } });
const DB_PASSWORD =
  'add env: { DB_PASSWORD: config.requireSecret("dbPassword") }, and have the job read it with System.getenv("DB_PASSWORD").';

test.each([
  ["application", withArgs("--db-password", secret()), `Remove it and its flag, ${DB_PASSWORD}`],
  ["application", withArgs(secret("--dbPassword=hunter2")), `Remove it, ${DB_PASSWORD}`],
  ["application", withArgs("--db.password", { secretKeyRef: { name: "db", key: "a" } }), DB_PASSWORD],
  ["application", withArgs(secret("--hunter2=")), 'System.getenv("JOB_SECRET")'],
  [
    "application",
    withArgs("--jaas", JAAS),
    `Kafka's property "sasl.jaas.config" to System.getenv("KAFKA_JAAS_CONFIG")`,
  ],
  ["application", { job: { python: { module: "a" }, args: ["--token", secret()] } }, 'os.environ["TOKEN"]'],
  ["application", { job: { sql: { script: JAAS } } }, "WITH ('properties.sasl.jaas.config' = '{{env.NAME}}')"],
  ["application", { job: { jarURI: secret() } }, "give its local path"],
  ["sessionJob", withArgs("--token", secret()), 'env: { TOKEN: config.requireSecret("token") } to the session cluster'],
  [
    "sessionJob",
    { flinkConfiguration: { "my.token": secret() } },
    '{ "my.token": config.requireSecret("myToken") } on the session',
  ],
])("a refusal shows the way in full: %s %j", (kind, args, way) => {
  const messages = parsed(args, kind).findings.map(formatFinding);
  expect(messages).toContainEqual(expect.stringContaining(way));
  expect(messages.join()).not.toMatch(/hunter/i);
  // As `plan` passes it on.
  expect(messages.map(redact)).toEqual(messages);
});

test("the way for SQL passes", () => {
  const script = `CREATE TABLE a (n INT) WITH ('properties.sasl.jaas.config' = '{{env.NAME}}'); INSERT INTO a SELECT 1`;
  expect(parsed({ job: { sql: { script } }, env: { NAME: JAAS } }).findings).toEqual([]);
});

test("a finding does not print a password that was given in plain text", () => {
  const finding = { rule: "a", severity: "error", problem: 'Flink cannot read "hunter2".', fix: "Correct it." };
  expect(formatFinding({ ...finding, path: ["env", "DB_PASS"], value: "hunter2" })).toBe(
    'env.DB_PASS = "[secret]": Flink cannot read "[secret]". Correct it.',
  );
});
