// Pulumi starts a default provider when its first resource is registered, and the Kubernetes provider then downloads the
// cluster's schema. A job's first object waits for its Claim, so in a preview an empty call starts it beside that.
import { getVersion } from "@pulumi/kubernetes/utilities";
import * as pulumi from "@pulumi/pulumi";
import { isDefaultProviderDisabled } from "./dynamicProvider";
import { kubernetesProviderOf } from "./providerSettings";
import { keyOfRunningProgram } from "./runningProgram";
import { hasEngine, runtimeState } from "./runtimeState";
import { transformationsOf } from "./transformations";

const started = new WeakSet<object>();

/** A transformation or a transform could give the objects another provider, and the default one would then be left unused. */
function usesDefaultProvider(component: pulumi.Resource): boolean {
  if (kubernetesProviderOf(component) || isDefaultProviderDisabled("kubernetes")) return false;
  return transformationsOf({ parent: component }).length === 0 && !runtimeState().callbacks;
}

/** For a component that will register Kubernetes objects. */
export function startKubernetesProvider(component: pulumi.Resource): void {
  // An update would store the provider's new settings even if the Claim refuses them. Going back would then replace every object.
  if (!pulumi.runtime.isDryRun()) return;
  const program = keyOfRunningProgram();
  // A user's mocks would see the call.
  if (started.has(program) || !hasEngine() || !usesDefaultProvider(component)) return;
  started.add(program);
  // Whatever is wrong with the provider, its first object says so.
  pulumi.runtime.invoke("kubernetes:yaml:decode", { text: "" }, { version: getVersion() }).catch(() => undefined);
}
