// A user with exactly the rights that the docs list.
import * as fs from "node:fs";
import * as path from "node:path";
import type { V1PolicyRule } from "@kubernetes/client-node";
import { parse } from "yaml";
import { checkout } from "./lab";
import type { Sandbox } from "./sandbox";

export function documentedRules(): V1PolicyRule[] {
  const page = fs.readFileSync(path.join(checkout, "docs/access.md"), "utf8");
  return parse(/```yaml\n([^]*?)```/.exec(page)?.[1] ?? "").rules;
}

export async function grant({ kube }: Sandbox, rules: V1PolicyRule[]): Promise<void> {
  const apiGroup = "rbac.authorization.k8s.io";
  const [apiVersion, metadata] = [`${apiGroup}/v1`, { name: "deployer", labels: { harness: "deployer" } }];
  await kube.apply(
    { apiVersion: "v1", kind: "ServiceAccount", metadata },
    { apiVersion, kind: "Role", metadata, rules },
    {
      apiVersion,
      kind: "RoleBinding",
      metadata,
      roleRef: { apiGroup, kind: "Role", name: "deployer" },
      subjects: [{ kind: "ServiceAccount", name: "deployer", namespace: kube.namespace }],
    },
  );
}

/** The deployer's kubeconfig. Its token comes from an exec plugin, and its current context leads nowhere. */
export async function deployerKubeconfig({ kube, stack, namespace }: Sandbox): Promise<string> {
  const { clusters } = JSON.parse(await kube.kubectl("config", "view", "--raw", "-o", "json"));
  const apiVersion = "client.authentication.k8s.io/v1";
  const token = (await kube.kubectl("create", "token", "deployer")).trim();
  const credential = path.join(stack.folder, "credential.json");
  fs.writeFileSync(credential, JSON.stringify({ apiVersion, kind: "ExecCredential", status: { token } }));
  return JSON.stringify({
    apiVersion: "v1",
    kind: "Config",
    clusters,
    users: [
      {
        name: "deployer",
        user: { exec: { apiVersion, command: "cat", args: [credential], interactiveMode: "Never" } },
      },
    ],
    contexts: [
      { name: "deployer", context: { cluster: "lab", user: "deployer", namespace } },
      { name: "other", context: { cluster: "none", user: "deployer" } },
    ],
    "current-context": "other",
  });
}
