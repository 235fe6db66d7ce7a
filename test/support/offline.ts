import * as fs from "node:fs";
import * as path from "node:path";
import { installPackage, project } from "./project";
import { Stack } from "./stack";

/** Nothing listens on this port, so whatever passes here needs no cluster. */
const KUBECONFIG = {
  apiVersion: "v1",
  kind: "Config",
  "current-context": "nowhere",
  contexts: [{ name: "nowhere", context: { cluster: "nowhere", user: "nobody" } }],
  clusters: [{ name: "nowhere", cluster: { server: "https://127.0.0.1:1" } }],
  // Without any credentials, the Kubernetes provider asks for a user name on its standard input.
  users: [{ name: "nobody", user: { token: "none" } }],
};

/** A stack on the packed tarball that reaches no cluster. */
export async function offlineStack(name: string): Promise<Stack> {
  await installPackage();
  const folder = path.join(project, `offline-${name}`);
  fs.rmSync(folder, { recursive: true, force: true });
  const stack = await Stack.create(folder, "default");
  stack.env.KUBECONFIG = path.join(folder, "kubeconfig");
  fs.writeFileSync(stack.env.KUBECONFIG, JSON.stringify(KUBECONFIG));
  return stack;
}
