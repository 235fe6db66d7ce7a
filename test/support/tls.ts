import * as path from "node:path";
import type { Sandbox } from "./sandbox";
import { run } from "./shell";

const PASSWORD = "not-a-real-password";

/** The Secret "tls", with a keystore whose certificate is also the only one that is trusted. */
export async function createKeystore({ kube, stack }: Sandbox, type: "JKS" | "PKCS12"): Promise<void> {
  const file = path.join(stack.folder, "keystore");
  await run("keytool", [
    ...["-genkeypair", "-alias", "rest", "-dname", "CN=flink", "-keyalg", "RSA", "-keystore", file],
    ...["-storetype", type, "-storepass", PASSWORD, "-keypass", PASSWORD],
  ]);
  await kube.kubectl("create", "secret", "generic", "tls", "--from-file", file, `--from-literal=password=${PASSWORD}`);
}

export function withTls(isMutual: boolean) {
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
