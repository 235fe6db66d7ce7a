// Imports text, and runs the program that comes out against stand-ins that keep their arguments.
import { transformSync } from "@swc/core";
import * as estree from "prettier/plugins/estree";
import * as typescript from "prettier/plugins/typescript";
import { format } from "prettier/standalone";
import { stringify } from "yaml";
import type { Options } from "../../../cli/import/component";
import { readDocuments } from "../../../cli/import/documents";
import { writeProgram } from "../../../cli/import/program";
import { formatRemark } from "../../../cli/import/remarks";
import { findResources } from "../../../cli/import/resources";
import { shapesFrom, type Shapes } from "../../../cli/import/shapes";
import type { Transforms } from "../../../components/args/transforms";
import { kubernetesLibrary } from "../../../sdk/clients/connection";
import { render } from "../../../sdk/render";
import { SecretValue } from "../../../sdk/spec/marks";
import { parseArguments } from "../../../sdk/spec/parse";
import { CLASS_NAMES, type Kind } from "../../../sdk/spec/types";

export interface Constructed {
  kind: Kind | "secret";
  name: string;
  args: Record<string, unknown>;
}

export function evaluate(program: string, config: Record<string, string> = {}): Constructed[] {
  const constructed: Constructed[] = [];
  const classOf = (kind: Constructed["kind"]) =>
    class {
      kind = kind;
      metadata: { name: string };
      constructor(
        public name: string,
        public args: Constructed["args"],
      ) {
        this.metadata = { name };
        constructed.push({ kind, name, args });
      }
    };
  class Config {
    get = (key: string) => config[key];
    require = (key: string) => config[key] ?? `<${key}>`;
    requireNumber = (key: string) => Number(config[key]);
    requireBoolean = (key: string) => config[key] === "true";
    requireSecret = (key: string) => new SecretValue(this.require(key));
  }
  const modules: Record<string, object> = {
    "pulumi-flink": Object.fromEntries(
      Object.entries(CLASS_NAMES).map(([kind, name]) => [name, classOf(kind as Kind)]),
    ),
    "@pulumi/pulumi": { Config },
    "@pulumi/kubernetes": { core: { v1: { Secret: classOf("secret") } } },
  };
  const { code } = transformSync(program, {
    jsc: { parser: { syntax: "typescript" }, target: "es2022" },
    module: { type: "commonjs" },
  });
  new Function("require", "exports", code)((name: string) => modules[name], {});
  return constructed;
}

/** What a component makes of the arguments. */
export function rendered({ kind, name, args: { transform, ...args } }: Constructed) {
  const { spec, findings } = parseArguments(kind as Kind, args, { name, namespace: "default" });
  const { resource } = render(spec);
  if (resource) (transform as Transforms | undefined)?.customResource?.(resource, {});
  return { resource, errors: findings.filter(({ severity }) => severity === "error") };
}

export function prettier(program: string): Promise<string> {
  return format(program, { parser: "typescript", plugins: [typescript, estree], printWidth: 120 });
}

let shapes: Shapes;

export async function imported(text: string, options: Partial<Options> = {}, config?: Record<string, string>) {
  shapes ??= shapesFrom(await kubernetesLibrary());
  const read = readDocuments({ name: "in.yaml", text });
  const found = findResources(read.documents);
  const written = writeProgram(found.resources, { managedBy: "operator", placeholders: "text", shapes, ...options });
  const constructed = evaluate(written.program, config);
  return {
    program: written.program,
    remarks: [read, found, written].flatMap(({ remarks }) => remarks.map(formatRemark)),
    constructed,
    args: constructed.at(-1)?.args ?? {},
  };
}

export const SPEC = {
  image: "flink:2.2.1",
  flinkVersion: "v2_2",
  serviceAccount: "runner",
  jobManager: { resource: { memory: "2g", cpu: 1 } },
  taskManager: { resource: { memory: "2g", cpu: 1 } },
  job: { jarURI: "local:///opt/flink/usrlib/orders.jar", parallelism: 2 },
};

export function manifest(kind: string, spec: object, metadata: object = {}): string {
  const apiVersion = `${kind === "FlinkCluster" ? "flinkoperator.k8s.io" : "flink.apache.org"}/v1beta1`;
  const resource = { apiVersion, kind, metadata: { name: "orders", ...metadata }, spec };
  return `---\n${stringify(resource, { aliasDuplicateObjects: false, version: "1.1", lineWidth: 0 })}`;
}

/** `written` is YAML that goes under `spec` as it is. */
export function deployment(fields: object = {}, written = ""): string {
  return manifest("FlinkDeployment", { ...SPEC, ...fields }) + written.replace(/^(?=.)/gm, "  ");
}

export const withMain = (main: object, ...others: object[]) => ({
  spec: { containers: [{ name: "flink-main-container", ...main }, ...others] },
});

export const matching = (...patterns: (string | RegExp)[]) => patterns.map((pattern) => expect.stringMatching(pattern));
