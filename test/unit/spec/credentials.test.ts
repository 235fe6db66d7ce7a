import { isSecretName, plainSecretsOf, secretsIn } from "../../../sdk/spec/credentials";

const words = (text: string) => text.trim().split(/\s+/);

test.each(
  words(`password DB_PASS DB_PWD PGPASSWORD dbPassword DB_PASSWORD_PROD PASSWORD_2 ssl.keystore.passphrase storepass
    s3.secret-key s3.secret.key AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN fs.oss.accessKeySecret clientSecret API_KEY apikey
    basic-auth.user-info basic.auth.user.info SCHEMA_REGISTRY_USER_INFO fs.azure.account.key.shop.blob.core.windows.net
    fs.azure.account.oauth2.client.secret.shop.dfs.core.windows.net fs.azure.sas.jars.shop.blob.core.windows.net
    AccountKey SharedAccessKey ssl.keystore.key user.artifacts.http-headers pulsar.client.authParams Authorization
    PRIVATE_KEY_BASE64 NEW_RELIC_LICENSE_KEY`),
)("%s is a secret's name", (name) => expect(isSecretName(name)).toBe(true));

test.each(
  words(`password-file DB_PASSWORD_PATH db-password-secret secretName imagePullSecret kubernetes.secrets s3.access-key
    AWS_ACCESS_KEY_ID s3.entropy.key key partition.key topologyKey bypass compass max.tokens basic-auth.credentials-source
    security.delegation.tokens.enabled sasl.oauthbearer.token.endpoint.url aws.credentials.provider security.ssl.keystore`),
)("%s is not", (name) => expect(isSecretName(name)).toBe(false));

test.each([
  "postgres://app:hunter2@db/orders",
  "redis://:hunter2@cache",
  "jdbc:sqlserver://db;user=app;password=hunter2;encrypt=true",
  "jdbc:oracle:thin:app/hunter2@db:1521/orders",
  "Server=db;Uid=app;Pwd=hunter2;",
  "DefaultEndpointsProtocol=https;AccountName=shop;AccountKey=hunter2;EndpointSuffix=core.windows.net",
  "Endpoint=sb://shop.servicebus.windows.net/;SharedAccessKeyName=Root;SharedAccessKey=hunter2",
  "https://shop.blob.core.windows.net/jars/job.jar?sv=2022-11-02&sig=hunter2",
  "https://jars.s3.amazonaws.com/job.jar?X-Amz-Expires=60&X-Amz-Signature=hunter2",
  'PlainLoginModule required username="app" password="hunter2";',
  "PlainLoginModule required username='app' password = 'hunter2';",
  'OAuthBearerLoginModule required clientId="app" clientSecret="hunter2" scope="a";',
  String.raw`{"jaas": "Login required password=\"hunter2\";"}`,
  "WITH ('properties.sasl.jaas.config' = 'Login required password=''hunter2'';')",
  "WITH ('connector' = 'jdbc', 'password' = 'hunter2')",
  '{"user":"app","api_key":"hunter2"}',
  "taskmanager.numberOfTaskSlots: 2\ns3.secret-key: hunter2\nrest.port: 8081",
  "a=b\ndb.password = hunter2\nc=d",
  "-Xss1m -Djavax.net.ssl.keyStorePassword=hunter2 -Da=b",
  "run --db-password hunter2 --verbose",
  "curl -fsS -u app:hunter2 https://jars/job.jar",
  "<name>fs.s3a.secret.key</name>\n  <value>hunter2</value>",
])("the secret in %j is found, and no more", (text) => expect([...new Set(secretsIn(text))]).toEqual(["hunter2"]));

test("the key in an S3 address may hold slashes", () => {
  expect(secretsIn("s3://AKIA1:a/b+c@bucket/job.jar")).toEqual(["a/b+c"]);
});

test.each([
  "abfss://jars@shop.dfs.core.windows.net/job.jar",
  "postgres://app:${DB_PASSWORD}@db/orders",
  "software.amazon.msk.auth.iam.IAMLoginModule required;",
  'Login required username="app" password="${env:KAFKA_PASSWORD}";',
  "WITH ('password' = '{{env.DB_PASSWORD}}')",
  'mysql --password="$DB_PASSWORD" --token=$(cat /run/token)',
  "env: DB_PASSWORD, secret: orders-db, key: password",
  "SELECT * FROM a JOIN b ON a.token = b.token",
  'failed to fetch anonymous token: Get "https://auth.example.com/token"',
  'secret "orders-db" not found',
  "Basic authentication failed",
  "<jks-secret>:/tls",
  "db-secret:5432",
])("%j holds none", (text) => expect(secretsIn(text)).toEqual([]));

test.each([
  "$ecr3t!",
  "$2a$10$abcdefgh",
  "$UPERSECRET",
  "$ECRET123",
  "${DB_PASSWORD:-hunter2}",
  "/Xy9/abc+def",
  "{abc}",
  "-abc",
])("%j is a password", (value) => expect(secretsIn(value, "DB_PASSWORD")).toContain(value));

test.each(["", "${ANY}", "$(ANY)", "$DB_PASSWORD", "{{ .Values.password }}", "/var/run/secrets/token", "false"])(
  "%j only stands for one",
  (value) => expect(secretsIn(value, "DB_PASSWORD")).toEqual([]),
);

test("a value is named by its key, its variable or its flag", () => {
  const found = plainSecretsOf({
    flinkConfiguration: {
      s3: { secret: { key: "one1" } },
      "a.password": { secretKeyRef: { name: "db", key: "pass" } },
    },
    extraSpec: { flinkConfiguration: { "kubernetes.secrets.db-secret": "/db" } },
    job: { args: ["--user", "app", "--pass", "-two2", "--token=three3", "--use-password", "--verbose"] },
    pod: {
      metadata: { annotations: { "vault.hashicorp.com/agent-inject-secret-db-password": "db/creds" } },
      env: [{ name: "DB_PASS", value: "four4" }],
    },
  });
  expect(found.map(({ name, parts }) => `${name} ${parts[0]}`)).toEqual([
    "s3.secret.key one1",
    "pass -two2",
    "token three3",
    "DB_PASS four4",
  ]);
});
