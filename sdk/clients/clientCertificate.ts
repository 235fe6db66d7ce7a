// With mutual TLS, Flink's REST API trusts the certificate in its own keystore, which is what Flink's own client presents.
import type { V1ConfigMap, V1Pod, V1Secret } from "@kubernetes/client-node";
import { createSecureContext, type SecureContext } from "node:tls";
import { parse as parseYaml } from "yaml";
import { CONFIG_VOLUME, SECRETS_CONTAINER } from "../render/objects";
import { mainContainerOf } from "../spec/podTemplates";
import { mapLeaves } from "../spec/tree";
import type { Configuration } from "../spec/types";
import { messageOf } from "./errors";
import { readKeystore } from "./keystore";

/** Reads an object in the pod's namespace. */
export type Get = <T extends V1Pod | V1ConfigMap | V1Secret>(kind: string, name: string) => Promise<T | undefined>;

async function secretValue(get: Get, name = "", key = ""): Promise<Buffer | undefined> {
  const value = (await get<V1Secret>("Secret", name))?.data?.[key];
  return value === undefined ? undefined : Buffer.from(value, "base64");
}

async function configurationOf(get: Get, { spec }: V1Pod): Promise<Configuration> {
  const { configMap, projected } = spec?.volumes?.find((volume) => volume.name === CONFIG_VOLUME) ?? {};
  const name = (configMap ?? projected?.sources?.[0]?.configMap)?.name;
  const files = (name ? await get<V1ConfigMap>("ConfigMap", name) : undefined)?.data ?? {};
  // The older file is not YAML: each line is a key and its text.
  const lines = [...(files["flink-conf.yaml"] ?? "").matchAll(/^([\w.-]+): (.*)$/gm)];
  const configuration: Configuration = Object.fromEntries(lines.map(([, key = "", value = ""]) => [key, value.trim()]));
  mapLeaves(parseYaml(files["config.yaml"] ?? "", { schema: "failsafe" }) ?? {}, (value, path) => {
    configuration[path.join(".")] = String(value);
  });

  // This container is given the keys whose values come from Secrets as its last arguments, and a variable for each.
  const { command = [], env = [] } = spec?.initContainers?.find((one) => one.name === SECRETS_CONTAINER) ?? {};
  const variables = env.filter((variable) => /^SECRET_\d+$/.test(variable.name));
  for (const [index, { valueFrom }] of variables.entries()) {
    const key = command.at(index - variables.length) ?? "";
    const { name: secret, key: keyInSecret } = valueFrom?.secretKeyRef ?? {};
    const value = key.startsWith("security.ssl.") ? await secretValue(get, secret, keyInSecret) : undefined;
    if (value) configuration[key] = value.toString();
  }
  return configuration;
}

/** Absent unless a Secret's volume has the file. */
async function mountedFile(get: Get, pod: V1Pod, path: string): Promise<Buffer | undefined> {
  for (const { name, mountPath, subPath } of mainContainerOf(pod)?.volumeMounts ?? []) {
    const root = mountPath.replace(/\/$/, "");
    const secret = pod.spec?.volumes?.find((volume) => volume.name === name)?.secret;
    if (!secret || !`${path}/`.startsWith(`${root}/`)) continue;
    const file = [subPath, path.slice(root.length + 1)].filter(Boolean).join("/");
    return secretValue(get, secret.secretName, secret.items?.find((item) => item.path === file)?.key ?? file);
  }
  return undefined;
}

/** Absent if the pod's Flink asks for none. */
export async function clientCertificateFor(get: Get, podName: string): Promise<SecureContext | undefined> {
  const pod = await get<V1Pod>("Pod", podName);
  const configuration = pod ? await configurationOf(get, pod) : {};
  if (!pod || configuration["security.ssl.rest.authentication-enabled"]?.toLowerCase() !== "true") return undefined;
  const setting = (key: string): string =>
    configuration[`security.ssl.rest.${key}`] ?? configuration[`security.ssl.${key}`] ?? "";
  const path = setting("keystore");
  const bytes = await mountedFile(get, pod, path);
  const problem = `Flink asks for a client certificate, and its keystore ${path}`;
  if (!bytes) throw new Error(`${problem} is not in a Secret. Mount it from one, so that the certificate can be read.`);
  try {
    return createSecureContext(
      readKeystore(bytes, { store: setting("keystore-password"), key: setting("key-password") }),
    );
  } catch (error) {
    throw new Error(
      `${problem} cannot be read as JKS or PKCS12: ${messageOf(error)}. Set its passwords in flinkConfiguration.`,
      { cause: error },
    );
  }
}
