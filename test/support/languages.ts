// Stacks in other languages, which reach the components through the plugin of the installed package.
import * as fs from "node:fs";
import * as path from "node:path";
import { checkout, labEnv } from "./lab";
import { project } from "./project";
import type { Sandbox } from "./sandbox";
import type { Stack } from "./stack";

export type Language = "python" | "go" | "yaml" | "java";

export const PLUGIN = path.join(project, "node_modules/pulumi-flink/plugin");

function withoutNodeProgram(stack: Stack): void {
  for (const file of ["index.js", "index.ts", "package.json"])
    fs.rmSync(path.join(stack.folder, file), { force: true });
  stack.env.PATH = `${labEnv.LAB}/python/bin:${labEnv.PATH}`;
}

export const addPackage = (stack: Stack) => stack.pulumi("package", "add", PLUGIN);

/** Makes it a project of that example, under the name that the stack was created with. */
export async function useQuickstart(stack: Stack, language: Language): Promise<void> {
  withoutNodeProgram(stack);
  fs.cpSync(path.join(checkout, `examples/quickstart-${language}`), stack.folder, { recursive: true });
  const file = path.join(stack.folder, "Pulumi.yaml");
  fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace(/^name: .*/, "name: test"));
  await addPackage(stack);
}

/** Replaces the program, whatever its language, with a whole one in Python. */
export async function setPython(stack: Stack, program: string): Promise<void> {
  withoutNodeProgram(stack);
  const settings = { name: "test", runtime: "python", packages: { flink: PLUGIN } };
  fs.writeFileSync(path.join(stack.folder, "Pulumi.yaml"), JSON.stringify(settings));
  fs.writeFileSync(path.join(stack.folder, "__main__.py"), program);
  if (!fs.existsSync(path.join(stack.folder, "site-packages"))) await addPackage(stack);
}

/** The same for a whole Pulumi.yaml. */
export async function setYaml(stack: Stack, program: string): Promise<void> {
  withoutNodeProgram(stack);
  fs.writeFileSync(path.join(stack.folder, "Pulumi.yaml"), program.replace(/^name: .*/, "name: test"));
  await addPackage(stack);
}

/** In scope: pulumi, k8s, flink, `namespace`, and json's spellings of Python's constants. */
export function writePython(
  { stack, namespace }: Pick<Sandbox, "stack" | "namespace">,
  program: string,
): Promise<void> {
  const indent = /^\n( *)/.exec(program)?.[1] ?? "";
  const prelude = `import pulumi\nimport pulumi_flink as flink\nimport pulumi_kubernetes as k8s\nnamespace = "${namespace}"\ntrue, false = True, False\n`;
  return setPython(stack, `${prelude}${program.replaceAll(`\n${indent}`, "\n").trimEnd()}\n`);
}

/** From now on only a provider that is given the returned kubeconfig reaches the cluster. */
export function hideAmbientKubeconfig(stack: Stack): string {
  stack.env.KUBECONFIG = path.join(stack.folder, "no-such-kubeconfig");
  return fs.readFileSync(String(labEnv.KUBECONFIG), "utf8");
}
