// What a component needs to know of the others in its program.
import type * as pulumi from "@pulumi/pulumi";
import type { Connection } from "../sdk/clients/connection";
import { kubernetesFor } from "../sdk/clients/kubernetes";
import { recordsAtFirst } from "../sdk/ownership/recordsAtFirst";
import { formerUrnOf, markOfName, resourceNameIn, type NewJob } from "../sdk/ownership/renames";
import { isInPlugin } from "../sdk/pulumi/plugin";
import { isOwnedBy } from "../sdk/record/ownership";
import type { RolloutRecord } from "../sdk/record/record";
import { holdsUnknown } from "../sdk/spec/marks";
import { sharedBy } from "../sdk/status/shared";
import { arrivals } from "./arrivals";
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

async function marksOfJobs(): Promise<string> {
  const { jobs, aliases } = current();
  const former = (await Promise.all(aliases)).flat().map((urn) => markOfName(resourceNameIn(urn)));
  return [...jobs, ...former].join(",");
}

/** How long a job may take to arrive after the last component, before it is taken to have left the program. */
const LAST_JOB_MS = 10_000;
/** Components that wait for the same resources arrive within this time. */
const TOGETHER_MS = 500;

/** Only to know whether to wait. If they cannot be read, the Claim tries again and says why. */
function recordsIn(namespace: string, connection: Connection): Promise<RolloutRecord[]> {
  const kubernetes = kubernetesFor(connection).impatient();
  const shared = <T>(name: string, create: () => T): T => sharedBy(kubernetes, name, create);
  return recordsAtFirst({ kubernetes, shared }, namespace).catch(() => []);
}

/** In the plugin, a job that looks like the rename of another gives that one time to arrive. */
export async function declaredJobs(
  job: Omit<NewJob, "declared">,
  namespace: string,
  connection: Connection,
): Promise<string> {
  if (!isInPlugin() || holdsUnknown([namespace, connection])) return marksOfJobs();
  const records = await recordsIn(namespace, connection);
  const isNoRename = async (): Promise<boolean> => !formerUrnOf({ ...job, declared: await marksOfJobs() }, records);
  const isNew = !records.some((record) => isOwnedBy(record, job.owner));
  if (isNew && !(await isNoRename())) await arrivals.untilOthersAreIdle(LAST_JOB_MS, isNoRename);
  return marksOfJobs();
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
  if (isInPlugin()) await arrivals.untilPause(TOGETHER_MS);
  for (const { name, component } of current().clusters) {
    if ((await resolveInputs(name)).value !== spec.cluster) continue;
    const cluster = await component.expansion;
    if (cluster.spec.namespace === spec.namespace && cluster.settings.provider === provider) return cluster;
  }
  return undefined;
}
