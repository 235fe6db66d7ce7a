// Flink's REST API with TLS, and with a client certificate.
import * as path from "node:path";
import { application, failed, ok, sandbox, session, type Sandbox } from "../support";
import { run } from "../support/shell";

const PASSWORD = "not-a-real-password";

/** The Secret "tls", with a keystore whose certificate is also the only one that is trusted. */
async function createKeystore({ kube, stack }: Sandbox, type: "JKS" | "PKCS12"): Promise<void> {
  const file = path.join(stack.folder, "keystore");
  await run("keytool", [
    ...["-genkeypair", "-alias", "rest", "-dname", "CN=flink", "-keyalg", "RSA", "-keystore", file],
    ...["-storetype", type, "-storepass", PASSWORD, "-keypass", PASSWORD],
  ]);
  await kube.kubectl("create", "secret", "generic", "tls", "--from-file", file, `--from-literal=password=${PASSWORD}`);
}

function withTls(isMutual: boolean) {
  const password = { secretKeyRef: { name: "tls", key: "password" } };
  return {
    "taskmanager.numberOfTaskSlots": 2,
    "kubernetes.secrets": "tls:/tls",
    "security.ssl.algorithms": "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
    "security.ssl.rest.enabled": true,
    "security.ssl.rest.authentication-enabled": isMutual,
    "security.ssl.rest.keystore": "/tls/keystore",
    "security.ssl.rest.truststore": "/tls/keystore",
    "security.ssl.rest.keystore-password": password,
    "security.ssl.rest.key-password": password,
    "security.ssl.rest.truststore-password": password,
  };
}

test("an application goes from TLS to mutual TLS with a JKS keystore, and is destroyed with a savepoint", async () => {
  const box = await sandbox("tls");
  await createKeystore(box, "JKS");
  box.stack.write(application({ flinkConfiguration: withTls(false) }));
  ok(await box.stack.up());
  const before = await box.counter.read();
  box.stack.write(application({ flinkConfiguration: withTls(true) }));
  expect(ok(await box.stack.up()).outputs.restoredFrom).toContain("savepoint-");
  await box.counter.expectContinued(before);
  expect(ok(await box.stack.destroy()).output).toContain("Final savepoint");
});

test("a session job is uploaded and upgraded over mutual TLS with a PKCS12 keystore", async () => {
  const box = await sandbox("tls");
  await createKeystore(box, "PKCS12");
  const up = (version: string) => {
    box.stack.write(session({ job: { args: [version] } }, { flinkConfiguration: withTls(true) }));
    return box.stack.up();
  };
  ok(await up("first"));
  const before = await box.counter.read();
  ok(await up("second"));
  await box.counter.expectContinued(before);

  await box.kube.kubectl("patch", "secret", "tls", "-p", JSON.stringify({ stringData: { password: "another" } }));
  failed(await up("third"), "its keystore /tls/keystore cannot be read");
});
