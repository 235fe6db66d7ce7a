// To Pulumi, a resource that is renamed without `aliases` is a new one, which it creates before it deletes the old.
import { digest } from "../spec/digest";
import { checkFailure } from "../status/failure";
import { isActive, isSameStack, ownerOf } from "../record/ownership";
import { launchOf } from "../record/progress";
import type { RolloutRecord } from "../record/record";

/** A job's resource name, as it stands in the list of those that a program declares. */
export const markOfName = (name: string): string => digest(name).slice(0, 8);

export const resourceNameIn = (urn: string): string => urn.split("::").slice(3).join("::");

export interface NewJob {
  owner: string;
  program?: string;
  /** The marks of the names of all jobs in the program, and of their aliases. */
  declared: string;
  restores: string[];
}

/** The URN of a job of the same stack and program that is about to be deleted, and that the new job may be. */
export function formerUrnOf(
  { owner, program, declared, restores }: NewJob,
  records: RolloutRecord[],
): string | undefined {
  const marks = new Set(declared.split(","));
  for (const record of records.filter(isActive)) {
    const former = ownerOf(record)?.urn;
    const launch = launchOf(record);
    if (!former || !launch || launch.target.kind === "sessionCluster" || !isSameStack(former, owner)) continue;
    const used = record.restores.map(({ id }) => id);
    const isOtherProgram = program !== undefined && launch.program !== undefined && launch.program !== program;
    // A restore that the old job has used came along with the rename, and says nothing about the new one.
    if (restores.some((id) => !used.includes(id))) continue;
    if (!marks.has(markOfName(resourceNameIn(former))) && !isOtherProgram) return former;
  }
  return undefined;
}

export function refuseRename(newJob: NewJob, records: RolloutRecord[]): void {
  const former = formerUrnOf(newJob, records);
  if (former) {
    throw checkFailure({
      summary: `"${resourceNameIn(newJob.owner)}" is new, and "${resourceNameIn(former)}" has left the program. If they are the same job, it would start empty beside the old one.`,
      next: `If it was renamed, give it the option aliases: [${JSON.stringify(former)}], which moves it with its state.\n  If it is another job, say that it starts without state: restore: { id: "<any new name>", from: "empty" }.`,
    });
  }
}
