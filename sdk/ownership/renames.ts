// To Pulumi, a resource that is renamed without `aliases` is a new one, which it creates before it deletes the old.
import { programOf } from "../render/program";
import { digest } from "../spec/digest";
import { baseNameOf } from "../spec/files";
import { holdsUnknown } from "../spec/marks";
import { isJob, type Spec } from "../spec/types";
import { checkFailure } from "../status/failure";
import { isSameStack, type RolloutRecord } from "../record/record";

/** A job's resource name, as it stands in the list of those that a program declares. */
export const markOfName = (name: string): string => digest(name).slice(0, 8);

export const resourceNameIn = (urn: string): string => urn.split("::").slice(3).join("::");

/** What a job runs, without what changes from one version of it to the next. Absent if that is not known yet. */
export function programKeyOf(spec: Spec): string | undefined {
  if (!isJob(spec) || holdsUnknown(spec.job)) return undefined;
  const { jar, jarURI, sql, python } = spec.job;
  const file = python?.file ?? jar ?? jarURI?.split("?")[0];
  const name = sql ? "sql" : (python?.module ?? (file && baseNameOf(file)));
  return digest([name?.replace(/[-_.]?v?\d.*/, ""), programOf(spec).entryClass]).slice(0, 8);
}

export interface NewJob {
  owner: string;
  program?: string;
  /** The marks of the names of all jobs in the program, and of their aliases. */
  declared: string;
  restores: string[];
}

/** Refuses a new job beside one of the same stack and program that is about to be deleted. */
export function refuseRename({ owner, program, declared, restores }: NewJob, records: RolloutRecord[]): void {
  const marks = new Set(declared.split(","));
  for (const { owner: former, launch, isHome, restores: used } of records) {
    if (!former || !launch || !isHome || launch.place.kind === "sessionCluster" || !isSameStack(former, owner))
      continue;
    const isOtherProgram = program !== undefined && launch.program !== undefined && launch.program !== program;
    // A restore that the old job has used came along with the rename, and says nothing about the new one.
    if (restores.some((id) => !used.includes(id))) continue;
    if (marks.has(markOfName(resourceNameIn(former))) || isOtherProgram) continue;
    throw checkFailure({
      summary: `"${resourceNameIn(owner)}" is new, and "${resourceNameIn(former)}" has left the program. If they are the same job, it would start empty beside the old one.`,
      next: `If it was renamed, give it the option aliases: [${JSON.stringify(former)}], which moves it with its state.\n  If it is another job, say that it starts without state: restore: { id: "<any new name>", from: "empty" }.`,
    });
  }
}
