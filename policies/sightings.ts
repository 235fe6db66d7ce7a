// A policy on the whole stack runs after its resources have changed, too late to block. So to check a session job
// against its cluster, a pack remembers what it has been shown, and checks the pair when the second of the two arrives.
import { digest } from "../sdk/spec/digest";
import { holdsUnknown } from "../sdk/spec/marks";
import { valueAt } from "../sdk/spec/tree";
import { isCluster } from "../sdk/spec/types";
import { subjectOf, type Resource, type Subject } from "./subject";

export interface Sighting {
  subject: Subject;
  /** For a cluster: its jobs that came first, as they were checked then, and as they are with it. */
  earlierJobs: { alone: Subject; withCluster: Subject }[];
}

function givenNamespace({ context }: Subject): unknown {
  return context.given.namespace ?? valueAt(context.given, ["cluster", "namespace"]);
}

function runsOn(job: Subject, cluster: Subject): boolean {
  if (isCluster(job.spec) || !isCluster(cluster.spec) || holdsUnknown(job.spec.cluster)) return false;
  const agree = (a: unknown, b: unknown): boolean => a === undefined || b === undefined || a === b;
  return (
    job.spec.cluster === cluster.spec.name &&
    job.spec.managedBy === cluster.spec.managedBy &&
    agree(givenNamespace(job), givenNamespace(cluster)) &&
    agree(job.resource.provider, cluster.resource.provider)
  );
}

export class Sightings {
  private readonly byUrn = new Map<string, Sighting & { version: string }>();

  /** Each of a pack's policies is shown the same resource in turn, and gets the same answer. */
  see(resource: Resource): Sighting {
    const version = digest(resource);
    const known = this.byUrn.get(resource.urn);
    if (known?.version === version) return known;

    this.byUrn.delete(resource.urn);
    const others = [...this.byUrn.values()].map(({ subject }) => subject);
    const alone = subjectOf(resource);
    const [cluster, ...namesakes] = others.filter((other) => runsOn(alone, other));
    const sighting = {
      version,
      subject: cluster && namesakes.length === 0 ? subjectOf(resource, cluster) : alone,
      earlierJobs: others
        .filter((job) => runsOn(job, alone) && !others.some((other) => runsOn(job, other)))
        .map((job) => ({ alone: job, withCluster: subjectOf(job.resource, alone) })),
    };
    this.byUrn.set(resource.urn, sighting);
    return sighting;
  }
}
