import { parse, stringify } from "yaml";
import { mapLeaves, withValueAt, type Path } from "../../../sdk/spec/tree";
import { PATIENCE_MS } from "../support/eventually";
import { deployment, imported, SPEC, withMain } from "./programs";
import { SPOTIFY, WITH_SECRETS } from "./samples";

jest.setTimeout(PATIENCE_MS);

const key = (name: string, value: unknown) => ({ flinkConfiguration: { [name]: value } });
const variable = (name: string, value: string) => ({ podTemplate: withMain({ env: [{ name, value }] }) });
const job = (fields: object) => ({ job: { ...SPEC.job, ...fields } });

describe.each(["text", "config"] as const)("with placeholders as %s", (placeholders) => {
  test.each([
    key("schema-registry.basic-auth.user-info", "app:hunter2"),
    key("properties.sasl.jaas.config", 'OAuthBearerLoginModule required clientId="a" clientSecret="hunter2";'),
    key("security.ssl.rest.key-password", "$hunter2"),
    key("security.ssl.rest.key-password", "$HUNTER2"),
    key("security.ssl.rest.key-password", "${PASSWORD:-hunter2}"),
    key("db", { pass: 7710771 }),
    key("env.java.opts.all", "-Dapp.token=hunter2"),
    variable("DB_PASS", "hunter2"),
    variable("STORAGE", "DefaultEndpointsProtocol=https;AccountName=a;AccountKey=hunter2==;EndpointSuffix=b"),
    variable("FLINK_PROPERTIES", "rest.port: 8081\ns3.secret-key: hunter2\n"),
    variable("SQL", "CREATE TABLE a (n INT) WITH (\n  'password' = 'hunter2'\n)"),
    job({ args: ["--pwd", "$HUNTER2"] }),
    job({ args: ["--jaas", 'Login required password="hunter2";'] }),
    job({ jarURI: "https://a.blob.core.windows.net/jars/a.jar?sv=1&sig=hunter2" }),
    { logConfiguration: { "log4j-console.properties": "appender.splunk.token = hunter2\n" } },
    { catalog: { apiKey: "hunter2" } },
  ])("the secret in %j is read from configuration, with a note", async (fields) => {
    const { program, remarks } = await imported(deployment(fields), { placeholders });
    expect(program + remarks.join()).not.toMatch(/hunter|7710771/i);
    expect(remarks).toContainEqual(expect.stringContaining("pulumi config set --secret"));
  });
});

test.each([
  ["FlinkDeployment", WITH_SECRETS],
  ["FlinkCluster", SPOTIFY],
])("in whatever field of a %s a password is, neither the program nor a remark has it", async (_, text) => {
  const resource = parse(text);
  const paths: Path[] = [];
  mapLeaves(resource.spec, (_leaf, path) => paths.push(path), ["spec"]);
  for (const path of paths) {
    const spoilt = stringify(withValueAt(resource, path, "https://app:marker77@example.com/a"));
    const { program, remarks } = await imported(spoilt);
    expect(`${path.join(".")}: ${program}${remarks.join("\n")}`).not.toContain("marker77");
  }
});
