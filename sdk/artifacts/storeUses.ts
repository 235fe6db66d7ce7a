// Which job uses which of a store's files. Each use is an empty file in the store, so one listing tells them all, and
// jobs of several stacks never write the same file. These names are stored in users' clusters. Pure.

export interface JobName {
  namespace: string;
  name: string;
}

/** "tried" is a version that has been sent and has not passed its wait. It may run all the same. */
export type Role = "tried" | "current" | "previous";

export interface Use extends JobName {
  sha256: string;
  role: Role;
}

export const formatUse = ({ sha256, role, namespace, name }: Use): string => `${sha256}_${role}_${namespace}_${name}`;

/** A use in a later format still starts with its digest, and so still keeps its file. */
export function parseUse(text: string): Use {
  const [sha256 = "", role, namespace = "", name = ""] = text.split("_");
  return { sha256, role: role as Role, namespace, name };
}

export const isUsedBy = (use: JobName, job: JobName): boolean =>
  use.namespace === job.namespace && use.name === job.name;

export function usesOf({ namespace, name }: JobName, role: Role, digests: readonly string[]): Use[] {
  return digests.map((sha256) => ({ sha256, role, namespace, name }));
}

/** What to change once a version with these files has passed its wait. Adding must come first. */
export function settleUses(all: Use[], job: JobName, digests: readonly string[]): { add: Use[]; remove: Use[] } {
  const own = all.filter((use) => isUsedBy(use, job));
  const inRole = (role: Role): string[] => own.filter((use) => use.role === role).map(({ sha256 }) => sha256);
  const isSame = String(inRole("current").sort()) === String([...digests].sort());
  const wanted = [
    ...usesOf(job, "current", digests),
    ...usesOf(job, "previous", inRole(isSame ? "previous" : "current")),
  ];
  const without = (uses: Use[], others: Use[]): Use[] =>
    uses.filter((use) => !others.map(formatUse).includes(formatUse(use)));
  return { add: without(wanted, own), remove: without(own, wanted) };
}

/** Jobs none of whose versions has passed. If one was removed, there was no resource whose delete could say so. */
export function unprovenJobs(all: Use[]): JobName[] {
  const proven = all.filter(({ role }) => role !== "tried");
  const others = all.filter((use) => !proven.some((one) => isUsedBy(one, use)));
  return others.filter((use, index) => others.findIndex((one) => isUsedBy(one, use)) === index);
}
