// The provider that runs dynamic resources. A stack that has turned the default one off needs an explicit one.
import * as pulumi from "@pulumi/pulumi";
import { keyOfRunningProgram } from "./runningProgram";

const PACKAGE = "pulumi-nodejs";

class DynamicProvider extends pulumi.ProviderResource {}

/** One for each program, as each is a process. */
const providers = new WeakMap<object, pulumi.ProviderResource>();

export function isDefaultProviderDisabled(name: string): boolean {
  const disabled = new pulumi.Config("pulumi").getObject<string[]>("disable-default-providers") ?? [];
  return disabled.includes(name) || disabled.includes("*");
}

/** Absent if the default provider will do, or if the parent has been given one. */
export function dynamicProviderFor(parent: pulumi.Resource | undefined): pulumi.ProviderResource | undefined {
  if (!isDefaultProviderDisabled(PACKAGE) || parent?.getProvider(`${PACKAGE}:dynamic:Resource`)) return undefined;
  const program = keyOfRunningProgram();
  const provider = providers.get(program) ?? new DynamicProvider(PACKAGE, "pulumi-flink");
  providers.set(program, provider);
  return provider;
}
