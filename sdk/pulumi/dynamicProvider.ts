// The provider that runs dynamic resources. A stack that has turned the default one off needs an explicit one.
import * as pulumi from "@pulumi/pulumi";
import { keyOfRunningProgram } from "./runningProgram";

const PACKAGE = "pulumi-nodejs";

class DynamicProvider extends pulumi.ProviderResource {}

/** One for each program, as each is a process. */
const providers = new WeakMap<object, pulumi.ProviderResource>();

/** Absent if the default provider will do, or if the parent has been given one. */
export function dynamicProviderFor(parent: pulumi.Resource | undefined): pulumi.ProviderResource | undefined {
  const disabled = new pulumi.Config("pulumi").getObject<string[]>("disable-default-providers") ?? [];
  if (![PACKAGE, "*"].some((name) => disabled.includes(name)) || parent?.getProvider(`${PACKAGE}:dynamic:Resource`))
    return undefined;
  const program = keyOfRunningProgram();
  const provider = providers.get(program) ?? new DynamicProvider(PACKAGE, "pulumi-flink");
  providers.set(program, provider);
  return provider;
}
