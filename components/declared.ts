// What a component needs to know of the others in its program.
import type * as pulumi from "@pulumi/pulumi";
import { markOfName, resourceNameIn } from "../sdk/ownership/renames";
import type { Spec } from "../sdk/spec/types";
import type { Expansion } from "./expansion";
import { resolveInputs } from "../sdk/pulumi/inputs";
import { keyOfRunningProgram } from "../sdk/pulumi/runningProgram";

interface Program {
  jobs: Set<string>;
  aliases: Promise<string[]>[];
  clusters: { name: pulumi.Input<string>; component: { expansion: Promise<Expansion> } }[];
}

/** The Automation API runs many programs in one process. */
const programs = new WeakMap<object, Program>();

function current(): Program {
  const key = keyOfRunningProgram();
  const program = programs.get(key) ?? { jobs: new Set(), aliases: [], clusters: [] };
  programs.set(key, program);
  return program;
}

export function declareJob(name: string): void {
  current().jobs.add(markOfName(name));
}

export function declareAliases(urns: Promise<string[]>): void {
  current().aliases.push(urns);
}

export async function declaredJobs(): Promise<string> {
  const { jobs, aliases } = current();
  const former = (await Promise.all(aliases)).flat().map((urn) => markOfName(resourceNameIn(urn)));
  return [...jobs, ...former].join(",");
}

export function declareCluster(name: pulumi.Input<string>, component: { expansion: Promise<Expansion> }): void {
  current().clusters.push({ name, component });
}

/** The cluster that a session job names, if this program declares it too. A change to it may stop the job. */
export async function declaredClusterOf(
  spec: Spec,
  provider?: pulumi.ProviderResource,
): Promise<Expansion | undefined> {
  if (spec.kind !== "sessionJob") return undefined;
  for (const { name, component } of current().clusters) {
    if ((await resolveInputs(name)).value !== spec.cluster) continue;
    const cluster = await component.expansion;
    if (cluster.spec.namespace === spec.namespace && cluster.settings.provider === provider) return cluster;
  }
  return undefined;
}
