// A stack without default providers, whose deployer has a short-lived token and gets its rights through a group.
import * as path from "node:path";
import { application, eventually, failed, ok, sandbox } from "../support";
import { documentedRules, grant } from "../support/deployer";

test("a job is deployed by impersonation, and deleted after the token in Pulumi's state has expired", async () => {
  const box = await sandbox("credentials");
  const { kube, stack, namespace } = box;
  await grant(box, documentedRules());
  const subjects = [{ kind: "Group", apiGroup: "rbac.authorization.k8s.io", name: "deployers" }];
  await kube.kubectl("patch", "rolebinding", "deployer", "--type=merge", "-p", JSON.stringify({ subjects }));
  await kube.kubectl("create", "clusterrole", namespace, "--verb=impersonate", "--resource=users,groups");
  await kube.kubectl(
    "create",
    "clusterrolebinding",
    namespace,
    `--clusterrole=${namespace}`,
    `--serviceaccount=${namespace}:deployer`,
  );
  await kube.kubectl("create", "secret", "generic", "lease");
  const config = JSON.parse(await kube.kubectl("config", "view", "--raw", "-o", "json"));
  const token = async (...flags: string[]) => (await kube.kubectl("create", "token", "deployer", ...flags)).trim();
  const kubeconfigWith = (token: string) =>
    JSON.stringify({
      ...config,
      users: [{ name: "admin", user: { token, as: "ci", "as-groups": ["readers", "deployers"] } }],
    });
  const provider = (kubeconfig: string) =>
    `const provider = new k8s.Provider("own", ${JSON.stringify({ kubeconfig })});`;

  await stack.pulumi("config", "set", "--path", "pulumi:disable-default-providers[0]", "*");
  const shortLived = await token("--bound-object-kind=Secret", "--bound-object-name=lease");
  const storage = { claimName: "state", accessMode: "ReadWriteOnce" };
  stack.write(provider(kubeconfigWith(shortLived)) + application({ storage, options: "{ providers: [provider] }" }));
  ok(await stack.up());
  expect(ok(await stack.preview()).changes).toEqual({});

  await kube.kubectl("delete", "secret", "lease");
  await eventually("the token to be refused", () =>
    kube.kubectl("--token", shortLived, "get", "--raw", "/apis").then(
      () => false,
      () => true,
    ),
  );
  stack.write(provider(kubeconfigWith(await token())));
  const { KUBECONFIG } = stack.env;
  stack.env.KUBECONFIG = path.join(stack.folder, "none");
  failed(await stack.up(), "no longer accepts the credentials in Pulumi's state");
  stack.env.KUBECONFIG = KUBECONFIG;
  const { output } = ok(await stack.up());
  expect(output).toMatch(/context "lab" are used[^]*Final savepoint/);
  await kube.kubectl("delete", "clusterrolebinding,clusterrole", namespace);
});
