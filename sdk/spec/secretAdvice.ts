// How a secret gets to a job, for each place that users try first and that would show it.
import { isSecretName, nameOfValue } from "./credentials";
import { SecretValue } from "./marks";
import { valueAt, type Path } from "./tree";
import type { Kind } from "./types";
import { isMaskedByFlink, OLDEST_VERSION } from "./versions";

function variableFor(name: string): string {
  const words = name.replace(/([a-z\d])([A-Z])/g, "$1_$2").match(/[A-Za-z][A-Za-z\d]*/g);
  return words?.join("_").toUpperCase() ?? "JOB_SECRET";
}

function readFromConfig(name: string): string {
  const key = name.toLowerCase().replace(/_(.)/g, (_, first: string) => first.toUpperCase());
  return `config.requireSecret("${key}")`;
}

function addToEnv(kind: Kind, variable: string): string {
  return `env: { ${variable}: ${readFromConfig(variable)} }${kind === "sessionJob" ? " to the session cluster" : ""}`;
}

/** The way through a variable, for a value that the job's own code reads. */
export function viaEnv(kind: Kind, args: unknown, name: string): string {
  const isJaas = /jaas/i.test(name);
  const variable = isJaas ? "KAFKA_JAAS_CONFIG" : variableFor(name);
  const isPython = valueAt(args, ["job", "python"]) ?? valueAt(args, ["job", "beam", "python"]);
  const read = isPython ? `os.environ["${variable}"]` : `System.getenv("${variable}")`;
  const use = isJaas ? `set Kafka's property "sasl.jaas.config" to ${read}` : `read it with ${read}`;
  return `add ${addToEnv(kind, variable)}, and have the job ${use}.`;
}

/** `args` may hold the secret at `path`, of which the advice quotes nothing. */
export function deliveryAdvice(kind: Kind, args: unknown, path: Path): string {
  const leaf = valueAt(args, path);
  const text = String(leaf instanceof SecretValue ? leaf.reveal() : leaf);
  const isJaas = text.includes("LoginModule");
  const [field, part] = path;
  if (field === "job" && part === "sql") {
    const [what, option] = isJaas ? ["whole JAAS line", "properties.sasl.jaas.config"] : ["secret alone", "password"];
    return `Add ${addToEnv(kind, "NAME")} with the ${what}, and write '{{env.NAME}}' in the script, as in WITH ('${option}' = '{{env.NAME}}').`;
  }
  if (field === "job" && (part === "jarURI" || part === "dependencies"))
    return 'Download the jar before pulumi up and give its local path, or use an address such as "s3://bucket/job.jar" with the credentials as secrets in the cluster\'s flinkConfiguration.';

  const flag = /^--([\w.-]{1,60})=/.exec(text)?.[1] ?? "";
  const name = isSecretName(flag) ? flag : leaf instanceof SecretValue || !flag ? nameOfValue(args, path) : "";
  if (field === "flinkConfiguration" && isMaskedByFlink(name, OLDEST_VERSION)) {
    const where = kind === "sessionJob" ? " on the session cluster instead" : "";
    return `Set flinkConfiguration: { ${JSON.stringify(name)}: ${readFromConfig(variableFor(name))} }${where}.`;
  }
  if (path.includes("podTemplate") && path.includes("env"))
    return `Remove the variable, and add ${addToEnv(kind, variableFor(name))}. For another container than Flink's, use valueFrom: { secretKeyRef: { name, key } }.`;
  if (field === "env" && kind !== "sessionJob") return `Write ${addToEnv(kind, variableFor(name))}.`;
  const removal = part === "args" && name && !flag ? "Remove it and its flag" : "Remove it";
  return `${removal}, ${viaEnv(kind, args, isJaas ? "jaas" : name)}`;
}
